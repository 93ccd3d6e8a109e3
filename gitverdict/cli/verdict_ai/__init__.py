"""The `verdict` executable, for scripts that were written for verdict-ai."""
