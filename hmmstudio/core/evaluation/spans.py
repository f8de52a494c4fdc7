"""Chunks and named entities, from tags such as B-NP, by the rule of conlleval."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Column

_SPAN_TAG = re.compile(r"([BIESLU])[-_](.+)|([BIES])|O", re.IGNORECASE)
_BEGINS, _ENDS = "BSU", "ESLU"


class Spans(NamedTuple):
    starts: Ints
    stops: Ints
    kinds: Column


def are_span_tags(tags: Sequence[str]) -> bool:
    """Every tag must fit the scheme, and some must name a kind of span or be B and I."""
    parsed = [_SPAN_TAG.fullmatch(tag) for tag in tags]
    if not all(parsed):
        return False
    marks = {(match[1] or match[0]).upper() for match in parsed if match}
    named = any(match[2] for match in parsed if match)
    return bool(marks & set("BIS")) and (len(marks) > 1 or "B" in marks) if named else {"B", "I"} <= marks


def spans_of(ids: Ints, labels: Sequence[str], offsets: Ints) -> Spans:
    """Works for IOB1, IOB2 and BIOES alike. An id of -1, or a tag of another form, is outside any span."""
    parsed = [_SPAN_TAG.fullmatch(label) for label in (*labels, "O")]
    marks = [(match[1] or match[0]).upper() if match else "O" for match in parsed]
    kinds = Column.of((match and match[2]) or "" for match in parsed)
    inside = np.array([mark != "O" for mark in marks])[ids]
    kind = np.where(inside, kinds.ids[ids], -1)
    cut = np.ones(len(ids) + 1, bool)
    begins, ends = (np.array([mark in group for mark in marks])[ids] for group in (_BEGINS, _ENDS))
    cut[1:-1] = (kind[1:] != kind[:-1]) | begins[1:] | ends[:-1]
    cut[offsets] = True
    starts = np.flatnonzero(cut[:-1] & inside)
    return Spans(starts, np.flatnonzero(cut[1:] & inside) + 1, Column(kinds.labels, kind[starts]))


def span_counts(gold: Spans, predicted: Spans) -> dict[str, tuple[int, int, int]]:
    """Per kind: how many spans are right, predicted, and in the gold. Both come from the same labels."""
    _, ours, theirs = np.intersect1d(gold.starts, predicted.starts, assume_unique=True, return_indices=True)
    same = (gold.stops[ours] == predicted.stops[theirs]) & (
        gold.kinds.ids[ours] == predicted.kinds.ids[theirs]
    )
    right = np.bincount(gold.kinds.ids[ours[same]], minlength=len(gold.kinds.labels))
    rows = zip(
        gold.kinds.labels,
        right.tolist(),
        predicted.kinds.counts.tolist(),
        gold.kinds.counts.tolist(),
        strict=True,
    )
    return {kind: (hits, said, true) for kind, hits, said, true in rows if said or true}
