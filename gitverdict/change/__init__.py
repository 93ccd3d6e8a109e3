"""The one model of a change: its source, files, both sides' text, hunks and digest."""
