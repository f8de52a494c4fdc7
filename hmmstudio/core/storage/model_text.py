"""The readable text form of a small model. docs/formats.md describes it."""

import csv
import json
import math
import re
from dataclasses import dataclass, field

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.corpus.corpus import Column, normalised
from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.editing import MAX_TEXT_CELLS, text_form
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.pasting import END_NAMES, START_NAMES
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import parse_number, quoted

_HEADING = re.compile(r"""["\[]?(transition|emission|arc)s?["\]:]*([,;]*)\s*""", re.IGNORECASE)
_SETTING = re.compile(r"(title|credit|sentence|start)\s*:\s*(.*)", re.IGNORECASE)
_CELL = re.compile(r'"(?:\\.|[^"\\])+"(?![^ \t])|[^ \t]+')
Row = tuple[int, list[str]]


@dataclass
class _Parts:
    name: str
    settings: dict[str, list[str]] = field(default_factory=dict)
    sections: dict[str, list[Row]] = field(default_factory=dict)

    def origin(self) -> Origin:
        title, credit = (" ".join(self.settings.get(key, [])) for key in ("title", "credit"))
        return Origin(title=title, credit=credit, sentences=tuple(self.settings.get("sentence", [])))

    def number(self, text: str, line: int) -> float:
        try:
            return parse_number(text)
        except StudioError as error:
            raise FileError(self.name, str(error), line) from None


def is_model_text(text: str) -> bool:
    headings = {match[1].lower() for line in text.split("\n") if (match := _HEADING.fullmatch(line.strip()))}
    return headings in ({"transition", "emission"}, {"arc"})


def parse_model(text: str, name: str) -> Tagger:
    parts = _parts(text, name)
    if "arc" in parts.sections:
        return _arc_model(parts)
    for needed in ("transition", "emission"):
        if len(parts.sections.get(needed, [])) < 2:
            raise FileError(name, f'this is not a model: it needs a table under the heading "{needed}s"')
    return _hmm(parts)


