"""A corpus as it stands in the studio: what was read, the edits to its tags, and its held-out part."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import Loaded, load, read_text
from hmmstudio.core.corpus.splits import Split, roles, split
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.segmenting.reading import cut_by

_USUAL_SHARE = 0.1
_SMALLEST_TO_SPLIT = 30  # sentences; in a homework-sized corpus, every count should be visible


def new_key() -> str:
    """Names one open item through all of its revisions."""
    return secrets.token_hex(8)


def _default_share(loaded: Loaded) -> float:
    if len(loaded.everything) < _SMALLEST_TO_SPLIT:
        return 0.0
    return _USUAL_SHARE


@dataclass(frozen=True, eq=False)
class Dataset:
    loaded: Loaded
    paths: tuple[str, ...]
    options: ReadOptions
    edits: TagMap = ()
    share: float = _USUAL_SHARE
    seed: int = 0
    role: str | None = None
    other: Loaded | None = None  # held-out data from another file
    in_project: bool = False  # then its files are not at hand
    text: str | None = None  # as it was typed, for a corpus that has no files
    key: str = field(default_factory=new_key)

    @classmethod
    def read(
        cls, paths: Sequence[str], options: ReadOptions, edits: TagMap = (), model: Tagger | None = None
    ) -> "Dataset":
        """Plain text is cut into sentences and words as the model does it."""
        segmenter = None
        if model is not None:
            segmenter = model.segmenter
        loaded = load(paths, cut_by(segmenter, options))
        if options.strict:
            loaded.corpus(strict=True)
        return cls(loaded, tuple(paths), options, edits, _default_share(loaded))

    @classmethod
    def typed(cls, text: str, name: str, options: ReadOptions) -> "Dataset":
        corpus = read_text(text, name, **vars(options))
        loaded = Loaded(corpus, corpus.tag_column)
        return cls(loaded, (), options, share=_default_share(loaded), text=text)

    @property
    def has_chosen_split(self) -> bool:
        return (self.share, self.seed, self.role, self.other) != (_default_share(self.loaded), 0, None, None)

    def files(self) -> list[str]:
        """Those that it was read from. Other files in their folder are not among them."""
        if self.in_project or self.text is not None:
            return []
        named = [path for path in self.paths if not os.path.isdir(path)]
        parts = filter(None, (self.loaded, self.other))
        return named + [source.name for part in parts for source in part.everything.report.sources]

    @property
    def name(self) -> str:
        return self.loaded.everything.name

    @property
    def title(self) -> str:
        if len(self.loaded.everything.columns) > 1:
            return f"{self.name} · {self.loaded.tag_column}"
        return self.name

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
        other = self.other
        if self.loaded.tag_column is not None:
            with suppress(FileError):  # it has no such column
                other = other.with_column(self.loaded.tag_column)
        held_out = other.corpus()
        if self.corpus.is_tagged and not held_out.is_tagged:
            raise StudioError(f"{held_out.name} has no tags, so it cannot be the held-out data.")
        train = self.corpus
        if roles(self.corpus):
            train = split(self.corpus).train
        return Split(train, held_out.edited(*self.edits), held_out.name)

    def warm(self) -> None:
        """Work out now, in the background, what the panels will ask for straight away."""
        _ = self.split, self.corpus.words.counts

    def with_edit(self, edit: TagEdit) -> "Dataset":
        return replace(self, edits=(*self.edits, edit))

    def with_column(self, column: str) -> "Dataset":
        """The edits stay with the column that they were made for."""
        return replace(self, loaded=self.loaded.with_column(column), edits=())

    def for_column(self, column: str | None) -> "Dataset":
        """For scoring a model that was trained on another of this corpus's columns."""
        if column and column != self.loaded.tag_column:
            with suppress(FileError):  # it has no such column
                return self.with_column(column)
        return self

    def without_test_files(self) -> Corpus:
        """Everything, unless files have roles: those that are held out then stay so."""
        if roles(self.corpus):
            return self.split.train
        return self.corpus
