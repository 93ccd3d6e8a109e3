"""Decide once, review every commit, prove it later."""

__version__ = "0.1.0"
