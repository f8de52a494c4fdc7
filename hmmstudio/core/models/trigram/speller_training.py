"""Trains the trigram HMM's classifier for rare and unknown words."""

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.lookup import NONE
from hmmstudio.core.features.vectors import WordVectors
from hmmstudio.core.gradient.descent import Scorer, Weights
from hmmstudio.core.gradient.objectives import token_loss
from hmmstudio.core.models.trigram.speller import TEMPLATES, Relatives, Speller
from hmmstudio.core.models.trigram.tables import RARE

PASSES = 4
PASSES_WITH_VECTORS = 8
RATE = 0.15
VECTOR_RATE = 0.5
DROPOUT = 0.2
MOST_RARE_WORDS = 25_000
_FEWEST_RARE_WORDS = 50
_MOST_OPEN_TAGS = 300


def train_speller(corpus: Corpus, vectors: WordVectors | None) -> Speller:
    """A log-linear P(tag | spelling), with one example for each tag of each rare word."""
    rng = np.random.default_rng(0)
    rare = _rare_words(corpus.words.counts, rng)
    examples = corpus.lexicon.take(rare)
    open_tags = _open_tags(examples)
    examples = examples.where(np.isin(examples.columns, open_tags))
    relatives = Relatives(corpus.words.index, corpus.lexicon, corpus.tags.labels)
    described = relatives.described([corpus.words.labels[n] for n in rare.tolist()])
    index, features_of_word = FeatureIndex.build(described, TEMPLATES, {})
    features = features_of_word[examples.rows]
    gold = np.searchsorted(open_tags, examples.columns)
    shares = examples.values / corpus.words.counts[rare][examples.rows]
    scorer = Scorer(Weights(features, gold, (len(index), len(open_tags)), RATE), features)
    passes = PASSES
    if vectors is not None:
        passes = PASSES_WITH_VECTORS
        rate = VECTOR_RATE * vectors.sufficiency(corpus.tokens) ** 2  # few examples, so noise is soon learned
        scorer.add_vectors(vectors, vectors.rows_around(described, 1)[examples.rows], rate, rng)
    _descend(scorer, gold, shares, passes, rng)
    learned = scorer.weights.learned()
    used = np.diff(learned.starts) > 0
    return Speller(
        index.keeping(used), learned.take(np.flatnonzero(used)), open_tags, scorer.learned_vectors()
    )


def _rare_words(counts: Ints, rng: np.random.Generator) -> Ints:
    """If there are too many, the rarest are the most like new words."""
    rarest_first = np.lexsort((rng.random(len(counts)), counts))
    wanted = max(int((counts <= RARE).sum()), _FEWEST_RARE_WORDS)
    return rarest_first[: min(wanted, MOST_RARE_WORDS)]


def _open_tags(examples: SparseRows) -> Ints:
    """The tags that more than one in 10,000 of the rare words have. `examples` is (rare words, K)."""
    popularity = np.bincount(examples.columns, minlength=examples.width)
    wanted = int((popularity > len(examples) // 10_000).sum())
    return np.sort(np.argsort(-popularity, kind="stable")[: min(wanted, _MOST_OPEN_TAGS)])


def _descend(scorer: Scorer, gold: Ints, shares: Floats, passes: int, rng: np.random.Generator) -> None:
    """An example counts for its tag's share of its word."""
    batch_size = min(len(gold) // 100 + 1, 64)
    for done in range(passes):
        order = rng.permutation(len(gold))
        hidden = np.where(rng.random((len(gold), scorer.slots), np.float32) < DROPOUT, np.int32(NONE), 0)
        for start in range(0, len(order), batch_size):
            progress.report("Learning from the spelling of rare words", (done + start / len(order)) / passes)
            batch = order[start : start + batch_size]
            shown = scorer.shown(batch, hidden[start : start + batch_size])
            _, gradient = token_loss(scorer.scores(shown), gold[batch])
            scorer.descend(shown, gradient * shares[batch, None])
