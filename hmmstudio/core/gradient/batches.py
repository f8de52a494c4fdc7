"""What each step of training sees: a few sentences, with some of their features hidden."""

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.features.lookup import NONE
from hmmstudio.core.gradient.objectives import Batch

FEWEST_BATCHES = 100
FEWEST_BATCHES_OF_PARTS = 60
DROPOUT = 0.2
REACH = 1  # how many untagged words, on each side of a tagged one, a CRF sums over


def training_batches(labels: Labels, rng: np.random.Generator, most: int = 16) -> list[Batch]:
    """Runs of like length go together, `most` at a time in a large corpus. Words far from any tag are left out."""
    offsets = labels.runs(REACH)
    lengths = np.diff(offsets)
    order = rng.permutation(np.flatnonzero(np.diff(np.searchsorted(labels.positions, offsets))))
    order = order[np.argsort(-lengths[order], kind="stable")]
    fewest_batches = FEWEST_BATCHES
    if len(offsets) > len(labels.text.offsets):  # the runs are short, so more of them make a batch
        fewest_batches = FEWEST_BATCHES_OF_PARTS
    width = int(np.clip(len(order) // fewest_batches, 1, most))
    return [Batch.of(labels, offsets, order[at : at + width]) for at in range(0, len(order), width)]


def dropout_masks(rng: np.random.Generator, slots: int, keep_last: bool) -> Ints:
    """Hiding features at random makes the weaker ones learn too, and those are all that a new word has."""
    rate = DROPOUT if slots > 8 else 0
    masks = np.where(rng.random((4096, slots)) < rate, NONE, 0).astype(np.int32)
    masks[:, 0] = 0
    if keep_last:
        masks[:, -1] = 0
    return masks
