"""Backends that run a program: a coding agent that is logged in, or a command of the user."""
