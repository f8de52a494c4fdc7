"""Tells which readable form a model is in, and writes the usual one. `model_forms` has a reader for each."""

import json
import re

from hmmstudio.core.errors import FileError
from hmmstudio.core.models.editing import text_form
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.model_forms import arcs, bare, keyed, labelled, listed
from hmmstudio.core.storage.model_forms.named import NamedTables
from hmmstudio.core.storage.model_forms.sections import HEADING, NO_HEADING, Sections

_WIDEST_COLUMN = 24


def is_model_text(text: str) -> bool:
    """For text that might as well be a corpus."""
    if keyed.is_json(text) or bare.is_bare(text):
        return True
    found = [HEADING.fullmatch(line.strip()) for line in text.split("\n")]
    headings = {heading["name"].lower() for heading in found if heading}
    if headings:
        return headings in ({"transition", "emission"}, {"arc"})
    return listed.is_whole_list(Sections.of(text, "").rows[NO_HEADING])


def parse_model(text: str, name: str) -> Tagger:
    """A model in any readable form. Raises FileError, which names the file by `name`."""
    if keyed.is_json(text):
        return keyed.read_json(text, name)
    sections = Sections.of(text, name)
    if "arc" in sections.rows:
        return arcs.read_arcs(sections)
    if bare.is_bare(text):
        tables = bare.read_bare(text, name)
    elif list(sections.rows) == [NO_HEADING] and listed.is_whole_list(sections.rows[NO_HEADING]):
        tables = listed.read_whole_list(name, sections.rows[NO_HEADING])
    else:
        tables = _under_headings(sections)
    return tables.hmm(sections.origin())


def _under_headings(sections: Sections) -> NamedTables:
    """Each of the two may be a table or a list."""
    file = sections.file
    for needed in ("transition", "emission"):
        if not sections.rows.get(needed):
            raise FileError(file, f'this is not a model: it needs a table under the heading "{needed}s"')
    rows = sections.rows["transition"]
    if listed.is_list(rows):
        tables = listed.with_transitions(file, listed.entries(file, rows))
    else:
        tables = labelled.read_transitions(file, rows)
    rows = sections.rows["emission"]
    if listed.is_list(rows, tables.states):
        tables.emissions = listed.entries(file, rows)
    else:
        tables.emissions = labelled.read_emissions(tables, rows)
    return tables


def model_text(model: Tagger) -> str:
    """A and B as they stand. Counts and the handling of unknown words are not part of the text form."""
    origin = model.origin
    settings = [("title", origin.title), ("credit", origin.credit)]
    settings += [("sentence", each) for each in origin.sentences]
    lines = [f"{key}: {' '.join(value.splitlines())}" for key, value in settings if value]
    form = text_form(model)
    if form.start is not None:
        lines.append(f"start: {_written(form.start)}")
    for heading, rows in form.tables.items():
        lines += ["", heading, *_aligned([[_cell_text(cell) for cell in row] for row in rows])]
    return "\n".join([*lines, ""]).lstrip("\n")


def _cell_text(cell: str | float) -> str:
    """A name, or a probability with all its digits."""
    if isinstance(cell, str):
        return _written(cell)
    return repr(float(cell)).removesuffix(".0")


def _written(name: str) -> str:
    if name.isprintable() and not re.search(r'[ ":]|^#', name) and not HEADING.fullmatch(name):
        return name
    return json.dumps(name, ensure_ascii=False)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip(" ") for row in rows]
