"""Loads what a lesson's steps ask for, each thing once, and lends it to the workspace."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import Loaded
from hmmstudio.core.errors import StudioError
from hmmstudio.core.learning.suggestions import suggest
from hmmstudio.workspace.dataset import Dataset, new_key
from hmmstudio.workspace.lessons import LessonStep, Material
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import DecodeView, DiagramView, TableView
from hmmstudio.workspace.workspace import Workspace


class Lent(NamedTuple):
    dataset: Dataset | None
    models: list[NamedModel]


class Lender:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._datasets: dict[Hashable, Dataset] = {}
        self._models: dict[Hashable, NamedModel] = {}

    def load(self, step: LessonStep) -> Lent:
        """Slow: call it in the background."""
        material = step.material
        dataset = self._dataset(material)
        models = []
        for path in material.models:
            if path not in self._models:
                self._models[path] = NamedModel.opened(path)
            models.append(self._models[path])
        for recipe in material.train:
            assert dataset is not None
            name = dataset.key, repr(recipe)
            if name not in self._models:
                self._models[name] = NamedModel.trained(dataset, **recipe)
            models.append(self._models[name])
        if models:
            _check_names(step, models[-1])
        return Lent(dataset, models)

    def _dataset(self, material: Material) -> Dataset | None:
        if material.corpus is None:
            return None
        name = material.corpus, material.tag_column, material.held_out, material.labels
        if (known := self._datasets.get(name)) is None:
            dataset = Dataset.read([material.corpus], ReadOptions(tag_column=material.tag_column or None))
            if material.held_out is not None:
                dataset = replace(dataset, share=material.held_out)
            if material.labels is not None:
                dataset = _with_few_labels(dataset, material.labels)
        elif self._workspace.find_dataset(known.key) is known:
            return known
        else:
            dataset = replace(known, key=new_key())  # the user has edited or closed the first copy
        dataset.warm()
        self._datasets[name] = dataset
        return dataset

    def lend(self, loaded: Lent) -> None:
        """The last model becomes the chosen one."""
        workspace = self._workspace
        if loaded.dataset is not None and workspace.find_dataset(loaded.dataset.key) is None:
            workspace.add(loaded.dataset, lent=True)
        elif loaded.dataset is not None and loaded.dataset is not workspace.dataset:
            workspace.choose(loaded.dataset)
        for named in loaded.models:
            if workspace.find_model(named.key) is None:
                workspace.add(named, lent=True)
        if loaded.models:
            workspace.choose(loaded.models[-1])


def _with_few_labels(dataset: Dataset, count: int) -> Dataset:
    """As if someone had answered that many of the first questions."""
    corpus = dataset.corpus
    tags = corpus.tags
    untagged = replace(corpus, columns={}, tag_column=None)
    asked = [int(corpus.offsets[each.sentence]) + each.position for each in suggest(untagged, None, count)]
    kept = Column.filled(UNTAGGED, corpus.tokens).with_values(
        np.array(asked, int), tags.take(np.array(asked, int)).values()
    )
    loaded = Loaded(untagged.with_tag_column("tag", kept), "tag")
    return replace(dataset, loaded=loaded, tag_set=tags.labels)


def _check_names(step: LessonStep, named: NamedModel) -> None:
    """The typos that only the model can show."""
    model = named.model
    match step.view:
        case TableView(table=str(table)) if table not in model.tables():
            raise StudioError(
                f"table must be diagram, samples, structure or one of {', '.join(model.tables())}"
            )
        case DecodeView(cell=cell) if cell is not None and cell.tag not in model.tag_index:
            raise StudioError(f"cell has the tag {cell.tag!r}, which the model lacks")
        case DiagramView(focus=str(tag)) if tag not in model.tag_index:
            raise StudioError(f"focus has the tag {tag!r}, which the model lacks")
