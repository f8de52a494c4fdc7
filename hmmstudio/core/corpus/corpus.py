"""A corpus: one id per token in each column, and the offsets at which sentences start."""

import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, pairwise, repeat
from typing import TypeVar

import numpy as np

from hmmstudio.core.arrays import Bools, Ints, SparseRows, freeze_fields, gather_rows, offsets_of, renumber
from hmmstudio.core.corpus.original import Excerpt
from hmmstudio.core.corpus.report import Report, Source
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap, mapped
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural

UNTAGGED = "_"  # the tag of a token that is not tagged yet

Value = TypeVar("Value")


def normalised(word: str) -> str:
    return unicodedata.normalize("NFC", word)


@dataclass(frozen=True, eq=False)
class Column:
    """Token n holds `labels[ids[n]]`."""

    labels: tuple[str, ...]
    ids: Ints

    def __post_init__(self) -> None:
        freeze_fields(self, ids=np.int32)

    def validate(self) -> None:
        if self.ids.ndim != 1 or not 0 <= self.ids.min(initial=0) <= self.ids.max(initial=0) < max(
            len(self.labels), not len(self.ids)
        ):
            raise ValueError("an id has no label")

    @classmethod
    def of(cls, values: Iterable[str]) -> "Column":
        index: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(index.__getitem__, values), np.int32)
        return cls(tuple(index), ids)

    @classmethod
    def filled(cls, label: str, size: int) -> "Column":
        """The same label for every token."""
        return cls((label,), np.zeros(size, np.int32))

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.labels, count()))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.labels))

    def values(self, start: int = 0, stop: int | None = None) -> list[str]:
        return list(map(self.labels.__getitem__, self.ids[start:stop].tolist()))

    def ids_in(self, index: Mapping[str, int]) -> Ints:
        """Each label's id in another numbering, or -1."""
        return np.fromiter(map(index.get, self.labels, repeat(-1)), np.int32, len(self.labels))

    def same_values(self, other: "Column") -> bool:
        return np.array_equal(self.ids, other.ids_in(self.index)[other.ids])

    def differences(self, other: "Column") -> Ints:
        """The positions at which the two hold different labels."""
        return np.flatnonzero(self.ids != other.ids_in(self.index)[other.ids])

    def with_values(self, positions: Ints, values: Sequence[str]) -> "Column":
        """Labels are added and dropped as need be."""
        widened = Column(tuple(dict.fromkeys([*self.labels, *values])), self.ids)
        ids = self.ids.copy()
        ids[positions] = [widened.index[value] for value in values]
        return Column(widened.labels, ids).take(slice(None))

    def take(self, positions: Ints | slice) -> "Column":
        """These tokens, with only the labels that they use."""
        used, ids = renumber(self.ids[positions], len(self.labels))
        return Column(tuple(map(self.labels.__getitem__, used.tolist())), ids)

    def relabelled(self, labels: Iterable[str]) -> "Column":
        """Labels that become equal are merged."""
        merged = Column.of(labels)
        return Column(merged.labels, merged.ids[self.ids])

    def normalised(self) -> "Column":
        in_form = unicodedata.is_normalized("NFC", " ".join(self.labels))
        return self if in_form else self.relabelled(map(normalised, self.labels))

    def by_frequency(self) -> "Column":
        order = np.argsort(-self.counts, kind="stable")
        return Column(tuple(self.labels[n] for n in order), np.argsort(order).astype(np.int32)[self.ids])


