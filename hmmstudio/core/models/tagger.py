"""Cutting, tagging and decoding, which are the same for every kind of model. `scorer.py` has what differs."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeGuard

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, batches
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import NoPathError, StudioError
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.dead_ends import DeadEnd
from hmmstudio.core.models.scorer import PathScorer
from hmmstudio.core.notation import log_name, plural
from hmmstudio.core.segmenting.as_written import written_forms, written_sentences, written_words
from hmmstudio.core.segmenting.rules import RuleSegmenter
from hmmstudio.core.segmenting.segmenter import Segmenter
from hmmstudio.core.showing import Shown
from hmmstudio.core.table import END, START, Table


@dataclass(frozen=True)
class TextSentence:
    """A tagged sentence of running text, in the text's own characters."""

    text: str
    words: list[str]
    tags: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(PathScorer):
    """A model that gives each word a tag: `tag`, `tag_all`, `tag_text` and `decode`."""

    learned_segmenter: Segmenter | None = field(default=None, kw_only=True)

    @property
    def segmenter(self) -> Segmenter:
        """What cuts running text for this model: the one that it learned, or else rules and its vocabulary."""
        return self.learned_segmenter or RuleSegmenter(self.vocabulary.tokeniser)

    def with_segmenter(self, segmenter: Segmenter | None) -> Self:
        """The same model with this learned segmenter; with any other, it cuts by rules and its own words."""
        if segmenter is not None and not segmenter.is_learned:
            segmenter = None
        return replace(self, learned_segmenter=segmenter)

    def tokenise(self, text: str) -> list[str]:
        """Cuts a sentence into words as the training text was cut."""
        return self.segmenter.words(text)

    def lattices(self, text: Corpus, doing: str = "Tagging") -> Iterator[Lattice]:
        """The text's lattice, a batch of sentences at a time."""
        parts = batches(text.offsets, self.batch_tokens)
        for done, part in enumerate(parts):
            progress.report(f"{doing} {text.name}", done / len(parts))
            if len(parts) == 1:
                yield self.lattice(text)
            else:
                yield self.lattice(text.take(np.arange(part.start, part.stop)))

    def predict(self, text: Corpus) -> Ints:
        """(tokens,) tag ids on the best paths; -1 throughout a sentence that has no path."""
        parts: list[Ints] = [np.empty(0, np.int32)]
        for lattice in self.lattices(text):
            paths, _ = best_paths(lattice)
            parts.append(paths)
        return np.concatenate(parts)

    def tag(self, words: Sequence[str | int]) -> list[str]:
        """The best tags for one sentence."""
        if _needs_no_preparing(words):
            path = self.best_path(words).tolist()
            if path[0] >= 0:
                return [self.tags[tag] for tag in path]
        return self.tag_all([words])[0]

    def best_path(self, words: Sequence[str]) -> Ints:
        """`predict` for one sentence, of at least one word. A kind may know a quicker way to the same tags."""
        return self.predict(Corpus.from_sentences([words]))

    def tag_all(self, sentences: Iterable[Sequence[str | int]] | Corpus) -> list[list[str]]:
        """The best tags for each sentence. One with no path raises NoPathError."""
        if not isinstance(sentences, Corpus):
            sentences = Corpus.from_sentences(sentences)
        predicted = self.predict(sentences)
        dead = sentences.sentence_of(np.flatnonzero(predicted < 0)[:1])
        if len(dead):
            why = self.decode(sentences.sentence(dead[0])).dead_end
            if len(sentences) > 1:
                why = f"Sentence {dead[0] + 1}: {why}"
            raise NoPathError(str(why))
        return sentences.by_sentence(np.array(self.tags, object)[predicted].tolist())

    def tag_text(self, text: str) -> list[TextSentence]:
        """Cuts running text into sentences and words, and tags them."""
        cut = self.segmenter.segment(text)
        words = cut.corpus.by_sentence(written_words(cut, written_forms(cut)))
        return list(map(TextSentence, written_sentences(cut), words, self.tag_all(cut.corpus)))

    def decode(
        self, words: Sequence[str | int] | Corpus, pins: Mapping[int, str] | None = None
    ) -> "Decoding":
        """`pins` fixes the tags at some positions, counted from 0; the rest is decoded around them."""
        text = words if isinstance(words, Corpus) else Corpus.from_sentences([words])
        if len(text) != 1 or not text.tokens:
            raise StudioError("The sentence is empty: there is nothing to decode.")
        pinned = self._pinned_ids(pins or {}, text.tokens)
        lattice = self.lattice(text)
        if self.is_pruned and not _are_candidates(lattice, pinned):
            return self.unpruned().decode(text, pins)
        if pinned:
            lattice = lattice.pinned(pinned)
        return Decoding(self, text, Trellis(lattice), pinned)

    def _pinned_ids(self, pins: Mapping[int, str], length: int) -> dict[int, int]:
        pinned = {}
        for position, tag in pins.items():
            if tag not in self.tag_index or not 0 <= position < length:
                raise StudioError(
                    f"Word {position + 1} cannot be pinned to {tag!r}: there is no such word or tag."
                )
            pinned[position] = self.tag_index[tag]
        return pinned


