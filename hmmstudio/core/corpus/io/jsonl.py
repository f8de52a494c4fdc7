"""JSON Lines: one object a sentence, with a list of words and lists of tags."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from hmmstudio.core.corpus.io.base import (
    Document,
    Format,
    Malformed,
    RawSentence,
    Reading,
    ReadOptions,
    find_column,
)
from hmmstudio.core.corpus.io.headers import WORD_NAMES, likeliest_tag_column
from hmmstudio.core.errors import FileError

_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def _confidence(document: Document) -> float:
    lines = list(islice(filter(None, document.head), 5))
    return float(
        any(re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', line) for line in lines) or lines[:2] == ["[", "  {"]
    )


def _object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(
            line.strip().removeprefix("[").rstrip(",]")
        )  # an array with an object a line is the same
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _read(document: Document, options: ReadOptions) -> Reading:
    objects = (_object(line) for _, line in document.lines())
    listed = ([key for key, value in each.items() if isinstance(value, list)] for each in objects)
    if (keys := next(filter(None, listed), None)) is None:
        raise FileError(document.name, 'each line should be an object like {"words": [...], "tags": [...]}')
    numbers = {key: n for n, key in enumerate(keys, 1)}
    word = next((key for key in keys if key.casefold() in WORD_NAMES), keys[0])
    word = find_column(options.word_column, numbers, document.name) if options.word_column else word
    columns = {key: n for key, n in numbers.items() if key != word}
    default = likeliest_tag_column(list(columns)) or next(reversed(columns), None)
    return Reading(_sentences(document, [word, *columns]), columns, default)


def _sentences(document: Document, keys: list[str]) -> Iterator[RawSentence]:
    for number, line in document.lines():
        if not line.strip(" \t[]"):
            continue
        sentence = _object(line)
        if not isinstance(words := sentence.get(keys[0]), list):
            yield number, [Malformed(f'the line is not a JSON object with a list of "{keys[0]}"')]
        elif words:
            yield number, list(zip(*(_strings(sentence.get(key), len(words)) for key in keys), strict=True))


def _strings(values: Any, length: int) -> list[str]:
    """Anything unusable becomes an empty value, which matters only if its column is chosen."""
    if not isinstance(values, list) or len(values) != length:
        return [""] * length
    texts = (str(value) if isinstance(value, str | int | float) else "" for value in values)
    return ["" if _UNWRITABLE.search(text) else text for text in texts]


FORMAT = Format("jsonl", "JSON Lines", _confidence, _read)
