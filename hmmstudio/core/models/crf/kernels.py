"""A CRF's training steps, a sentence at a time, on a lattice that has a few candidates for each word.

    loss = log Σ all paths − log Σ the paths that agree with the given tags

Each sum is one run of the lattice's own forward-backward, and the gradient is the difference of their counts.
"""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.features.kernels import WeightRows, adagrad, descend_token, score_candidates
from hmmstudio.core.lattice.backward import Counts, backward
from hmmstudio.core.lattice.forward import forward, log_likelihood
from hmmstudio.core.lattice.layout import (
    FIRST_WORD,
    LOG_ZERO,
    Slots,
    Tables,
    cell_count,
    end_slot,
    entries_of,
    slots_of,
)


class Text(NamedTuple):
    """The training sentences."""

    tables: Tables  # its `node` and `transition` are views of those in `State`
    features: Ints  # (tokens, templates)
    gold: Ints  # (tokens,), negative where no tag is given
    masks: Ints  # (any number, templates): -1 hides a feature


class State(NamedTuple):
    """What training changes."""

    node: Floats
    weights: WeightRows
    transition: Floats
    transition_squares: Floats
    of_all: Counts  # expected over all paths; zero between sentences
    of_agreeing: Counts


class Rates(NamedTuple):
    """AdaGrad's settings."""

    of_features: float
    of_transitions: float
    negligible: float  # a slope


class _Room(NamedTuple):
    """For one sentence of T words."""

    shown: Ints  # (T, templates): its features, less the hidden ones
    alpha: Floats  # (cells,)
    beta: Floats
    by_tag: Floats  # (K + 1,), zero between uses
    terms: Floats  # (K + 1,)
    active: Ints  # (K + 1,)


@kernel
def learn_sentences(text: Text, state: State, sentences: Ints, first_mask: int, rates: Rates) -> float:
    """One step for each of these sentences, in order. Returns the sum of their losses."""
    size = len(state.transition)
    by_tag = np.zeros(size)
    terms = np.empty(size)
    active = np.empty(size, np.uint32)
    loss = 0.0
    for sentence in sentences:
        first = text.tables.offsets[sentence]
        shown = text.features[first : text.tables.offsets[sentence + 1]].copy()
        for n in range(len(shown)):
            mask = (first_mask + first + n) % len(text.masks)
            for slot in range(shown.shape[1]):
                shown[n, slot] |= text.masks[mask, slot]
        slots = slots_of(text.tables, sentence)
        room = _Room(shown, np.empty(cell_count(slots)), np.empty(cell_count(slots)), by_tag, terms, active)
        loss += _learn(text.tables, slots, text.gold[first:], state, room, rates)
    return loss


@in_place_kernel
def _learn(tables: Tables, slots: Slots, gold: Ints, state: State, room: _Room, rates: Rates) -> float:
    for t in range(FIRST_WORD, end_slot(slots)):
        entries = entries_of(slots, t)
        state.node[entries] = 0.0
        if slots.size[t] > 1:  # a lone candidate is on every path, whatever its score
            features = room.shown[t - FIRST_WORD]
            score_candidates(features, state.weights, tables.tags[entries], room.terms, state.node[entries])
    loss = _count(tables, slots, state.of_all, room)
    _pin(tables, slots, gold, state.node)
    loss -= _count(tables, slots, state.of_agreeing, room)
    for t in range(FIRST_WORD, end_slot(slots) + 1):
        _descend_transitions(
            tables.tags[entries_of(slots, t - 1)], tables.tags[entries_of(slots, t)], state, rates
        )
    for t in range(FIRST_WORD, end_slot(slots)):
        _descend_features(tables, slots, t, state, room, rates)
    return loss


@inlined
def _count(tables: Tables, slots: Slots, counts: Counts, room: _Room) -> float:
    """Add the sentence's expected counts, and return the log of the total of its paths."""
    forward(tables, slots, room.alpha, room.terms)
    backward(tables, slots, room.alpha, room.beta, counts, room.terms)
    return log_likelihood(slots, room.alpha)


@inlined
def _pin(tables: Tables, slots: Slots, gold: Ints, node: Floats) -> None:
    """Rule out every other tag where one is given."""
    for t in range(FIRST_WORD, end_slot(slots)):
        given = gold[t - FIRST_WORD]
        for entry in range(slots.first_entry[t], slots.first_entry[t] + slots.size[t]):
            if given >= 0 and tables.tags[entry] != given:
                node[entry] = LOG_ZERO


@inlined
def _descend_transitions(previous_tags: Ints, tags: Ints, state: State, rates: Rates) -> None:
    """Visits only the moves of one step, and clears their counts."""
    for i in previous_tags:
        for j in tags:
            slope = state.of_all.transition[i, j] - state.of_agreeing.transition[i, j]
            state.of_all.transition[i, j] = 0.0
            state.of_agreeing.transition[i, j] = 0.0
            if abs(slope) > rates.negligible:
                adagrad(state.transition[i], state.transition_squares[i], j, slope, rates.of_transitions)


@inlined
def _descend_features(tables: Tables, slots: Slots, t: int, state: State, room: _Room, rates: Rates) -> None:
    """Moves the weights of one word's features, and clears its counts."""
    count = 0
    for entry in range(slots.first_entry[t], slots.first_entry[t] + slots.size[t]):
        slope = state.of_all.node[entry] - state.of_agreeing.node[entry]
        state.of_all.node[entry] = 0.0
        state.of_agreeing.node[entry] = 0.0
        if abs(slope) > rates.negligible:
            room.by_tag[tables.tags[entry]] = slope
            room.active[count] = tables.tags[entry]
            count += 1
    if count > 0:
        features = room.shown[t - FIRST_WORD]
        slopes = room.by_tag[:-1]
        descend_token(
            features, state.weights, slopes, room.active[:count], rates.of_features, rates.negligible
        )
    for k in range(count):
        room.by_tag[room.active[k]] = 0.0
