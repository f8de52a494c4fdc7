"""Where a text was cut wrongly, in context."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmstudio.core.evaluation.alignment import Alignment, Spelling
from hmmstudio.core.segmenting.as_written import on_one_line
from hmmstudio.core.segmenting.segmentation import Segmentation
from hmmstudio.core.table import Sheet

WORDS = "words"
MISSED_END = "missed end"
FALSE_END = "false end"
_CONTEXT = 24  # characters on each side


class CutError(NamedTuple):
    """At `text[start:stop]` of the gold. `gold` and `found` show each side's cuts, for people."""

    start: int
    stop: int
    kind: str
    gold: str
    found: str


def cut_errors(alignment: Alignment) -> list[CutError]:
    """In the order of the text."""
    gold = alignment.gold
    found = alignment.found
    errors = list(_word_errors(alignment))
    for edge in np.setdiff1d(gold.sentence_edges, found.sentence_edges).tolist():
        start, stop = _around(gold, edge - 1, edge + 1)
        errors.append(CutError(start, stop, MISSED_END, _across(gold, edge), _across(found, edge)))
    for edge in np.setdiff1d(found.sentence_edges, gold.sentence_edges).tolist():
        start, stop = _around(gold, edge - 1, edge + 1)
        errors.append(CutError(start, stop, FALSE_END, _across(gold, edge), _across(found, edge)))
    return sorted(errors)


def errors_sheet(gold: Segmentation, errors: list[CutError]) -> Sheet:
    """A row for each error."""
    rows = [(error.kind, error.gold, error.found, _in_context(gold.text, error)) for error in errors]
    title = "Segmentation errors (| parts words, and ¶ sentences)"
    return Sheet(title, ("error", "gold", "found", "context"), rows)


def sentences_around(gold: Segmentation, error: CutError) -> str:
    """The text of the gold sentences that the error touches."""
    starts = gold.starts[gold.sentence_offsets[:-1]]
    stops = gold.stops[gold.sentence_offsets[1:] - 1]
    touched = (starts < error.stop) & (stops > error.start)
    return on_one_line(
        gold.text[starts[touched].min(initial=error.start) : stops[touched].max(initial=error.stop)]
    )


def _word_errors(alignment: Alignment) -> Iterator[CutError]:
    """One for each run of words between two matches."""
    gold = alignment.gold
    found = alignment.found
    in_gold = np.concatenate(([-1], alignment.gold_words, [len(gold.token_of_word)]))
    in_found = np.concatenate(([-1], alignment.found_words, [len(found.token_of_word)]))
    for gap in np.flatnonzero((np.diff(in_gold) > 1) | (np.diff(in_found) > 1)).tolist():
        tokens = gold.token_of_word[in_gold[gap] + 1 : in_gold[gap + 1]]
        found_tokens = found.token_of_word[in_found[gap] + 1 : in_found[gap + 1]]
        firsts = [*gold.token_edges[tokens], *found.token_edges[found_tokens]]
        lasts = [*gold.token_edges[tokens + 1], *found.token_edges[found_tokens + 1]]
        start, stop = _around(gold, min(firsts), max(lasts))
        yield CutError(
            start, stop, WORDS, _shown(gold, min(firsts), max(lasts)), _shown(found, min(firsts), max(lasts))
        )


def _tokens(spelling: Spelling, start: int, stop: int) -> range:
    """Those that hold any of `characters[start:stop]`."""
    last = len(spelling.token_edges) - 2
    first = min(int(np.searchsorted(spelling.token_edges, start, side="right")) - 1, last)
    return range(first, max(int(np.searchsorted(spelling.token_edges, stop)), first + 1))


def _around(spelling: Spelling, start: int, stop: int) -> tuple[int, int]:
    """Where the tokens that hold these characters start and stop in the text."""
    tokens = _tokens(spelling, start, stop)
    return int(spelling.cut.starts[tokens.start]), int(spelling.cut.stops[tokens.stop - 1])


def _shown(spelling: Spelling, start: int, stop: int) -> str:
    tokens = _tokens(spelling, start, stop)
    offsets = spelling.cut.word_offsets
    return " | ".join(spelling.cut.words.values(offsets[tokens.start], offsets[tokens.stop]))


def _across(spelling: Spelling, edge: int) -> str:
    """The tokens on both sides of a place where one of the two ends a sentence."""
    if edge in spelling.sentence_edges:
        return f"{_shown(spelling, edge - 1, edge)} ¶ {_shown(spelling, edge, edge + 1)}"
    return _shown(spelling, edge - 1, edge + 1)


def _in_context(text: str, error: CutError) -> str:
    before = text[max(error.start - _CONTEXT, 0) : error.start]
    after = text[error.stop : error.stop + _CONTEXT]
    return on_one_line(f"…{before}[{text[error.start : error.stop]}]{after}…")
