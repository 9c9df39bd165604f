"""The time model. Every time that it gives is an estimate."""