@dataclass(frozen=True, eq=False)
class Corpus:
    words: Column
    offsets: Ints
    columns: Mapping[str, Column] = field(default_factory=dict)
    tag_column: str | None = None
    name: str = "text"
    lines: Ints | None = None  # per token, its line in its file
    source_ids: Ints | None = None  # per sentence, its file in `report.sources`
    report: Report = field(default_factory=Report)
    tag_map: TagMap = ()  # already applied to the tag column
    as_read: Mapping[str, Column] = field(default_factory=dict)  # the columns that have changed since
    excerpt: Excerpt | None = None  # None for the whole of what was read

    def __post_init__(self) -> None:
        freeze_fields(self, offsets=np.int64, lines=np.int32, source_ids=np.int32)

    def validate(self) -> None:
        """For a corpus that comes from a project file."""
        per_token = [
            *(column.ids for column in self.columns.values()),
            *(column.ids for column in self.as_read.values()),
            *([] if self.lines is None else [self.lines]),
        ]
        sound = (
            self.offsets[0] == 0 and self.offsets[-1] == self.tokens and (np.diff(self.offsets) >= 0).all()
        )
        if (
            not sound
            or any(each.shape != (self.tokens,) for each in per_token)
            or self.tag_column not in (None, *self.columns)
            or not set(self.as_read) <= set(self.columns)
        ):
            raise ValueError("a corpus's columns do not line up")
        if self.excerpt is not None:
            self.excerpt.validate(len(self))
        if self.source_ids is not None:
            Column(
                tuple(source.name for source in self.report.sources), self.source_ids[np.arange(len(self))]
            ).validate()

    @classmethod
    def from_sentences(
        cls,
        words: Iterable[Sequence[str]],
        tags: Iterable[Sequence[str | None]] | None = None,
        name: str = "text",
    ) -> "Corpus":
        """A tag of None, like `_`, means that the token is not tagged yet."""
        sentences = list(words)
        if any(isinstance(sentence, str) for sentence in sentences):
            raise StudioError("A sentence must be a list of words; model.tokenise(text) makes one.")
        column = Column.of(chain.from_iterable(sentences))
        if not all(isinstance(word, str) for word in column.labels):
            raise StudioError("Every word must be a string.")
        column = column.normalised()
        lengths = list(map(len, sentences))
        if tags is None:
            return cls(column, offsets_of(lengths), name=name)
        taggings = list(tags)
        if list(map(len, taggings)) != lengths:
            raise StudioError("Every sentence needs exactly one tag for each word.")
        given = (UNTAGGED if tag is None else tag for tag in chain.from_iterable(taggings))
        tag_column = Column.of(given).by_frequency()
        return cls(column, offsets_of(lengths), {"tag": tag_column}, "tag", name)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {plural(len(self), 'sentence')}, {plural(self.tokens, 'token')}>"

    @property
    def tokens(self) -> int:
        return len(self.words.ids)

    @property
    def is_tagged(self) -> bool:
        return self.tag_column is not None

    @property
    def tags(self) -> Column:
        if self.tag_column is None:
            raise StudioError(
                f"{self.name} has no tags (it is plain text). It can be tagged or used for Baum-Welch, "
                "but not for supervised training or scoring."
            )
        return self.columns[self.tag_column]

    @cached_property
    def is_labelled(self) -> Bools:
        """(tokens,): whether each token has been given a tag."""
        if not self.is_tagged:
            return np.zeros(self.tokens, bool)
        return self.tags.ids != self.tags.index.get(UNTAGGED, -1)

    @cached_property
    def labelled_tokens(self) -> int:
        """How many tokens have been given a tag."""
        return int(self.is_labelled.sum())

    @property
    def labels_per_sentence(self) -> Ints:
        """(sentences,): how many of each one's tokens have been given a tag."""
        return np.diff(offsets_of(self.is_labelled)[self.offsets])

    def labelled_sentences(self) -> "Corpus":
        """Those in which at least one token has been given a tag."""
        if self.labelled_tokens == self.tokens:
            return self
        return self.take(np.flatnonzero(self.labels_per_sentence))

    @property
    def tag_counts(self) -> dict[str, int]:
        """How many tokens have each tag. `_` is no tag."""
        if not self.is_tagged:
            return {}
        counts = dict(zip(self.tags.labels, self.tags.counts.tolist(), strict=True))
        counts.pop(UNTAGGED, None)
        return counts

    @cached_property
    def lexicon(self) -> SparseRows:
        """How often each word (row) has each tag (column). The column of `_` is empty."""
        shape = len(self.words.labels), len(self.tags.labels)
        counts = SparseRows.count(self.words.ids, self.tags.ids, shape)
        if UNTAGGED not in self.tags.index:
            return counts
        return counts.where(counts.columns != self.tags.index[UNTAGGED])

    def sentence(self, index: int) -> list[str]:
        return self.words.values(self.offsets[index], self.offsets[index + 1])

    def tagging(self, index: int) -> list[str]:
        return self.tags.values(self.offsets[index], self.offsets[index + 1])

    def by_sentence(self, values: list[Value]) -> list[list[Value]]:
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def sentences(self) -> list[list[str]]:
        return self.by_sentence(self.words.values())

    def taggings(self) -> list[list[str]]:
        return self.by_sentence(self.tags.values())

    def __iter__(self) -> Iterator[list[tuple[str, str]]]:
        return (list(zip(self.sentence(n), self.tagging(n), strict=True)) for n in range(len(self)))

    def sentence_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def source(self, sentence: int) -> Source | None:
        return None if self.source_ids is None else self.report.sources[self.source_ids[sentence]]

    def place(self, position: int) -> tuple[str, int]:
        """The file and line of a token; for typed text, the corpus and the sentence's number."""
        sentence = int(self.sentence_of(np.array(position)))
        source = self.source(sentence)
        line = sentence + 1 if self.lines is None else int(self.lines[position])
        return source.name if source else self.name, line

    @cached_property
    def extent(self) -> Excerpt | None:
        """Where the sentences stand among all that were read. None for a corpus that has no files."""
        if self.excerpt is not None or self.lines is None or self.source_ids is None or not self.tokens:
            return self.excerpt
        first_lines = self.lines.take(self.offsets[:-1], mode="clip")
        last_lines = self.lines.take(self.offsets[1:] - 1, mode="clip")
        return Excerpt(np.arange(len(self)), self.source_ids, first_lines, last_lines)

    def take(self, sentences: Ints | Sequence[int]) -> "Corpus":
        """These sentences, in this order."""
        rows = np.asarray(sentences, np.int64)
        excerpt = None
        if self.extent is not None:
            excerpt = self.extent.take(rows)
        positions, offsets = gather_rows(self.offsets, rows)
        return replace(
            self,
            words=self.words.take(positions),
            offsets=offsets,
            columns={name: column.take(positions) for name, column in self.columns.items()},
            lines=None if self.lines is None else self.lines[positions],
            source_ids=None if self.source_ids is None else self.source_ids[rows],
            as_read={name: column.take(positions) for name, column in self.as_read.items()},
            excerpt=excerpt,
        )

    def with_tags(self, tags: Column, name: str | None = None) -> "Corpus":
        """Other tags for every token, in the column `name`, which becomes the tag column."""
        name = name or self.tag_column or "tag"
        before = self.columns.get(name) or Column.filled("", self.tokens)
        return replace(self.with_tag_column(name, tags), as_read={name: before, **self.as_read})

    def with_tag_column(self, name: str, tags: Column) -> "Corpus":
        """Takes the tags from a column of the file. Unlike `with_tags`, this is no change to write back."""
        return replace(self, columns={**self.columns, name: tags}, tag_column=name)

    def with_token_tags(self, positions: Ints | Sequence[int], tags: Sequence[str]) -> "Corpus":
        """Gives the token at `positions[n]` the tag `tags[n]`, which may be a new one.

        Positions count tokens from the start of the corpus. In a corpus with no tags, the others get `_`.
        """
        places = np.asarray(positions, np.int64)
        if isinstance(tags, str) or places.shape != (len(tags),):
            raise StudioError("Every position needs exactly one tag.")
        if ((places < 0) | (places >= self.tokens)).any():
            raise StudioError(f"A position must be from 0 to {self.tokens - 1:,}.")
        if not all(isinstance(tag, str) and tag.strip() for tag in tags):
            raise StudioError("A tag needs a name.")
        before = Column.filled(UNTAGGED, self.tokens)
        if self.is_tagged:
            before = self.tags
        return self.with_tags(before.with_values(places, tags).by_frequency())

    def uncounted(self) -> "Corpus":
        """A copy without the cached counts, so that a timed training does all of its own work."""
        return replace(self)

    def edited(self, *edits: TagEdit) -> "Corpus":
        if not edits:
            return self
        tags = self.tags.relabelled(mapped(self.tags.labels, edits)).by_frequency()
        return replace(self.with_tags(tags), tag_map=(*self.tag_map, *edits))

    def previous(self, ids: Ints, boundary: int) -> Ints:
        """Per token, the id one to its left, or `boundary` at the start of a sentence."""
        shifted = np.roll(ids, 1)
        shifted[self.offsets[:-1][np.diff(self.offsets) > 0]] = boundary
        return shifted

    def following(self, ids: Ints, boundary: int) -> Ints:
        shifted = np.roll(ids, -1)
        shifted[self.offsets[1:][np.diff(self.offsets) > 0] - 1] = boundary
        return shifted

    @cached_property
    def fingerprints(self) -> Ints:
        """A 64-bit hash of each sentence's words, the same in any corpus and on any machine."""
        codes = np.array([zlib.crc32(word.encode(errors="replace")) for word in self.words.labels], np.uint64)
        mixed = np.arange(self.tokens, dtype=np.uint64)
        mixed -= np.repeat(self.offsets[:-1].astype(np.uint64), np.diff(self.offsets))
        mixed += (codes << np.uint64(32))[self.words.ids]
        for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
            mixed ^= mixed >> np.uint64(29)
            mixed *= np.uint64(multiplier)
        running = np.concatenate((np.zeros(1, np.uint64), np.cumsum(mixed, out=mixed)))
        return np.diff(running[self.offsets]).view(np.int64)
