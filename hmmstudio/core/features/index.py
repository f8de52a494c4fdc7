"""Turns a text into a table of feature ids: a row a token, a column a template.

Strings are handled once per distinct word. Everything per token is arithmetic on ids.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise, repeat

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Bools, Ints, SparseRows, freeze_fields, offsets_of, renumber
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.features.kernels import look_up
from hmmstudio.core.features.templates import COLUMN, Template, template_name
from hmmstudio.core.features.views import REACH, Window, is_view, view_values
from hmmstudio.core.features.wording import in_words

NONE = -1  # a feature that was never seen in training
_OUTSIDE = "(outside)"  # the value of any view beyond the ends of the sentence
_SMALL_KEY_SPACE = 1 << 22
USUAL_COUNT = 10
USUAL_SHARE = 0.1
# By the first word of a view's name.
_SEARCH_FORMS = {"word": "{}/*", "lower": "{}/*", "suffix": "*{}/*", "prefix": "{}*/*"}


def usual_tags(corpus: Corpus) -> dict[str, str]:
    """For words that are not rare, the tags that they often have. A rare word's would give its answer away."""
    folded = Column.of(map(str.lower, corpus.words.labels))
    lexicon = corpus.lexicon
    tags = corpus.tags.labels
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


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, rising, and each key's place among them."""
    largest = int(keys.max(initial=0))
    if largest < _SMALL_KEY_SPACE:
        return renumber(keys, largest + 1)
    return np.unique(keys, return_inverse=True)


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
        """The views, paired with their offsets."""
        return tuple(zip(self.views, self.offsets, strict=True))


