"""The corpus formats. A new one is a module here and a line in `FORMATS`."""

from hmmstudio.core.corpus.io import conllu, delimited, jsonl, slash, text, trees
from hmmstudio.core.corpus.io.base import Document, Format
from hmmstudio.core.errors import StudioError

FORMATS = {
    each.name: each
    for each in (
        jsonl.FORMAT,
        trees.FORMAT,
        slash.FORMAT,
        conllu.FORMAT,
        delimited.COLUMNS,
        delimited.CSV,
        text.FORMAT,
    )
}
ALIASES = {"tsv": "columns", "conll": "columns", "conllx": "conllu", "xlsx": "csv"}


def format_of(document: Document, chosen: str | None = None) -> Format:
    if chosen is not None:
        name = ALIASES.get(chosen.lower(), chosen.lower())
        if name not in FORMATS:
            raise StudioError(f"There is no format {chosen!r}; there are: {', '.join(FORMATS)}")
        return FORMATS[name]
    best, highest = text.FORMAT, 0.0
    for candidate in FORMATS.values():
        if (confidence := candidate.confidence(document)) > highest:
            best, highest = candidate, confidence
        if highest >= 1:
            break
    return best
