"""Commands that review, commit and prove."""
