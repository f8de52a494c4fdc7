"""What every model shares. A kind of model supplies a lattice; decoding is the same for all."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import ClassVar

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, batches
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import NoPathError, StudioError
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.explanation import Explanation, Term
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import log_name, plural, quoted
from hmmstudio.core.table import END, START, Table


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(ABC):
    kind: ClassVar[str]
    structure: ClassVar[Structure]
    generative: ClassVar[bool] = False

    tags: tuple[str, ...]
    vocabulary: Vocabulary
    origin: Origin

    def __repr__(self) -> str:
        return f"<{self.kind}: {plural(len(self.tags), 'tag')}, {plural(len(self.vocabulary), 'word')}>"

    @abstractmethod
    def lattice(self, text: Corpus) -> Lattice: ...

    @abstractmethod
    def tables(self) -> dict[str, Callable[[], Table]]:
        """By name, made on demand. "NAME-counts" holds the counts behind "NAME"."""

    @abstractmethod
    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        """Names the factors of one step of a path: the lattice's transition, node and edge `scores`.

        `tags` are those of t - 2, t - 1 and t, with the boundary's id beyond the sentence.
        """

    @abstractmethod
    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        """How one cell of one of `tables()` was worked out."""

    def tag_name(self, tag: int, boundary: str) -> str:
        return self.tags[tag] if tag < len(self.tags) else boundary.strip("()")

    @property
    def has_end(self) -> bool:
        return False

    @property
    def input_columns(self) -> tuple[str, ...]:
        """The columns, besides the words, that the model reads where the text has them."""
        return ()

    @property
    def is_pruned(self) -> bool:
        """Whether the lattice leaves out unlikely tags that are not impossible."""
        return False

    def unpruned(self) -> "Tagger":
        return self

    @property
    def batch_tokens(self) -> int:
        """How much text to put in one lattice."""
        return 250_000 if len(self.tags) < 600 else 50_000

    def is_probability(self, words: Sequence[str]) -> bool:
        """Whether these words' path scores are probabilities, and not only proportional to them."""
        return True

    @cached_property
    def tag_index(self) -> dict[str, int]:
        return dict(zip(self.tags, count()))

    def tokenise(self, text: str) -> list[str]:
        return self.vocabulary.tokeniser(text)

    def lattices(self, text: Corpus, doing: str = "Tagging") -> Iterator[Lattice]:
        parts = batches(text.offsets, self.batch_tokens)
        for done, part in enumerate(parts):
            progress.report(f"{doing} {text.name}", done / len(parts))
            yield self.lattice(text if len(parts) == 1 else text.take(np.arange(part.start, part.stop)))

    def predict(self, text: Corpus) -> Ints:
        """A tag id per token; -1 throughout a sentence that has no path."""
        return np.concatenate([np.empty(0, np.int32), *(best_paths(each)[0] for each in self.lattices(text))])

    def tag(self, words: Sequence[str]) -> list[str]:
        return self.tag_all([words])[0]

    def tag_all(self, sentences: Iterable[Sequence[str]] | Corpus) -> list[list[str]]:
        text = sentences if isinstance(sentences, Corpus) else Corpus.from_sentences(sentences)
        predicted = self.predict(text)
        if len(dead := text.sentence_of(np.flatnonzero(predicted < 0)[:1])):
            where = f"Sentence {dead[0] + 1}: " if len(text) > 1 else ""
            raise NoPathError(f"{where}{self.decode(text.sentence(dead[0])).dead_end}")
        return text.by_sentence(np.array(self.tags, object)[predicted].tolist())

    def decode(self, words: Sequence[str] | Corpus, pins: Mapping[int, str] | None = None) -> "Decoding":
        """`pins` fixes the tags at some positions, counted from 0; the rest is decoded around them."""
        text = words if isinstance(words, Corpus) else Corpus.from_sentences([words])
        if len(text) != 1 or not text.tokens:
            raise StudioError("The sentence is empty: there is nothing to decode.")
        pinned = {}
        for position, tag in (pins or {}).items():
            if tag not in self.tag_index or not 0 <= position < text.tokens:
                raise StudioError(
                    f"Word {position + 1} cannot be pinned to {tag!r}: there is no such word or tag."
                )
            pinned[position] = self.tag_index[tag]
        lattice = self.lattice(text)
        if self.is_pruned and any(
            tag not in lattice.nodes.row(lattice.rows[t])[0] for t, tag in pinned.items()
        ):
            return self.unpruned().decode(text, pins)
        return Decoding(self, text, Trellis(lattice.pinned(pinned) if pinned else lattice), pinned)


