"""Models that come from counting a tagged corpus."""

from dataclasses import asdict, dataclass

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import SMOOTHINGS, Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options, option


@dataclass(frozen=True)
class BigramOptions(Options):
    """What can be chosen about a bigram HMM."""

    smoothing: str = option(
        "interpolation", "Smoothing", "How unseen pairs get their share.", choices=SMOOTHINGS
    )
    k: float = option(1.0, "k", "What add-k adds to every count.", only_when=("smoothing", "add-k"))
    end_state: bool = option(True, "End state", "Also model where sentences stop.")
    guess_unknown: bool = option(True, "Guess unknown words", "Score unseen words by their shape and ending.")


def transition_counts(corpus: Corpus, tags: Ints, size: int) -> Floats:
    """(size + 1, size + 1), with the start as the last row and the end as the last column."""
    pairs = corpus.previous(tags, size) * (size + 1) + tags
    counts = np.bincount(pairs, minlength=(size + 1) ** 2).reshape(size + 1, size + 1).astype(float)
    last_tokens = corpus.offsets[1:][np.diff(corpus.offsets) > 0] - 1
    counts[:, size] = np.bincount(tags[last_tokens], minlength=size + 1)
    return counts


def train_bigram(corpus: Corpus, options: BigramOptions) -> Hmm:
    """A = C(previous tag, tag) / C(previous tag) and B = C(tag, word) / C(tag), both smoothed."""
    counts = transition_counts(corpus, corpus.tags.ids, len(corpus.tags.labels))
    return Hmm(
        corpus.tags.labels,
        Vocabulary.of(corpus),
        Origin.of(corpus, asdict(options)),
        Transitions.smoothed(counts, options.end_state, options.smoothing, options.k),
        Emissions.smoothed(corpus.lexicon, options.smoothing, options.k),
        options.guess_unknown,
    )
