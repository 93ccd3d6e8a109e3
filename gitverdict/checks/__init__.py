"""Offline checks of a change."""
