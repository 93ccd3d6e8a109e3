"""How a model reads a tree: through our tools, or in a folder."""
