"""A command line in, calls out. The only shell parser."""
