"""Settings and CI pipelines that relax or drop a check."""
