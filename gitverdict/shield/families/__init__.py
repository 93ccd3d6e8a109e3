"""The rules, a module for each family: `PATTERNS` in the notation of patterns.py, and `JUDGES` for the rest."""
