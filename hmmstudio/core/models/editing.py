"""Edits to an HMM. Each gives a new model, in which only what was edited differs.

Nothing is ever renormalised unless that is the edit.
"""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import quoted

Editable = Hmm | ArcHmm
Entries = dict[tuple[int, int], float]  # by row and column of the table as it is shown


def can_edit(model: Tagger) -> bool:
    """Whether the model is nothing more than its tables."""
    return type(model) in (Hmm, ArcHmm)


def _check_names(names: list[str], existing: tuple[str, ...], what: str) -> None:
    if not names:
        raise StudioError(f"Name at least one {what}.")
    taken = set(existing)
    for name in names:
        if name in taken:
            raise StudioError(f"There is already a {what} called {quoted(name)}.")
        taken.add(name)


def check_states(names: list[str], existing: tuple[str, ...]) -> None:
    _check_names(names, existing, "state")
    if len(names) + len(existing) > MAX_TAGS:
        raise StudioError(f"A model may have at most {MAX_TAGS:,} states.")


def new_words(typed: list[str], existing: tuple[str, ...]) -> list[str]:
    words = [normalised(word) for word in typed]
    _check_names(words, existing, "word")
    return words


def with_entries(model: Editable, table: str, entries: Entries) -> Editable:
    """These cells of the table hold exactly these values."""
    rows, columns = np.array(list(entries), np.int64).reshape(-1, 2).T
    values = np.array(list(entries.values()), float)
    if isinstance(model, ArcHmm):
        symbols, next_states = np.divmod(columns, len(model.tags))
        arcs = model.arcs.copy()
        arcs[symbols, rows, next_states] = values
        return _with_arcs(model, arcs)
    if table == "transition":
        transitions = model.transitions.probabilities.copy()
        transitions[rows - 1, columns] = values  # the start is shown first and stored last
        return replace(model, transitions=Transitions(transitions, model.has_end))
    return replace(model, emissions=_with_emission_entries(model.emissions, rows, columns, values))


def _with_emission_entries(emissions: Emissions, rows: Ints, columns: Ints, values: Floats) -> Emissions:
    is_word = rows < len(emissions.weights)  # the row after the words is for unknown ones
    unknown = emissions.unknown.copy()
    unknown[columns[~is_word]] = values[~is_word]
    typed = emissions.with_typed(rows[is_word], columns[is_word], values[is_word])
    return replace(typed, unknown=unknown)


def _with_arcs(model: ArcHmm, arcs: Floats, **changes: object) -> ArcHmm:
    return replace(model, arcs=arcs, counts=None, added=None, **changes)  # type: ignore[arg-type]


def normalised_table(model: Editable, table: str) -> Editable:
    """Each distribution divided by its sum. One that is all zeros stays so."""
    if isinstance(model, ArcHmm):
        return _with_arcs(model, ratio(model.arcs, model.arcs.sum(axis=(0, 2), keepdims=True)))
    if table == "transition":
        transitions = model.transitions.probabilities
        transitions = ratio(transitions, transitions.sum(axis=1, keepdims=True))
        return replace(model, transitions=Transitions(transitions, model.has_end))
    totals = model.emissions.totals()
    return replace(model, emissions=model.emissions.divided_by(np.where(totals > 0, totals, 1.0)))


def with_states(model: Editable, names: list[str]) -> Editable:
    """New states start with zeros everywhere."""
    check_states(names, model.tags)
    tags = (*model.tags, *names)
    extra = len(names)
    if isinstance(model, ArcHmm):
        return _with_arcs(model, np.pad(model.arcs, ((0, 0), (0, extra), (0, extra))), tags=tags)
    before_boundary = [len(model.tags)] * extra
    transitions = np.insert(model.transitions.probabilities, before_boundary, 0, axis=0)
    transitions = np.insert(transitions, before_boundary, 0, axis=1)
    return replace(
        model,
        tags=tags,
        transitions=Transitions(transitions, model.has_end),
        emissions=model.emissions.padded(words=0, tags=extra),
    )


def with_words(model: Editable, words: list[str]) -> Editable:
    """New words start with zeros everywhere."""
    old = model.vocabulary
    words = new_words(words, old.words)
    counts = np.append(old.counts, np.ones(len(words)))
    vocabulary = Vocabulary((*old.words, *words), counts, old.contractions)
    if isinstance(model, ArcHmm):
        return _with_arcs(model, np.pad(model.arcs, ((0, len(words)), (0, 0), (0, 0))), vocabulary=vocabulary)
    return replace(model, vocabulary=vocabulary, emissions=model.emissions.padded(words=len(words), tags=0))


def without(model: Editable, names: list[str]) -> Editable:
    """Removes the states and words with these names. A name that is both means the state."""
    old = model.vocabulary
    for name in names:
        if name not in model.tag_index and name not in old.index:
            raise StudioError(f"The model has no state or word called {quoted(name)}.")
    states = np.flatnonzero([tag not in names for tag in model.tags])
    words = np.flatnonzero([word not in names or word in model.tag_index for word in old.words])
    if not len(states) or not len(words) or (isinstance(model, ArcHmm) and model.start not in states):
        raise StudioError("A model needs a state to start in, and at least one word.")
    tags = tuple(model.tags[n] for n in states)
    vocabulary = Vocabulary(tuple(old.words[n] for n in words), old.counts[words], old.contractions)
    if isinstance(model, ArcHmm):
        arcs = model.arcs[np.ix_(words, states, states)]
        start = tags.index(model.tags[model.start])
        return _with_arcs(model, arcs, tags=tags, vocabulary=vocabulary, start=start)
    kept = [*states, len(model.tags)]
    transitions = Transitions(model.transitions.probabilities[np.ix_(kept, kept)], model.has_end)
    emissions = model.emissions.keeping(words, states)
    return replace(model, tags=tags, vocabulary=vocabulary, transitions=transitions, emissions=emissions)


def with_end_state(model: Hmm, wanted: bool) -> Hmm:
    """A new end state starts with zeros."""
    if wanted == model.has_end:
        return model
    transitions = model.transitions.probabilities.copy()
    transitions[:, -1] = 0
    return replace(model, transitions=Transitions(transitions, wanted))
