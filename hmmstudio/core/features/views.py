"""What each view says about the tokens of a text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.templates import COLUMN, NO_USUAL_TAGS, USUAL_TAGS, VIEWS, View

REACH = 2  # the furthest that a template looks, either way


class ViewValues(NamedTuple):
    """One view of a text."""

    values: Sequence[str]  # for each word, or each label of a column
    ids: Ints  # (tokens,): which word, or label, each token has


def is_view(name: str) -> bool:
    """Whether a template may use this name."""
    return name in VIEWS or name == USUAL_TAGS or name.startswith(COLUMN)


def word_view(name: str, usual: Mapping[str, str]) -> View:
    """Any view but a column. `usual` gives a lower-case word's usual tags."""
    if name == USUAL_TAGS:
        return View(lambda word: usual.get(word, NO_USUAL_TAGS))
    return VIEWS[name]


def view_values(text: Corpus, names: Sequence[str], usual: Mapping[str, str]) -> dict[str, ViewValues]:
    """The named views of the text."""
    words = text.words.labels
    lowered = list(map(str.lower, words))
    views = {}
    for name in names:
        progress.report()
        if name.startswith(COLUMN):
            column = text.columns[name.removeprefix(COLUMN)]
            views[name] = ViewValues(column.labels, column.ids)
        else:
            read, keeps_case = word_view(name, usual)
            views[name] = ViewValues(list(map(read, words if keeps_case else lowered)), text.words.ids)
    return views
