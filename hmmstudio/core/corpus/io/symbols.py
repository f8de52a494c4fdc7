"""A sequence a line, with no tags: H T H H T, 3,1,3, ACGGT, or <s> words between markers </s>."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from hmmstudio.core.corpus.io.base import (
    CERTAIN,
    UNSURE,
    Document,
    Format,
    Offer,
    RawSentence,
    Reading,
    ReadOptions,
    on_spaces,
)
from hmmstudio.core.corpus.io.boundaries import is_marker
from hmmstudio.core.corpus.io.text import UNTAGGED_NOTE, word_alone

SPACE = "space"
_NOTHING = "none"
_MOST_SYMBOLS = 30


def _symbols(line: str, separator: str) -> list[str]:
    if line.startswith("# "):
        return []
    if separator == SPACE:
        return on_spaces(line)
    if separator == _NOTHING:
        return list("".join(line.split()))
    return [symbol for cell in line.split(separator) if (symbol := cell.strip(' \t"'))]


def _offers(document: Document) -> list[Offer]:
    lines = document.filled_head[:60]
    for separator in (",", ";", SPACE):
        rows = [symbols for line in lines if (symbols := _symbols(line, separator))]
        if separator == SPACE and _is_between_markers(rows):
            return [Offer(CERTAIN, SPACE)]
        if (len(rows) > 1 or separator != SPACE) and _share_an_alphabet(rows) and not _are_numbered(rows):
            if max(map(len, rows)) > 2:
                return [Offer(CERTAIN, separator)]
            return [Offer(0.95, separator)]  # two columns may be a symbol and its state
    letters = "".join(lines)
    if (
        letters.isalnum()
        and 2 <= len(set(letters)) <= 6
        and len(letters) >= max(5 * len(lines), 4 * len(set(letters)))
    ):
        is_word_list = len(set(lines)) <= len(lines) / 2
        if not is_word_list:
            return [Offer(UNSURE, _NOTHING)]
    return []


def _is_between_markers(rows: list[list[str]]) -> bool:
    return bool(rows) and all(len(row) > 2 and row[0] == "<s>" and row[-1] == "</s>" for row in rows)


def _are_numbered(rows: list[list[str]]) -> bool:
    """Whether these are a word's number, the word and its tag."""
    firsts = [row[0] for row in rows]
    if {len(row) for row in rows} != {3} or not {"1", "2", "3"} <= set(firsts):
        return False
    return all(
        before.isdecimal() and after in ("1", str(int(before[:9]) + 1)) for before, after in pairwise(firsts)
    )


def _share_an_alphabet(rows: list[list[str]]) -> bool:
    """In a table each column has values of its own. Here a few symbols turn up at any place in a row."""
    counts = Counter(symbol for row in rows for symbol in row)
    tokens = counts.total()
    if len(counts) > min(_MOST_SYMBOLS, tokens / 2) or tokens < max(1.9 * len(rows), 6):
        return False
    if not all(symbol.replace("_", "").lstrip("-").isalnum() for symbol in counts):
        return False
    places = Counter(symbol for symbol, _ in {(symbol, n) for row in rows for n, symbol in enumerate(row)})
    roaming = sum(count for symbol, count in counts.items() if places[symbol] > 1)
    first = {row[0] for row in rows}
    later = {symbol for row in rows for symbol in row[1:]}
    return roaming >= 0.75 * tokens and len(first & later) >= len(first) / 2


def _read(document: Document, options: ReadOptions) -> Reading:
    return Reading(_sentences(document, options.separator or SPACE), parse=word_alone, notes=[UNTAGGED_NOTE])


def _sentences(document: Document, separator: str) -> Iterator[RawSentence]:
    for number, line in document.lines():
        symbols = _symbols(line, separator)
        if "<" in line:
            symbols = [symbol for symbol in symbols if not (symbol[0] == "<" and is_marker(symbol))]
        if symbols:
            yield number, symbols


FORMAT = Format("symbols", "A sequence of symbols a line", _offers, _read, fixed_columns=True)
