"""Tagged morphemes joined by +, as in Sejong's 배/NNG+가/JKS. Each morpheme is a token.

A line holds a sentence, or else one written word with its morphemes in the last column.
"""

import re
from collections.abc import Hashable, Iterator

from hmmstudio.core.corpus.io.base import Document, Format, Malformed, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.boundaries import ended_somehow, gathered, is_marker, is_markup
from hmmstudio.core.notation import quoted

_TAG = r"[A-Za-z][\w:-]*+"
_JOINT = re.compile(rf"/{_TAG}( \+ |[+|])[^\s/+|]++/{_TAG}")
_MORPHEME = re.compile(rf"(\S{{1,200}}?)/({_TAG})(?: \+ (?!/)|[+|] *| +|$)")


def _analysis(line: str) -> str:
    return line.strip().rpartition("\t")[2]


def _offers(document: Document) -> list[Offer]:
    start = document.text[:2000]
    if "+" not in start and "|" not in start:
        return []
    analyses = [_analysis(line[:2000]) for line in start.split("\n") if not is_markup(line)]
    text = " ".join(analyses).replace(" + ", "+")
    joints = len(_JOINT.findall(text))
    return offer_if(joints > max(len(text.split()) / 5, 1))


def _morphemes(analysis: str) -> Iterator[Hashable]:
    position = 0
    while position < len(analysis):
        match = _MORPHEME.match(analysis, position)
        if match is None:
            yield Malformed(f"{quoted(analysis[position:])} does not start with a morpheme and its tag")
            return
        yield match.groups()
        position = match.end()


def _records(document: Document, has_a_word_a_line: bool) -> Iterator[tuple[int, Hashable | None]]:
    for number, line in document.lines():
        analysis = _analysis(line)
        is_boundary = not analysis or is_markup(line) or is_marker(analysis)
        if not is_boundary and not line.startswith("# "):
            for morpheme in _morphemes(analysis):
                yield number, morpheme
        if is_boundary or not has_a_word_a_line:
            yield number, None


def _read(document: Document, options: ReadOptions) -> Reading:
    lines = [line for line in document.filled_head if not is_markup(line)]
    single_words = sum(" " not in _analysis(line).replace(" + ", "+") for line in lines)
    joined_by_bars = "+" not in document.opening.text
    has_a_word_a_line = single_words > 0.9 * len(lines) and not joined_by_bars
    reading = Reading(gathered(_records(document, has_a_word_a_line)), {"tag": 2}, "tag")
    if has_a_word_a_line:
        reading.sentences = ended_somehow(reading.sentences, reading.notes)
    return reading


FORMAT = Format("morphemes", "Tagged morphemes joined by +", _offers, _read, fixed_columns=True)
