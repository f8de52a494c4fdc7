"""Truth by brute force: every path is listed and scored, with none of the product's algorithms."""

import math
from itertools import product

import numpy as np

from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary


def random_lattice(rng, second_order=False, edges=False, sentences=3):
    size, words = int(rng.integers(1, 5)), 4

    def scores(*shape):
        return np.where(rng.random(shape) < 0.15, -np.inf, rng.normal(size=shape) * 2)

    nodes = SparseRows.from_dense(scores(words, size), rng.random((words, size)) < rng.choice([0.7, 1.1]))
    lengths = rng.integers(1, 5, sentences)
    offsets, rows = np.cumsum([0, *lengths]), rng.integers(0, words, lengths.sum())
    contexts = 6 if second_order else size + 1
    context = rng.integers(0, contexts, (size + 1, size + 1)) if second_order else None
    steps = len(rows) + sentences
    edge, starts = (scores(steps * size * size), np.arange(steps) * size * size) if edges else (None, None)
    return Lattice(offsets, rows, nodes, scores(contexts, size + 1), context, edge, starts)


def lattice_paths(lattice, sentence=0):
    """Each path as (tags, log score, the transition, node and edge entries that it uses)."""
    first, stop, end = *lattice.offsets[sentence : sentence + 2], lattice.boundary
    spans = [range(*lattice.nodes.starts[row : row + 2]) for row in lattice.rows[first:stop]]
    for entries in product(*spans):
        tags = [end, end, *(int(lattice.nodes.columns[entry]) for entry in entries), end]
        places = [0, *(entry - span.start for entry, span in zip(entries, spans, strict=True)), 0]
        moves, edges = [], []
        for t in range(len(entries) + 1):
            row = tags[t + 1] if lattice.context is None else lattice.context[tags[t], tags[t + 1]]
            moves.append((row, tags[t + 2]))
            if lattice.edge is not None:
                width = len(spans[t]) if t < len(spans) else 1
                edges.append(lattice.edge_starts[first + sentence + t] + places[t] * width + places[t + 1])
        score = sum(lattice.transition[move] for move in moves) + sum(lattice.nodes.values[list(entries)])
        yield tuple(tags[2:-1]), score + sum(lattice.edge[each] for each in edges), (moves, entries, edges)


def log_sum(scores):
    total = sum(math.exp(score) for score in scores)
    return math.log(total) if total else -math.inf


def random_hmm(rng, zeros=0.0, has_end=None, size=None):
    size, words = size or int(rng.integers(1, 5)), tuple("abcd")
    has_end = bool(rng.integers(2)) if has_end is None else has_end
    a = rng.random((size + 1, size + 1)) * (rng.random((size + 1, size + 1)) >= zeros) + 1e-3 * (zeros == 0)
    a[:, size] *= has_end
    a[size, size] = 0
    b = rng.random((len(words), size)) * (rng.random((len(words), size)) >= zeros)
    a, b = a / np.maximum(a.sum(axis=1, keepdims=True), 1e-300), b / np.maximum(b.sum(axis=0), 1e-300)
    tags, emissions = tuple(f"T{n}" for n in range(size)), Emissions.given(SparseRows.from_dense(b, b > 0))
    return Hmm(tags, Vocabulary(words, np.ones(len(words))), Origin(), Transitions(a, has_end), emissions)


def random_words(rng, longest=5):
    return [str(word) for word in rng.choice(list("abcd"), rng.integers(1, longest + 1))]


def hmm_paths(model, words):
    """P(tags, words) of every tagging, straight from the definition of an HMM."""
    a, b, size = model.transitions.probabilities, model.emissions.rows().dense(), len(model.tags)
    paths = {}
    for tags in product(range(size), repeat=len(words)):
        chance = a[tags[-1], size] if model.has_end else 1.0
        for previous, tag, word in zip((size, *tags), tags, words, strict=False):
            chance *= a[previous, tag] * b[model.vocabulary.index[word], tag]
        paths[tags] = chance
    return paths


def hmm_expected_counts(model, sentences):
    size = len(model.tags)
    moves, emitted = np.zeros((size + 1, size + 1)), {}
    for words in sentences:
        paths = hmm_paths(model, words)
        total = sum(paths.values())
        for tags, chance in paths.items() if total else ():
            for previous, tag in zip((size, *tags), (*tags, size) if model.has_end else tags, strict=False):
                moves[previous, tag] += chance / total
            for word, tag in zip(words, tags, strict=True):
                emitted.setdefault(word, np.zeros(size))[tag] += chance / total
    return moves, emitted


def recomputed(working):
    """What a working's terms really give, as a plain number."""
    values = [math.exp(term.value) if term.is_log else term.value for term in working.terms]
    if working.operation == "ratio":
        return math.prod(values[:-1]) / values[-1]
    return {"product": math.prod, "sum": sum, "max": max, "exp": lambda each: math.exp(sum(each))}[
        working.operation
    ](values)
