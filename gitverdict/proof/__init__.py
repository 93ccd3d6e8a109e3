"""Verdicts as tokens, trailers and records, and checking them in the hook and in any clone."""
