"""The checks that are always on."""
