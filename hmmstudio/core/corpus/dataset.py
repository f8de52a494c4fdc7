"""A corpus as it stands in the studio: what was read, the edits to its tags, and its held-out part."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import Loaded, load
from hmmstudio.core.corpus.splits import Split, roles, split
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.errors import StudioError

_SMALLEST_TO_SPLIT = 30  # sentences; in a homework-sized corpus, every count should be visible


@dataclass(frozen=True, eq=False)
class Dataset:
    loaded: Loaded
    paths: tuple[str, ...]
    options: ReadOptions
    edits: TagMap = ()
    share: float = 0.1
    seed: int = 0
    role: str | None = None
    other: Loaded | None = None  # held-out data from another file
    in_project: bool = False  # then its files are not at hand
    key: str = field(default_factory=lambda: secrets.token_hex(8))  # the same through every revision

    @classmethod
    def read(cls, paths: Sequence[str], options: ReadOptions, edits: TagMap = ()) -> "Dataset":
        loaded = load(paths, options)
        if options.strict:
            loaded.corpus(strict=True)
        return cls(loaded, tuple(paths), options, edits, 0.1 * (len(loaded.everything) >= _SMALLEST_TO_SPLIT))

    def portable(self) -> "Dataset":
        """A project holds the text itself, and keeps only the files' names."""
        return replace(self, paths=tuple(PurePath(path).name for path in self.paths), in_project=True)

    def validate(self) -> None:
        for loaded in filter(None, (self.loaded, self.other)):
            if loaded.tag_column is not None and loaded.tag_column not in loaded.everything.columns:
                raise ValueError("a tag column is missing")

    @property
    def name(self) -> str:
        return self.loaded.everything.name

    @property
    def title(self) -> str:
        return (
            f"{self.name} · {self.loaded.tag_column}"
            if len(self.loaded.everything.columns) > 1
            else self.name
        )

    @cached_property
    def unedited(self) -> Corpus:
        return self.loaded.corpus()

    @cached_property
    def corpus(self) -> Corpus:
        return self.unedited.edited(*self.edits)

    @cached_property
    def split(self) -> Split:
        if self.other is None:
            return split(self.corpus, self.share, self.seed, self.role)
        column = (
            self.loaded.tag_column
            if self.loaded.tag_column in self.other.everything.columns
            else self.other.tag_column
        )
        held_out = replace(self.other, tag_column=column).corpus()
        if self.corpus.is_tagged and not held_out.is_tagged:
            raise StudioError(f"{held_out.name} has no tags, so it cannot be the held-out data.")
        train = split(self.corpus).train if roles(self.corpus) else self.corpus
        return Split(train, held_out.edited(*self.edits), held_out.name)

    def with_column(self, column: str) -> "Dataset":
        """The edits stay with the column that they were made for."""
        return replace(self, loaded=replace(self.loaded, tag_column=column), edits=())

    def for_column(self, column: str | None) -> "Dataset":
        """For scoring a model that was trained on another of this corpus's columns."""
        return (
            self.with_column(column)
            if column and column != self.loaded.tag_column and column in self.loaded.everything.columns
            else self
        )

    def without_test_files(self) -> Corpus:
        """Everything, unless files have roles: those that are held out then stay so."""
        return self.split.train if roles(self.corpus) else self.corpus
