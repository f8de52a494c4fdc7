"""The kinds of model that can be trained. A new one is a module and a line in `KINDS`."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import StudioError, StudioWarning
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.arcs.record import ArcHmmRecord
from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.baseline.record import BaselineRecord
from hmmstudio.core.models.baseline.training import train_baseline
from hmmstudio.core.models.crf.model import GuidedCrf
from hmmstudio.core.models.crf.record import GuidedCrfRecord
from hmmstudio.core.models.crf.training import CrfOptions, train_crf
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.record import HmmRecord
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.loglinear.model import MaxEnt, Memm
from hmmstudio.core.models.loglinear.record import MaxEntRecord, MemmRecord
from hmmstudio.core.models.loglinear.training import FeatureOptions, train_log_linear
from hmmstudio.core.models.raw_text import vectors_for
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.models.trigram.record import TrigramRecord
from hmmstudio.core.models.trigram.training import TrigramOptions, train_trigram
from hmmstudio.core.options import Options
from hmmstudio.core.segmenting.learning import learn_segmenter
from hmmstudio.core.segmenting.segmenter import Segmenter


class Kind(NamedTuple):
    """A kind of model, as the window, the commands and the files know it."""

    model: type[Tagger]
    title: str
    summary: str
    options: type[Options]
    train: Callable[..., Tagger]  # from a corpus, its options and, if it reads raw text, word vectors
    record: type[ModelRecord]  # its stored form
    reads_raw_text: bool = False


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
            reads_raw_text=True,
        ),
        Kind(
            MaxEnt,
            "MaxEnt",
            "Classifies each word by itself, from features of the words.",
            FeatureOptions,
            partial(train_log_linear, MaxEnt),
            MaxEntRecord,
            reads_raw_text=True,
        ),
        Kind(
            Memm,
            "MEMM",
            "MaxEnt that also sees the previous tag. Each step is normalised.",
            FeatureOptions,
            partial(train_log_linear, Memm),
            MemmRecord,
            reads_raw_text=True,
        ),
        Kind(
            GuidedCrf,
            "CRF",
            "The same features and a trigram HMM's vote, with whole paths normalised. The most accurate.",
            CrfOptions,
            train_crf,
            GuidedCrfRecord,
            reads_raw_text=True,
        ),
    )
}
DEFAULT_KIND = Hmm.kind
# An HMM with emissions on its arcs is typed in or learned by Baum-Welch, so it is saved but never trained here.
RECORDS: dict[str, type[ModelRecord]] = {name: kind.record for name, kind in KINDS.items()}
RECORDS[ArcHmm.kind] = ArcHmmRecord


def train(
    corpus: Corpus,
    kind: str = DEFAULT_KIND,
    seed: int = 0,
    raw_text: Sequence[Corpus] = (),
    *,
    segmenter: bool | Segmenter = True,
    **options: Any,
) -> Tagger:
    """The options are the fields of the kind's options class. Counting needs no seed, and ignores it.

    The tag `_` means "not tagged yet". Such words are raw text, like those of `raw_text`.
    The model also learns to cut running text, where the corpus shows how, unless `segmenter` is
    False or gives one.
    """
    if kind not in KINDS:
        raise StudioError(f"There is no kind of model called {kind!r}; there are: {', '.join(KINDS)}")
    chosen = KINDS[kind]
    if hasattr(chosen.options, "seed"):
        options["seed"] = seed
    settings = chosen.options.from_given(options, kind)
    part = part_for(corpus, "training")
    if not len(part.tags.ids):
        raise StudioError(f"{corpus.name} has no sentences to train on.")
    progress.report(f"Training {chosen.title} on {corpus.name}")
    model = _train_tagger(kind, part, settings, raw_text)
    if isinstance(segmenter, Segmenter):
        return model.with_segmenter(segmenter)
    if segmenter and (learned := learn_segmenter(corpus)):
        return model.with_segmenter(learned)
    return model


def _train_tagger(kind: str, corpus: Corpus, settings: Options, texts: Sequence[Corpus]) -> Tagger:
    chosen = KINDS[kind]
    if chosen.reads_raw_text:
        return chosen.train(corpus, settings, vectors_for(corpus, texts))
    if texts:
        readers = ", ".join(name for name, each in KINDS.items() if each.reads_raw_text)
        warnings.warn(f"A {kind} makes no use of raw text. These do: {readers}.", StudioWarning, stacklevel=3)
    return chosen.train(corpus, settings)
