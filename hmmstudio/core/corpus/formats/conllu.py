"""CoNLL-U and CoNLL-X: ten columns, with ranges and empty nodes skipped."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from operator import itemgetter

from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.corpus.formats.base import (
    Document,
    Fields,
    Format,
    Malformed,
    RawSentence,
    Reading,
    ReadOptions,
    find_column,
    on_spaces,
)
from hmmstudio.core.notation import quoted

NUMBERS = {name: n for n, name in enumerate("id form lemma upos xpos feats head deprel deps misc".split(), 1)}
_ALIASES = {"cpostag": "upos", "postag": "xpos", "upostag": "upos", "xpostag": "xpos", "word": "form"}
_ID = re.compile(r"\d+([-.]\d+)?")


def column_name(wanted: str, file: str) -> str:
    return find_column(_ALIASES.get(wanted.lower(), wanted), NUMBERS, file)


def cells_of(line: str) -> list[str]:
    """The ten cells, also where an editor has turned tabs into spaces or left some at the end."""
    cells = line.split("\t")
    if len(cells) > 10:
        cells = line.strip(" \t").split("\t")
    return cells if len(cells) == 10 or len(spaced := on_spaces(line)) != 10 else spaced


def _confidence(document: Document) -> float:
    rows = [cells_of(line) for line in document.filled_head if not line.startswith("#")]
    fitting = sum(len(cells) == 10 and is_row(cells) for cells in rows)
    commented = document.text.lstrip().startswith(("# sent_id", "# newdoc", "# global.columns"))
    if rows and (fitting > len(rows) / 2 or (fitting and commented)):
        return 1.0
    return (
        0.9
        if document.name.lower().removesuffix(".gz").endswith(".conllu") and not fitting and commented
        else 0
    )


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
    reading = Reading([], {name: NUMBERS[name] for name in names}, "upos", _parse)
    pick = itemgetter(*(NUMBERS[name] - 1 for name in [word, *names]))
    reading.sentences = _sentences(document, pick, reading.contractions)
    return reading


def _parse(cells: tuple[str, ...]) -> Fields:
    # An underscore is a real word, but as a UPOS tag it means that there is none.
    word, upos, *others = (cell.strip(" ") for cell in cells)
    return word, "" if upos == "_" else upos, *others


def _sentences(document: Document, pick: itemgetter, contractions: dict[str, str]) -> Iterator[RawSentence]:
    lines: list[int] = []
    records: list[Hashable] = []
    ranges: list[tuple[str, str, int]] = []
    seen: Counter[tuple[str, str]] = Counter()
    for number, line in document.lines():
        cells = line.split("\t")
        if len(cells) != 10 or not cells[0].isdigit():
            if line.startswith("#"):
                continue
            cells = [cell.strip(" ") for cell in cells_of(line)] if line.strip() else [""] * 10
            if len(cells) == 10 and not cells[0].isdigit() and _ID.fullmatch(cells[0]):
                ranges.append((cells[0], cells[1], len(records)))
                continue
            if len(cells) != 10 or (any(cells) and not cells[0].isdigit()):
                lines.append(number)
                records.append(_malformed(cells))
                continue
        if records and cells[0] in ("", "1"):  # numbering that starts again also starts a sentence
            kept = [each for each in ranges if each[2] == len(records)]
            seen.update(_contractions(ranges, records))
            yield lines, records
            lines, records, ranges = [], [], [(span, form, 0) for span, form, _ in kept]
        if cells[0]:
            lines.append(number)
            records.append(pick(cells))
    if records:
        seen.update(_contractions(ranges, records))
        yield lines, records
    contractions.update(pair for pair, _ in reversed(seen.most_common()))


def _malformed(cells: list[str]) -> Malformed:
    if len(cells) == 10:
        return Malformed(f"the line starts with {quoted(cells[0])}, not with a word number")
    return Malformed(f"the line has {len(cells)} tab-separated columns, where CoNLL-U has 10")


def _contractions(ranges: list[tuple[str, str, int]], records: list[Hashable]) -> Iterator[tuple[str, str]]:
    """Written words that the corpus splits, such as German "im" into "in dem"."""
    for span, form, start in ranges:
        first, dash, last = span.partition("-")
        if dash and len(span) < 12:
            parts = [
                each[0]
                for each in records[start : start + int(last) - int(first) + 1]
                if isinstance(each, tuple)
            ]
            if len(parts) > 1 and all(parts):
                yield normalised(form), normalised("\t".join(parts))


FORMAT = Format("conllu", "CoNLL-U or CoNLL-X", _confidence, _read)
