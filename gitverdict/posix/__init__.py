"""Everything that only works on POSIX, so that a Windows port has one place to change."""
