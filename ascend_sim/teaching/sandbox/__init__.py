"""Runs other people's answers under bubblewrap. `docs/teaching.md` says what that guarantees."""
