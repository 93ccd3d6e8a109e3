"""The engine that holds the models: its settings, its daemon and its health."""