@dataclass(frozen=True, eq=False)
class FeatureIndex:
    """Numbers the features that training saw, template by template."""

    slots: tuple[Slot, ...]
    labels: Mapping[str, tuple[str, ...]]  # the values of each view
    usual: Mapping[str, str] = field(default_factory=dict)
    of_words: Mapping[str, Ints] = field(default_factory=dict)  # each view's id for every label of "word"

    def validate(self) -> None:
        """For an index that comes from a file."""
        if not all(map(self._knows_template, self.slots)):
            raise ValueError("a feature template is unknown")
        if self.of_words and not (self.labels.get("word") and all(map(self._fits_words, self.labels))):
            raise ValueError("the features do not fit the words")

    def _knows_template(self, slot: Slot) -> bool:
        if not 0 < len(slot.views) == len(slot.offsets):
            return False
        return all(view in self.labels and is_view(view) and abs(at) <= REACH for view, at in slot.template)

    def _fits_words(self, view: str) -> bool:
        if view.startswith(COLUMN):
            return True
        ids = self.of_words.get(view)
        return ids is not None and ids.shape == (len(self.labels.get("word", ())),) and ids.dtype.kind == "i"

    @classmethod
    def build(
        cls, text: Corpus, templates: Sequence[Template], usual: Mapping[str, str]
    ) -> tuple["FeatureIndex", Ints]:
        """The index of every feature in the text, and the text's own table, (tokens, templates)."""
        names = list(dict.fromkeys(view for template in templates for view, _ in template))
        views = view_values(text, text.words.labels, names, usual)
        columns = {name: Column.of(view.values) for name, view in views.items()}
        labels = {name: column.labels for name, column in columns.items()}
        window = Window(text, {name: columns[name].ids[view.ids] for name, view in views.items()}, labels)
        table = np.empty((len(templates), text.tokens), np.int32)
        slots: list[Slot] = []
        first = 0
        for row, template in zip(table, templates, strict=True):
            progress.report("Finding the features", len(slots) / len(templates))
            distinct, ids = _numbered(window.keys(template))
            row[:] = ids + first
            slots.append(Slot(tuple(view for view, _ in template), tuple(at for _, at in template), distinct))
            first += len(distinct)
        of_words = {}
        if "word" in names:
            of_words = {name: columns[name].ids for name in names if not name.startswith(COLUMN)}
        return cls(tuple(slots), labels, usual, of_words), np.ascontiguousarray(table.T)

    @cached_property
    def starts(self) -> Ints:
        """Each template's first feature, and then the number of features."""
        return offsets_of([len(slot.keys) for slot in self.slots])

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def _indexes(self) -> dict[str, dict[str, int]]:
        return {name: dict(zip(labels, count())) for name, labels in self.labels.items()}

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that a text must have, besides its words."""
        return tuple(name.removeprefix(COLUMN) for name in self.labels if name.startswith(COLUMN))

    def _view_ids(self, text: Corpus) -> dict[str, Ints]:
        """Per token. Only words that training never saw need their strings cut and looked up."""
        words = text.words.labels
        seen_words: Mapping[str, int] = {}
        if self.of_words:
            seen_words = self._indexes["word"]
        known = text.words.ids_in(seen_words)
        new = np.flatnonzero(known < 0)
        views = view_values(text, [words[n] for n in new.tolist()], list(self.labels), self.usual)
        found = {}
        for name, view in views.items():
            looked_up = map(self._indexes[name].get, view.values, repeat(NONE))
            ids: Ints = np.fromiter(looked_up, np.int64, len(view.values))
            if self.of_words and not name.startswith(COLUMN):
                of_every_word = self.of_words[name][known]
                of_every_word[new] = ids
                ids = of_every_word
            found[name] = ids[view.ids]
        return found

    def features(self, text: Corpus) -> Ints:
        """(tokens, templates): each token's feature ids, with NONE for what training never saw."""
        window = Window(text, self._view_ids(text), self.labels)
        table = np.empty((len(self.slots), text.tokens), np.int32)
        search = look_up.for_size(table.size)  # one job, or a long text would start uncompiled
        for row, slot, first in zip(table, self.slots, self.starts[:-1].tolist(), strict=True):
            keys = window.keys(slot.template).astype(np.int64, copy=False)
            search(slot.keys, *slot.buckets, keys, first, row)
        return np.ascontiguousarray(table.T)

    def keeping(self, kept: Bools) -> "FeatureIndex":
        """An index of only some features, renumbered; `kept` has a flag for each."""
        slots = []
        for slot, (start, stop) in zip(self.slots, pairwise(self.starts.tolist()), strict=True):
            slots.append(replace(slot, keys=slot.keys[kept[start:stop]]))
        return replace(self, slots=tuple(slots))

    def slot_of(self, features: Ints) -> Ints:
        """The template that each feature comes from."""
        return np.searchsorted(self.starts, features, side="right") - 1

    @cached_property
    def slot_names(self) -> list[str]:
        """The templates' names, for people."""
        return [template_name(slot.template) for slot in self.slots]

    def values(self, slot: int, feature: int) -> list[str]:
        """Undo `Window.keys`: what each part of the template saw."""
        key = int(self.slots[slot].keys[feature - self.starts[slot]])
        values = []
        for view in reversed(self.slots[slot].views):
            labels = self.labels[view]
            key, value = divmod(key, len(labels) + 1)
            if value < len(labels):
                values.append(labels[value])
            else:
                values.append(_OUTSIDE)
        return values[::-1]

    def names(self, features: Ints) -> list[str]:
        """The value comes first, so that a search for a word finds its features."""
        pairs = zip(self.slot_of(features).tolist(), features.tolist(), strict=True)
        return [
            f"{' '.join(self.values(slot, feature))}  [{self.slot_names[slot]}]" for slot, feature in pairs
        ]

    def in_words(self, feature: int) -> str:
        """What a feature says about a word, for people."""
        slot = int(self.slot_of(np.array(feature)))
        values = [None if value == _OUTSIDE else value for value in self.values(slot, feature)]
        return in_words(self.slots[slot].template, values)

    def pattern(self, feature: int) -> str | None:
        """A search for the words that make a feature fire, where a search can say it."""
        slot = int(self.slot_of(np.array(feature)))
        terms = []
        for view, value in zip(self.slots[slot].views, self.values(slot, feature), strict=True):
            form = _SEARCH_FORMS.get(view.split()[0])
            if form is None or value == _OUTSIDE:
                return None
            terms.append(form.format(escaped(value)))
        return " ".join(terms)
