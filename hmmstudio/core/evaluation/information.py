"""Surprisal, entropy and perplexity, in bits.

A tagger's guesses for unknown words are scores, so here they give way to a proper distribution:
P(an unknown word) = the share that smoothing keeps for all of them × P(its spelling).
"""

import math
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Bools, Floats, log, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.spelling import spelling_bits
from hmmstudio.core.models.chain import SMOOTHINGS, Chain, ChainOptions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import END, Cell, Sheet, Table

LanguageModel = Tagger | Chain
_TRAINING_SAMPLE = 2000  # sentences
_MOST_BITS = 1000  # 2 to a much higher power overflows


def _bits(log_probabilities: Floats) -> Floats:
    return 0.0 - log_probabilities / math.log(2)  # subtracting from 0 never gives -0


class Surprisals(NamedTuple):
    """Per word of a sentence, and then for its end if the model has an end state."""

    labels: list[str]
    bits: Floats
    unknown: Bools  # the model does not know the word, so its bits include its spelling


def surprisals(model: LanguageModel, words: list[str]) -> Surprisals:
    """−log₂ P(word | the words before it), and the same for stopping. Undefined after an impossible word."""
    text = Corpus.from_sentences([words])
    labels = list(words)
    if model.has_end:
        labels.append(END)
    bits = _bits(model.log_conditionals(text))
    bits[: len(words)] += spelling_bits(model.vocabulary, text.sentence(0))
    unknown = np.zeros(len(labels), bool)
    unknown[: len(words)] = text.words.ids_in(model.vocabulary.index)[text.words.ids] < 0
    return Surprisals(labels, bits, unknown)


def _entropy_terms(probabilities: Floats) -> Floats:
    """−p log₂ p, which is 0 at p = 0."""
    return probabilities * _bits(log(np.where(probabilities > 0, probabilities, 1.0)))


def row_entropies(table: Table) -> tuple[list[str], Floats]:
    """The name and entropy of each distribution in a table of probabilities, as it stands."""
    stored = table.values
    terms = stored.with_values(_entropy_terms(stored.values))
    if not table.by_column:
        return list(table.row_labels), terms.row_sums()
    absent = len(stored) - sums_by(stored.columns, None, stored.width)
    absent_terms = _entropy_terms(np.broadcast_to(table.missing, stored.width))
    return list(table.column_labels), terms.column_sums() + absent * absent_terms


class Perplexity(NamedTuple):
    """Per prediction: each token, and each sentence's end if the model has an end state."""

    cross_entropy: float  # in bits
    impossible: int  # sentences

    @property
    def perplexity(self) -> float:
        """2 to the power of the cross-entropy."""
        if self.cross_entropy < _MOST_BITS:
            return 2**self.cross_entropy
        return math.inf


def perplexity(model: LanguageModel, text: Corpus) -> Perplexity:
    """From the mean of the text's surprisals."""
    if not text.tokens:
        raise StudioError("There is no held-out text to measure. Hold some sentences out first.")
    sentence_bits = _bits(model.sentence_log_likelihoods(text))
    spelling = spelling_bits(model.vocabulary, text.words.labels) @ text.words.counts
    predictions = text.tokens
    if model.has_end:
        predictions += len(text)
    cross_entropy = float(sentence_bits.sum() + spelling) / predictions
    return Perplexity(cross_entropy, int(np.isinf(sentence_bits).sum()))


def chains_of(k: float = ChainOptions.k) -> dict[str, ChainOptions]:
    """Every order with every smoothing, by name."""
    names = {"none": "unsmoothed", "add-k": f"add-{k:g}"}
    chains = {}
    for order, smoothing in product((1, 2, 3), SMOOTHINGS):
        if order > 1 or smoothing != "back-off":  # single words have nothing to back off to
            name = f"chain, order {order}, {names.get(smoothing, smoothing)}"
            chains[name] = ChainOptions(order, smoothing, k)
    return chains


def _measured(model: LanguageModel, train: Corpus, held_out: Corpus) -> list[Cell]:
    """A row of the sheet, without its name."""
    if set(model.vocabulary.words) != set(train.words.labels):
        return [None, None, None, "not comparable: it has another vocabulary"]
    if not model.has_end:
        return [None, None, None, "not comparable: it has no end state"]
    stride = len(train) // _TRAINING_SAMPLE + 1
    own = perplexity(model, train.take(range(0, len(train), stride)))
    result = perplexity(model, held_out)
    remark = ""
    if result.impossible:
        remark = f"{result.impossible:,} of {len(held_out):,} sentences have probability zero"
    return [result.cross_entropy, result.perplexity, own.perplexity, remark]


def perplexity_sheet(
    train: Corpus, held_out: Corpus, models: Mapping[str, Tagger], k: float = ChainOptions.k
) -> Sheet:
    """Every chain, and those of the models that predict the same outcomes as the chains do."""
    hmms = {name: model for name, model in models.items() if model.generative}
    chains = chains_of(k)
    total = len(hmms) + len(chains)
    rows: list[list[Cell]] = []
    for name, model in hmms.items():
        progress.report(f"Measuring {name}", len(rows) / total)
        rows.append([name, *_measured(model, train, held_out)])
    for name, options in chains.items():
        progress.report(f"Measuring {name}", len(rows) / total)
        rows.append([name, *_measured(Chain(train, options), train, held_out)])
    title = f"Perplexity over {len(train.words.labels):,} words and the end, with unknown words spelled out"
    header = "model", "held-out bits per token", "held-out perplexity", "training perplexity", "remark"
    return Sheet(title, header, rows)
