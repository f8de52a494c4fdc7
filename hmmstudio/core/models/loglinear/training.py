"""One trainer for MaxEnt, the MEMM and the CRF. They differ only in what is normalised."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.io.base import find_column
from hmmstudio.core.errors import StudioError
from hmmstudio.core.features.index import NONE, FeatureIndex, usual_tags
from hmmstudio.core.features.templates import GROUPS, templates_for
from hmmstudio.core.models.labels import NOT_GIVEN, Labels
from hmmstudio.core.models.loglinear.descent import TransitionWeights, Weights
from hmmstudio.core.models.loglinear.model import Crf, LogLinear
from hmmstudio.core.models.loglinear.objectives import Batch, chain_loss, token_loss
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options, option

# Is given each pass's loss per token, and a way to get its model.
Watcher = Callable[[float, Callable[[], Tagger]], object]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
SENTENCES_PER_BATCH = 16
DROPOUT = 0.2


@dataclass(frozen=True)
class FeatureOptions(Options):
    """What can be chosen about MaxEnt, a MEMM or a CRF."""

    features: tuple[str, ...] = option(
        GROUPS, "Features", "The groups of feature templates to use.", choices=GROUPS
    )
    feature_columns: tuple[str, ...] = option((), "Other columns", "Input columns, such as POS for chunking.")
    passes: int = option(8, "Passes", "How many times to go through the corpus.", low=1, high=10_000)
    candidates: int = option(
        64, "Candidates", "Keep only this many tags per word when decoding; 0 keeps all."
    )
    seed: int = option(0, "Seed", "Seeds the order of the sentences.", high=2**31 - 1)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Training inside this block tells the watcher of each pass."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _batches(labels: Labels, rng: np.random.Generator) -> list[Batch]:
    """Sentences of like length go together; in a small corpus, fewer at a time."""
    lengths = np.diff(labels.text.offsets)
    order = rng.permutation(np.flatnonzero(lengths))
    order = order[np.argsort(-lengths[order], kind="stable")]
    width = int(np.clip(len(order) // 100, 1, SENTENCES_PER_BATCH))
    return [Batch.of(labels, order[at : at + width]) for at in range(0, len(order), width)]


def _input_columns(corpus: Corpus, wanted: tuple[str, ...]) -> list[str]:
    numbers = {name: corpus.report.column_numbers.get(name, 0) for name in corpus.columns}
    names = list(dict.fromkeys(find_column(each, numbers, corpus.name) for each in wanted))
    if corpus.tag_column in names:
        raise StudioError(
            f"The column {corpus.tag_column} holds the tags to be learned, so it cannot also be an input."
        )
    return names


def train_log_linear(kind: type[LogLinear], corpus: Corpus, options: FeatureOptions) -> LogLinear:
    """Lowers −log P(gold tags | words), a batch of sentences at a time."""
    labels = Labels.of(corpus)
    trainer = _Trainer(kind, corpus, labels, options)
    rng = np.random.default_rng(options.seed)
    batches = _batches(labels, rng)
    masks = _dropout_masks(rng, trainer.features.shape[1], keep_last=kind.previous_tag_is_feature)
    for done in range(options.passes):
        loss = 0.0
        for n, chosen in enumerate(rng.permutation(len(batches)).tolist()):
            share_done = (done + n / len(batches)) / options.passes
            progress.report(f"Training, pass {done + 1} of {options.passes}", share_done)
            batch = batches[chosen]
            hidden = masks.take(rng.integers(len(masks), size=len(batch.positions)), axis=0)
            loss += trainer.learn(batch, hidden)
        watcher = _watcher.get()
        if watcher is not None:
            watcher(loss / labels.tagged.tokens, trainer.model)
    return trainer.model()


class _Trainer:
    """The features of a corpus, (tokens, templates), and their weights so far."""

    def __init__(
        self, kind: type[LogLinear], corpus: Corpus, labels: Labels, options: FeatureOptions
    ) -> None:
        self._kind = kind
        self._labels = labels
        self._candidates = options.candidates
        columns = _input_columns(corpus, options.feature_columns)
        size = len(labels.tags)
        usual = usual_tags(labels.tagged) if "usual-tags" in options.features else {}
        self._index, self.features = FeatureIndex.build(
            labels.text, templates_for(options.features, columns), usual
        )
        if kind.previous_tag_is_feature:  # numbered after the others
            previous_tag = np.where(labels.previous == NOT_GIVEN, NONE, len(self._index) + labels.previous)
            self.features = np.column_stack((self.features, previous_tag.astype(np.int32)))
        self._weights = Weights(
            self.features[labels.positions], labels.tagged.tags.ids, (len(self._index) + size + 1, size)
        )
        self._transitions = TransitionWeights(size)
        self._column_taggers = {name: _train_column_tagger(corpus, name) for name in columns}
        self._origin = Origin.of(corpus, asdict(options) | {"feature_columns": tuple(columns)})

    def learn(self, batch: Batch, hidden: Ints) -> float:
        """One step down the gradient, without the features where `hidden` is NONE. Returns the batch's loss."""
        active = self.features.take(batch.positions, axis=0)
        active |= hidden  # NONE has every bit set
        if self._kind.normalises_paths:
            scores = self._weights.scores(active)
            loss, gradient, transition_gradient = chain_loss(scores, self._transitions.values, batch)
            self._transitions.descend(transition_gradient)
        else:
            given = batch.gold != NOT_GIVEN
            active = active[given]
            loss, gradient = token_loss(self._weights.scores(active), batch.gold[given])
        self._weights.descend(active, gradient)
        return loss

    def model(self) -> LogLinear:
        """With the weights as they stand, and only the features that have any."""
        learned = self._weights.learned()
        of_previous_tag = learned.take(np.arange(len(self._index), len(learned)))
        transition = self._transitions.values.copy()
        transition[:, : learned.width] += of_previous_tag.dense()
        used = np.diff(learned.starts)[: len(self._index)] > 0
        return self._kind(
            self._labels.tags,
            Vocabulary.of(self._labels.tagged),
            self._origin,
            self._index.keeping(used),
            learned.take(np.flatnonzero(used)),
            transition,
            self._candidates,
            self._column_taggers,
        )


def _train_column_tagger(corpus: Corpus, column: str) -> LogLinear:
    """To supply an input column where a text lacks it. In such a column, `_` is a value like any other."""
    values = corpus.columns[column]
    numbered = Column(tuple(map(str, range(len(values.labels)))), values.ids)
    with watching(None), progress.stage("Training a tagger for the input column"):
        tagger = train_log_linear(Crf, corpus.with_tags(numbered, column), FeatureOptions(passes=5))
    return replace(tagger, tags=values.labels)


def _dropout_masks(rng: np.random.Generator, slots: int, keep_last: bool) -> Ints:
    """Hiding features at random makes the weaker ones learn too, and those are all that a new word has."""
    rate = DROPOUT if slots > 8 else 0
    masks = np.where(rng.random((4096, slots)) < rate, NONE, 0).astype(np.int32)
    masks[:, 0] = 0
    if keep_last:
        masks[:, -1] = 0
    return masks
