"""Lock files, summarised offline: a model learns nothing from a thousand checksums."""