def _parts(text: str, name: str) -> _Parts:
    parts, rows, delimiter = _Parts(name), None, ""
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _HEADING.fullmatch(line.strip()):
            if heading[1].lower() in parts.sections:
                raise FileError(name, "this heading comes twice", number)
            rows, delimiter = parts.sections.setdefault(heading[1].lower(), []), heading[2][:1]
        elif setting := _SETTING.fullmatch(line.strip()):
            parts.settings.setdefault(setting[1].lower(), []).append(setting[2].strip())
        elif rows is not None and not line.startswith("#") and any(cells := _cells(line, delimiter)):
            rows.append((number, cells))
    return parts


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter or "\t" in line.strip():
        cells = next(csv.reader([line[:100_000]], delimiter=delimiter), []) if delimiter else line.split("\t")
        cells = [cell.strip(" ") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells
    return [_unquoted(cell) for cell in _CELL.findall(line)]


def _unquoted(cell: str) -> str:
    try:
        return json.loads(cell) if len(cell) > 2 and cell[0] == '"' else cell
    except ValueError:
        return cell


def _grid(parts: _Parts, section: str) -> tuple[list[str], list[str], Floats]:
    (first, header), *body = parts.sections[section]
    widest = max(len(cells) for _, cells in body)
    if not header[0] or len(header) == widest == min(len(cells) for _, cells in body):
        header = header[1:]  # a corner cell
    if len(header) * len(body) > MAX_TEXT_CELLS:
        raise FileError(
            parts.name, f"a table in a text model may have at most {MAX_TEXT_CELLS:,} cells", first
        )
    values = np.zeros((len(body), len(header)))
    for row, (line, (label, *cells)) in enumerate(body):
        gaps_allowed = not parts.sections[section][0][1][
            0
        ]  # only where separators show which cells are empty
        if len(cells) > len(header) or (len(cells) < len(header) and not gaps_allowed):
            raise FileError(
                parts.name,
                f"the row {quoted(label)} has {len(cells)} numbers under {len(header)} columns",
                line,
            )
        values[row, : len(cells)] = [parts.number(cell or "0", line) for cell in cells]
    return [cells[0] for _, cells in body], header, values


def _places(parts: _Parts, section: str, names: list[str], states: list[str], across: bool) -> list[int]:
    rows = parts.sections[section]
    for n, name in enumerate(names):
        if name not in states or name in names[:n]:
            fault = (
                "comes twice" if name in states else f"is not one of the states ({', '.join(states[:12])})"
            )
            raise FileError(parts.name, f"{quoted(name)} {fault}", rows[0 if across else n + 1][0])
    return [states.index(name) for name in names]


def _hmm(parts: _Parts) -> Hmm:
    labels, columns, values = _grid(parts, "transition")
    if (start := next((n for n, label in enumerate(labels) if label.lower() in START_NAMES), None)) is None:
        raise FileError(
            parts.name, 'the transitions need a row called "start"', parts.sections["transition"][1][0]
        )
    states = labels[:start] + labels[start + 1 :]
    if not 0 < len(states) <= MAX_TAGS or len(set(states)) < len(states):
        raise FileError(
            parts.name,
            f"the transitions need one row for each of 1 to {MAX_TAGS:,} states",
            parts.sections["transition"][0][0],
        )
    has_end = len(columns) > len(states) and columns[-1].lower() in END_NAMES
    across = (
        _places(parts, "transition", columns[: len(columns) - has_end], states, True)
        + [len(states)] * has_end
    )
    a = np.zeros((len(states) + 1,) * 2)
    a[:, across] = np.vstack((np.delete(values, start, axis=0), values[start]))

    labels, columns, values = _grid(parts, "emission")
    words_down = set(columns) <= set(states) and not set(labels) <= set(states)
    words = tuple(map(normalised, labels if words_down else columns))
    if len(set(words)) < len(words) or not all(words):
        raise FileError(
            parts.name, "a word of the emissions is empty or comes twice", parts.sections["emission"][0][0]
        )
    b = np.zeros((len(words), len(states)))
    b[:, _places(parts, "emission", columns if words_down else labels, states, words_down)] = (
        values if words_down else values.T
    )
    emissions = Emissions.given(SparseRows.from_dense(b, b > 0))
    return Hmm(
        tuple(states),
        Vocabulary(words, np.ones(len(words))),
        parts.origin(),
        Transitions(a, has_end),
        emissions,
    )


def _arc_model(parts: _Parts) -> ArcHmm:
    rows = parts.sections["arc"]
    for line, cells in rows:
        if len(cells) != 4:
            raise FileError(parts.name, "an arc is a state, a symbol, the next state and a probability", line)
    states = Column.of(state for _, cells in rows for state in (cells[0], cells[2]))
    symbols = Column.of(normalised(cells[1]) for _, cells in rows)
    if not rows or len(symbols.labels) * len(states.labels) ** 2 > MAX_TEXT_CELLS:
        raise FileError(parts.name, f"symbols × states × states must be from 1 to {MAX_TEXT_CELLS:,}")
    arcs = np.full((len(symbols.labels), len(states.labels), len(states.labels)), np.nan)
    for (line, cells), symbol, (state, following) in zip(
        rows, symbols.ids, states.ids.reshape(-1, 2), strict=True
    ):
        if not math.isnan(arcs[symbol, state, following]):
            raise FileError(parts.name, "this arc comes twice", line)
        arcs[symbol, state, following] = parts.number(cells[3], line)
    start = _unquoted(parts.settings.get("start", states.labels)[0])
    if start not in states.index:
        raise FileError(parts.name, f"the start state {quoted(start)} is on no arc")
    vocabulary = Vocabulary(symbols.labels, np.ones(len(symbols.labels)))
    return ArcHmm(states.labels, vocabulary, parts.origin(), np.nan_to_num(arcs), states.index[start])


def model_text(model: Tagger) -> str:
    """A and B as they stand. Counts and the handling of unknown words are not part of the text form."""
    origin = model.origin
    settings = [
        ("title", origin.title),
        ("credit", origin.credit),
        *(("sentence", each) for each in origin.sentences),
    ]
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
    plain = name.isprintable() and not re.search(r'[ ":]|^#', name) and not _HEADING.fullmatch(name)
    return name if plain else json.dumps(name, ensure_ascii=False)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(max(map(len, column)), 24) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip(" ") for row in rows]
