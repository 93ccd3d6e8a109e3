"""The commit gate: policy, change, review, trailers and verification."""
