"""Verdicts and plans, frozen in git."""