@dataclass(frozen=True, eq=False)
class Decoding:
    """`pins` holds positions to tags that the user chose."""

    model: Tagger
    text: Corpus
    trellis: Trellis
    pins: dict[int, int] = field(default_factory=dict)

    @cached_property
    def words(self) -> list[str]:
        return self.text.sentence(0)

    @property
    def lattice(self) -> Lattice:
        return self.trellis.lattice

    @property
    def path(self) -> Ints | None:
        """(positions,) tag ids, or None if every tagging has probability zero."""
        return self.trellis.path

    @property
    def tags(self) -> list[str] | None:
        """None if every tagging has probability zero; `dead_end` then says why."""
        if self.path is None:
            return None
        return [self.model.tags[tag] for tag in self.path.tolist()]

    @property
    def log_probability(self) -> float:
        """Of the best path: P(tags, words) in a generative model, and P(tags | words) in any other."""
        if self.model.generative or self.path is None:
            return self.trellis.best_score
        return self.trellis.best_score - self.unpinned.trellis.total

    @property
    def score_name(self) -> str:
        """What `log_probability` is the log of."""
        if not self.model.generative:
            return "P(tags | words)"
        if self.model.is_probability(self.words):
            return "P(tags, words)"
        return "Path score"

    @property
    def log_likelihood(self) -> float | None:
        """Of the words, over all paths. Only a generative model has one."""
        if not self.model.generative:
            return None
        return self.trellis.total

    @cached_property
    def unpinned(self) -> "Decoding":
        """The same sentence, with every word free."""
        if not self.pins:
            return self
        return self.model.decode(self.text)

    @property
    def posteriors(self) -> Floats:
        """(positions, tags)"""
        return np.exp(self.trellis.grid("posterior"))

    @cached_property
    def unknown(self) -> list[bool]:
        """Per word, whether it is outside the model's vocabulary."""
        return [word not in self.model.vocabulary.index for word in self.words]

    def tag_name(self, tag: int, t: int) -> str:
        """The boundary tag is the start before the sentence, and the end after it."""
        if t < 0:
            return self.model.tag_name(tag, START)
        return self.model.tag_name(tag, END)

    def table_title(self, view: str, base: float | None) -> str:
        """Names the lattice, and says what its numbers are."""
        if base is not None:
            numbers = log_name(base)
        elif view == "posterior" or (self.model.generative and self.model.is_probability(self.words)):
            numbers = "probabilities"
        else:
            numbers = "scores"
        return f"{view.capitalize()} lattice, as {numbers}"

    def table(self, view: str = "viterbi", base: float | None = math.e) -> Table:
        """(tags, positions): logs in this base, or with no base the probabilities themselves.

        There is a row for each tag that is possible anywhere. A probability too small for a
        float is 0 in `dense()`, but `sheet()`, and so every export, has its true value.
        """
        grid = self.trellis.grid(view).T
        used = np.flatnonzero(np.isfinite(grid).any(axis=1))
        logs = grid[used]
        tags = [self.model.tags[tag] for tag in used]
        title = self.table_title(view, base)
        if base is not None:
            return Table.of(title, ("tag", "word"), tags, self.words, logs / math.log(base), "log")
        with np.errstate(over="ignore"):
            table = Table.of(title, ("tag", "word"), tags, self.words, np.exp(logs), "probability")
        return replace(table, logs=logs)

    @cached_property
    def dead_end(self) -> str | None:
        """Names the word at which every path dies, and the zero that kills them."""
        if (t := self.trellis.dead_end) is None:
            return None
        alive = self.trellis.candidates(t - 1)[np.isfinite(self.trellis.column("viterbi", t - 1))]
        before = [self.tag_name(tag, t - 1) for tag in alive.tolist()]
        if t == len(self.words):
            return f"No path can end after {quoted(self.words[-1])}: {_zeros(['end'], before)}."
        word = quoted(self.words[t])
        emitting = self.trellis.candidates(t)[np.isfinite(self.lattice.nodes.row(self.lattice.rows[t])[1])]
        if len(emitting):
            cause = _zeros([self.model.tags[tag] for tag in emitting.tolist()], before)
            if self.lattice.edge is not None:
                cause = f"no arc from {' or '.join(before[:4])} emits it"
        elif t in self.pins:
            cause = f"P({word} | {self.model.tags[self.pins[t]]}) = 0"
        else:
            cause = f"P({word} | tag) = 0 for every tag"
            if self.unknown[t]:
                cause += ", as the model has never seen it"
        return f"No path gets past word {t + 1}, {word}: {cause}."


def _zeros(tags: list[str], before: list[str]) -> str:
    pairs = [f"P({tag} | {previous}) = 0" for tag in tags[:4] for previous in before[:4]]
    listed = pairs[:4]
    if len(tags) * len(before) > 4:
        listed.append("and so on")
    return ", ".join(listed)
