"""Trains the trigram HMM: counts, their interpolation, and the spelling classifier."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, SparseRows, ratio, renumber, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import NONE, FeatureIndex
from hmmstudio.core.models.lexical_context import LexicalContext
from hmmstudio.core.models.speller import TEMPLATES, Relatives, Speller
from hmmstudio.core.models.tagger import Origin, Vocabulary
from hmmstudio.core.models.transitions import Transitions, allowed_transitions
from hmmstudio.core.models.trigram import RARE, TrigramHmm
from hmmstudio.core.options import Options, option
from hmmstudio.core.training.counting import transition_counts
from hmmstudio.core.training.descent import Weights
from hmmstudio.core.training.objectives import token_loss

CAUTION = 8.0  # Witten-Bell's weight on the number of different tags that follow a pair
SPELLING_WEIGHT = 0.7
SPELLING_PASSES = 4
SPELLING_RATE = 0.15
SPELLING_DROPOUT = 0.2
MOST_RARE_WORDS = 25_000
_MOST_OPEN_TAGS = 300
_MOST_TRANSITION_CELLS = 25_000_000


@dataclass(frozen=True)
class TrigramOptions(Options):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "tnt": {
            "interpolation": "deleted",
            "spelling": "suffixes",
            "smooth_rare": False,
            "previous_tag": False,
            "previous_word": False,
        }
    }

    interpolation: str = option(
        "witten-bell",
        "Interpolation",
        "How trigrams fall back on bigrams.",
        choices=("witten-bell", "deleted"),
    )
    spelling: str = option(
        "classifier", "Spelling", "How unknown words are guessed.", choices=("classifier", "suffixes")
    )
    smooth_rare: bool = option(
        True, "Rare words use their spelling too", "Lets a rare word take a tag that it was not seen with."
    )
    previous_tag: bool = option(
        True, "Words depend on the previous tag", "Condition emissions on the previous tag too."
    )
    previous_word: bool = option(
        True, "Tags depend on the previous word", "Add a factor for the previous word to transitions."
    )
    pruning: bool = option(
        True, "Prune unlikely tags", "Leave a word's very unlikely tags out of the lattice."
    )


def train_trigram(corpus: Corpus, options: TrigramOptions) -> TrigramHmm:
    size = len(corpus.tags.labels)
    pairs, (contexts, trigrams) = (
        transition_counts(corpus, corpus.tags.ids, size),
        _trigram_counts(corpus, size),
    )
    if options.interpolation == "deleted":
        bigrams, shares = _deleted_interpolation(pairs, contexts, trigrams)
    else:
        bigrams, totals = Transitions.smoothed(pairs, True, "interpolation"), trigrams.row_sums()
        shares = totals / (totals + CAUTION * np.diff(trigrams.starts))
    progress.report("Counting words in context")
    lexical = options.previous_tag, options.previous_word
    model = TrigramHmm(
        corpus.tags.labels,
        Vocabulary.of(corpus),
        Origin.of(corpus, asdict(options)),
        bigrams,
        contexts,
        trigrams,
        shares,
        corpus.lexicon,
        _train_speller(corpus) if options.spelling == "classifier" else None,
        SPELLING_WEIGHT * options.smooth_rare,
        LexicalContext.count(corpus, bigrams.probabilities, *lexical) if any(lexical) else None,
        options.pruning,
    )
    return model.with_rare_words_smoothed() if options.smooth_rare and options.pruning else model


def _trigram_counts(corpus: Corpus, size: int) -> tuple[Ints, SparseRows]:
    """With thousands of tags, only the commonest pairs get a row of their own."""
    tags, last = corpus.tags.ids, corpus.offsets[1:][np.diff(corpus.offsets) > 0] - 1
    previous = corpus.previous(tags, size)
    keys = np.append(
        corpus.previous(previous, size) * (size + 1) + previous, previous[last] * (size + 1) + tags[last]
    )
    contexts, rows = renumber(keys, (size + 1) ** 2)
    counts = SparseRows.count(
        rows, np.append(tags, np.full(len(last), size, np.int32)), (len(contexts), size + 1)
    )
    kept = np.sort(np.argsort(-counts.row_sums(), kind="stable")[: _MOST_TRANSITION_CELLS // (size + 1)])
    return contexts[kept], counts.take(kept)


def _deleted_interpolation(pairs: Floats, contexts: Ints, trigrams: SparseRows) -> tuple[Transitions, Floats]:
    """Each trigram votes, with its count, for the order that would predict it best were it left out."""
    previous, tags, singles = (contexts % len(pairs))[trigrams.rows], trigrams.columns, pairs.sum(axis=0)
    estimates = (
        ratio(singles[tags] - 1, singles.sum() - 1),
        ratio(pairs[previous, tags] - 1, pairs.sum(axis=1)[previous] - 1),
        ratio(trigrams.values - 1, trigrams.row_sums()[trigrams.rows] - 1),
    )
    votes = sums_by(np.argmax(estimates, axis=0), trigrams.values, 3) + 1
    overall = singles * allowed_transitions(len(pairs) - 1, True)
    added = (
        pairs.sum(axis=1, keepdims=True)
        * votes[0]
        / votes[1]
        * ratio(overall, overall.sum(axis=1, keepdims=True))
    )
    return Transitions.estimated(pairs, added, True, "deleted"), np.full(
        len(contexts), votes[2] / votes.sum()
    )


def _train_speller(corpus: Corpus) -> Speller:
    """One example for each tag of each rare word. If there are too many, the rarest are the most like new words."""
    lexicon, counts, rng = corpus.lexicon, corpus.words.counts, np.random.default_rng(0)
    rare = np.lexsort((rng.random(len(counts)), counts))[
        : min(max(int((counts <= RARE).sum()), 50), MOST_RARE_WORDS)
    ]
    examples = lexicon.take(rare)
    popularity = np.bincount(examples.columns, minlength=lexicon.width)
    open_tags = np.sort(
        np.argsort(-popularity, kind="stable")[
            : min(int((popularity > len(rare) // 10_000).sum()), _MOST_OPEN_TAGS)
        ]
    )
    examples = examples.where(np.isin(examples.columns, open_tags))
    described = Relatives(corpus.words.labels, lexicon, corpus.tags.labels).described(
        [corpus.words.labels[n] for n in rare.tolist()]
    )
    index, table = FeatureIndex.build(described, TEMPLATES, {})
    features, gold = table[examples.rows], np.searchsorted(open_tags, examples.columns)
    shares = (examples.values / counts[rare][examples.rows])[:, None]
    weights = Weights(features, gold, (len(index), len(open_tags)), SPELLING_RATE)
    for done in range(SPELLING_PASSES):
        order = rng.permutation(len(gold))
        hidden = np.where(
            rng.random(features.shape, np.float32) < SPELLING_DROPOUT, np.int32(NONE), features[order]
        )
        for at in range(0, len(order), step := min(len(order) // 100 + 1, 64)):
            progress.report(
                "Learning from the spelling of rare words", (done + at / len(order)) / SPELLING_PASSES
            )
            batch, active = order[at : at + step], hidden[at : at + step]
            weights.descend(active, token_loss(weights.scores(active), gold[batch])[1] * shares[batch])
    learned = weights.learned()
    used = np.diff(learned.starts) > 0
    return Speller(index.keeping(used), learned.take(np.flatnonzero(used)), open_tags)
