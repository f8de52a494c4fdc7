"""Surprisal, entropy and perplexity, in bits. Here a model's scores for unknown words give way to a proper
distribution: all unknown words together are one more word, with the share that smoothing keeps for it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, batches, log, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.inference import log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.chain import SMOOTHINGS, Chain, ChainOptions
from hmmstudio.core.models.emissions import Emissions
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram import TrigramHmm
from hmmstudio.core.table import END, Cell, Sheet, Table

LanguageModel = Tagger | Chain
_BITS = 1 / math.log(2)


def _lattice(model: Tagger, text: Corpus) -> Lattice:
    if not model.generative:
        raise StudioError(
            f"A {model.kind} takes the words as given, so it has no probability for them. Choose an HMM."
        )
    if isinstance(model, TrigramHmm):
        plain = replace(
            model.bigram_hmm, emissions=Emissions.smoothed(model.lexicon, "interpolation"), guesses=False
        )
        return replace(plain.lattice(text), transition=log(model.probabilities), context=model.context_rows)
    return (replace(model, guesses=False) if isinstance(model, Hmm) else model).lattice(text)


def _has_end(model: LanguageModel) -> bool:
    return model.options.end_state if isinstance(model, Chain) else model.has_end


def surprisals(model: LanguageModel, words: list[str]) -> tuple[list[str], Floats]:
    """−log₂ P(word | the words before it), and the same for stopping. Undefined after an impossible word."""
    text, labels = Corpus.from_sentences([words]), [*words, *[END] * _has_end(model)]
    if isinstance(model, Chain):
        return labels, -_BITS * log(model.probabilities(*model.events(text))) + 0.0
    trellis = Trellis(_lattice(model, text))
    prefixes = [
        np.logaddexp.reduce(trellis.column("forward", t), initial=-np.inf) for t in range(len(labels))
    ]
    with np.errstate(invalid="ignore"):
        return labels, -_BITS * np.diff(prefixes, prepend=0.0) + 0.0


def row_entropies(table: Table) -> tuple[list[str], Floats]:
    """Of each distribution in a table of probabilities, as it stands."""

    def bits(values: Floats) -> Floats:
        return -_BITS * values * log(np.where(values > 0, values, 1.0))

    stored = table.values
    if not table.by_column:
        return list(table.row_labels), stored.with_values(bits(stored.values)).row_sums() + 0.0
    absent = len(stored) - sums_by(stored.columns, None, stored.width)
    return list(table.column_labels), stored.with_values(bits(stored.values)).column_sums() + absent * bits(
        np.broadcast_to(table.missing, stored.width)
    )


class Perplexity(NamedTuple):
    cross_entropy: (
        float  # bits per prediction: each token, and each sentence's end if the model has an end state
    )
    impossible: int  # sentences

    @property
    def perplexity(self) -> float:
        return 2**self.cross_entropy if self.cross_entropy < 1000 else math.inf


def perplexity(model: LanguageModel, text: Corpus) -> Perplexity:
    if not text.tokens:
        raise StudioError("There is no held-out text to measure. Hold some sentences out first.")
    if isinstance(model, Chain):
        sentences = np.repeat(
            np.arange(len(text)),
            np.diff(text.offsets) + model.options.end_state * (np.diff(text.offsets) > 0),
        )
        totals = sums_by(sentences, log(model.probabilities(*model.events(text))))
    else:
        totals = np.concatenate(
            [log_likelihoods(_lattice(model, text.take(part))) for part in batches(text.offsets, 250_000)]
        )
    return Perplexity(
        -_BITS * float(totals.sum()) / (text.tokens + len(text) * _has_end(model)) + 0.0,
        int(np.isinf(totals).sum()),
    )


def chains_of(k: float = ChainOptions.k) -> dict[str, ChainOptions]:
    names = {"none": "unsmoothed", "add-k": f"add-{k:g}"}
    return {
        f"chain, order {order}, {names.get(smoothing, smoothing)}": ChainOptions(order, smoothing, k)
        for order in (1, 2, 3)
        for smoothing in SMOOTHINGS[: 3 if order == 1 else 4]  # single words have nothing to back off to
    }


def _not_comparable(model: Tagger, train: Corpus) -> str | None:
    if set(model.vocabulary.words) != set(train.words.labels):
        return "not comparable: it has another vocabulary"
    return None if model.has_end else "not comparable: it has no end state"


def perplexity_sheet(
    train: Corpus, held_out: Corpus, models: Mapping[str, Tagger], k: float = ChainOptions.k
) -> Sheet:
    """Every chain, and those of the models that predict the same outcomes as the chains do."""
    rows: list[list[Cell]] = []
    listed: dict[str, Tagger | ChainOptions] = {
        **{name: each for name, each in models.items() if each.generative},
        **chains_of(k),
    }
    for name, each in listed.items():
        progress.report(f"Measuring {name}", len(rows) / len(listed))
        if isinstance(each, Tagger) and (reason := _not_comparable(each, train)):
            rows.append([name, None, None, None, reason])
            continue
        model = each if isinstance(each, Tagger) else Chain(train, each)
        own, result = (
            perplexity(model, train.take(range(0, len(train), len(train) // 2000 + 1))),
            perplexity(model, held_out),
        )
        remark = f"{result.impossible:,} of {len(held_out):,} sentences have probability zero" * bool(
            result.impossible
        )
        rows.append([name, result.cross_entropy, result.perplexity, own.perplexity, remark])
    header = "model", "held-out bits per token", "held-out perplexity", "training perplexity", "remark"
    return Sheet(
        f"Perplexity over {len(train.words.labels):,} words, one unknown word and the end", header, rows
    )
