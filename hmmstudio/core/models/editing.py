"""Edits to an HMM. Each gives a new model, in which only what was edited differs.

Nothing is ever renormalised unless that is the edit.
"""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self, TypeVar, cast

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import quoted

MAX_TEXT_CELLS = 2_000_000  # in one table of the text form
Entries = dict[tuple[int, int], float]  # by row and column of the table as it is shown
TextRows = list[list[str | float]]  # names and probabilities


class LabelledCell(NamedTuple):
    """A pasted cell, under the labels that it came with."""

    row: str
    column: str
    text: str


class TextForm(NamedTuple):
    """What a model's readable text form holds."""

    tables: dict[str, TextRows]  # by heading
    start: str | None = None  # the state that every path starts in


class Editable(Tagger):
    """A model that is nothing more than its tables, so that people can type it in."""

    is_editable: ClassVar[bool] = True

    @abstractmethod
    def with_cells(self, table: str, rows: Ints, columns: Ints, values: Floats) -> Self:
        """These cells of the table, as it is shown, hold exactly these values."""

    @abstractmethod
    def normalised(self, table: str) -> Self:
        """Each distribution divided by its sum. One that is all zeros stays so."""

    @abstractmethod
    def padded(self, tags: tuple[str, ...], vocabulary: Vocabulary) -> Self:
        """With more states or words after its own, which have zeros everywhere."""

    @abstractmethod
    def keeping(self, states: Ints, words: Ints) -> Self:
        """Only the states and words with these ids, which are in rising order."""

    @abstractmethod
    def text_form(self) -> TextForm:
        """The probabilities as they stand, without counts or the handling of unknown words."""

    def can_start_in(self, states: Ints) -> bool:
        """Whether a path could begin if only these states were left."""
        return len(states) > 0

    def making_room(self, table: str, cells: list[LabelledCell]) -> tuple[Self, list[LabelledCell]]:
        """The model with what a pasted block adds to it, and the cells under the table's own labels."""
        return self, cells


Model = TypeVar("Model", bound=Editable)


def text_form(model: Tagger) -> TextForm:
    """The text form of a model that has one."""
    if not model.is_editable:
        raise StudioError(f"Only bigram and arc HMMs have a text form, and this model is a {model.kind}.")
    return cast(Editable, model).text_form()


def _check_names(names: list[str], existing: tuple[str, ...], what: str) -> None:
    if not names:
        raise StudioError(f"Name at least one {what}.")
    taken = set(existing)
    for name in names:
        if name in taken:
            raise StudioError(f"There is already a {what} called {quoted(name)}.")
        taken.add(name)


def check_states(names: list[str], existing: tuple[str, ...]) -> None:
    """Refuses new states that are already there, or too many."""
    _check_names(names, existing, "state")
    if len(names) + len(existing) > MAX_TAGS:
        raise StudioError(f"A model may have at most {MAX_TAGS:,} states.")


def new_words(typed: list[str], existing: tuple[str, ...]) -> list[str]:
    """The words as a corpus would spell them. Refuses any that are already there."""
    words = [normalised(word) for word in typed]
    _check_names(words, existing, "word")
    return words


def with_entries(model: Model, table: str, entries: Entries) -> Model:
    """These cells of the table hold exactly these values."""
    rows, columns = np.array(list(entries), np.int64).reshape(-1, 2).T
    return model.with_cells(table, rows, columns, np.array(list(entries.values()), float))


def with_states(model: Model, names: list[str]) -> Model:
    """New states start with zeros everywhere."""
    check_states(names, model.tags)
    return model.padded((*model.tags, *names), model.vocabulary)


def with_words(model: Model, words: list[str]) -> Model:
    """New words start with zeros everywhere."""
    old = model.vocabulary
    words = new_words(words, old.words)
    counts = np.append(old.counts, np.ones(len(words)))
    return model.padded(model.tags, Vocabulary((*old.words, *words), counts, old.contractions))


def without(model: Model, names: list[str]) -> Model:
    """Removes the states and words with these names. A name that is both means the state."""
    for name in names:
        if name not in model.tag_index and name not in model.vocabulary.index:
            raise StudioError(f"The model has no state or word called {quoted(name)}.")
    states = np.flatnonzero([tag not in names for tag in model.tags])
    words = np.flatnonzero([word not in names or word in model.tag_index for word in model.vocabulary.words])
    if not len(words) or not model.can_start_in(states):
        raise StudioError("A model needs a state to start in, and at least one word.")
    return model.keeping(states, words)


def kept_names(model: Editable, states: Ints, words: Ints) -> tuple[tuple[str, ...], Vocabulary]:
    """The tags and the vocabulary that are left with only these ids."""
    old = model.vocabulary
    vocabulary = Vocabulary(tuple(old.words[word] for word in words), old.counts[words], old.contractions)
    return tuple(model.tags[state] for state in states), vocabulary
