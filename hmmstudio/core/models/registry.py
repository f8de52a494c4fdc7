"""The kinds of model that can be trained. A new one is a module and a line in `KINDS`."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.arcs.record import ArcHmmRecord
from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.baseline.record import BaselineRecord
from hmmstudio.core.models.baseline.training import train_baseline
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.record import HmmRecord
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.loglinear.model import Crf, MaxEnt, Memm
from hmmstudio.core.models.loglinear.record import CrfRecord, MaxEntRecord, MemmRecord
from hmmstudio.core.models.loglinear.training import FeatureOptions, train_log_linear
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.models.trigram.record import TrigramRecord
from hmmstudio.core.models.trigram.training import TrigramOptions, train_trigram
from hmmstudio.core.options import Options


class Kind(NamedTuple):
    """A kind of model, as the window, the commands and the files know it."""

    model: type[Tagger]
    title: str
    summary: str
    options: type[Options]
    train: Callable[[Corpus, Any], Tagger]
    record: type[ModelRecord]  # its stored form


KINDS = {
    each.model.kind: each
    for each in (
        Kind(Baseline, "Baseline", "Each word's most frequent tag.", Options, train_baseline, BaselineRecord),
        Kind(
            Hmm,
            "Bigram HMM",
            "The textbook tagger: tables A and B, from counts.",
            BigramOptions,
            train_bigram,
            HmmRecord,
        ),
        Kind(
            TrigramHmm,
            "Trigram HMM",
            "Two tags of context and a learned spelling model: the most accurate HMM.",
            TrigramOptions,
            train_trigram,
            TrigramRecord,
        ),
        Kind(
            MaxEnt,
            "MaxEnt",
            "Classifies each word by itself, from features of the words.",
            FeatureOptions,
            partial(train_log_linear, MaxEnt),
            MaxEntRecord,
        ),
        Kind(
            Memm,
            "MEMM",
            "MaxEnt that also sees the previous tag. Each step is normalised.",
            FeatureOptions,
            partial(train_log_linear, Memm),
            MemmRecord,
        ),
        Kind(
            Crf,
            "CRF",
            "The same features, with whole paths normalised. Usually the most accurate.",
            FeatureOptions,
            partial(train_log_linear, Crf),
            CrfRecord,
        ),
    )
}
DEFAULT_KIND = Hmm.kind
# An HMM with emissions on its arcs is typed in or learned by Baum-Welch, so it is saved but never trained here.
RECORDS: dict[str, type[ModelRecord]] = {name: kind.record for name, kind in KINDS.items()}
RECORDS[ArcHmm.kind] = ArcHmmRecord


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
