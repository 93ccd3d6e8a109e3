"""Git hooks: installing them, telling whether they are in force, and judging a push."""
