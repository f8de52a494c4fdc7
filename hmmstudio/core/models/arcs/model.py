"""An HMM that emits its symbols on arcs: one table P(symbol, next state | state), and a fixed start."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows, freeze_fields, log
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import is_non_negative, require
from hmmstudio.core.models.explanation import EXPECTED, GIVEN, Explanation, ShowEntry, Term, Working
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class ArcHmm(Tagger):
    """A word's tag is the state that its arc leads to."""

    kind: ClassVar[str] = "arc-hmm"
    structure = Structure(
        "P(tags, words) = Π P(word, tag | previous tag)", (("tag", -1),), (("tag", -1), ("tag", 0))
    )
    generative: ClassVar[bool] = True

    arcs: Floats  # (symbol, state, next state)
    start: int
    counts: Floats | None = None
    added: Floats | None = None  # pseudo-counts

    def __post_init__(self) -> None:
        freeze_fields(self, arcs=np.float64, counts=np.float64, added=np.float64)
        shape = len(self.vocabulary), len(self.tags), len(self.tags)
        tables = [table for table in (self.arcs, self.counts, self.added) if table is not None]
        require(all(table.shape == shape and is_non_negative(table) for table in tables), "a table of arcs")
        require(0 <= self.start < len(self.tags), "a start state")

    def lattice(self, text: Corpus) -> Lattice:
        """The edge scores are `arcs`, flat; then a block for unknown symbols, and one for stopping."""
        size, symbols = len(self.tags), len(self.vocabulary)
        edge = np.concatenate((log(self.arcs).ravel(), np.full(size * size, -np.inf), np.zeros(size)))
        ids = text.words.ids_in(self.vocabulary.index).astype(np.int64)
        starts = np.where(ids < 0, symbols, ids)[text.words.ids] * size * size
        starts[text.offsets[:-1][np.diff(text.offsets) > 0]] += self.start * size
        starts = np.insert(starts, text.offsets[1:], (symbols + 1) * size * size)
        nodes = SparseRows.from_dense(np.zeros((1, size)))
        return Lattice(
            text.offsets,
            np.zeros(text.tokens, int),
            nodes,
            np.zeros((size + 1, size + 1)),
            None,
            edge,
            starts,
        )

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        if t == text.tokens:
            return []
        _, state, following = tags
        if t == 0:
            state = self.start
        symbol = text.words.values(t, t + 1)[0]
        link = None
        if symbol in self.vocabulary.index:
            column = self.vocabulary.index[symbol] * len(self.tags) + following
            link = partial(self.explain_entry, "arc", state, column)
        term = Term.log(f"P({self._arc_name(state, symbol, following)})", scores[2], link)
        return [term.as_factor("transition", state, following)]

    def _arc_name(self, state: int, symbol: str, following: int) -> str:
        return f"{self.tags[state]} –{symbol}→ {self.tags[following]}"

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        symbol, following = divmod(column, len(self.tags))
        name = self._arc_name(row, self.vocabulary.words[symbol], following)
        result = Term.probability(f"P({name})", self.arcs[symbol, row, following])
        links = (("Show in the table", ShowEntry("arc", row, column)),)
        if self.counts is None or not self.counts[:, row].any():
            return Explanation(result, notes=(GIVEN,), links=links)
        counts = self.counts[:, row] + (0.0 if self.added is None else self.added[:, row])
        plus = "" if self.added is None else " + pseudo-counts"
        part = Term(f"E[{name}]{plus}", counts[symbol, following])
        whole = Term(f"E[arcs from {self.tags[row]}]{plus}", counts.sum())
        formula = "expected uses of the arc / expected uses of all arcs from its state"
        return Explanation(result, formula, (Working("ratio", (part, whole), result),), (EXPECTED,), links)

    def tables(self) -> dict[str, Callable[[], Table]]:
        tables: dict[str, Callable[[], Table]] = {
            "arc": partial(self._table, "P(symbol, next state | state)", self.arcs, "probability")
        }
        if self.counts is not None:
            tables["arc-counts"] = partial(self._table, "Arc counts", self.counts, "count")
        return tables

    def _table(self, title: str, values: Floats, unit: str) -> Table:
        columns = [f"{symbol} → {state}" for symbol in self.vocabulary.words for state in self.tags]
        rows = values.transpose(1, 0, 2).reshape(len(self.tags), -1)
        return Table.of(title, ("state", "symbol → next state"), self.tags, columns, rows, unit).with_totals(
            columns=False
        )
