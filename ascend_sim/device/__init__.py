"""The device: one worker process, and the client that every way in talks to it through."""
