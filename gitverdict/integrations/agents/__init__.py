"""Coding agents: wiring one to gitverdict, and answering its hook. The hook imports this, so it stays empty."""
