"""Trains the trigram HMM: counts, their interpolation, and the spelling classifier."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, SparseRows, ratio, renumber, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import NOT_GIVEN, Labels
from hmmstudio.core.features.vectors import WordVectors
from hmmstudio.core.models.hmm.transitions import Transitions, allowed_transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.trigram.lexical_context import LexicalContext
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.models.trigram.speller_training import train_speller
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options, option

CAUTION = 8.0  # Witten-Bell's weight on the number of different tags that follow a pair
SPELLING_WEIGHT = 0.7
_MOST_TRANSITION_CELLS = 25_000_000


@dataclass(frozen=True)
class TrigramOptions(Options):
    """What can be chosen about a trigram HMM."""

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "tnt": {
            "interpolation": "deleted",
            "spelling": "brants",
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
        "classifier",
        "Spelling",
        "How unknown words are guessed.",
        choices=("classifier", "suffixes", "brants"),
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


def train_trigram(corpus: Corpus, options: TrigramOptions, vectors: WordVectors | None = None) -> TrigramHmm:
    """Counts pairs and triples of tags, weighs them against each other, and adds the chosen refinements."""
    return trigram_from(Labels.of(corpus), options, vectors)


def trigram_from(labels: Labels, options: TrigramOptions, vectors: WordVectors | None) -> TrigramHmm:
    """`train_trigram`, for a corpus whose labels have been found."""
    tagged = labels.tagged
    pairs = _pair_counts(labels)
    contexts, trigrams = _trigram_counts(labels)
    if options.interpolation == "deleted":
        bigrams, shares = _deleted_interpolation(pairs, contexts, trigrams)
    else:
        bigrams, shares = _witten_bell(pairs, trigrams)
    progress.report("Counting words in context")
    speller = None
    if options.spelling == "classifier":
        speller = train_speller(tagged, vectors)
    context = None
    if options.previous_tag or options.previous_word:
        context = LexicalContext.count(
            labels, bigrams.probabilities, options.previous_tag, options.previous_word
        )
    model = TrigramHmm(
        labels.tags,
        Vocabulary.of(tagged),
        Origin.of(labels.corpus, asdict(options)),
        bigrams,
        contexts,
        trigrams,
        shares,
        tagged.lexicon,
        speller,
        spelling_weight=SPELLING_WEIGHT if options.smooth_rare else 0.0,
        context=context,
        pruning=options.pruning,
        brants_suffixes=options.spelling == "brants",
    )
    if options.smooth_rare and options.pruning:
        return model.with_rare_words_smoothed()
    return model


def _pair_counts(labels: Labels) -> Floats:
    """C(previous tag, tag), as (K + 1, K + 1), where both are given."""
    size = len(labels.tags) + 1
    _, previous, tags = labels.steps
    given = (previous != NOT_GIVEN) & (tags != NOT_GIVEN)
    return sums_by(previous[given] * size + tags[given], None, size * size).reshape(size, size)


def _trigram_counts(labels: Labels) -> tuple[Ints, SparseRows]:
    """The pairs of tags (h, i) that occur, as h × (K + 1) + i, and what follows them, as (pairs, K + 1).

    With thousands of tags, only the commonest pairs get a row of their own.
    """
    size = len(labels.tags)
    history, previous, tags = labels.steps
    given = (history != NOT_GIVEN) & (previous != NOT_GIVEN) & (tags != NOT_GIVEN)
    contexts, rows = renumber((history * (size + 1) + previous)[given], (size + 1) ** 2)
    counts = SparseRows.count(rows, tags[given], (len(contexts), size + 1))
    commonest_first = np.argsort(-counts.row_sums(), kind="stable")
    kept = np.sort(commonest_first[: _MOST_TRANSITION_CELLS // (size + 1)])
    return contexts[kept], counts.take(kept)


def _witten_bell(pairs: Floats, trigrams: SparseRows) -> tuple[Transitions, Floats]:
    """The bigram table, and each pair's λ = C(h, i) / (C(h, i) + 8 × different tags that follow it)."""
    totals = trigrams.row_sums()
    shares = totals / (totals + CAUTION * np.diff(trigrams.starts))
    return Transitions.smoothed(pairs, True, "interpolation"), shares


def _deleted_interpolation(pairs: Floats, contexts: Ints, trigrams: SparseRows) -> tuple[Transitions, Floats]:
    """The bigram table, which mixes λ₂ and λ₁, and λ₃ for each pair.

    Each trigram votes, with its count, for the order that would predict it best were it left out.
    """
    previous = (contexts % len(pairs))[trigrams.rows]
    tags = trigrams.columns
    singles = pairs.sum(axis=0)
    left_out_estimates = (
        ratio(singles[tags] - 1, singles.sum() - 1),
        ratio(pairs[previous, tags] - 1, pairs.sum(axis=1)[previous] - 1),
        ratio(trigrams.values - 1, trigrams.row_sums()[trigrams.rows] - 1),
    )
    votes = sums_by(np.argmax(left_out_estimates, axis=0), trigrams.values, 3) + 1  # no λ is zero
    unigram_votes, bigram_votes, trigram_votes = votes
    overall = np.maximum(singles, 1) * allowed_transitions(len(pairs) - 1, True)
    overall = ratio(overall, overall.sum(axis=1, keepdims=True))
    added = np.maximum(pairs.sum(axis=1, keepdims=True), 1) * unigram_votes / bigram_votes * overall
    shares = np.full(len(contexts), trigram_votes / votes.sum())
    return Transitions.estimated(pairs, added, True, "deleted"), shares
