"""For formats whose tokens are rows of fields: which field comes first as the word, and what the rest are called."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any

from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import Fields, Malformed, RawSentence, Reading, ReadOptions, find_column


def numbered(width: int) -> list[str]:
    """Names for fields that have none."""
    return [str(number) for number in range(1, width + 1)]


def reading_of(
    sentences: Iterable[RawSentence],
    names: Sequence[str],
    options: ReadOptions,
    file: str,
    parse: Callable[[Any], Fields] = tuple,
) -> Reading:
    """`parse` gives a record's fields in the order of `names`. A lone field with no name is called "tag"."""
    numbers = {name: number for number, name in enumerate(names, 1)}
    named = next(filter(headers.is_word_name, names), None)
    named = named or next((name for name in names if name.casefold() == "text"), None)
    if options.word_column:
        named = find_column(options.word_column, numbers, file)
    word_number = numbers.pop(named or names[0])
    default = headers.likeliest_tag_column(list(numbers))
    if list(names) == numbered(2):
        numbers = {"tag": 3 - word_number}
    return Reading(
        sentences,
        numbers,
        default,
        _word_first(parse, word_number - 1),
        word_number=word_number,
        word_is_named=named is not None,
    )


@cache  # files that share a parser share their records
def _word_first(parse: Callable[[Any], Fields], word: int) -> Callable[[Any], Fields]:
    if word == 0:
        return parse

    def parse_and_move(record: Any) -> Fields:
        fields = parse(record)
        if isinstance(fields, Malformed):
            return fields
        return fields[word], *fields[:word], *fields[word + 1 :]

    return parse_and_move


def side_by_side(lists: Sequence[Sequence[str]], word: int = 0) -> list[tuple[str, ...]]:
    """The tokens of a sentence that comes as a list per field.

    A list that does not line up with the words counts as empty, which matters only if its column is chosen.
    """
    length = len(lists[word])
    aligned: list[Sequence[str]] = []
    for values in lists:
        if len(values) == length:
            aligned.append(values)
        else:
            aligned.append(())
    return list(zip_longest(*aligned, fillvalue=""))


def _unpadded(record: Sequence[str]) -> Fields:
    """Without spaces around the values, as in a table. A token that is only a space stays."""
    return tuple([value.strip(" ") or value for value in record])


def reading_of_lists(
    sentences: Iterable[tuple[int, Sequence[Sequence[str]] | Malformed]],
    names: Sequence[str],
    options: ReadOptions,
    file: str,
) -> Reading:
    """Each sentence is its line number and a list of values per name."""
    reading = reading_of([], names, options, file, _unpadded)

    def records_of(lists: Sequence[Sequence[str]] | Malformed) -> Sequence[Fields]:
        if isinstance(lists, Malformed):
            return [lists]
        if any(lists) and not lists[reading.word_number - 1]:
            return [Malformed("the sentence has no words")]
        return side_by_side(lists, reading.word_number - 1)

    reading.sentences = ((line, records) for line, lists in sentences if (records := records_of(lists)))
    return reading
