"""Build the course's notebooks from MyST Markdown. The format is described in docs/writing-lessons.md."""


class LessonError(Exception):
    """A fault in a lesson, or a notebook that does not match it. The message is written for the author."""
