"""Swap a lesson's prose for a translation, cell by cell, leaving code and outputs as they are."""

import json
from copy import deepcopy
from dataclasses import replace

from ascend_sim.teaching.lessons import LessonError
from ascend_sim.teaching.lessons.includes import expand_includes
from ascend_sim.teaching.lessons.source import Draft, Lesson, fingerprint, parse


def translate(english: Draft, translation: Lesson) -> tuple[Draft, list[str]]:
    """The draft in another language, and what is missing or stale. Such cells stay English: old prose may be false."""
    notebook = deepcopy(english.notebook)
    lines = dict(english.lines)
    waiting = {cell.id: cell for cell in notebook.cells if cell.cell_type == "markdown"}
    name = translation.source.relative_to(translation.root)
    faults = []

    def header(cell_id: str) -> dict[str, str]:
        return {"id": cell_id, "english": fingerprint(english.written[cell_id])}

    written, starts = parse(translation)
    for entry, line in zip(written.cells, starts, strict=True):
        with translation.blame(line):
            if entry.cell_type != "markdown":
                raise LessonError("a translation holds prose only; its code comes from the English lesson")
            cell = waiting.pop(entry.metadata.get("id"), None)
            if cell is None:
                faults.append(f"{name}:{line}: no English prose is left for the id `{entry.metadata.get('id')}`")
            elif entry.metadata.get("english") != header(cell.id)["english"]:
                faults.append(
                    f"{name}:{line}: stale, as the English on line {english.lines[cell.id]} has changed; "
                    f"revise it and head it +++ {json.dumps(header(cell.id))}"
                )
            else:
                cell.source, lines[cell.id] = expand_includes(entry.source, translation.root), line
    faults += [
        f"{name}: missing the English on line {english.lines[cell_id]}; head it +++ {json.dumps(header(cell_id))}"
        for cell_id in waiting
    ]
    return replace(english, lesson=translation, notebook=notebook, lines=lines), faults
