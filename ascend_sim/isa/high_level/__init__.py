"""The high-level APIs that run on the vector unit. Each is a recipe: its formula, in plain NumPy."""
