"""A corpus: one id per token in each column, and the offsets at which sentences start."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from numbers import Integral
from typing import Any, TypeVar, overload

import numpy as np

from hmmstudio.core.arrays import Bools, Ints, SparseRows, freeze_fields, gather_rows, offsets_of
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.original import Excerpt
from hmmstudio.core.corpus.report import Report, Source
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap, mapped
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural
from hmmstudio.core.showing import Shown

UNTAGGED = "_"  # the tag of a token that is not tagged yet

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Corpus(Shown):
    """A sequence of sentences, each a list of (word, tag). A tag is None where none is given.

    >>> corpus = Corpus.from_sentences([["cats", "sleep"], ["dogs"]], [["N", "V"], [None]])
    >>> corpus[0], corpus[1]
    ([('cats', 'N'), ('sleep', 'V')], [('dogs', None)])
    >>> corpus[:1] + corpus
    <Corpus text: 3 sentences, 5 tokens>
    """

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
        ]
        if self.lines is not None:
            per_token.append(self.lines)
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
        words: Iterable[Sequence[str | int]],
        tags: Iterable[Sequence[str | None]] | None = None,
        name: str = "text",
    ) -> "Corpus":
        """A tag of None, like `_`, means that the token is not tagged yet."""
        sentences = list(words)
        if any(isinstance(sentence, str) for sentence in sentences):
            raise StudioError("A sentence must be a list of words; model.tokenise(text) makes one.")
        column = _column_of(sentences, "word")
        column = column.normalised()
        lengths = list(map(len, sentences))
        if tags is None:
            return cls(column, offsets_of(lengths), name=name)
        taggings = list(tags)
        if list(map(len, taggings)) != lengths:
            raise StudioError("Every sentence needs exactly one tag for each word.")
        tag_column = _column_of(taggings, "tag", missing=UNTAGGED).by_frequency()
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

    def tagged_sentences(self) -> list[list[tuple[str, str]]]:
        """Each as a list of (word, tag), with `_` where no tag is given."""
        return self.by_sentence(list(zip(self.words.values(), self.tags.values(), strict=True)))

    def __iter__(self) -> Iterator[list[tuple[str, str | None]]]:
        return (self[n] for n in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> list[tuple[str, str | None]]: ...

    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...

    def __getitem__(self, index: int | slice) -> "list[tuple[str, str | None]] | Corpus":
        if isinstance(index, slice):
            return self.take(range(len(self))[index])
        number = range(len(self))[index]
        words = self.sentence(number)
        if not self.is_tagged:
            return [(word, None) for word in words]
        tags = map(_tag_or_none, self.tagging(number))
        return list(zip(words, tags, strict=True))

    def __add__(self, other: "Corpus") -> "Corpus":
        """The sentences of both, with the columns that both have. It is a new corpus, tied to no file."""
        if not isinstance(other, Corpus):
            return NotImplemented
        columns = {
            name: column.followed_by(other.columns[name])
            for name, column in self.columns.items()
            if name in other.columns
        }
        tag_column = self.tag_column or other.tag_column
        if tag_column is not None:
            if other.tag_column not in (None, tag_column):
                tag_column = "tag"
            columns[tag_column] = self._tags_or_blanks().followed_by(other._tags_or_blanks()).by_frequency()
        offsets = np.append(self.offsets, self.tokens + other.offsets[1:])
        name = " + ".join(dict.fromkeys([self.name, other.name]))
        return Corpus(self.words.followed_by(other.words), offsets, columns, tag_column, name)

    def _tags_or_blanks(self) -> Column:
        if self.is_tagged:
            return self.tags
        return Column.filled(UNTAGGED, self.tokens)

    def sentence_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def source(self, sentence: int) -> Source | None:
        if self.source_ids is None:
            return None
        return self.report.sources[self.source_ids[sentence]]

    def place(self, position: int) -> tuple[str, int]:
        """The file and line of a token; for typed text, the corpus and the sentence's number."""
        sentence = int(self.sentence_of(np.array(position)))
        source = self.source(sentence)
        line = sentence + 1
        if self.lines is not None:
            line = int(self.lines[position])
        if source is None:
            return self.name, line
        return source.name, line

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
            lines=_taken(self.lines, positions),
            source_ids=_taken(self.source_ids, rows),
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
        return self.with_tags(self._tags_or_blanks().with_values(places, tags).by_frequency())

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


def _column_of(sentences: Iterable[Iterable[Any]], what: str, missing: str | None = None) -> Column:
    """Whole numbers serve as symbols, and None stands for `missing`."""
    try:
        column = Column.of(chain.from_iterable(sentences))
    except TypeError:
        raise StudioError(f"A sentence must be a list, with a string for each {what}.") from None
    labels: list[Any] = list(column.labels)
    if set(map(type, labels)) <= {str}:
        return column
    if None in labels:
        labels[labels.index(None)] = missing
    for label in labels:
        if not isinstance(label, str | Integral):
            raise StudioError(
                f"Every {what} must be a string or a whole number, and {label!r:.40} is neither."
            )
    return column.relabelled(map(str, labels))


def _taken(values: Ints | None, places: Ints) -> Ints | None:
    if values is None:
        return None
    return values[places]


def _tag_or_none(tag: str) -> str | None:
    if tag == UNTAGGED:
        return None
    return tag
