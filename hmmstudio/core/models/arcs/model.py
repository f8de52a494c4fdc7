"""An HMM that emits its symbols on arcs: one table P(symbol, next state | state), and a fixed start."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, ShowEntry, Term
from hmmstudio.core.models.arcs import explanations
from hmmstudio.core.models.arcs.reestimation import ArcLearner
from hmmstudio.core.models.arcs.tables import ArcTables
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.learnable import Excerpt, Learner, Parameter, cannot_start_from
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.sampling import TaggedSentence, draw, draw_sentences
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class ArcHmm(ArcTables):
    """A word's tag is the state that its arc leads to."""

    kind: ClassVar[str] = "arc-hmm"
    structure = Structure(
        "P(tags, words) = Π P(word, tag | previous tag)",
        into_tag=(("tag", -1),),
        into_word=(("tag", -1), ("tag", 0)),
    )
    generative: ClassVar[bool] = True

    # Explaining and showing

    def step_terms(self, step: PathStep) -> list[Term]:
        return explanations.step_terms(self, step)

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        symbol, following = divmod(column, len(self.tags))
        return explanations.explain_arc(self, row, symbol, following)

    def diagram(self, focus: int = 0) -> Diagram:
        return explanations.diagram(self)

    def sample(self, sentences: int = 10, seed: int = 0) -> list[TaggedSentence]:
        return draw_sentences(self._walk, self.has_end, sentences, seed)

    def _walk(self, rng: np.random.Generator) -> Iterator[tuple[str, str]]:
        arc = draw(rng, self.arcs[:, self.start].ravel())
        while arc is not None:
            symbol, state = divmod(arc, len(self.tags))
            yield self.vocabulary.words[symbol], self.tags[state]
            arc = draw(rng, self.arcs[:, state].ravel())

    # Baum-Welch

    def learner(self, text: Corpus, origin: Origin, options: EmOptions, labelled: Corpus | None) -> Learner:
        if labelled is not None:
            raise cannot_start_from(self)
        return ArcLearner(text, self, origin, options)

    def step_parameters(self, previous: int, word: str | None, tag: int) -> list[Parameter]:
        if word is None:
            return []
        if previous == len(self.tags):
            previous = self.start
        return [Parameter(previous, word, tag)]

    def parameter_at(self, entry: ShowEntry) -> Parameter:
        symbol, following = divmod(entry.column, len(self.tags))
        return Parameter(entry.row, self.vocabulary.words[symbol], following)

    def word_weights(self) -> Iterator[Floats]:
        yield from self.arcs.sum(axis=1).T

    def excerpt_tables(self, excerpt: Excerpt) -> dict[str, Table]:
        """These models are small, so the excerpt is the whole table."""
        return {"arc": self.tables()["arc"]()}

    def excerpt_probabilities(self, excerpt: Excerpt) -> tuple[Floats, ...]:
        return (self.tables()["arc"]().dense(),)

    def excerpt_counts(self, excerpt: Excerpt, freeze: str) -> tuple[Floats, ...]:
        return (self.tables()["arc-counts"]().dense(),)

    @property
    def nbytes(self) -> int:
        return 2 * self.arcs.nbytes
