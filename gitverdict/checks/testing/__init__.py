"""The tests group: tests that no longer run, and assertions that no longer bite."""
