"""CoNLL-U Plus: the first line names the columns, which may be any and in any order."""

import re
from collections.abc import Hashable, Iterator

from hmmstudio.core.corpus.io import conllu
from hmmstudio.core.corpus.io.base import Document, Format, Malformed, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.boundaries import gathered
from hmmstudio.core.corpus.io.fields import reading_of
from hmmstudio.core.errors import FileError

_DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


def _names(document: Document) -> list[str]:
    if declared := _DECLARATION.match(document.text):
        return declared[1].lower().split()
    return []


def _offers(document: Document) -> list[Offer]:
    return offer_if(_names(document) not in ([], list(conllu.NUMBERS)))


def _read(document: Document, options: ReadOptions) -> Reading:
    names = _names(document)
    if not names or len(set(names)) < len(names):
        raise FileError(
            document.name, 'it should name each column once, as in "# global.columns = ID FORM UPOS"', 1
        )
    reading = reading_of(gathered(_records(document, names)), names, options, document.name)
    rows = [record for _, record in _records(document.opening, names) if isinstance(record, tuple)]
    filled = [name for place, name in enumerate(names) if any(row[place] not in ("", "_") for row in rows)]
    reading.default = next((name for name in ("upos", "xpos") if name in filled), None)
    return reading


def _records(document: Document, names: list[str]) -> Iterator[tuple[int, Hashable | None]]:
    for number, line in document.lines():
        cells = [cell.strip(" ") for cell in line.rstrip("\t ").split("\t")]
        if len(cells) == 1:
            cells = line.split()
        if not cells:
            yield number, None
        elif line.startswith("#") and (names[0] != "form" or line.count("\t") + 1 != len(names)):
            continue
        elif len(cells) != len(names):
            yield number, Malformed(f"the line has {len(cells)} columns, where {len(names)} are declared")
        else:
            row = dict(zip(names, cells, strict=True))
            if not _RANGE_OR_EMPTY_NODE.fullmatch(row.get("id", "")):
                yield number, tuple(row.values())


FORMAT = Format("conllu-plus", "CoNLL-U Plus", _offers, _read)
