"""The text of each named `%%ascendc` cell, as it was last run. The magic writes here, and `check` reads."""

cells: dict[str, str] = {}
