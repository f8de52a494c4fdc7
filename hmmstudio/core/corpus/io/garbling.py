"""Notices words that came out garbled because their bytes are not Windows-1252, and asks.

Nothing here decodes a corpus or tries again: `files.decode_text` does the one decoding.
"""

import re
from dataclasses import replace

import charset_normalizer
import regex

from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.doubt import Choice, DoubtfulReading, choice_of
from hmmstudio.core.corpus.io.western import are_garbled
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import decode_text
from hmmstudio.core.notation import quoted

_FOREIGN_WORD = re.compile(r"[A-Za-z]*+[^\0-\x7f][A-Za-z\x80-\uffff]*+")
_ODD_WORD = regex.compile(
    r"[\p{Latin}--a-zA-Z]{3}|[a-zA-Z]\P{Latin}|\P{Latin}[a-zA-Z]|\p{Ll}\p{Lu}|[\p{S}\p{C}\p{No}\uff61-\uff9f]",
    regex.V1,
)
_OTHER_ENCODINGS = (
    "cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 iso8859_2 koi8_r cp874 cp932 euc_jp gb18030 big5 cp949"
).split()
_SAMPLE = 1 << 15


class GarbledText(DoubtfulReading):
    """The choices are encodings."""


class StrayByte(FileError):
    """UTF-8 with a byte that is not, at `line`."""


def legible_text(data: bytes, name: str, options: ReadOptions, first_line: int = 1) -> tuple[str, str]:
    """The text and its encoding. Raises GarbledText or StrayByte if it is garbled."""
    try:
        text, encoding = decode_text(data, name, options.encoding)
    except FileError:
        if options.encoding is None and b"\0" not in data:
            _refuse_stray_byte(data, name, first_line)
            if choices := _encodings(data, options):
                raise GarbledText(
                    name, "its encoding is not UTF-8, UTF-16 or Windows-1252", choices
                ) from None
        raise
    if encoding == "cp1252" and options.encoding is None:
        _refuse_stray_byte(data, name, first_line)
        words = _foreign_words(text)
        if are_garbled(words):
            western = choice_of(
                f"Windows-1252: {_shown(words)}", options, replace(options, encoding="cp1252")
            )
            cause = (
                f"words such as {quoted(max(words[:5], key=len))} look garbled, so its encoding is not known"
            )
            raise GarbledText(name, cause, [*_encodings(data, options), western])
    return text, encoding


def _refuse_stray_byte(data: bytes, name: str, first_line: int) -> None:
    """Other encodings seldom form UTF-8's sequences by chance, so text that mostly does is UTF-8."""
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    if sound >= stray > 0:
        line = first_line + text.count("\n", 0, text.index("\ufffd"))
        advice = "Mend it, or give --encoding if the file is not UTF-8"
        raise StrayByte(name, f"a stray byte here is not UTF-8, as the rest of the file is. {advice}", line)


def _foreign_words(text: str) -> list[str]:
    """A sample of the words that have a character beyond ASCII."""
    first = re.search(r"[^\0-\x7f]", text)
    if first is None:
        return []
    start = max(first.start() - 30, 0)
    return [
        word for token in text[start : start + _SAMPLE].split() for word in _FOREIGN_WORD.findall(token[:99])
    ]


def _encodings(data: bytes, options: ReadOptions) -> list[Choice]:
    """The likeliest encodings, each with some words as it would spell them."""
    sample = b" ".join(re.findall(rb"[!-~]{0,30}[\x80-\xff][!-\xff]*", data[: 1 << 18])[:300])
    matches = charset_normalizer.from_bytes(sample, threshold=1, cp_isolation=_OTHER_ENCODINGS)
    return [
        choice_of(_shown(str(match).split()), options, replace(options, encoding=match.encoding))
        for match in sorted(matches, key=lambda match: _oddness(str(match)))[:5]
    ]


def _oddness(text: str) -> float:
    """The share of words with signs or capitals inside them, or with a run of accented Latin letters."""
    words = _foreign_words(text)
    return sum(_ODD_WORD.search(word) is not None for word in words) / max(len(words), 1)


def _shown(words: list[str]) -> str:
    return quoted(" ".join(words[:4]))
