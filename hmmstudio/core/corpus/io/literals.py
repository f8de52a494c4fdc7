"""Finds the sentences in nested lists and objects, as JSON and Python's print() write them."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from hmmstudio.core.corpus.corpus import UNTAGGED
from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.annotated_text import with_words
from hmmstudio.core.corpus.io.base import Malformed, Reading, ReadOptions, on_spaces
from hmmstudio.core.corpus.io.boundaries import ended_somehow
from hmmstudio.core.corpus.io.fields import numbered, reading_of_lists
from hmmstudio.core.corpus.io.plausibility import tag_shape
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.errors import FileError

Located = tuple[int, Any]  # a value, and the line on which it starts
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_NULL = "\0"  # no usable value has it
_LIST = (list, tuple)
_SAMPLE = 30
_LONGEST_PYTHON = 20_000_000  # characters: Python's parser takes a hundred times as much memory


def parsed(text: str) -> Any:
    """The value of JSON or of a Python literal, or None. Nothing is run."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if len(text) > _LONGEST_PYTHON:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):  # about unknown escapes
            return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def strings(values: Iterable[Any], null: str = "") -> list[str]:
    """Anything unusable becomes an empty value, which matters only if its column is chosen."""
    texts = list(values)
    if set(map(type, texts)) == {str} and not _UNWRITABLE.search("".join(texts)):
        return texts
    return [_string(value, null) for value in texts]


def _string(value: Any, null: str) -> str:
    if value is None:
        return null
    if isinstance(value, str | int | float) and not _UNWRITABLE.search(str(value)):
        return str(value)
    return ""


def _is_flat(value: Any) -> bool:
    """A list of plain values."""
    return isinstance(value, _LIST) and not any(isinstance(each, (*_LIST, dict)) for each in value[:3])


def _is_token(value: Any) -> bool:
    """An object such as {"word": "cat", "tag": "NN"}."""
    if not isinstance(value, dict):
        return False
    if any(_is_flat(each) and each for name, each in value.items() if headers.is_known_name(str(name))):
        return False
    texts = [each for each in value.values() if isinstance(each, str)]
    nested = any(isinstance(each, _LIST) and len(each) > 0 for each in value.values())
    is_named = any(headers.is_word_name(str(name)) and isinstance(value[name], str) for name in value)
    return bool(texts) and (is_named or not nested) and sum(" " in text.strip() for text in texts) < 2


def _inner_list(value: dict[Any, Any]) -> Any:
    """The list of tokens or sentences in an object, if it has one."""
    nested = {name: each for name, each in value.items() if isinstance(each, _LIST) and not _is_flat(each)}
    named = [each for name, each in nested.items() if headers.is_word_name(str(name))]
    if named:
        return named[0]
    if any(headers.is_known_name(str(name)) and _is_flat(each) and each for name, each in value.items()):
        return None
    return max(nested.values(), key=len, default=None)


def sentences_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """Unwraps documents, paragraphs and the like, down to each sentence."""
    if depth > 8:
        yield None
    elif isinstance(value, dict):
        yield from _sentences_in_object(value, depth + 1)
    elif isinstance(value, _LIST) and value and not _is_flat(value):
        if all(map(_is_token, value[:3])) or all(map(_is_flat, value[:3])):
            yield value
        else:
            for each in value:
                yield from sentences_in(each, depth + 1)
    else:
        yield value


def _sentences_in_object(value: dict[Any, Any], depth: int) -> Iterator[Any]:
    match value:
        case {"words": [str(), *_]} | {"tokens": [str(), *_]}:  # as most are, and it is quick to see
            yield value
            return
    inner = _inner_list(value)
    parts = list(value.values())
    if inner is None and not (parts and all(isinstance(each, dict) for each in parts)):
        yield value
    elif inner is not None and (columns := _parallel_columns(value, inner)):
        for lists in zip(*columns.values(), strict=True):
            yield dict(zip(columns, lists, strict=True))
    elif inner is None or (
        len(parts) > 1 and all(isinstance(each, _LIST) and not _is_flat(each) for each in parts)
    ):
        for each in parts:  # by id, or by part
            yield from sentences_in(each, depth)
    else:
        yield from sentences_in(inner, depth)


def _parallel_columns(value: dict[Any, Any], inner: Any) -> dict[Any, Any]:
    """As in {"words": [[...], [...]], "tags": [[...], [...]]}."""
    if not all(map(_is_flat, inner)):
        return {}
    columns = {
        name: each
        for name, each in value.items()
        if isinstance(each, _LIST)
        and all(map(_is_flat, each))
        and list(map(len, each)) == list(map(len, inner))
    }
    if len(columns) > 1 and any(headers.is_known_name(str(name)) for name in columns):
        return columns
    return {}


def _has_a_list_per_field(sample: list[Any]) -> bool:
    """Whether sentences are [words, tags], not [[word, tag], ...]."""
    tables = [each for each in sample if isinstance(each, _LIST) and each and all(map(_is_flat, each))]
    heights = {len(table) for table in tables}
    widths = {len(row) for table in tables for row in table}
    if len(heights) != 1 or not 2 <= min(heights) <= 4 or 0 in widths:
        return False
    if len(widths) > 1 or min(widths) > 6:
        return all(len(set(map(len, table))) == 1 for table in tables)
    rows = [strings(value for table in tables for value in table[n]) for n in range(min(heights))]
    columns = [strings(row[n] for table in tables for row in table) for n in range(min(widths))]
    return max(map(tag_shape, rows)) > max(map(tag_shape, columns))


