"""Review of a change by a model."""
