"""Commands that set gitverdict up."""
