"""spaCy's forms, in which the words are given as a text and the tags stand apart from it."""

from bisect import bisect_right
from itertools import groupby
from typing import Any

from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import on_spaces


def with_words(value: Any) -> Any:
    """The value as sentences that hold their words, if it has one of these forms. Otherwise it is unchanged."""
    match value:
        case [str(text), {"tags": list()} as layers]:
            return {"words": on_spaces(text), **layers}
        case {"text": str(text), "tokens": [{"start": int()} as first, *_] as tokens}:
            has_words = "text" in first or any(headers.is_word_name(str(name)) for name in first)
            if not has_words and all(map(_is_span, tokens)):
                return _cut_at_offsets(text, tokens, value.get("sents"))
    return value


def _is_span(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(name), int) for name in ("start", "end"))


def _cut_at_offsets(text: str, tokens: list[Any], sentences: Any) -> list[list[dict[str, Any]]]:
    starts = []
    if isinstance(sentences, list):
        starts = [sentence["start"] for sentence in sentences if _is_span(sentence)]
    named = [{**token, "word": text[token["start"] : token["end"]]} for token in tokens]
    return [list(group) for _, group in groupby(named, lambda token: bisect_right(starts, token["start"]))]
