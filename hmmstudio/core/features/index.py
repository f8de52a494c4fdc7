"""Turns a text into a table of feature ids: a row a token, a column a template.

Strings are handled once per distinct word. Everything per token is arithmetic on ids.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise, repeat

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints, SparseRows, freeze_fields, offsets_of, renumber
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.features.templates import COLUMN, USUAL_TAGS, VIEWS, Template, template_name

NONE = -1  # a feature that was never seen in training
_OUTSIDE = "(outside)"  # the value of any view beyond the ends of the sentence
_SMALL_KEY_SPACE = 1 << 22
USUAL_COUNT = 10
USUAL_SHARE = 0.1


def usual_tags(corpus: Corpus) -> dict[str, str]:
    """For words that are not rare, the tags that they often have. A rare word's would give its answer away."""
    folded = Column.of(map(str.lower, corpus.words.labels))
    lexicon, tags = corpus.lexicon, corpus.tags.labels
    merged = SparseRows.count(
        folded.ids[lexicon.rows], lexicon.columns, (len(folded.labels), len(tags)), lexicon.values
    )
    totals = merged.row_sums()[merged.rows]
    usual = merged.where(
        (totals >= USUAL_COUNT) & (merged.values >= USUAL_SHARE * totals) & (merged.values > 1)
    )
    names = [tags[tag] for tag in usual.columns.tolist()]
    spans = zip(folded.labels, pairwise(usual.starts.tolist()), strict=True)
    return {word: "|".join(names[start:stop]) for word, (start, stop) in spans if stop > start}


def _views(
    text: Corpus, words: Sequence[str], names: Sequence[str], usual: Mapping[str, str]
) -> dict[str, tuple[Sequence[str], Ints]]:
    """Each view's value for each of these words (or each label), and which word (or label) each token has."""
    lowered, views = list(map(str.lower, words)), {}
    for name in names:
        progress.report()
        if name.startswith(COLUMN):
            column = text.columns[name.removeprefix(COLUMN)]
            views[name] = column.labels, column.ids
        else:
            values = (
                [usual.get(word, "?") for word in lowered]
                if name == USUAL_TAGS
                else VIEWS[name](words, lowered)
            )
            views[name] = values, text.words.ids  # type: ignore[assignment]
    return views  # type: ignore[return-value]


class _Window:
    """The ids of a view at an offset from each token. The id past a view's labels is the outside."""

    def __init__(self, text: Corpus, ids: Mapping[str, Ints], sizes: Mapping[str, int]) -> None:
        self._ids, self._sizes, lengths = ids, sizes, np.diff(text.offsets)
        before = np.arange(text.tokens) - np.repeat(text.offsets[:-1], lengths)
        after = np.repeat(lengths, lengths) - before - 1
        self._near_edge = {
            at: np.flatnonzero((before if at < 0 else after) < abs(at)) for at in (-2, -1, 1, 2)
        }

    def keys(self, template: Template) -> Ints:
        """One number per token for the whole template; negative if any part is unknown."""
        keys = self._shifted(*template[0])
        for view, at in template[1:]:
            ids = self._shifted(view, at)
            keys = np.where(ids < 0, -1, keys.astype(np.int64, copy=False) * (self._sizes[view] + 1) + ids)
        return keys

    def _shifted(self, view: str, at: int) -> Ints:
        if not at:
            return self._ids[view]
        ids = np.roll(self._ids[view], -at)
        ids[self._near_edge[at]] = self._sizes[view]
        return ids


@dataclass(frozen=True, eq=False)
class Slot:
    """A template, and the value combinations of it that are features."""

    views: tuple[str, ...]
    offsets: tuple[int, ...]
    keys: Ints  # rising

    def __post_init__(self) -> None:
        freeze_fields(self, keys=np.int64)

    @cached_property
    def buckets(self) -> tuple[Ints, int]:
        """About two for each key, so that a look-up seldom has to search."""
        largest = int(self.keys.max(initial=0))
        shift = max(largest.bit_length() - len(self.keys).bit_length() - 1, 0)
        return np.searchsorted(self.keys, np.arange((largest >> shift) + 2) << shift), shift

    @property
    def template(self) -> Template:
        return tuple(zip(self.views, self.offsets, strict=True))


