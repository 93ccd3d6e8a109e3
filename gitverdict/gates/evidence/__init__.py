"""What running the tests shows about a change: which were lost, which were dodged, and which prove it."""
