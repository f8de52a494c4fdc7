"""Cuts CoNLL-U into sentences. A record is the first few cells after a word's number, as one string."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.io.base import Document, Malformed, RawSentence, on_spaces
from hmmstudio.core.notation import quoted

ID = re.compile(r"\d+([-.]\d+)?")
_SPOILED_ROW = (
    r"#(?:[A-Z][A-Z/0]*[!?]|N/A|#+)\t[^\t\n]+(?:\t[^\t\n]*){8}"  # its id became #DIV/0! or the like
)
_COMMENT = re.compile(rf"(?!{_SPOILED_ROW})#.*")
_COMMENTS = re.compile(rf"(?:{_COMMENT.pattern}\n|\n)*+")
_GAP = re.compile(r"\n\n(?![2-9]|1\d)")  # an empty line before any other word than the first may be a stray
_NOT_A_WORD = re.compile(r"\n(\d++[-.]\d++)\t([^\t]*+)")  # a range or an empty node, and its form


def cells_of(line: str) -> list[str]:
    """The ten cells, also where an editor has turned tabs into spaces or left some at the end."""
    cells = line.split("\t")
    if len(cells) > 10:
        cells = line.strip(" \t").split("\t")
    if len(cells) != 10 and len(spaced := on_spaces(line)) == 10:
        return spaced
    return cells


class SentenceCutter:
    """A record has `width` cells, and the word is in the one at `word`."""

    def __init__(self, document: Document, width: int, word: int) -> None:
        self._document = document
        self._width = width
        self._word = word
        self._word_row = re.compile(r"\n\d++\t(" + r"\t".join([r"[^\t]*+"] * width) + r")\t")
        self._ranges: Counter[tuple[str, tuple[Hashable, ...]]] = Counter()  # a form, and its words' records
        self._numbers_each_sentence = sum(line.startswith("1\t") for line in document.head) > 1

    def sentences(self, contractions: dict[str, str]) -> Iterator[RawSentence]:
        """After the last sentence, `contractions` is filled."""
        first = 1
        for block in self._document.blocks("\n\n"):
            for paragraph in _GAP.split(block):
                body = _COMMENTS.sub("\n", paragraph, 1)
                comments = paragraph.count("\n", 0, len(paragraph) - len(body) + 1)
                lines = range(first + comments, first + comments + body.count("\n"))
                if sentence := self._at_once(body, lines):
                    yield sentence
                else:
                    yield from self._line_by_line(enumerate(paragraph.split("\n"), first))
                first = lines.stop + 1
        contractions.update(self._contractions())

    def _at_once(self, body: str, lines: range) -> RawSentence | None:
        """One well-formed sentence is cut out by one search. Each row of `body` starts with a line feed."""
        rows = len(lines)
        records = self._word_row.findall(body)
        if not records or body.count("\t") != 9 * rows:
            return None
        last_word = body.rfind(f"\n{len(records)}\t")
        if len(records) == rows:
            if body.startswith("\n1\t") and last_word == body.rfind("\n"):
                return lines, records
            return None
        others = list(_NOT_A_WORD.finditer(body))
        if last_word < 0 or len(records) + len(others) != rows or "\n" in "".join(records):
            return None
        word_lines = list(lines)
        for skipped, other in enumerate(others):
            position = body.count("\n", 0, other.start()) - skipped
            del word_lines[position]
            self._count_range(other[1], other[2], position, records)
        return word_lines, records

    def _line_by_line(self, numbered_lines: Iterable[tuple[int, str]]) -> Iterator[RawSentence]:
        """Numbering that starts again starts a sentence. So does an empty line, unless the numbering goes on."""
        lines: list[int] = []
        records: list[Hashable] = []
        others: list[tuple[str, str, int]] = []
        after_gap = False
        for number, line in numbered_lines:
            if not line.strip():
                after_gap = True
                continue
            if _COMMENT.match(line):
                continue
            place, record = self._row(line)
            start = place.partition("-")[0]
            goes_on = self._numbers_each_sentence and start == str(len(records) + 1)
            if records and (start in ("1", "0.1") or (after_gap and not goes_on)):
                yield self._finished(lines, records, others)
                lines = []
                records = []
                others = []
            after_gap = False
            if place.isdigit():
                lines.append(number)
                records.append(record)
            else:
                others.append((place, str(record).partition("\t")[0], len(records)))
        if records:
            yield self._finished(lines, records, others)

    def _row(self, line: str) -> tuple[str, Hashable]:
        """Its id and its record."""
        cells = cells_of(line)
        if len(cells) != 10:
            return "0", Malformed(f"the line has {len(cells)} tab-separated columns, where CoNLL-U has 10")
        place = cells[0].strip(" ")
        if not ID.fullmatch(place):
            return "0", Malformed(f"the line starts with {quoted(cells[0])}, not with a word number")
        return place, "\t".join(cells[1 : self._width + 1])

    def _finished(
        self, lines: list[int], records: list[Hashable], others: list[tuple[str, str, int]]
    ) -> RawSentence:
        for place, form, position in others:
            self._count_range(place, form, position, records)
        return lines, records

    def _count_range(self, place: str, form: str, position: int, records: Sequence[Hashable]) -> None:
        first, dash, last = place.partition("-")
        if dash and len(place) < 12:
            self._ranges[form, tuple(records[position : position + int(last) - int(first) + 1])] += 1

    def _contractions(self) -> dict[str, str]:
        """Written words that the corpus splits, such as German "im" into "in dem". The commonest split wins."""
        splits: Counter[tuple[str, str]] = Counter()
        for (form, records), count in self._ranges.items():
            parts = [record.split("\t")[self._word] for record in records if isinstance(record, str)]
            if len(parts) > 1 and all(parts):
                splits[normalised(form), normalised("\t".join(parts))] += count
        return dict(pair for pair, _ in reversed(splits.most_common()))
