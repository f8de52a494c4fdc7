"""Trains the baseline."""

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options


def train_baseline(corpus: Corpus, options: Options) -> Baseline:
    """Keeps only how often each word has each tag."""
    tagged = Labels.of(corpus).tagged
    return Baseline(tagged.tags.labels, Vocabulary.of(tagged), Origin.of(corpus, {}), tagged.lexicon)
