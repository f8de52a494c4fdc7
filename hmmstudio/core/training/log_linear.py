"""One trainer for MaxEnt, the MEMM and the CRF. They differ only in what is normalised."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.formats.base import find_column
from hmmstudio.core.errors import StudioError
from hmmstudio.core.features.index import NONE, FeatureIndex, usual_tags
from hmmstudio.core.features.templates import GROUPS, templates_for
from hmmstudio.core.models.log_linear import Crf, LogLinear, Memm
from hmmstudio.core.models.tagger import Origin, Tagger, Vocabulary
from hmmstudio.core.options import Options, option
from hmmstudio.core.training.descent import TransitionWeights, Weights
from hmmstudio.core.training.objectives import Batch, chain_loss, token_loss

Watcher = Callable[
    [float, Callable[[], Tagger]], object
]  # a pass's loss per token, and a way to get its model
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
SENTENCES_PER_BATCH = 16
DROPOUT = 0.2


@dataclass(frozen=True)
class FeatureOptions(Options):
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
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _batches(corpus: Corpus, rng: np.random.Generator) -> list[Batch]:
    """Sentences of like length go together; in a small corpus, fewer at a time."""
    lengths, tags, size = np.diff(corpus.offsets), corpus.tags.ids, len(corpus.tags.labels)
    order = rng.permutation(np.flatnonzero(lengths))
    order, previous = order[np.argsort(-lengths[order], kind="stable")], corpus.previous(tags, size)
    width = int(np.clip(len(order) // 100, 1, SENTENCES_PER_BATCH))
    return [
        Batch.of(corpus.offsets, order[at : at + width], tags, previous, size)
        for at in range(0, len(order), width)
    ]


def _input_columns(corpus: Corpus, wanted: tuple[str, ...]) -> list[str]:
    numbers = {name: corpus.report.column_numbers.get(name, 0) for name in corpus.columns}
    names = list(dict.fromkeys(find_column(each, numbers, corpus.name) for each in wanted))
    if corpus.tag_column in names:
        raise StudioError(
            f"The column {corpus.tag_column} holds the tags to be learned, so it cannot also be an input."
        )
    return names


def train_log_linear(kind: type[LogLinear], corpus: Corpus, options: FeatureOptions) -> LogLinear:
    columns, size, rng = (
        _input_columns(corpus, options.feature_columns),
        len(corpus.tags.labels),
        np.random.default_rng(options.seed),
    )
    usual = usual_tags(corpus) if "usual-tags" in options.features else {}
    index, features = FeatureIndex.build(corpus, templates_for(options.features, columns), usual)
    if kind is Memm:  # the previous tag is one more feature
        features = np.column_stack((features, len(index) + corpus.previous(corpus.tags.ids, size)))
    weights, chain = (
        Weights(features, corpus.tags.ids, (len(index) + size + 1, size)),
        TransitionWeights(size),
    )
    with watching(None), progress.stage("Training a tagger for the input column"):
        helpers = {
            name: train_log_linear(
                Crf, corpus.with_tags(corpus.columns[name], name), FeatureOptions(passes=5)
            )
            for name in columns
        }
    origin = Origin.of(corpus, asdict(options) | {"feature_columns": tuple(columns)})

    def model() -> LogLinear:
        learned = weights.learned()
        transition = chain.values.copy()
        transition[:, :size] += learned.take(np.arange(len(index), len(learned))).dense()
        used = np.diff(learned.starts)[: len(index)] > 0
        own = learned.take(np.flatnonzero(used))
        return kind(
            corpus.tags.labels,
            Vocabulary.of(corpus),
            origin,
            index.keeping(used),
            own,
            transition,
            options.candidates,
            helpers,
        )

    batches, keep = _batches(corpus, rng), _dropout_masks(rng, features.shape[1], kind is Memm)
    for done in range(options.passes):
        loss = 0.0
        for n, batch in enumerate(batches[at] for at in rng.permutation(len(batches)).tolist()):
            progress.report(
                f"Training, pass {done + 1} of {options.passes}", (done + n / len(batches)) / options.passes
            )
            active = features.take(batch.positions, axis=0)
            active |= keep.take(rng.integers(len(keep), size=len(active)), axis=0)
            if kind is Crf:
                cost, gradient, moves = chain_loss(weights.scores(active), chain.values, batch)
                chain.descend(moves)
            else:
                cost, gradient = token_loss(weights.scores(active), batch.gold)
            weights.descend(active, gradient)
            loss += cost
        if watcher := _watcher.get():
            watcher(loss / corpus.tokens, model)
    return model()


def _dropout_masks(rng: np.random.Generator, slots: int, keep_last: bool) -> Ints:
    """Hiding features at random makes the weaker ones learn too, and those are all that a new word has."""
    masks = np.where(rng.random((4096, slots)) < (DROPOUT if slots > 8 else 0), NONE, 0).astype(np.int32)
    masks[:, [0, -1] if keep_last else 0] = 0
    return masks