@dataclass(frozen=True, eq=False)
class FeatureIndex:
    slots: tuple[Slot, ...]
    labels: Mapping[str, tuple[str, ...]]  # the values of each view
    usual: Mapping[str, str] = field(default_factory=dict)
    of_words: Mapping[str, Ints] = field(default_factory=dict)  # each view's id for every label of "word"

    def validate(self) -> None:
        if not all(
            0 < len(slot.views) == len(slot.offsets) and max(map(abs, slot.offsets)) <= 2
            for slot in self.slots
        ):
            raise ValueError("a feature template is unknown")
        views = {view for slot in self.slots for view, _ in slot.template}
        if not all(
            view in self.labels and (view in VIEWS or view == USUAL_TAGS or view.startswith(COLUMN))
            for view in views
        ):
            raise ValueError("a feature template is unknown")
        words = len(self.labels.get("word", ()))
        fitting = {
            name for name, ids in self.of_words.items() if ids.shape == (words,) and ids.dtype.kind == "i"
        }
        if self.of_words and not (
            words and all(name in fitting or name.startswith(COLUMN) for name in self.labels)
        ):
            raise ValueError("the features do not fit the words")

    @classmethod
    def build(
        cls, text: Corpus, templates: Sequence[Template], usual: Mapping[str, str]
    ) -> tuple["FeatureIndex", Ints]:
        """The index of every feature in the text, and the text's own table."""
        names = list(dict.fromkeys(view for template in templates for view, _ in template))
        views = _views(text, text.words.labels, names, usual)
        columns = {name: Column.of(values) for name, (values, _) in views.items()}
        sizes = {name: len(column.labels) for name, column in columns.items()}
        window = _Window(text, {name: columns[name].ids[ids] for name, (_, ids) in views.items()}, sizes)
        table, slots, first = np.empty((len(templates), text.tokens), np.int32), list[Slot](), 0
        for row, template in zip(table, templates, strict=True):
            progress.report("Finding the features", len(slots) / len(templates))
            keys = window.keys(template)
            small = keys.max(initial=0) < _SMALL_KEY_SPACE
            distinct, ids = (
                renumber(keys, int(keys.max(initial=0)) + 1)
                if small
                else np.unique(keys, return_inverse=True)
            )
            row[:] = ids + first
            slots.append(Slot(tuple(view for view, _ in template), tuple(at for _, at in template), distinct))
            first += len(distinct)
        labels = {name: column.labels for name, column in columns.items()}
        of_words = {
            name: columns[name].ids for name in names if "word" in names and not name.startswith(COLUMN)
        }
        return cls(tuple(slots), labels, usual, of_words), np.ascontiguousarray(table.T)

    @cached_property
    def starts(self) -> Ints:
        return offsets_of([len(slot.keys) for slot in self.slots])

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def _indexes(self) -> dict[str, dict[str, int]]:
        return {name: dict(zip(labels, count())) for name, labels in self.labels.items()}

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name.removeprefix(COLUMN) for name in self.labels if name.startswith(COLUMN))

    def _view_ids(self, text: Corpus) -> dict[str, Ints]:
        """Per token. Only words that training never saw need their strings cut and looked up."""
        words = text.words.labels
        known = text.words.ids_in(self._indexes["word"] if self.of_words else {})
        new, found = np.flatnonzero(known < 0), dict[str, Ints]()
        views = _views(text, [words[n] for n in new.tolist()], list(self.labels), self.usual)
        for name, (values, of_token) in views.items():
            ids: Ints = np.fromiter(map(self._indexes[name].get, values, repeat(NONE)), np.int64, len(values))
            if self.of_words and not name.startswith(COLUMN):
                ids, of_new = self.of_words[name][known], ids
                ids[new] = of_new
            found[name] = ids[of_token]
        return found

    def features(self, text: Corpus) -> Ints:
        from hmmstudio.core.features import kernels

        ids = self._view_ids(text)
        window = _Window(text, ids, {name: len(labels) for name, labels in self.labels.items()})
        table = np.empty((len(self.slots), text.tokens), np.int32)
        for row, slot, first in zip(table, self.slots, self.starts.tolist(), strict=False):
            kernels.look_up(
                slot.keys, *slot.buckets, window.keys(slot.template).astype(np.int64, copy=False), first, row
            )
        return np.ascontiguousarray(table.T)

    def keeping(self, kept: np.ndarray) -> "FeatureIndex":
        spans = zip(self.slots, pairwise(self.starts.tolist()), strict=True)
        slots = tuple(
            Slot(slot.views, slot.offsets, slot.keys[kept[start:stop]]) for slot, (start, stop) in spans
        )
        return replace(self, slots=slots)

    def slot_of(self, features: Ints) -> Ints:
        return np.searchsorted(self.starts, features, side="right") - 1

    @cached_property
    def slot_names(self) -> list[str]:
        return [template_name(slot.template) for slot in self.slots]

    def _values(self, slot: int, feature: int) -> list[str]:
        key, values = int(self.slots[slot].keys[feature - self.starts[slot]]), []
        for view in reversed(self.slots[slot].views):
            key, value = divmod(key, len(labels := self.labels[view]) + 1)
            values.append(labels[value] if value < len(labels) else _OUTSIDE)
        return values[::-1]

    def names(self, features: Ints) -> list[str]:
        """The value comes first, so that a search for a word finds its features."""
        pairs = zip(self.slot_of(features).tolist(), features.tolist(), strict=True)
        return [
            f"{' '.join(self._values(slot, feature))}  [{self.slot_names[slot]}]" for slot, feature in pairs
        ]

    def pattern(self, feature: int) -> str | None:
        """A search for the words that make a feature fire, where a search can say it."""
        slot, terms = int(self.slot_of(np.array(feature))), []
        for view, value in zip(self.slots[slot].views, self._values(slot, feature), strict=True):
            form = {"word": "{}/*", "lower": "{}/*", "suffix": "*{}/*", "prefix": "{}*/*"}.get(
                view.split()[0]
            )
            if form is None or value == _OUTSIDE:
                return None
            terms.append(form.format(escaped(value)))
        return " ".join(terms)
