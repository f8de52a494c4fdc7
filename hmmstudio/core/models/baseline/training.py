"""Trains the baseline."""

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options


def train_baseline(corpus: Corpus, options: Options) -> Baseline:
    """Keeps only how often each word has each tag."""
    return Baseline(corpus.tags.labels, Vocabulary.of(corpus), Origin.of(corpus, {}), corpus.lexicon)
