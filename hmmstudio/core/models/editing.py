"""Edits to an HMM. Each gives a new model, and nothing is ever renormalised unless that is the edit."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows, ratio
from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.corpus.limits import MAX_TAGS
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.arcs import ArcHmm
from hmmstudio.core.models.emissions import Emissions
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Origin, Tagger, Vocabulary
from hmmstudio.core.models.transitions import Transitions
from hmmstudio.core.notation import quoted

Editable = Hmm | ArcHmm
Entries = dict[tuple[int, int], float]  # by row and column of the table as it is shown


def can_edit(model: Tagger) -> bool:
    return type(model) in (Hmm, ArcHmm)


def new_model(
    states: list[str], words: list[str], end_state: bool = False, on_arcs: bool = False
) -> Editable:
    """With every distribution uniform."""
    states, words = _checked(states, (), "state"), _checked([normalised(word) for word in words], (), "word")
    size, vocabulary = len(states), Vocabulary(tuple(words), np.ones(len(words)))
    origin = Origin(sentences=(" ".join(words[:8]),))
    if on_arcs:
        return ArcHmm(
            tuple(states), vocabulary, origin, np.full((len(words), size, size), 1 / (len(words) * size)), 0
        )
    uniform = Transitions.smoothed(np.ones((size + 1, size + 1)), end_state, "none").probabilities
    emissions = Emissions.given(SparseRows.from_dense(np.full((len(words), size), 1 / len(words))))
    return Hmm(tuple(states), vocabulary, origin, Transitions(uniform, end_state), emissions)


def _checked(names: list[str], existing: tuple[str, ...], what: str) -> list[str]:
    taken = set(existing)
    for name in names:
        if name in taken:
            raise StudioError(f"There is already a {what} called {quoted(name)}.")
        taken.add(name)
    if not names or (what == "state" and len(taken) > MAX_TAGS):
        raise StudioError(
            f"Name at least one {what}." if not names else f"A model may have at most {MAX_TAGS:,} states."
        )
    return names


def with_entries(model: Editable, table: str, entries: Entries) -> Editable:
    rows, columns = np.array(list(entries), np.int64).reshape(-1, 2).T
    values = np.array(list(entries.values()))
    if isinstance(model, ArcHmm):
        arcs = model.arcs.copy()
        arcs[columns // len(model.tags), rows, columns % len(model.tags)] = values
        return _with_arcs(model, arcs)
    if table == "transition":
        a = model.transitions.probabilities.copy()
        a[rows - 1, columns] = values
        return replace(model, transitions=Transitions(a, model.has_end))
    b, known = model.emissions, rows < len(model.vocabulary)
    unknown, scale = b.unknown.copy(), np.where(b.denominators > 0, b.denominators, 1.0)
    unknown[columns[~known]] = values[~known]
    rows, columns, values, old = rows[known], columns[known], values[known], b.weights
    kept = old.where(
        ~np.isin(old.rows.astype(np.int64) * old.width + old.columns, rows * old.width + columns)
    )
    rows, columns = np.append(kept.rows, rows), np.append(kept.columns, columns)
    values = np.append(kept.values, values * scale[columns[len(kept.values) :]] - b.added)
    weights = SparseRows.count(rows, columns, (len(old), old.width), values)
    weights = weights if b.added else weights.where(weights.values > 0)
    return replace(
        model, emissions=replace(b, weights=weights, denominators=scale, unknown=unknown, has_counts=False)
    )


def _with_arcs(model: ArcHmm, arcs: Floats, **changes: object) -> ArcHmm:
    return replace(model, arcs=arcs, counts=None, added=None, **changes)  # type: ignore[arg-type]


def normalised_table(model: Editable, table: str) -> Editable:
    """A distribution that is all zeros stays so."""
    if isinstance(model, ArcHmm):
        return _with_arcs(model, ratio(model.arcs, model.arcs.sum(axis=(0, 2), keepdims=True)))
    if table == "transition":
        a = model.transitions.probabilities
        return replace(model, transitions=Transitions(ratio(a, a.sum(axis=1, keepdims=True)), model.has_end))
    b, totals = model.emissions, model.tables()["emission"]().column_totals
    assert totals is not None
    return replace(
        model,
        emissions=replace(
            b, denominators=b.denominators * totals, unknown=ratio(b.unknown, totals), has_counts=False
        ),
    )


def with_states(model: Editable, names: list[str]) -> Editable:
    """New states start with zeros everywhere."""
    size, extra = len(model.tags), len(_checked(names, model.tags, "state"))
    tags = (*model.tags, *names)
    if isinstance(model, ArcHmm):
        return _with_arcs(model, np.pad(model.arcs, ((0, 0), (0, extra), (0, extra))), tags=tags)
    a = np.insert(
        np.insert(model.transitions.probabilities, [size] * extra, 0, axis=0), [size] * extra, 0, axis=1
    )
    b = model.emissions
    denominators, unknown = np.pad(b.denominators, (0, extra)), np.pad(b.unknown, (0, extra))
    emissions = Emissions(
        replace(b.weights, width=size + extra), denominators, unknown, b.smoothing, b.added, False
    )
    return replace(model, tags=tags, transitions=Transitions(a, model.has_end), emissions=emissions)


def with_words(model: Editable, words: list[str]) -> Editable:
    old, words = (
        model.vocabulary,
        _checked([normalised(word) for word in words], model.vocabulary.words, "word"),
    )
    vocabulary = Vocabulary(
        (*old.words, *words), np.append(old.counts, np.ones(len(words))), old.contractions
    )
    if isinstance(model, ArcHmm):
        return _with_arcs(model, np.pad(model.arcs, ((0, len(words)), (0, 0), (0, 0))), vocabulary=vocabulary)
    weights = model.emissions.weights
    weights = replace(weights, starts=np.pad(weights.starts, (0, len(words)), "edge"))
    return replace(
        model, vocabulary=vocabulary, emissions=replace(model.emissions, weights=weights, has_counts=False)
    )


def without(model: Editable, names: list[str]) -> Editable:
    """Removes the states and words with these names."""
    if strange := [
        name for name in names if name not in model.tag_index and name not in model.vocabulary.index
    ]:
        raise StudioError(f"The model has no state or word called {quoted(strange[0])}.")
    states = np.flatnonzero([tag not in names for tag in model.tags])
    words = np.flatnonzero([word not in names or word in model.tag_index for word in model.vocabulary.words])
    if not len(states) or not len(words) or (isinstance(model, ArcHmm) and model.start not in states):
        raise StudioError("A model needs a state to start in, and at least one word.")
    old, tags = model.vocabulary, tuple(model.tags[n] for n in states)
    vocabulary = Vocabulary(tuple(old.words[n] for n in words), old.counts[words], old.contractions)
    if isinstance(model, ArcHmm):
        start = tags.index(model.tags[model.start])
        return _with_arcs(
            model, model.arcs[np.ix_(words, states, states)], tags=tags, vocabulary=vocabulary, start=start
        )
    b, kept = model.emissions, [*states, len(model.tags)]
    weights = b.table(old.words, model.tags, counts=True).select(words, states).values
    emissions = replace(
        b, weights=weights, denominators=b.denominators[states], unknown=b.unknown[states], has_counts=False
    )
    transitions = Transitions(model.transitions.probabilities[np.ix_(kept, kept)], model.has_end)
    return replace(model, tags=tags, vocabulary=vocabulary, transitions=transitions, emissions=emissions)


def with_end_state(model: Hmm, wanted: bool) -> Hmm:
    a = model.transitions.probabilities.copy()
    a[:, -1] = 0
    return replace(model, transitions=Transitions(a, wanted))
