"""What a file holds, in terms that are the same in every language."""
