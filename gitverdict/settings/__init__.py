"""What a user sets in git config, and what a project sets in its tracked file."""
