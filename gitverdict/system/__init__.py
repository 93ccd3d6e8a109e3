"""Files, processes, locks, sockets and user folders: all that a Windows port would replace."""
