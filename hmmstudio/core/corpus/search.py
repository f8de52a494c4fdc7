"""Finds words, tags and short patterns such as `to/TO */VB` in a corpus."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hmmstudio.core.arrays import Bools, Ints
from hmmstudio.core.corpus.column import Column, normalised
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import quoted
from hmmstudio.core.table import END, START, Cell, Sheet

_TERM = re.compile(r"(?:\\.|[^ \t])+", re.DOTALL)
_WORD_AND_TAG = re.compile(r"((?:\\.|[^\\])*)/((?:\\.|[^\\/])*)", re.DOTALL)
_PIECE = re.compile(r"\\(.)|(\*)|(.)", re.DOTALL)
MAX_TERMS = 30


def escaped(text: str | None) -> str:
    """As a pattern that matches this text alone; None matches anything."""
    if text is None:
        return "*"
    return re.sub(r"[\\*/ \t]", r"\\\g<0>", text)


@dataclass(frozen=True, repr=False)
class Matches:
    positions: Ints  # of each match's first token
    length: int

    def __repr__(self) -> str:
        return f"<Matches: {len(self.positions):,}>"


def search(corpus: Corpus, pattern: str, match_case: bool = False) -> Matches:
    """Terms are `word`, `TAG` or `word/TAG`, with `*` for anything; (start) and (end) anchor a pattern."""
    terms = _TERM.findall(pattern)
    at_start = terms[:1] == [START]
    at_end = terms[-1:] == [END]
    if at_start:
        del terms[0]
    if at_end:
        del terms[-1]
    terms = terms or ["*"]
    if len(terms) > MAX_TERMS:
        raise StudioError(f"A pattern may have at most {MAX_TERMS} terms.")
    positions = None
    if at_start:
        positions = corpus.offsets[:-1]
    for shift, term in enumerate(terms):
        for column, wanted in _conditions(corpus, term, match_case):
            if positions is None:
                positions = np.flatnonzero(wanted[column.ids])
            else:
                positions = positions[positions + shift < corpus.tokens]
                positions = positions[wanted[column.ids[positions + shift]]]
    assert positions is not None
    room = corpus.offsets[corpus.sentence_of(positions) + 1] - positions
    if at_end:
        return Matches(positions[room == len(terms)], len(terms))
    return Matches(positions[room >= len(terms)], len(terms))


def _conditions(corpus: Corpus, term: str, match_case: bool) -> list[tuple[Column, Bools]]:
    parts = _WORD_AND_TAG.fullmatch(term)
    if parts and corpus.is_tagged and term not in corpus.words.index:
        tags = _matching(corpus.tags, parts[2] or "*", True)
        if not tags.any() and not match_case:
            tags = _matching(corpus.tags, parts[2], False)
        if not tags.any() and not match_case:
            raise StudioError(f"No tag of this corpus matches {quoted(parts[2])}.")
        return [
            (corpus.words, _matching(corpus.words, normalised(parts[1]) or "*", match_case)),
            (corpus.tags, tags),
        ]
    words = _matching(corpus.words, normalised(term), match_case)
    if corpus.is_tagged and not match_case:
        named = term in corpus.tags.index and term not in corpus.words.index and term != "*"
        if named or not words.any():
            return [(corpus.tags, _matching(corpus.tags, term, named))]
    return [(corpus.words, words)]


def _matching(column: Column, pattern: str, match_case: bool) -> Bools:
    labels: Iterable[str] = column.labels
    if not match_case:
        pattern = pattern.casefold()
        labels = map(str.casefold, labels)
    parts = [""]  # what stands between the stars
    for literal, star, plain in _PIECE.findall(pattern):
        if star:
            parts.append("")
        else:
            parts[-1] += literal + plain
    if not any(parts):
        return np.ones(len(column.labels), bool)
    if len(parts) == 1:
        return np.fromiter(map(parts[0].__eq__, labels), bool)
    first, *middle, last = map(re.escape, parts)
    glob = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}", re.DOTALL)
    return np.array([glob.fullmatch(label) is not None for label in labels], bool)


def concordance_sheet(corpus: Corpus, matches: Matches, context: int = 8) -> Sheet:
    rows: list[list[Cell]] = []
    for start, sentence in zip(
        matches.positions.tolist(), corpus.sentence_of(matches.positions).tolist(), strict=True
    ):
        stop = start + matches.length
        edges = (
            max(start - context, corpus.offsets[sentence]),
            start,
            stop,
            min(stop + context, corpus.offsets[sentence + 1]),
        )
        tags = ""
        if corpus.is_tagged:
            tags = " ".join(corpus.tags.values(start, stop))
        rows.append(
            [*(" ".join(corpus.words.values(*span)) for span in pairwise(edges)), tags, *corpus.place(start)]
        )
    return Sheet("Concordance", ("before", "match", "after", "tags", "file", "line"), rows)
