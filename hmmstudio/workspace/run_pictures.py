"""The part of a run's tables that is shown, and a picture of it at one iteration."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.evaluation.em_views import typical_words
from hmmstudio.core.learning.baum_welch import Step, Training
from hmmstudio.core.models.learnable import Excerpt
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import END, START, Table

_SHOWN_STATES = 64
_SHOWN_WORDS = 40
_NAMING_WORDS = 300  # the commonest, among which a state's typical words are sought
_FEW_SYMBOLS = 12  # with no more than this, B says at a glance what each state is
_MOVES = 3
_LEAST_MOVE = 1e-12


@dataclass(frozen=True, eq=False)
class Picture:
    """What is shown of one iteration."""

    probabilities: tuple[Floats, ...]  # the shown part of each table
    counts: tuple[Floats, ...]  # expected under those probabilities; empty for a frozen table
    typical: tuple[tuple[str, ...], ...]  # each shown state's words, if the states have no names of their own


class Move(NamedTuple):
    """A cell that an M-step changed."""

    table: str
    row: int
    column: int
    label: str
    before: float
    after: float


class ShownPart:
    """The first states and the commonest words. They keep their places throughout a run."""

    def __init__(self, training: Training) -> None:
        first = training.first
        words = training.text.words
        common = [words.labels[n] for n in np.argsort(-words.counts, kind="stable")[:_NAMING_WORDS]]
        shown = common[:_SHOWN_WORDS]
        if len(common) <= _SHOWN_WORDS:
            known = first.vocabulary.index
            shown.sort(key=lambda word: known.get(word, len(known)))
        self._freeze = training.options.freeze
        self._excerpt = Excerpt(np.arange(min(len(first.tags), _SHOWN_STATES)), shown)
        self._naming = Excerpt(self._excerpt.states, common)
        self.templates = first.excerpt_tables(self._excerpt)
        self.has_every_word = len(shown) == len(common)
        self.names_states = first.origin.induced and len(common) > _FEW_SYMBOLS

    def picture_of(self, step: Step) -> Picture:
        """Of the step's model, with the counts that are expected under it."""
        typical: tuple[tuple[str, ...], ...] = ()
        if self.names_states:
            _, emissions = step.model.excerpt_probabilities(self._naming)
            typical = typical_words(emissions, self._naming.words)
        probabilities = step.model.excerpt_probabilities(self._excerpt)
        return Picture(probabilities, step.following.excerpt_counts(self._excerpt, self._freeze), typical)

    def checked(self, picture: Picture) -> Picture:
        """A saved picture. Those of version 0.1.0 have no typical words, so the shown words give them."""
        tables = zip(self.templates.values(), picture.probabilities, picture.counts, strict=True)
        for template, probabilities, counts in tables:
            if probabilities.shape != template.shape or counts.shape not in (template.shape, (0,)):
                raise ValueError("a run's tables do not fit its model")
        if not self.names_states or len(picture.typical) == len(self._excerpt.states):
            return picture
        _, emissions = picture.probabilities
        return replace(picture, typical=typical_words(emissions, self._excerpt.words))

    def probabilities(self, picture: Picture, name: str) -> Table:
        """The shown part of the table with that name."""
        values = picture.probabilities[list(self.templates).index(name)]
        return _filled(self.templates[name], values, "probability")

    def counts(self, picture: Picture, name: str) -> Table | None:
        """Its expected counts, unless it is frozen."""
        values = picture.counts[list(self.templates).index(name)]
        if not values.size:
            return None
        table = _filled(self.templates[name], values, "count")
        return replace(table, title=f"Expected counts for {table.title.partition(':')[0]}")

    def entry_in(self, model: Tagger, name: str, row: int, column: int) -> tuple[int, int]:
        """From a cell of the shown part to the same cell of the model's whole table."""
        if name == "emission":
            return model.vocabulary.index.get(self._excerpt.words[row], len(model.vocabulary)), column
        if name == "transition" and column == len(self._excerpt.states):
            return row, len(model.tags)
        return row, column

    def moved_most(self, earlier: Picture, later: Picture) -> list[Move]:
        """The few shown cells that changed most, the largest change first."""
        moves = []
        for name, before, after in zip(
            self.templates, earlier.probabilities, later.probabilities, strict=True
        ):
            for flat in np.argsort(-np.abs(after - before), axis=None)[:_MOVES].tolist():
                row, column = divmod(flat, after.shape[1])
                label = _cell_label(self.templates[name], row, column)
                moves.append(
                    Move(name, row, column, label, float(before.flat[flat]), float(after.flat[flat]))
                )
        moves.sort(key=lambda move: -abs(move.after - move.before))
        return [move for move in moves[:_MOVES] if abs(move.after - move.before) > _LEAST_MOVE]


def _filled(template: Table, values: Floats, unit: str) -> Table:
    return replace(
        template, values=SparseRows.from_dense(values), unit=unit, row_totals=None, column_totals=None
    )


def _cell_label(table: Table, row: int, column: int) -> str:
    if table.by_column:
        return f"P(“{table.row_labels[row]}” | {table.column_labels[column]})"
    plain = {START: "start", END: "end"}
    given = table.row_labels[row]
    outcome = table.column_labels[column]
    return f"P({plain.get(outcome, outcome)} | {plain.get(given, given)})"
