"""gitverdict inside other programs: agents, CI, the git server and the browser."""
