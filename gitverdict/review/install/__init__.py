"""Putting the hook in force, taking it out again, and telling whether it is."""
