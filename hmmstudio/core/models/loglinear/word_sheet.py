"""MaxEnt's whole working for one word, as a table."""

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.loglinear.explanations import features_of_word
from hmmstudio.core.models.loglinear.tables import LogLinearTables
from hmmstudio.core.table import Cell, Sheet

_SHOWN_TAGS = 4


def word_sheet(model: LogLinearTables, text: Corpus, t: int) -> Sheet:
    """A row for each feature of word t, and a column for each of its likeliest tags:

    P(tag | words) = exp(s(tag)) / Z,   s(tag) = the sum of its weights,   Z = the sum of exp(s) over all tags
    """
    names, weights = features_of_word(model, text, t)
    sums = weights.sum(axis=0)
    log_z = float(np.logaddexp.reduce(sums))
    order = np.argsort(-sums, kind="stable")
    shown = order[:_SHOWN_TAGS]
    log_rest = float(np.logaddexp.reduce(sums[order[_SHOWN_TAGS:]], initial=-np.inf))

    strongest_first = np.argsort(-np.abs(weights[:, shown]).max(axis=1), kind="stable")
    logs = np.array([*sums[shown], log_rest, log_z])
    rows: list[list[Cell]] = [
        ["P(tag | words) = exp(sum) / Z", *np.exp(logs - log_z).tolist()],
        ["exp(sum)", *np.exp(logs).tolist()],
        ["Sum of the weights below", *sums[shown].tolist(), None, None],
    ]
    rows += [[names[n], *weights[n, shown].tolist(), None, None] for n in strongest_first if weights[n].any()]
    header = ["", *(model.tags[tag] for tag in shown), "other tags", "all tags"]
    word = notation.quoted(text.sentence(0)[t])
    return Sheet(f"The features of {word}. The normaliser Z is {notation.probability(log_z)}.", header, rows)
