"""A corpus as it stands in the studio: what was read, the edits to its tags, and its held-out part."""

import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.corpus.glossary import UNIVERSAL_TAGS
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import Loaded, load, read_text
from hmmstudio.core.corpus.splits import Split, roles, split
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap, mapped
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.segmenting.reading import cut_by
from hmmstudio.workspace.labels import Labels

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
    labels_by_column: Mapping[str, Labels] = field(default_factory=dict)  # under "" for a text with no tags
    tag_set: tuple[str, ...] = ()  # to offer for labelling, used yet or not
    checks_asked: int = 0  # see `teaching`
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
        corpus = self.unedited
        if not len(self.labels):
            return corpus.edited(*self.edits)
        if not corpus.is_tagged:
            corpus = corpus.with_tags(Column.filled(UNTAGGED, corpus.tokens), self._new_column())
        return corpus.edited(*self.edits).with_token_tags(self.labels.positions, self.labels.tags)

    def _new_column(self) -> str:
        if self.unedited.report.format != "conllu":
            return "tag"
        if set(self.labels.tags) <= {*UNIVERSAL_TAGS, UNTAGGED}:
            return "upos"
        return "xpos"

    @property
    def labels(self) -> Labels:
        """Those of the tag column. Every tag edit so far has been applied to them."""
        return self.labels_by_column.get(self.loaded.tag_column or "") or Labels()

    def with_labels(self, labels: Labels) -> "Dataset":
        return replace(self, labels_by_column={**self.labels_by_column, self.loaded.tag_column or "": labels})

    def differs_only_in_labels(self, other: "Dataset") -> bool:
        def the_rest(dataset: Dataset) -> tuple[object, ...]:
            split = dataset.share, dataset.seed, dataset.role, id(dataset.other)
            return dataset.key, id(dataset.loaded), dataset.edits, dataset.tag_set, split

        return the_rest(self) == the_rest(other)

    def tags_from(self, start: int, stop: int) -> list[str | None]:
        """None for a token that is not tagged yet."""
        if not self.corpus.is_tagged:
            return [None] * (stop - start)
        nothing: dict[str, str | None] = {UNTAGGED: None}
        return [nothing.get(tag, tag) for tag in self.corpus.tags.values(start, stop)]

    def tag_at(self, position: int) -> str | None:
        return self.tags_from(position, position + 1)[0]

    @property
    def is_fully_tagged(self) -> bool:
        return self.corpus.labelled_tokens == self.corpus.tokens

    @property
    def is_partly_tagged(self) -> bool:
        return 0 < self.corpus.labelled_tokens < self.corpus.tokens

    def tags_on_offer(self) -> list[str]:
        """In an order that labelling does not change: the chosen set, the file's tags, then those added."""
        in_file: list[str] = []
        if self.unedited.is_tagged:
            in_file = list(mapped(self.unedited.tags.labels, self.edits))
        return [tag for tag in dict.fromkeys([*self.tag_set, *in_file, *self.labels.tags]) if tag != UNTAGGED]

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
        tag_set = tuple(dict.fromkeys(map(edit, self.tag_set)))
        return replace(self, edits=(*self.edits, edit), tag_set=tag_set).with_labels(self.labels.edited(edit))

    def with_column(self, column: str) -> "Dataset":
        """The edits stay with the column that they were made for."""
        return replace(self, loaded=self.loaded.with_column(column), edits=(), tag_set=())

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
