"""Running git: objects, refs, notes, trailers, snapshots and sync."""
