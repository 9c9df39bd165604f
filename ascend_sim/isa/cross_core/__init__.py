"""Synchronisation across cores: `counters` is the hardware, `flags` its API, `workspaces` the kinds that poll GM."""
