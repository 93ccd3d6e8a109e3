"""Commands that judge on this machine."""