def _fields_of(sentence: Any, by_field: bool) -> dict[str, list[str]]:
    """A list of values for each field that the sentence has."""
    if isinstance(sentence, dict):
        lists = {
            str(name): strings(each, _NULL) for name, each in sentence.items() if isinstance(each, _LIST)
        }
        return _with_null_lists(_with_texts(lists, sentence), sentence)
    if not isinstance(sentence, _LIST):
        return {}
    if _is_flat(sentence):
        return {"words": strings(sentence)}
    if all(isinstance(token, dict) for token in sentence):
        names = dict.fromkeys(chain.from_iterable(sentence))
        return {str(name): strings((token.get(name, "") for token in sentence), _NULL) for name in names}
    if not all(isinstance(token, _LIST) for token in sentence):
        return {}
    if not by_field:
        width = min(max(map(len, sentence)), MAX_COLUMNS)
        sentence = [[token[n : n + 1] and token[n] for token in sentence] for n in range(width)]
    return dict(zip(numbered(len(sentence)), (strings(row, _NULL) for row in sentence), strict=True))


def _with_null_lists(lists: dict[str, list[str]], sentence: dict[Any, Any]) -> dict[str, list[str]]:
    """As in {"words": [...], "tags": null}."""
    name = headers.likeliest_tag_column([str(name) for name, each in sentence.items() if each is None])
    if not lists or name is None:
        return lists
    return lists | {name: [_NULL] * max(map(len, lists.values()))}


def _without_nulls(values: list[str], are_words: bool) -> list[str]:
    """A null tag is not tagged yet, but a null word is missing."""
    if _NULL not in values:
        return values
    meaning = "" if are_words else UNTAGGED
    return [value.replace(_NULL, meaning) for value in values]


def _with_texts(lists: dict[str, list[str]], sentence: dict[Any, Any]) -> dict[str, list[str]]:
    """Words or tags may also come as one text, with spaces between them."""
    if len(lists) > 1 or any(map(headers.is_word_name, lists)):
        return lists
    texts = {str(name): strings(on_spaces(each)) for name, each in sentence.items() if isinstance(each, str)}
    length = max(map(len, (lists or texts).values()), default=0)
    if not lists and length < 2 and not any(map(headers.is_known_name, texts)):
        return {}
    return {name: tokens for name, tokens in texts.items() if len(tokens) == length} | lists


def _tokens_by_sentence(tokens: Iterable[Located]) -> Iterator[Located]:
    """For one long list of tokens, which may say what sentence they are in."""

    def sentence_id(located: Located) -> list[Any]:
        _, token = located
        if not isinstance(token, dict):
            return []
        return [each for name, each in token.items() if headers.is_sentence_name(str(name))]

    for _, group in groupby(tokens, sentence_id):
        lines, sentence = zip(*group, strict=True)
        yield lines[0], sentence


def _are_tokens(values: list[Any]) -> bool:
    if len(values) > 1 and all(map(_is_token, values)):
        return True
    if not all(map(_is_flat, values)) or {len(value) for value in values} not in ({2}, {3}):
        return False
    return max(tag_shape(strings(column)) for column in zip(*values, strict=True)) >= 0.6


def read_values(values: Iterable[Located], options: ReadOptions, file: str) -> Reading:
    """`values` are the items of the file: sentences, tokens, or anything that holds sentences."""
    remaining = ((line, with_words(value)) for line, value in values)
    first = list(islice(remaining, _SAMPLE))
    is_token_list = _are_tokens([value for _, value in first])
    found: Iterator[Located]
    if is_token_list:
        found = _tokens_by_sentence(chain(first, remaining))
    else:
        found = ((line, each) for line, value in chain(first, remaining) for each in sentences_in(value))
    sample = list(islice(found, _SAMPLE))
    by_field = _has_a_list_per_field([sentence for _, sentence in sample])
    sampled = [_fields_of(sentence, by_field) for _, sentence in sample]
    names = list(next((fields for fields in sampled if any(fields.values())), {}))[:MAX_COLUMNS]
    if not names:
        raise FileError(
            file, 'it holds no sentences, such as {"words": [...], "tags": [...]} or [[word, tag], ...]'
        )

    def lists_of(sentence: Any) -> list[list[str]] | Malformed:
        fields = _fields_of(sentence, by_field)
        if fields.keys().isdisjoint(names) and sentence != []:
            return Malformed(f'this is not JSON with a list of "{names[0]}", as the first sentence is')
        return [_without_nulls(fields.get(name, []), name == names[word]) for name in names]

    sentences = ((line, lists_of(sentence)) for line, sentence in chain(sample, found))
    reading = reading_of_lists(sentences, names, options, file)
    word = reading.word_number - 1
    if is_token_list:
        reading.sentences = ended_somehow(reading.sentences, reading.notes, lambda record: record[word])
    return reading
