"""Edits to the tables A and B, and their text form."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.editing import (
    MAX_TEXT_CELLS,
    LabelledCell,
    TextForm,
    TextRows,
    kept_names,
    with_states,
    with_words,
)
from hmmstudio.core.models.hmm.tables import HmmTables, Model
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.pasting import END_NAMES, START_NAMES
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.table import END, START, UNKNOWN

_MOST_WORDS_ACROSS = 24


def with_cells(model: Model, table: str, rows: Ints, columns: Ints, values: Floats) -> Model:
    """These cells of A or B, as it is shown, hold exactly these values."""
    if table == "transition":
        a = model.transitions.probabilities.copy()
        a[rows - 1, columns] = values  # the start is shown first and stored last
        return replace(model, transitions=Transitions(a, model.has_end))
    is_word = rows < len(model.vocabulary)  # the row after the words is for unknown ones
    unknown = model.emissions.unknown.copy()
    unknown[columns[~is_word]] = values[~is_word]
    typed = model.emissions.with_typed(rows[is_word], columns[is_word], values[is_word])
    return replace(model, emissions=replace(typed, unknown=unknown))


def normalised_table(model: Model, table: str) -> Model:
    """Each row of A, or each tag's column of B, divided by its sum."""
    if table == "transition":
        a = model.transitions.probabilities
        a = ratio(a, a.sum(axis=1, keepdims=True))
        return replace(model, transitions=Transitions(a, model.has_end))
    totals = model.emissions.totals()
    return replace(model, emissions=model.emissions.divided_by(np.where(totals > 0, totals, 1.0)))


def padded(model: Model, tags: tuple[str, ...], vocabulary: Vocabulary) -> Model:
    """With zeros for the new tags and words. New words leave A and its counts alone."""
    more_tags = len(tags) - len(model.tags)
    transitions = model.transitions
    if more_tags:
        before_boundary = np.full(more_tags, len(model.tags))
        a = np.insert(transitions.probabilities, before_boundary, 0, axis=0)
        a = np.insert(a, before_boundary, 0, axis=1)
        transitions = Transitions(a, model.has_end)
    emissions = model.emissions.padded(words=len(vocabulary) - len(model.vocabulary), tags=more_tags)
    return replace(model, tags=tags, vocabulary=vocabulary, transitions=transitions, emissions=emissions)


def keeping(model: Model, states: Ints, words: Ints) -> Model:
    """Only these rows and columns of A and B."""
    tags, vocabulary = kept_names(model, states, words)
    kept = [*states, len(model.tags)]
    transitions = Transitions(model.transitions.probabilities[np.ix_(kept, kept)], model.has_end)
    emissions = model.emissions.keeping(words, states)
    return replace(model, tags=tags, vocabulary=vocabulary, transitions=transitions, emissions=emissions)


def with_end_state(model: Model, wanted: bool) -> Model:
    """A new end state starts with zeros."""
    if wanted == model.has_end:
        return model
    a = model.transitions.probabilities.copy()
    a[:, -1] = 0
    return replace(model, transitions=Transitions(a, wanted))


def room_in_a(model: Model, cells: list[LabelledCell]) -> tuple[Model, list[LabelledCell]]:
    """Adds the block's new states, and an end state if it has one. The start and the end go by many names."""
    on_both_sides = {cell.row for cell in cells} & {cell.column for cell in cells}
    states = on_both_sides | set(model.tags)
    renamed = []
    for row, column, text in cells:
        if row.lower() in START_NAMES and row not in states:
            row = START
        if column.lower() in END_NAMES and column not in states:
            column = END
        renamed.append(LabelledCell(row, column, text))
    if any(cell.column == END for cell in renamed):
        model = with_end_state(model, True)
    names = [name for cell in renamed for name in (cell.row, cell.column) if name not in (START, END)]
    return _extended(model, names, []), renamed


def room_in_b(model: Model, cells: list[LabelledCell]) -> tuple[Model, list[LabelledCell]]:
    """Adds the block's new states and words. Textbooks put the words across, and the table has them down."""
    tags_down = sum(cell.row in model.tag_index for cell in cells)
    tags_across = sum(cell.column in model.tag_index for cell in cells)
    if tags_down >= tags_across:
        cells = [LabelledCell(cell.column, cell.row, cell.text) for cell in cells]
    cells = [cell._replace(row=normalised(cell.row)) for cell in cells]
    states = [cell.column for cell in cells]
    words = [cell.row for cell in cells if cell.row != UNKNOWN]
    return _extended(model, states, words), cells


def _extended(model: Model, states: list[str], words: list[str]) -> Model:
    states = [name for name in dict.fromkeys(states) if name not in model.tag_index]
    if states:
        model = with_states(model, states)
    words = [word for word in dict.fromkeys(words) if word not in model.vocabulary.index]
    if words:
        model = with_words(model, words)
    return model


def text_form(model: HmmTables) -> TextForm:
    """A and B with their labels. Many words go down the page, and a few go across."""
    tags = model.tags
    words = model.vocabulary.words
    if len(tags) * max(len(words), len(tags)) > MAX_TEXT_CELLS:
        raise StudioError(
            f"A table in a text model may have at most {MAX_TEXT_CELLS:,} cells; save this one as a model file."
        )
    following = tags
    if model.has_end:
        following = (*tags, "end")
    transitions = _labelled(("start", *tags), following, model.transitions.table(tags).dense())
    b = model.emissions.rows().dense()
    if len(words) > _MOST_WORDS_ACROSS and not set(words) <= set(tags):
        emissions = _labelled(words, tags, b)
    else:
        emissions = _labelled(tags, words, b.T)
    return TextForm({"transitions": transitions, "emissions": emissions})


def _labelled(down: tuple[str, ...], across: tuple[str, ...], values: Floats) -> TextRows:
    rows: TextRows = [["", *across]]
    for name, row in zip(down, values.tolist(), strict=True):
        rows.append([name, *row])
    return rows
