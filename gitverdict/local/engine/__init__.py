"""The engine that holds the models: its daemon, its set-up and its health."""
