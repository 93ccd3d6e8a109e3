"""Commands that make, follow and share decisions."""
