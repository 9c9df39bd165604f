"""The cube: copies into its memories, matrix products, and the way out through the fixpipe."""
