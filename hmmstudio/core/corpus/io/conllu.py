"""CoNLL-U and CoNLL-X: ten columns, with ranges and empty nodes skipped."""

from collections.abc import Callable
from functools import cache
from operator import itemgetter

from hmmstudio.core.corpus.io.base import (
    Document,
    Fields,
    Format,
    Offer,
    Reading,
    ReadOptions,
    find_column,
    offer_if,
)
from hmmstudio.core.corpus.io.conllu_rows import ID, SentenceCutter, cells_of
from hmmstudio.core.errors import FileError

NUMBERS = {name: n for n, name in enumerate("id form lemma upos xpos feats head deprel deps misc".split(), 1)}
_ALIASES = {"cpostag": "upos", "postag": "xpos", "upostag": "upos", "xpostag": "xpos", "word": "form"}


def column_name(wanted: str, file: str) -> str:
    return find_column(_ALIASES.get(wanted.lower(), wanted), NUMBERS, file)


def _offers(document: Document) -> list[Offer]:
    rows = [cells_of(line) for line in document.filled_head[:100] if not line.startswith("#")]
    fitting = sum(len(cells) == 10 and is_row(cells) for cells in rows)
    commented = document.opening.text.lstrip().startswith(("# sent_id", "# newdoc", "# global.columns"))
    is_named_so = document.name.lower().removesuffix(".gz").endswith(".conllu")
    return offer_if(fitting > len(rows) / 2 or (commented and (fitting or is_named_so)))


def is_row(cells: list[str]) -> bool:
    return bool(ID.fullmatch(cells[0].strip())) and (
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
    reading.sentences = SentenceCutter(document, max(places) + 1, places[0]).sentences(reading.contractions)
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


FORMAT = Format("conllu", "CoNLL-U or CoNLL-X", _offers, _read, fixed_columns=True)
