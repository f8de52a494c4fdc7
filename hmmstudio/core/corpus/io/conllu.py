"""CoNLL-U and CoNLL-X: ten columns, with ranges and empty nodes skipped."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import chain
from operator import itemgetter

from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.corpus.io.base import (
    Document,
    Fields,
    Format,
    Malformed,
    Offer,
    RawSentence,
    Reading,
    ReadOptions,
    find_column,
    offer_if,
    on_spaces,
)
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

NUMBERS = {name: n for n, name in enumerate("id form lemma upos xpos feats head deprel deps misc".split(), 1)}
_ALIASES = {"cpostag": "upos", "postag": "xpos", "upostag": "upos", "xpostag": "xpos", "word": "form"}
_COMMENTS = re.compile(r"(?:#.*\n|\n)*")
_PLACE = re.compile(r"\n([\d.-]++)\t")
Row = tuple[int, str, Hashable]  # its line, its word number, and its record
_ID = re.compile(r"\d+([-.]\d+)?")


def column_name(wanted: str, file: str) -> str:
    return find_column(_ALIASES.get(wanted.lower(), wanted), NUMBERS, file)


def cells_of(line: str) -> list[str]:
    """The ten cells, also where an editor has turned tabs into spaces or left some at the end."""
    cells = line.split("\t")
    if len(cells) > 10:
        cells = line.strip(" \t").split("\t")
    return cells if len(cells) == 10 or len(spaced := on_spaces(line)) != 10 else spaced


def _offers(document: Document) -> list[Offer]:
    rows = [cells_of(line) for line in document.filled_head[:100] if not line.startswith("#")]
    fitting = sum(len(cells) == 10 and is_row(cells) for cells in rows)
    commented = document.opening.text.lstrip().startswith(("# sent_id", "# newdoc", "# global.columns"))
    is_named_so = document.name.lower().removesuffix(".gz").endswith(".conllu")
    return offer_if(fitting > len(rows) / 2 or (commented and (fitting or is_named_so)))


def is_row(cells: list[str]) -> bool:
    return bool(_ID.fullmatch(cells[0].strip())) and (
        cells[6].strip().isdigit() or cells[6].strip() in ("_", "-", "")
    )


def _read(document: Document, options: ReadOptions) -> Reading:
    hoped_for = (options.preferred_column, *options.feature_columns)
    asked = [
        options.tag_column or "upos",
        *(name for name, n in NUMBERS.items() if {name, str(n)} & {*hoped_for}),
    ]
    names = list(dict.fromkeys(["upos", "xpos", *(column_name(each, document.name) for each in asked)]))
    word = column_name(options.word_column or "form", document.name)
    places = tuple(NUMBERS[name] - 2 for name in [word, *names])
    if min(places) < 0:
        raise FileError(document.name, "the first column numbers the words; choose another")
    reading = Reading([], {name: NUMBERS[name] for name in names}, "upos", _parser(places))
    reading.sentences = _sentences(document, max(places) + 1, places[0], reading.contractions)
    return reading


@cache  # files that share a parser share their records
def _parser(places: tuple[int, ...]) -> Callable[[str], Fields]:
    pick = itemgetter(*places)

    def parse(record: str) -> Fields:
        cells = record.split("\t")
        if " " in record:
            cells = [cell.strip(" ") for cell in cells]
        return pick(cells)

    return parse


def _sentences(
    document: Document, width: int, word: int, contractions: dict[str, str]
) -> Iterator[RawSentence]:
    """A record is the `width` cells after a word's number. Plain sentences are cut out by one search."""
    row = re.compile(r"\n[\d.-]++\t(" + r"\t".join([r"[^\t]*+"] * width) + r")\t")
    seen: Counter[tuple[str, str]] = Counter()
    first = 1
    for text in document.blocks("\n\n"):
        for paragraph in text.split("\n\n"):
            stop, body = first + paragraph.count("\n") + 1, "\n" + _COMMENTS.sub("", paragraph, 1)
            records = row.findall(body)
            size, lines = len(records), range(stop - len(records), stop)
            if size != body.count("\n") or body.count("\t") != 9 * size or "\n" in "".join(records):
                yield from _numbered(_rows(enumerate(paragraph.split("\n"), first), width), word, seen)
            elif body.startswith(f"{size}\t", body.rfind("\n") + 1) and body.startswith("\n1\t"):
                yield lines, records
            else:
                yield from _numbered(zip(lines, _PLACE.findall(body), records, strict=True), word, seen)
            first = stop + 1
    contractions.update(pair for pair, _ in reversed(seen.most_common()))


def _rows(lines: Iterable[tuple[int, str]], width: int) -> Iterator[Row]:
    for number, line in lines:
        if not line.strip():
            yield number, "", ""
        elif not line.startswith("#"):
            cells = cells_of(line)
            fits = len(cells) == 10 and _ID.fullmatch(place := cells[0].strip(" "))
            yield (
                (number, place, "\t".join(cells[1 : width + 1])) if fits else (number, "0", _malformed(cells))
            )


def _numbered(rows: Iterable[Row], word: int, seen: Counter[tuple[str, str]]) -> Iterator[RawSentence]:
    """Ranges and empty nodes are skipped. Numbering that starts again starts a sentence, as an empty line does."""
    lines: list[int] = []
    records: list[Hashable] = []
    ranges: list[tuple[str, str, int]] = []
    for number, place, record in chain(rows, [(0, "", "")]):
        if records and (place in ("", "1", "0.1") or place[:2] == "1-"):
            seen.update(_contractions(ranges, records, word))
            yield lines, records
            lines, records, ranges = [], [], []
        if place.isdigit():
            lines.append(number)
            records.append(record)
        elif _ID.fullmatch(place):
            ranges.append((place, str(record).partition("\t")[0], len(records)))


def _malformed(cells: list[str]) -> Malformed:
    if len(cells) == 10:
        return Malformed(f"the line starts with {quoted(cells[0])}, not with a word number")
    return Malformed(f"the line has {len(cells)} tab-separated columns, where CoNLL-U has 10")


def _contractions(
    ranges: list[tuple[str, str, int]], records: list[Hashable], word: int
) -> Iterator[tuple[str, str]]:
    """Written words that the corpus splits, such as German "im" into "in dem"."""
    for span, form, start in ranges:
        first, dash, last = span.partition("-")
        if dash and len(span) < 12:
            parts = [
                each.split("\t")[word]
                for each in records[start : start + int(last) - int(first) + 1]
                if isinstance(each, str)
            ]
            if len(parts) > 1 and all(parts):
                yield normalised(form), normalised("\t".join(parts))


FORMAT = Format("conllu", "CoNLL-U or CoNLL-X", _offers, _read, fixed_columns=True)
