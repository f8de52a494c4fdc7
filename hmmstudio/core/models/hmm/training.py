"""Models that come from counting a tagged corpus."""

from dataclasses import asdict, dataclass

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import SMOOTHINGS, Transitions, transition_counts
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


def train_bigram(corpus: Corpus, options: BigramOptions) -> Hmm:
    """A = C(previous tag, tag) / C(previous tag) and B = C(tag, word) / C(tag), both smoothed.

    Only tagged tokens count, and two neighbours only if both are tagged.
    """
    labels = Labels.of(corpus)
    counts = transition_counts(labels.text, labels.ids, len(labels.tags))
    arrivals = np.append(labels.tagged.tags.counts, counts[:, -1].sum())
    return Hmm(
        labels.tags,
        Vocabulary.of(labels.tagged),
        Origin.of(corpus, asdict(options)),
        Transitions.smoothed(counts, options.end_state, options.smoothing, options.k, arrivals),
        Emissions.smoothed(labels.tagged.lexicon, options.smoothing, options.k),
        options.guess_unknown,
    )
