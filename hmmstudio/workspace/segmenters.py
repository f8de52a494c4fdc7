"""A corpus's segmenter is learned once, from its training part, and shared by all its models and revisions."""

import threading
from weakref import WeakKeyDictionary

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.segmenting.learning import learn_segmenter
from hmmstudio.core.segmenting.segmenter import Segmenter
from hmmstudio.workspace.dataset import Dataset

_learned: WeakKeyDictionary[Column, dict[object, Segmenter | None]] = WeakKeyDictionary()
_learning = threading.Lock()


def _by_split(dataset: Dataset) -> dict[object, Segmenter | None]:
    return _learned.setdefault(dataset.loaded.everything.words, {})


def _split_of(dataset: Dataset) -> object:
    return dataset.share, dataset.seed, dataset.other is None, len(dataset.corpus)


def is_learned(dataset: Dataset) -> bool:
    return _split_of(dataset) in _by_split(dataset)


def segmenter_of(dataset: Dataset) -> Segmenter | None:
    """None where the rules stay. Slow the first time."""
    if not is_learned(dataset):
        with _learning:
            if not is_learned(dataset):  # another thread may have learned it meanwhile
                _by_split(dataset)[_split_of(dataset)] = learn_segmenter(dataset.split.train)
    return _by_split(dataset)[_split_of(dataset)]
