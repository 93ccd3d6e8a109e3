"""Gates, and which policy judges a commit."""
