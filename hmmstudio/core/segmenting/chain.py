"""A CRF for labels that are cuts. It is trained and decoded by the same code as the CRF for tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Bools, Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.templates import COLUMN, VIEWS, Template
from hmmstudio.core.features.weights import scores_of
from hmmstudio.core.gradient.batches import dropout_masks, training_batches
from hmmstudio.core.gradient.descent import Scorer, TransitionWeights, Weights
from hmmstudio.core.gradient.objectives import chain_loss
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.validation import require

_RATE = 0.08


@dataclass(frozen=True, eq=False)
class Chain:
    """score(labels) = Σ transition[previous label, label] + Σ the weights of each position's features"""

    index: FeatureIndex
    weights: SparseRows  # (features, K)
    transition: Floats  # (K + 1, K + 1)

    def __post_init__(self) -> None:
        freeze_fields(self, transition=np.float64)
        size = self.weights.width + 1
        require(len(self.weights) == len(self.index), "weights for each feature")
        require(self.transition.shape == (size, size) and np.isfinite(self.transition).all(), "transitions")

    def check(self, labels: int, columns: Iterable[str]) -> None:
        """Refuses itself unless it has this many labels, and reads no other columns."""
        require(self.weights.width == labels, "a weight for each kind of cut")
        require(set(self.index.columns) <= set(columns), "features of cuts")

    def lattice(self, text: Corpus, given: Floats, moves: Bools | None = None) -> Lattice:
        """`given`, (positions, K), is added to the scores. `moves`, (K + 1, K + 1), flags the possible ones."""
        scores = scores_of(self.index.features(text), self.weights) + given
        transition = self.transition
        if moves is not None:
            transition = np.where(moves, transition, -np.inf)
        nodes = SparseRows.from_dense(scores)
        return Lattice(text.offsets, np.arange(text.tokens), nodes, transition)


def templates_of(written: str, names: dict[str, str]) -> list[Template]:
    """From "a@-1 b@0; c@1". `names` gives each letter's view, or column."""
    templates = []
    for template in written.split(";"):
        parts = []
        for part in template.split():
            letter, _, offset = part.partition("@")
            view = names[letter]
            if view not in VIEWS:
                view = COLUMN + view
            parts.append((view, int(offset)))
        templates.append(tuple(parts))
    return templates


def train_chain(text: Corpus, templates: Sequence[Template], runs: Ints, passes: int, given: Floats) -> Chain:
    """Learns `text.tags`, with the `given` scores added as in `Chain.lattice`.

    Features look across whole sequences, but paths are summed within shorter runs, which start at `runs`.
    """
    index, features = FeatureIndex.build(text, templates, {})
    size = len(text.tags.labels)
    scorer = Scorer(Weights(features, text.tags.ids, (len(index), size), _RATE), features)
    transitions = TransitionWeights(size)
    rng = np.random.default_rng(0)
    batches = training_batches(Labels.of(replace(text, offsets=runs)), rng)
    masks = dropout_masks(rng, len(templates), keep_last=False)
    for _ in range(passes):
        for chosen in rng.permutation(len(batches)).tolist():
            progress.report()
            batch = batches[chosen]
            hidden = masks.take(rng.integers(len(masks), size=len(batch.positions)), axis=0)
            shown = scorer.shown(batch.positions, hidden)
            scores = scorer.scores(shown) + given.take(batch.positions, axis=0)
            _, gradient, of_transitions = chain_loss(scores, transitions.values, batch)
            transitions.descend(of_transitions)
            scorer.descend(shown, gradient)
    learned = scorer.weights.learned()
    used = np.diff(learned.starts) > 0
    return Chain(index.keeping(used), learned.take(np.flatnonzero(used)), transitions.values)
