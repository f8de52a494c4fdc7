"""The kinds of model that can be trained. A new one is a module and a line in `KINDS`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.baseline import Baseline
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.options import Options
from hmmstudio.core.training.counting import BigramOptions, train_baseline, train_bigram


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
