"""Vector functions: their steps are recorded natively, and run here many at a time."""
