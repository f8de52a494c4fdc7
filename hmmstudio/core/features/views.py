"""What each view says about the tokens of a text, and about their neighbours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.templates import COLUMN, NO_USUAL_TAGS, USUAL_TAGS, VIEWS, Template

REACH = 2  # the furthest that a template looks, either way


class ViewValues(NamedTuple):
    """One view of a text."""

    values: Sequence[str]  # for each word, or each label of a column
    ids: Ints  # (tokens,): which word, or label, each token has


def is_view(name: str) -> bool:
    """Whether a template may use this name."""
    return name in VIEWS or name == USUAL_TAGS or name.startswith(COLUMN)


def view_values(
    text: Corpus, words: Sequence[str], names: Sequence[str], usual: Mapping[str, str]
) -> dict[str, ViewValues]:
    """The named views of these words of the text. `usual` gives a lower-case word's usual tags."""
    lowered = list(map(str.lower, words))
    views = {}
    for name in names:
        progress.report()
        if name.startswith(COLUMN):
            column = text.columns[name.removeprefix(COLUMN)]
            views[name] = ViewValues(column.labels, column.ids)
        elif name == USUAL_TAGS:
            views[name] = ViewValues([usual.get(word, NO_USUAL_TAGS) for word in lowered], text.words.ids)
        else:
            views[name] = ViewValues(VIEWS[name](words, lowered), text.words.ids)
    return views


class Window:
    """The ids of a view at an offset from each token. The id past a view's labels is the outside."""

    def __init__(self, text: Corpus, ids: Mapping[str, Ints], labels: Mapping[str, Sequence[str]]) -> None:
        self._ids = ids
        self._labels = labels
        lengths = np.diff(text.offsets)
        tokens_before = np.arange(text.tokens) - np.repeat(text.offsets[:-1], lengths)
        tokens_after = np.repeat(lengths, lengths) - tokens_before - 1
        self._looking_outside = {}
        for distance in range(1, REACH + 1):
            self._looking_outside[-distance] = np.flatnonzero(tokens_before < distance)
            self._looking_outside[distance] = np.flatnonzero(tokens_after < distance)

    def keys(self, template: Template) -> Ints:
        """(tokens,): one number whose digits are the ids of the parts; negative if any is unknown."""
        first, *others = template
        keys = self._shifted(*first)
        for view, offset in others:
            ids = self._shifted(view, offset)
            base = len(self._labels[view]) + 1
            keys = np.where(ids < 0, -1, keys.astype(np.int64, copy=False) * base + ids)
        return keys

    def _shifted(self, view: str, offset: int) -> Ints:
        if offset == 0:
            return self._ids[view]
        ids = np.roll(self._ids[view], -offset)
        ids[self._looking_outside[offset]] = len(self._labels[view])
        return ids
