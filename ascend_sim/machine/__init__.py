"""The machine: it does all reading, writing, ordering and timing of instructions."""
