"""What a kind of model supplies: the scores of a text's paths, and where they come from.

With K tags, a tag's id is its place in `tags`, and K is the boundary: the start before a sentence, the end after it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import ClassVar, Self

import numpy as np

from hmmstudio.core.arrays import Floats, batches
from hmmstudio.core.bound import without_caches
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explanation import Explanation, Term
from hmmstudio.core.lattice.inference import log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.parameters import Parameters
from hmmstudio.core.models.sampling import TaggedSentence
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.table import Sheet, Table

TableMakers = dict[str, Callable[[], Table]]


@dataclass(frozen=True, eq=False, repr=False)
class PathScorer(ABC):
    """A new kind of model writes the four abstract methods, and overrides the others where it can do more."""

    kind: ClassVar[str]
    structure: ClassVar[Structure]
    generative: ClassVar[bool] = False  # whether it gives the words a probability too
    has_word_sheet: ClassVar[bool] = False  # whether it tags each word by itself, from features
    adds_scores: ClassVar[bool] = False  # whether its paths are shown as sums of weights, and not as products
    is_editable: ClassVar[bool] = False  # whether it is an `Editable`: nothing more than its tables
    is_learnable: ClassVar[bool] = False  # whether it is a `Learnable`, which Baum-Welch can start from

    tags: tuple[str, ...]
    vocabulary: Vocabulary
    origin: Origin

    __getstate__ = without_caches

    def __repr__(self) -> str:
        return f"<{self.kind}: {plural(len(self.tags), 'tag')}, {plural(len(self.vocabulary), 'word')}>"

    @abstractmethod
    def lattice(self, text: Corpus) -> Lattice:
        """Each word's candidate tags, and the log score of every step between them."""

    @abstractmethod
    def tables(self) -> TableMakers:
        """By name, made on demand. "NAME-counts" holds the counts behind "NAME"."""

    @abstractmethod
    def step_terms(self, step: PathStep) -> list[Term]:
        """Names the factors of one step of a path. Their product is the step's score."""

    @abstractmethod
    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        """How one cell of one of `tables()` was worked out."""

    @property
    def has_end(self) -> bool:
        """Whether stopping has a score of its own."""
        return False

    @property
    def end_is_optional(self) -> bool:
        """Whether an edit can give it an end state, or take that away."""
        return False

    @property
    def input_columns(self) -> tuple[str, ...]:
        """The columns, besides the words, that the model reads where the text has them."""
        return ()

    @property
    def is_pruned(self) -> bool:
        """Whether the lattice leaves out unlikely tags that are not impossible."""
        return False

    def unpruned(self) -> Self:
        """The same model, with every possible tag in its lattice."""
        return self

    @property
    def batch_tokens(self) -> int:
        """How much text to put in one lattice."""
        if len(self.tags) < 600:
            return 250_000
        return 50_000

    def is_probability(self, words: Sequence[str]) -> bool:
        """Whether these words' path scores are probabilities, and not only proportional to them."""
        return True

    def language_lattice(self, text: Corpus) -> Lattice:
        """One whose paths have true probabilities P(tags, words), with all unknown words as one word."""
        if not self.generative:
            raise StudioError(
                f"A {self.kind} takes the words as given, so it has no probability for them. Choose an HMM."
            )
        return self.lattice(text)

    def log_conditionals(self, sentence: Corpus) -> Floats:
        """For each word, and then for the end if there is an end state:

        log P(word t | the words before it) = log Σ forward[t] − log Σ forward[t − 1]
        """
        trellis = Trellis(self.language_lattice(sentence))
        columns = [trellis.column("forward", t) for t in range(sentence.tokens)]
        if self.has_end:
            columns.append(trellis.column("forward", sentence.tokens))
        prefixes = [np.logaddexp.reduce(column, initial=-np.inf) for column in columns]
        with np.errstate(invalid="ignore"):
            return np.diff(prefixes, prepend=0.0)

    def sentence_log_likelihoods(self, text: Corpus) -> Floats:
        """log P(words) of each sentence, over all its paths."""
        parts = batches(text.offsets, 250_000)
        return np.concatenate([log_likelihoods(self.language_lattice(text.take(part))) for part in parts])

    def diagram(self, focus: int = 0) -> Diagram:
        """As states and arcs: all of a small model, or the neighbourhood of the state `focus` in a large one."""
        raise StudioError("Only bigram and arc HMMs have a state diagram.")

    def parameters(self) -> Parameters:
        """The start probabilities, A and B, with a row for each state, as `hmmstudio.hmm` takes them."""
        raise StudioError(f"Only a bigram HMM is just start, A and B. For a {self.kind}, see `tables()`.")

    def word_sheet(self, text: Corpus, t: int) -> Sheet:
        """The whole working for word t of one sentence."""
        raise StudioError("Only MaxEnt tags each word by itself, from its features.")

    def sample(self, sentences: int = 10, seed: int = 0) -> list[TaggedSentence]:
        """Drawn at random. Each stops at the end state, or where the model has no way on."""
        raise StudioError(
            f"Sentences can be drawn from a bigram or arc HMM, and this model is a {self.kind}."
        )

    @cached_property
    def tag_index(self) -> dict[str, int]:
        """Each tag's id."""
        return dict(zip(self.tags, count()))

    def tag_name(self, tag: int, boundary: str) -> str:
        """`boundary` is START or END: what the id K stands for here."""
        if tag < len(self.tags):
            return self.tags[tag]
        return boundary.strip("()")

    def word_name(self, word: str) -> str:
        """For a label: in quotes if a tag is spelled the same, as in P("to" | to)."""
        if word in self.tag_index:
            return quoted(word)
        return word