def _needs_no_preparing(words: object) -> TypeGuard[Sequence[str]]:
    """Whether these are some words, and just as a corpus would hold them."""
    if not isinstance(words, list | tuple) or not words:
        return False
    try:
        return unicodedata.is_normalized("NFC", " ".join(words))
    except TypeError:  # not all are strings
        return False


def _are_candidates(lattice: Lattice, pins: dict[int, int]) -> bool:
    for t, tag in pins.items():
        candidates, _ = lattice.nodes.row(lattice.rows[t])
        if tag not in candidates:
            return False
    return True


@dataclass(frozen=True, eq=False, repr=False)
class Decoding(Shown):
    """One decoded sentence of T words: its best path, its scores and its lattice."""

    model: Tagger
    text: Corpus
    trellis: Trellis
    pins: dict[int, int] = field(default_factory=dict)  # tag ids by position

    def __repr__(self) -> str:
        if self.tags is None:
            return f"<Decoding: no path through {plural(len(self.words), 'word')}>"
        tokens = " ".join(map("/".join, zip(self.words, self.tags, strict=True)))
        return f"<Decoding: {textwrap.shorten(tokens, 60, placeholder=' …')}>"

    @cached_property
    def words(self) -> list[str]:
        """The sentence."""
        return self.text.sentence(0)

    @property
    def lattice(self) -> Lattice:
        """The scores that the trellis was filled from."""
        return self.trellis.lattice

    @property
    def path(self) -> Ints | None:
        """(T,) tag ids, or None if there is no path."""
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
        """The same sentence with no pins."""
        if not self.pins:
            return self
        return self.model.decode(self.text)

    @property
    def posteriors(self) -> Floats:
        """P(tag at t | words), as (T, K)."""
        return np.exp(self.trellis.grid("posterior"))

    @cached_property
    def unknown(self) -> list[bool]:
        """For each word, whether the model has never seen it."""
        return [word not in self.model.vocabulary.index for word in self.words]

    def tag_name(self, tag: int, t: int) -> str:
        """The boundary is the start before position 0, and the end elsewhere."""
        if t < 0:
            return self.model.tag_name(tag, START)
        return self.model.tag_name(tag, END)

    def base_for(self, view: str, base: float | None) -> float | None:
        """The base to show a view in, given the user's choice. A sum of weights is a natural log already."""
        if base is None and self.model.adds_scores and view != "posterior":
            return math.e
        return base

    def table_title(self, view: str, base: float | None) -> str:
        """Names the lattice, and says what its numbers are."""
        if base == math.e and self.model.adds_scores and view != "posterior":
            numbers = "scores (sums of weights)"
        elif base is not None:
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
        t = self.trellis.dead_end
        if t is None:
            return None
        return DeadEnd(self.trellis, t, self.words, self.tag_name).message(self.pins, self.unknown)
