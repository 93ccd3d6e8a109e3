"""Running gates: checks, commands and models, behind one interface."""
