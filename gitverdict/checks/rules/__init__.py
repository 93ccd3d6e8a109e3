"""The rules. Each reads paired facts and knows no language by name."""
