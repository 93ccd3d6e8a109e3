"""Running each kind of gate on a change."""
