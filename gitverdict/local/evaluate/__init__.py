"""Typed questions about a state: choice, score and noul (yes or no)."""
