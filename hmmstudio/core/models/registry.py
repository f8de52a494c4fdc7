"""The kinds of model that can be trained. A new one is a module and a line in `KINDS`."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.baseline.training import train_baseline
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.loglinear.model import Crf, MaxEnt, Memm
from hmmstudio.core.models.loglinear.training import FeatureOptions, train_log_linear
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.models.trigram.training import TrigramOptions, train_trigram
from hmmstudio.core.options import Options


class Kind(NamedTuple):
    model: type[Tagger]
    title: str
    summary: str
    options: type[Options]
    train: Callable[[Corpus, Any], Tagger]


KINDS = {
    each.model.kind: each
    for each in (
        Kind(Baseline, "Baseline", "Each word's most frequent tag.", Options, train_baseline),
        Kind(
            Hmm,
            "Bigram HMM",
            "The textbook tagger: tables A and B, from counts.",
            BigramOptions,
            train_bigram,
        ),
        Kind(
            TrigramHmm,
            "Trigram HMM",
            "Two tags of context and a learned spelling model: the most accurate HMM.",
            TrigramOptions,
            train_trigram,
        ),
        Kind(
            MaxEnt,
            "MaxEnt",
            "Classifies each word by itself, from features of the words.",
            FeatureOptions,
            partial(train_log_linear, MaxEnt),
        ),
        Kind(
            Memm,
            "MEMM",
            "MaxEnt that also sees the previous tag. Each step is normalised.",
            FeatureOptions,
            partial(train_log_linear, Memm),
        ),
        Kind(
            Crf,
            "CRF",
            "The same features, with whole paths normalised. Usually the most accurate.",
            FeatureOptions,
            partial(train_log_linear, Crf),
        ),
    )
}
DEFAULT_KIND = Hmm.kind


def train(corpus: Corpus, kind: str = DEFAULT_KIND, seed: int = 0, **options: Any) -> Tagger:
    """The options are the fields of the kind's options class. Counting needs no seed, and ignores it."""
    if kind not in KINDS:
        raise StudioError(f"There is no kind of model called {kind!r}; there are: {', '.join(KINDS)}")
    chosen = KINDS[kind]
    if hasattr(chosen.options, "seed"):
        options["seed"] = seed
    settings = chosen.options.from_given(options, kind)
    corpus = part_for(corpus, "training")
    if not len(corpus.tags.ids):
        raise StudioError(f"{corpus.name} has no sentences to train on.")
    progress.report(f"Training {chosen.title} on {corpus.name}")
    return chosen.train(corpus, settings)
