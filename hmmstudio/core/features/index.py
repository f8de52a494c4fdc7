"""Turns a text into a table of feature ids: a row a token, a column a template.

Strings are handled once per distinct word. Everything per token is arithmetic on ids.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise, repeat

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Bools, Ints, SparseRows, freeze_fields, offsets_of, renumber
from hmmstudio.core.bound import without_caches
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.features.lookup import NONE, PART, Finder, Weighing, fill_features, fill_keys, finder_of
from hmmstudio.core.features.templates import COLUMN, Template, template_name
from hmmstudio.core.features.views import REACH, is_view, view_values, word_view
from hmmstudio.core.features.wording import in_words

MANY_WORDS = 200  # more than a sentence has

_MOVES_PER_LOOK_UP = 4  # what one costs uncompiled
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


def _parts(template: Template, names: Sequence[str], labels: Mapping[str, Sequence[str]]) -> np.ndarray:
    """A template as the kernels take it. `names` are the views, in the order of their ids."""
    return np.array([(names.index(view), offset, len(labels[view])) for view, offset in template], PART)


@dataclass(frozen=True, eq=False)
class Slot:
    """A template, and the value combinations of it that are features."""

    views: tuple[str, ...]
    offsets: tuple[int, ...]
    keys: Ints  # rising

    def __post_init__(self) -> None:
        freeze_fields(self, keys=np.int64)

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

    __getstate__ = without_caches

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
        views = view_values(text, names, usual)
        columns = {name: Column.of(view.values) for name, view in views.items()}
        labels = {name: column.labels for name, column in columns.items()}
        by_view = np.array([columns[name].ids[views[name].ids] for name in names], np.int32)
        keys = np.empty(text.tokens, np.int64)
        fill = fill_keys.for_size(_MOVES_PER_LOOK_UP * len(templates) * text.tokens / 2)
        table = np.empty((len(templates), text.tokens), np.int32)
        slots: list[Slot] = []
        first = 0
        for row, template in zip(table, templates, strict=True):
            progress.report("Finding the features", len(slots) / len(templates))
            fill(_parts(template, names, labels), by_view.T, text.offsets, keys)
            distinct, ids = _numbered(keys)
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

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that a text must have, besides its words."""
        return tuple(name.removeprefix(COLUMN) for name in self.labels if name.startswith(COLUMN))

    @cached_property
    def _word_views(self) -> list[str]:
        return [name for name in self.labels if not name.startswith(COLUMN)]

    @cached_property
    def _readers(self) -> list[tuple[dict[str, int], Callable[[str], str], bool]]:
        return [(self._indexes[name], *word_view(name, self.usual)) for name in self._word_views]

    def word_ids(self, word: str) -> list[int]:
        """What each view but the columns says about a word."""
        lowered = word.lower()
        return [
            ids.get(read(word if keeps_case else lowered), NONE) for ids, read, keeps_case in self._readers
        ]

    def read_words(self, words: Sequence[str]) -> Ints:
        """(words, views): `word_ids` for many words, which is quicker a view at a time."""
        lowered = list(map(str.lower, words))
        views = np.empty((len(words), len(self.labels)), np.int32)
        for n, (ids, read, keeps_case) in enumerate(self._readers):
            values = map(read, words if keeps_case else lowered)
            views[:, n] = np.fromiter(map(ids.get, values, repeat(NONE)), np.int32, len(words))
        return views

    def column_index(self, name: str) -> dict[str, int]:
        """The id of each label of one of the `columns`."""
        return self._indexes[COLUMN + name]

    @cached_property
    def _seen_words(self) -> tuple[dict[str, int], Ints]:
        """Each word's row of a table of views. The last row is room for any other word."""
        rows = {}
        if self.of_words:
            rows = self._indexes["word"]
        table = np.zeros((len(self.labels.get("word", ())) + 1, len(self.labels)), np.int32)
        for n, name in enumerate(self._word_views):
            table[:-1, n] = self.of_words.get(name, NONE)
        return rows, table

    def views_of(self, words: Sequence[str]) -> Ints:
        """(words, views): `word_ids`, and then room for the `columns`. Only new words have to be read."""
        rows, table = self._seen_words
        if len(words) >= MANY_WORDS:
            ids = np.fromiter(map(rows.get, words, repeat(NONE)), np.int64, len(words))
            new = np.flatnonzero(ids == NONE)
            views = table.take(ids, axis=0)
            views[new] = self.read_words([words[n] for n in new.tolist()])
            return views
        found = [rows.get(word, NONE) for word in words]
        views = table.take(found, axis=0)
        if NONE in found:
            width = len(self._word_views)
            for n, row in enumerate(found):
                if row == NONE:
                    views[n, :width] = self.word_ids(words[n])
        return views

    @cached_property
    def _finder(self) -> Finder:
        names = [*self._word_views, *(COLUMN + name for name in self.columns)]
        parts = [_parts(slot.template, names, self.labels) for slot in self.slots]
        return finder_of(parts, [slot.keys for slot in self.slots])

    def weighing(self, weights: SparseRows) -> Weighing:
        """For `weigh`. weights is (features, tags)."""
        return Weighing(self._finder, weights.starts, weights.columns, weights.values, weights.width)

    def features(self, text: Corpus) -> Ints:
        """(tokens, templates): each token's feature ids, with NONE for what training never saw."""
        views = self.views_of(text.words.labels).take(text.words.ids, axis=0)
        for n, name in enumerate(self.columns, len(self._word_views)):
            column = text.columns[name]
            views[:, n] = column.ids_in(self.column_index(name))[column.ids]
        progress.report()
        return self.features_from(views, text.offsets)

    def features_from(self, views: Ints, offsets: Ints) -> Ints:
        """The same, from the views of each token."""
        table = np.empty((len(views), len(self.slots)), np.int32)
        fill_features.for_size(_MOVES_PER_LOOK_UP * table.size)(self._finder, views, offsets, table)
        return table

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
        """Undo a key: what each part of the template saw."""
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

    def parts(self, feature: int) -> tuple[Template, list[str | None]]:
        """A feature's template, and what each part of it saw. None is outside the sentence."""
        slot = int(self.slot_of(np.array(feature)))
        values = [None if value == _OUTSIDE else value for value in self.values(slot, feature)]
        return self.slots[slot].template, values

    def in_words(self, feature: int) -> str:
        """What a feature says about a word, for people."""
        return in_words(*self.parts(feature))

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
