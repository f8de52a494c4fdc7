"""What every model shares. A kind of model supplies a lattice; decoding is the same for all."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Bools, Floats, Ints, batches, freeze_fields
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.errors import NoPathError, StudioError
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.models.explanation import Explanation, Term
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Table


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: tuple[str, ...]
    counts: Floats
    contractions: Mapping[str, str] = field(default_factory=dict)
    ambiguous: Bools | None = None  # whether each word had several tags

    def __post_init__(self) -> None:
        freeze_fields(self, counts=np.float64, ambiguous=np.bool_)
        sides = [side for side in (self.counts, self.ambiguous) if side is not None]
        require(all(side.shape == (len(self.words),) for side in sides), "a count for each word")

    @classmethod
    def of(cls, corpus: Corpus) -> "Vocabulary":
        ambiguous = np.diff(corpus.lexicon.starts) > 1 if corpus.is_tagged else None
        return cls(
            corpus.words.labels, corpus.words.counts.astype(float), corpus.report.contractions, ambiguous
        )

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(dict(zip(self.words, self.counts.tolist(), strict=True)), self.contractions)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a model came from."""

    corpus: str = ""
    tag_column: str | None = None
    tag_map: TagMap = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    fingerprints: Ints | None = None  # of the training sentences, so that testing on them is noticed
    induced: bool = False  # the states were found without tags, so their names mean nothing
    title: str = ""
    credit: str = ""
    sentences: tuple[str, ...] = ()  # text to try the model on
    tag_checksum: int | None = None  # of the training text's tags; files from version 0.1.0 have none

    @classmethod
    def of(cls, corpus: Corpus, options: Mapping[str, Any]) -> "Origin":
        """Of a model that is trained on this corpus."""
        return cls(
            corpus.name,
            corpus.tag_column,
            corpus.tag_map,
            options,
            corpus.fingerprints,
            tag_checksum=_tag_checksum(corpus),
        )

    def is_from(self, corpus: Corpus) -> bool:
        """Whether this is the training text: the same sentences with the same tags, as far as is recorded."""
        if self.fingerprints is None or not np.array_equal(self.fingerprints, corpus.fingerprints):
            return False
        if self.tag_column != corpus.tag_column or self.tag_map != corpus.tag_map:
            return False
        return self.tag_checksum is None or self.tag_checksum == _tag_checksum(corpus)


def _tag_checksum(corpus: Corpus) -> int | None:
    """The same for the same sequence of tags, however they are numbered and on any machine."""
    if not corpus.is_tagged:
        return None
    codes = np.array([zlib.crc32(tag.encode(errors="replace")) for tag in corpus.tags.labels], "<u4")
    return zlib.crc32(codes[corpus.tags.ids].tobytes())


def require(condition: object, what: str) -> None:
    if not condition:
        raise StudioError(f"The model is inconsistent: it needs {what}.")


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

    def decode(self, words: Sequence[str] | Corpus, pins: Mapping[int, str] | None = None) -> Decoding:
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
