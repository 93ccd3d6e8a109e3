"""The review of the staged change, from `attest` to `commit`."""
