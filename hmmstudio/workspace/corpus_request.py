"""A corpus that the user has asked for: files, or text that they have typed."""

import os
from dataclasses import dataclass, field, replace

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import preview
from hmmstudio.core.corpus.tagmap import TagMap
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.workspace.dataset import Dataset

TYPED_NAME = "typed"


@dataclass(frozen=True)
class CorpusRequest:
    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: TagMap = ()
    key: str | None = None  # of the open corpus that it is to replace
    text: str | None = None  # in place of files
    name: str = TYPED_NAME  # of that text

    @classmethod
    def again(cls, dataset: Dataset) -> "CorpusRequest":
        return cls(dataset.paths, dataset.options, key=dataset.key, text=dataset.text, name=dataset.name)

    def preview(self) -> Corpus:
        if self.text is None:
            return preview(self.paths, self.options)
        return Dataset.typed(self.text, self.name, self.options).corpus

    def is_source_of(self, dataset: Dataset) -> bool:
        """By any spelling of the paths, in any order."""
        if self.key is not None:
            return dataset.key == self.key
        if dataset.in_project or not self.paths:
            return False
        return set(map(os.path.realpath, self.paths)) == set(map(os.path.realpath, dataset.paths))

    def read(self, model: Tagger | None = None, earlier: Dataset | None = None) -> Dataset:
        """In place of `earlier`, it keeps what the user has chosen there and has not asked to change."""
        options = self.options
        if earlier is not None and self.key is None and options == ReadOptions():
            options = earlier.options
        if self.text is None:
            dataset = Dataset.read(self.paths, options, self.edits, model)
        else:
            dataset = Dataset.typed(self.text, self.name, options)
        if earlier is None:
            return dataset
        if options.tag_column == earlier.options.tag_column:
            dataset = dataset.for_column(earlier.loaded.tag_column)
        if dataset.loaded.tag_column == earlier.loaded.tag_column:
            dataset = replace(dataset, edits=self.edits or earlier.edits, tag_set=earlier.tag_set)
            dataset = dataset.with_labels(earlier.labels.carried_over(earlier.unedited, dataset.unedited))
        if earlier.has_chosen_split:
            dataset = replace(
                dataset, share=earlier.share, seed=earlier.seed, role=earlier.role, other=earlier.other
            )
        return replace(dataset, key=earlier.key)
