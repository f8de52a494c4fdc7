"""One JSON array or object that holds all the sentences. A list printed by Python is read too."""

import json
import re
from collections.abc import Iterator

from hmmstudio.core import progress
from hmmstudio.core.corpus.io.base import Document, Format, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.literals import Located, parsed, read_values
from hmmstudio.core.errors import FileError

_OPENING = re.compile(
    r"""\s*(\{|\[(\s*[\[({])*)\s*("([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*')\s*[:,\])](?![^\s/]*/\S*( |$))"""
)
_NEXT_CELL = re.compile(r"\][;\t]\[")  # a spreadsheet of lists
_GAP = re.compile(r"[\s,]*")


def _offers(document: Document) -> list[Offer]:
    start = document.text[:5000]
    return offer_if(_OPENING.match(start) and not _NEXT_CELL.search(start.partition("\n")[0]))


def _items(document: Document) -> Iterator[Located]:
    """The items of the outer array one by one, so that each has its line and a sample costs little."""
    text = document.text
    decoder = json.JSONDecoder()
    position = len(text) - len(text.lstrip())
    is_array = text.startswith("[", position)
    position += is_array
    line = 1
    counted = 0
    while (position := _after_gap(text, position)) < len(text) and text[position] != "]":
        line += text.count("\n", counted, position)
        counted = position
        progress.report()
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise FileError(document.name, f"the JSON is broken here ({error.msg})", error.lineno) from None
        except (ValueError, RecursionError):
            raise FileError(
                document.name, "the JSON is nested too deeply, or a number is too long", line
            ) from None
        yield line, value
    if is_array and text[position:].strip() != "]":
        raise FileError(document.name, "the JSON array does not end where the file does", line)


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    assert gap is not None
    return gap.end()


def _read(document: Document, options: ReadOptions) -> Reading:
    before_first_string = document.text[:5000].partition('"')[0]
    if "'" not in before_first_string and "(" not in before_first_string:
        return read_values(_items(document), options, document.name)
    value = parsed(document.text)
    if not isinstance(value, list):
        value = [value]
    return read_values(((1, item) for item in value), options, document.name)


FORMAT = Format("json", "JSON, or a Python list", _offers, _read, nested=True)
