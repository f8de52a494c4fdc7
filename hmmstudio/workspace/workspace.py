"""What is open, what is chosen, and whether any of it is unsaved."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.undo import Change, UndoStack

Item = Dataset | NamedModel | Run
Snapshot = frozenset[tuple[Item, int]]  # each item and, for a run, how far it has got


class Prepared(NamedTuple):
    """An item with its slow work done. A tagged corpus comes with its automatic model."""

    item: Item
    automatic: NamedModel | None = None


def prepare(item: Item) -> Prepared:
    """Slow for a corpus: call it in the background."""
    if not isinstance(item, Dataset):
        return Prepared(item)
    item.warm()
    return Prepared(item, NamedModel.automatic_for(item))


class Workspace:
    """Items are never changed in place, but for runs, which grow. So being unsaved is a comparison.

    Edits and closing can be undone. Opening and training only add, so they are not steps: Undo never
    takes away a training that happened to finish after the edit that the user meant.

    What a lesson opens is *lent*. It is not the user's work, unless they change it or build on it.
    """

    def __init__(self, on_change: Callable[[], object] = lambda: None) -> None:
        self.history: UndoStack[Item] = UndoStack()
        self._on_change = on_change
        self._items: dict[str, Item] = {}
        self._lent: set[str] = set()
        self._dataset_key = ""
        self._model_key = ""
        self._saved: Snapshot = frozenset()

    @property
    def datasets(self) -> list[Dataset]:
        return [item for item in self._items.values() if isinstance(item, Dataset)]

    @property
    def models(self) -> list[NamedModel]:
        return [item for item in self._items.values() if isinstance(item, NamedModel)]

    @property
    def runs(self) -> list[Run]:
        """The user's own come first, so that their numbers hold in a saved project."""
        return sorted((item for item in self._items.values() if isinstance(item, Run)), key=self.is_lent)

    def find_dataset(self, key: str | None) -> Dataset | None:
        return next((each for each in self.datasets if each.key == key), None)

    def find_model(self, key: str | None) -> NamedModel | None:
        return next((each for each in self.models if each.key == key), None)

    def model_called(self, name: str) -> NamedModel | None:
        """By its name or, as lessons do it, the latest of a kind."""
        return next((each for each in reversed(self.models) if name in (each.name, each.model.kind)), None)

    @property
    def dataset(self) -> Dataset | None:
        """The chosen corpus."""
        return self.find_dataset(self._dataset_key)

    @property
    def named_model(self) -> NamedModel | None:
        """The chosen model."""
        return self.find_model(self._model_key)

    @property
    def model(self) -> Tagger | None:
        if (named := self.named_model) is None:
            return None
        return named.model

    def automatic_model(self, dataset_key: str) -> NamedModel | None:
        return next(
            (each for each in self.models if each.automatic and _key_of(each.dataset) == dataset_key), None
        )

    def set_automatic(self, dataset: Dataset, automatic: NamedModel | None) -> None:
        """A corpus's first model is chosen; later ones take its place, chosen or not."""
        is_first = self.automatic_model(dataset.key) is None
        is_lent = self.is_lent(dataset)
        self._put(dataset.key, Prepared(dataset, automatic))
        self._lent.discard(_key_of(self.automatic_model(dataset.key)))
        if is_lent:
            self._lent |= {dataset.key, _key_of(self.automatic_model(dataset.key))}
        if is_first and automatic is not None and dataset is self.dataset:
            self._choose(automatic)
        self._changed()

    def complete(self, named: NamedModel, completed: NamedModel) -> None:
        """Put a model that now has its segmenter in the place of the one that awaited it."""
        if self._items.get(named.key) is named:
            self._items[named.key] = completed
            self._changed()

    def is_lent(self, item: Item) -> bool:
        return item.key in self._lent

    def choose(self, item: Item) -> None:
        """A corpus brings its latest model with it."""
        self._choose(item)
        self._changed()

    def add(self, item: Item, automatic: NamedModel | None = None, lent: bool = False) -> None:
        """Open the item, and choose it."""
        if isinstance(item, NamedModel):
            item = replace(item, name=self._free_name(item.name))
            if item.dataset is not None and not lent:
                self._lent.discard(item.dataset.key)
        self._put(item.key, Prepared(item, automatic))
        if lent:
            self._lent.add(item.key)
        self.choose(item)

    def change(self, title: str, item: Item, automatic: NamedModel | None = None) -> None:
        """Put the item in place of the one with its key. A model that the user made stays chosen."""
        self.history.record(Change(title, item.key, _light(self._items.get(item.key)), _light(item)))
        self._put(item.key, Prepared(item, automatic))
        self._changed()

    def close(self, item: Item) -> None:
        if (present := self._items.get(item.key)) is not None:
            self.history.record(Change(f"Close {present.name}", item.key, _light(present), None))
            self._put(item.key, None)
            self._changed()

    def take_back(self, change: Change[Item], before: Prepared | None) -> None:
        """Undo or redo a step of `history`. `before` is its earlier item, prepared."""
        self.history.take_back(change)
        is_in_view = change.key == self._dataset_key
        self._put(change.key, before)
        if before is not None and not is_in_view:
            self._choose(before.item)
        self._changed()

    def return_lent(self) -> None:
        for key in list(self._lent):
            self._put(key, None)
        self._changed()

    def reset(self, items: Iterable[Item], dataset: Dataset | None, model: NamedModel | None) -> None:
        """Hold a project's items, and nothing else."""
        self.history = UndoStack()
        self._items = {item.key: item for item in items}
        self._lent.clear()
        self._dataset_key = _key_of(dataset)
        self._model_key = _key_of(model)
        self.mark_saved(self.snapshot())

    def snapshot(self) -> Snapshot:
        """Of the user's own work. Two are equal if nothing changed between them."""
        own = [item for item in self._items.values() if not self.is_lent(item)]
        return frozenset((item, _length(item)) for item in own)

    @property
    def is_unsaved(self) -> bool:
        return self.snapshot() != self._saved

    def mark_saved(self, snapshot: Snapshot) -> None:
        self._saved = snapshot
        self._changed()

    def input_files(self) -> list[str]:
        """What the open corpora and models were read from. No export may replace one."""
        files = [file for dataset in self.datasets for file in dataset.files()]
        return files + [each.path for each in self.models if each.path]

    def training_text(self) -> Corpus | None:
        """The chosen model's own; for a model from a file, any open corpus that has the same sentences."""
        if (named := self.named_model) is None:
            return None
        if named.dataset is not None:
            return named.dataset.split.train
        parts = (part for each in self.datasets for part in (each.corpus, each.split.train))
        return next((part for part in parts if named.model.origin.is_from(part)), None)

    def _choose(self, item: Item) -> None:
        if isinstance(item, NamedModel):
            self._model_key = item.key
        elif isinstance(item, Dataset):
            self._dataset_key = item.key
            for named in self.models:
                if named.is_of(item):
                    self._model_key = named.key

    def _put(self, key: str, prepared: Prepared | None) -> None:
        """With None, remove the item. A corpus's automatic model goes, or is replaced, with it."""
        self._lent.discard(key)
        outdated = self.automatic_model(key)
        if prepared is None:
            self._items.pop(key, None)
        else:
            self._items[key] = prepared.item
        if prepared is not None and (automatic := prepared.automatic) is not None:
            if outdated is not None and outdated is not automatic:
                automatic = replace(automatic, key=outdated.key)
            self._items[automatic.key] = automatic
        elif outdated is not None:
            del self._items[outdated.key]

    def _changed(self) -> None:
        if self.dataset is None:
            self._dataset_key = _key_of(next(reversed(self.datasets), None))
        if self.named_model is None:
            self._model_key = _key_of(next(reversed(self.models), None))
        self._on_change()

    def _free_name(self, wanted: str) -> str:
        taken = {each.name for each in self.models}
        if wanted not in taken:
            return wanted
        return next(name for number in count(2) if (name := f"{wanted} ({number})") not in taken)


def _key_of(item: Item | None) -> str:
    if item is None:
        return ""
    return item.key


def _length(item: Item) -> int:
    if isinstance(item, Run):
        return len(item.history)
    return 0


def _light(item: Item | None) -> Item | None:
    """For the undo stack: a corpus without the splits and counts that it has cached."""
    if isinstance(item, Dataset):
        return replace(item)
    return item
