"""Backends that call a model API through its SDK."""
