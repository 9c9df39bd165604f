"""Copies. `paths` says which memories are joined and how; the other modules turn each call's parameters into moves."""
