"""CI jobs, and the workflows that a forge runs."""
