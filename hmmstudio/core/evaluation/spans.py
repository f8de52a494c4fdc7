"""Chunks and named entities, from tags such as B-NP, by the rule of conlleval."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED

_SPAN_TAG = re.compile(r"([BIESLU])[-_](.+)|([BIES])|O", re.IGNORECASE)
_BEGINS = ("B", "S", "U")
_ENDS = ("E", "S", "L", "U")


class Spans(NamedTuple):
    """Span n runs from token starts[n] up to, but not including, stops[n]."""

    starts: Ints
    stops: Ints
    kinds: Column


def _mark(tag: str) -> str:
    """The B of B-NP. A tag of another form is outside any span."""
    if not _SPAN_TAG.fullmatch(tag):
        return "O"
    return tag[0].upper()


def _kind(tag: str) -> str:
    """The NP of B-NP, or nothing."""
    if not _SPAN_TAG.fullmatch(tag):
        return ""
    return tag[2:]


def are_span_tags(tags: Sequence[str]) -> bool:
    """Every tag must fit the scheme, and some must name a kind of span or be B and I."""
    tags = [tag for tag in tags if tag != UNTAGGED]
    if not all(_SPAN_TAG.fullmatch(tag) for tag in tags):
        return False
    marks = {_mark(tag) for tag in tags}
    if not any(_kind(tag) for tag in tags):
        return {"B", "I"} <= marks
    if "B" in marks:
        return True
    return len(marks) > 1 and not marks.isdisjoint({"I", "S"})


def spans_of(ids: Ints, labels: Sequence[str], offsets: Ints) -> Spans:
    """Works for IOB1, IOB2 and BIOES alike. An id of -1, or a tag of another form, is outside any span."""
    tags = (*labels, "O")
    marks = np.array([_mark(tag) for tag in tags])
    kinds = Column.of(_kind(tag) for tag in tags)
    inside = (marks != "O")[ids]
    begins = np.isin(marks, _BEGINS)[ids]
    ends = np.isin(marks, _ENDS)[ids]
    kind = np.where(inside, kinds.ids[ids], -1)

    cut = np.ones(len(ids) + 1, bool)  # cut[t]: no span goes on from token t − 1 to token t
    cut[1:-1] = (kind[1:] != kind[:-1]) | begins[1:] | ends[:-1]
    cut[offsets] = True
    starts = np.flatnonzero(cut[:-1] & inside)
    stops = np.flatnonzero(cut[1:] & inside) + 1
    return Spans(starts, stops, Column(kinds.labels, kind[starts]))


def span_counts(gold: Spans, predicted: Spans) -> dict[str, tuple[int, int, int]]:
    """Per kind: how many spans are right, predicted, and in the gold. Both come from the same labels."""
    _, ours, theirs = np.intersect1d(gold.starts, predicted.starts, assume_unique=True, return_indices=True)
    same = gold.stops[ours] == predicted.stops[theirs]
    same &= gold.kinds.ids[ours] == predicted.kinds.ids[theirs]
    right = np.bincount(gold.kinds.ids[ours[same]], minlength=len(gold.kinds.labels))
    rows = zip(
        gold.kinds.labels,
        right.tolist(),
        predicted.kinds.counts.tolist(),
        gold.kinds.counts.tolist(),
        strict=True,
    )
    return {kind: (hits, said, true) for kind, hits, said, true in rows if said or true}
