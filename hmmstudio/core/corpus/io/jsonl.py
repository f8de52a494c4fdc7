"""JSON Lines: a sentence a line, as an object with lists of words and tags, or as a list of pairs."""

import re

from hmmstudio.core.corpus.io.base import Document, Format, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.literals import parsed, read_values

_OPENING = re.compile(r"""\{\s*["']|\[\s*([\[({]\s*)?["']""")


def _offers(document: Document) -> list[Offer]:
    lines = [line for line in document.head[:10] if line.strip()]
    if not any(_OPENING.match(line.lstrip()) for line in lines[:2]) or lines[0].strip() in ("[", "{"):
        return []
    if len(lines) == 1 and "\n" not in document.text.strip():
        return offer_if(lines[0].lstrip().startswith("{") and isinstance(parsed(document.text), dict))
    if len(lines) == 1:  # a very long first line
        lines = [document.text.lstrip().partition("\n")[0]]
    return offer_if(
        sum(isinstance(parsed(line), dict | list) for line in lines) >= len(lines) / 2
        and _starts_alone(lines[0])
    )


def _starts_alone(line: str) -> bool:
    """An array with an item a line starts with one bracket too many, and has commas between the items."""
    return not line.rstrip().endswith(",")


def _read(document: Document, options: ReadOptions) -> Reading:
    lines = ((number, line.strip()) for number, line in document.lines() if line.strip(" \t[]"))
    values = ((number, parsed(_without_array(line))) for number, line in lines)
    return read_values(values, options, document.name)


def _without_array(line: str) -> str:
    if line.startswith("{") or (line.startswith("[{") and line.endswith(",")):
        return line.removeprefix("[").rstrip(",]")
    return line


FORMAT = Format("jsonl", "JSON Lines", _offers, _read, nested=True)
