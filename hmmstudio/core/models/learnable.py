"""What Baum-Welch asks of a kind of model.

The E-step counts how often each parameter is expected to be used, given the text and the model.
The M-step divides those counts by their totals.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, Self, cast

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, log
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explanation import ShowEntry
from hmmstudio.core.lattice.inference import log_likelihoods
from hmmstudio.core.models.editing import Editable
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import END, START, Table

_ROUNDING = 1e-9


class Update(NamedTuple):
    """The result of one E-step and M-step."""

    log_likelihood: float  # of the text, under the model that went in
    objective: float  # what this variant of EM climbs
    model: "Learnable"  # re-estimated; its count tables are the E-step's result
    impossible: Ints  # sentences with no path


class Learner(Protocol):
    """Re-estimates one kind of model on one text."""

    def update(self, model: Any) -> Update:
        """One E-step and M-step, from the first model or one that this learner made."""


class Diagnosis(NamedTuple):
    """One thing that holds a run back."""

    kind: str  # symmetry, zeros or unused
    message: str


class Parameter(NamedTuple):
    """A transition has no word, and an emission no previous tag. An arc has both."""

    previous: int | None
    word: str | None
    tag: int

    def name(self, model: Tagger) -> str:
        """As it stands inside P( )."""
        tag = model.tag_name(self.tag, END)
        if self.previous is None:
            return f"{self.word} | {tag}"
        previous = model.tag_name(self.previous, START)
        if self.word is None:
            return f"{tag} | {previous}"
        return f"{previous} –{self.word}→ {tag}"


class Excerpt(NamedTuple):
    """The part of a model that is kept of every iteration of a run."""

    states: Ints  # the first few
    words: list[str]


class Learnable(Editable):
    """A model whose tables Baum-Welch can re-estimate."""

    is_learnable: ClassVar[bool] = True

    @abstractmethod
    def learner(self, text: Corpus, origin: Origin, options: EmOptions, labelled: Corpus | None) -> Learner:
        """For a run that starts from this model. The models that it makes have this `origin`."""

    @abstractmethod
    def summing_to_at_most_one(self) -> Self:
        """Each distribution that sums to more than 1, divided by its sum. With none, the model itself.

        One that sums to less is left alone: textbooks print only a part of their tables.
        """

    @abstractmethod
    def step_parameters(self, previous: int, word: str | None, tag: int) -> list[Parameter]:
        """Those that one step of a path uses. The step into the end has no word."""

    @abstractmethod
    def parameter_at(self, entry: ShowEntry) -> Parameter:
        """The one in a cell of the model's tables."""

    @abstractmethod
    def word_weights(self) -> Iterator[Floats]:
        """For each state, (V,): how strongly it goes with each word."""

    @abstractmethod
    def excerpt_tables(self, excerpt: Excerpt) -> dict[str, Table]:
        """That part of each table of probabilities, by the table's name."""

    @abstractmethod
    def excerpt_probabilities(self, excerpt: Excerpt) -> tuple[Floats, ...]:
        """The numbers of `excerpt_tables`."""

    @abstractmethod
    def excerpt_counts(self, excerpt: Excerpt, freeze: str) -> tuple[Floats, ...]:
        """The expected counts behind those numbers; an empty array for the table that is frozen."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Roughly how much memory it takes."""

    def covering(self, text: Corpus, labelled: Corpus | None, keep_other_words: bool) -> Self:
        """The model as a distribution over the words of a run, if it has a way to take in new words."""
        return self

    def words_with_every_tag(self, text: Corpus) -> int:
        """How many words of the text will need a new row with a cell for every state."""
        return 0

    @property
    def fate_of_unseen_words(self) -> str:
        """What `covering` does with them, for the user."""
        return "it gives them no probability"

    def held_out_measure(self, text: Corpus) -> Callable[[Any], float]:
        """Gives log P(text) under any model of a run from this one. The run does not learn from that text."""
        return lambda model: float(log_likelihoods(model.lattice(text)).sum())

    def diagnoses(self, is_first: bool = False) -> list[Diagnosis]:
        """States that are alike or unused, and for a first model its zeros."""
        return []

    def perturbed(self, seed: int = 0) -> Self:
        """Nudged at random, to part the states that `diagnoses` finds alike."""
        return self


def as_learnable(model: Tagger) -> Learnable:
    """The model itself, if Baum-Welch can start from it."""
    if not model.is_learnable:
        raise cannot_start_from(model)
    return cast(Learnable, model)


def cannot_start_from(model: Tagger) -> StudioError:
    """The error for a first model that will not do."""
    return StudioError(
        f"Baum-Welch cannot start from a model of the kind {model.kind} here; use a bigram HMM."
    )


def excess(totals: Floats) -> Floats:
    """What to divide each distribution by: its total if that is more than 1, and otherwise 1."""
    return np.where(totals > 1 + _ROUNDING, totals, 1.0)


def sum_of_possible(log_scores: Floats) -> float:
    """Over the sentences that have a path."""
    return float(log_scores[np.isfinite(log_scores)].sum())


def impossible_sentences(log_scores: Floats) -> Ints:
    """The sentences that have none."""
    return np.flatnonzero(np.isinf(log_scores))


def weighted_log(weights: Floats, probabilities: Floats) -> float:
    """Σ weight × log probability, where 0 × log 0 is 0."""
    used = weights > 0
    return float(weights[used] @ log(probabilities[used]))
