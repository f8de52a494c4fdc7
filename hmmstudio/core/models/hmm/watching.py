"""What is taken of a bigram HMM at every iteration of Baum-Welch. It has to be cheap."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.models.hmm.tables import HmmTables
from hmmstudio.core.models.learnable import Excerpt
from hmmstudio.core.table import Table


class HeldOut:
    """A text that is laid out once, and scored under each model of a run."""

    def __init__(self, text: Corpus, states: int) -> None:
        self._words = text.words.labels
        self._batch = DenseBatch(text.offsets, text.words.ids, (len(self._words), states))

    def log_likelihood(self, model: HmmTables) -> float:
        """log P(text). An unknown word counts as the average of the rarest known ones."""
        ids = model.vocabulary.ids_of(self._words)
        rarest = np.flatnonzero(model.vocabulary.counts <= model.vocabulary.counts.min())
        b = np.array(model.emissions.rows(np.maximum(ids, 0)).dense())
        b[ids < 0] = model.emissions.rows(rarest).column_sums() / len(rarest)
        expectation = self._batch.expect(model.transitions.weights, b)
        if len(expectation.impossible):
            return -np.inf
        return expectation.log_likelihood


def excerpt_tables(model: HmmTables, excerpt: Excerpt) -> dict[str, Table]:
    """That part of A and of B."""
    rows = np.arange(len(excerpt.states) + 1)
    a = model.transitions.table(model.tags).select(rows, np.array(_columns_of_a(model, excerpt)))
    tags = [model.tags[state] for state in excerpt.states]
    b = Table.of(
        "B: P(word | tag)", ("word", "tag"), excerpt.words, tags, _of_b(model, excerpt), "probability"
    )
    return {"transition": a, "emission": replace(b, by_column=True)}


def excerpt_probabilities(model: HmmTables, excerpt: Excerpt) -> tuple[Floats, Floats]:
    """That part of A, with the start first, and of B, as (words, states)."""
    return _of_a(model, excerpt, model.transitions.probabilities), _of_b(model, excerpt)


def excerpt_counts(model: HmmTables, excerpt: Excerpt, freeze: str) -> tuple[Floats, Floats]:
    """The same parts of the counts. A frozen table has none."""
    a: Floats = np.empty(0)
    b: Floats = np.empty(0)
    if freeze != "A" and model.transitions.counts is not None:
        a = _of_a(model, excerpt, model.transitions.counts)
    if freeze != "B":
        b = _of_b(model, excerpt, counts=True)
    return a, b


def _columns_of_a(model: HmmTables, excerpt: Excerpt) -> list[int]:
    columns: list[int] = excerpt.states.tolist()
    if model.has_end:
        columns.append(len(model.tags))
    return columns


def _of_a(model: HmmTables, excerpt: Excerpt, values: Floats) -> Floats:
    start = len(model.tags)
    return values[np.ix_([start, *excerpt.states], _columns_of_a(model, excerpt))]


def _of_b(model: HmmTables, excerpt: Excerpt, counts: bool = False) -> Floats:
    ids = model.vocabulary.ids_of(excerpt.words)
    if counts and ids.min() >= 0:
        return model.emissions.weights.take(ids).dense()[:, excerpt.states]
    rows, row_of = model.emission_rows(excerpt.words)
    return rows.take(row_of).dense()[:, excerpt.states]
