"""Vector functions on dav-3510: their steps are recorded natively, and run here many at a time."""
