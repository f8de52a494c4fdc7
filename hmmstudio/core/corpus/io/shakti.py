"""Shakti Standard Format: rows of address, word, tag and features, with (( and )) around each chunk."""

import re
from collections.abc import Hashable, Iterator

from hmmstudio.core.corpus.io.base import Document, Format, Malformed, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.boundaries import gathered, is_markup
from hmmstudio.core.corpus.io.fields import reading_of
from hmmstudio.core.notation import quoted

_ROW = re.compile(r"\s*\d+(?:\.\d+)*[ \t]+(\S+)(?:[ \t]+([^\s<]\S*))?(?:[ \t]+(<.*>))?\s*")
_CHUNK = re.compile(r"\d+[ \t]+\(\(([ \t]|$)")


def _offers(document: Document) -> list[Offer]:
    lines = document.head[:30]
    if any("((" in line and _CHUNK.match(line) for line in lines):
        return offer_if(any(line.strip() == "))" for line in document.filled_head))
    return offer_if(any("\t<fs " in line and _ROW.fullmatch(line) for line in lines))


def _read(document: Document, options: ReadOptions) -> Reading:
    return reading_of(gathered(_records(document)), ["word", "tag", "features"], options, document.name)


def _records(document: Document) -> Iterator[tuple[int, Hashable | None]]:
    in_sentence = "<sentence" not in document.text[:100_000].lower()
    for number, line in document.lines():
        line = line.strip()
        row = _ROW.fullmatch(line)
        if line.lower().startswith(("<sentence", "</sentence")):
            in_sentence = not line.startswith("</")
            yield number, None
        elif not line:
            yield number, None
        elif not in_sentence or is_markup(line) or line.endswith("))") or _CHUNK.match(line):
            continue
        elif row is None:
            yield number, Malformed(f"the row {quoted(line)} is not an address, a word and a tag")
        elif row[1] != "((":
            yield number, row.groups("")


FORMAT = Format("ssf", "Shakti Standard Format", _offers, _read, fixed_columns=True)
