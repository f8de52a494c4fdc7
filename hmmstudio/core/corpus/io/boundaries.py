"""Where sentences end: at markers such as EOS, ### and <s>, or failing all else at final punctuation."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from hmmstudio.core.corpus.io.base import Malformed, RawSentence
from hmmstudio.core.corpus.tokeniser import is_final, sentence_ends

PUNCTUATION_NOTE = "Nothing marks where sentences end, so they were ended at final punctuation."
_MARKER = re.compile(
    r"(?i:</?(s|se|sent|sentence|seg|u|utt|p|text|doc|bos|eos|sos|start|end|stop)(\s[^<>]*)?/?>)"
    r"|[-*_\[#]*(BOS|EOS|SOS|START|END|STOP|DOCSTART)[-*_\]#]*|\[(CLS|SEP)\]|(?i:[*_]{2}(start|end)[*_]{2})"
    r"|[#*=@%~$|]{3,}|-{4,}"
)
_MARKUP = re.compile(r"(?!<(unk|unknown|pad|num)>)<[/?!]?[A-Za-z-][^<>\t]*>", re.IGNORECASE)
_PUNCTUATION = re.compile(r"""[.,;:!?…"'`“”‘’«»„()\[\]{}–—、，-]+|[$#%&]|-[LR].B-""")


def is_marker(token: str) -> bool:
    """Whether this is a usual way to mark the start or the end of a sentence."""
    return _MARKER.fullmatch(token) is not None


def is_marker_row(cells: Sequence[str]) -> bool:
    """A marker alone, or with markers for its tags. With a real tag it is a word."""
    return is_marker(cells[0]) and all(is_marker(cell) for cell in cells[1:] if cell)


def is_markup(line: str) -> bool:
    """Whether the line is one XML tag, as vertical files have between their rows."""
    return line.startswith("<") and _MARKUP.fullmatch(line.rstrip()) is not None


def own_markers(rows: Sequence[Sequence[str]]) -> set[str]:
    """The markers that a file with a token a row and no empty rows has made up for itself.

    Such a row recurs, opens or closes the file, and has no tag but itself.
    """
    if len(rows) < 5 or not all(rows) or sum(len(row) > 1 for row in rows) < len(rows) / 2:
        return set()
    bare = Counter(row[0] for row in rows if len(set(row)) == 1)
    tagged = {row[0] for row in rows if len(set(row)) > 1}
    untagged = {row[0] for row in rows if len(row) == 1}
    return {
        word
        for word, count in bare.items()
        if word in (rows[0][0], rows[-1][0]) or word in untagged
        if 2 <= count <= len(rows) / 3 and word not in tagged
        if not is_final(word) and not _PUNCTUATION.fullmatch(word)
    }


def gathered(records: Iterable[tuple[int, Hashable | None]]) -> Iterator[RawSentence]:
    """Sentences from records with their line numbers, where None ends a sentence."""
    lines: list[int] = []
    sentence: list[Hashable] = []
    for number, record in records:
        if record is not None:
            lines.append(number)
            sentence.append(record)
        elif sentence:
            yield lines, sentence
            lines = []
            sentence = []
    if sentence:
        yield lines, sentence


def ended_somehow(
    sentences: Iterable[RawSentence], notes: list[str], word_of: Callable[[Any], str] = itemgetter(0)
) -> Iterator[RawSentence]:
    """A file that is all one sentence is cut at final punctuation, with a note."""
    remaining = iter(sentences)
    first = list(islice(remaining, 2))
    if len(first) == 1:
        first = list(_cut_at_punctuation(*first[0], word_of))
        if len(first) > 1:
            notes.append(PUNCTUATION_NOTE)
    yield from first
    yield from remaining


def _cut_at_punctuation(
    lines: int | Sequence[int], records: Sequence[Hashable], word_of: Callable[[Any], str]
) -> Iterator[RawSentence]:
    if isinstance(lines, int):
        lines = [lines] * len(records)
    words = ["_"] * len(records)
    for position, record in enumerate(records):
        if not isinstance(record, Malformed):
            words[position] = word_of(record) or "_"
    start = 0
    for stop in sentence_ends(words, cased=False):
        yield lines[start:stop], records[start:stop]
        start = stop
