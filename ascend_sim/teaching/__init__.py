"""The course: its lessons, exercises and grading."""
