"""Plain text, cut into sentences and tokens."""

import re
from collections.abc import Callable, Iterator

from hmmstudio.core.corpus.io.base import Document, Format, RawSentence, Reading, ReadOptions
from hmmstudio.core.corpus.limits import MAX_TOKEN_LENGTH
from hmmstudio.core.corpus.tokeniser import is_final, sentence_ends
from hmmstudio.core.errors import FileError

_INNER_END = re.compile(r"\w\w[.!?।]\s+\w")
_ENDLESS_TOKEN = re.compile(rf"(?<![!-~])[!-~]{{{MAX_TOKEN_LENGTH + 1}}}")
_WIDEST_WRAP = 132


def is_wrapped(lines: list[str]) -> bool:
    """Whether line breaks fall inside sentences, as in an e-book or an e-mail."""
    ended = sum(is_final(line.rstrip(" \t\"'”’)")[-1:]) for line in lines)
    inner = sum(len(_INNER_END.findall(line)) for line in lines)
    carried_on = sum(line.lstrip()[:1].islower() for line in lines[1:])
    narrow = max(map(len, lines), default=0) <= _WIDEST_WRAP
    return narrow and ended <= len(lines) / 2 and (inner > ended or carried_on >= ended > 0)


def _read(document: Document, options: ReadOptions) -> Reading:
    if endless := _ENDLESS_TOKEN.search(document.text):
        line = document.text.count("\n", 0, endless.start()) + 1
        raise FileError(document.name, f"a token may have at most {MAX_TOKEN_LENGTH:,} characters", line)
    note = "The text has no tags: it can be tagged or used for Baum-Welch, but not for training or scoring."
    return Reading(_sentences(document, options.tokeniser), parse=_parse, notes=[note])


def _parse(word: str) -> tuple[str]:
    return (word,)


def _sentences(document: Document, tokenise: Callable[[str], list[str]]) -> Iterator[RawSentence]:
    wrapped = is_wrapped(document.filled_head)
    lines: list[int] = []
    words: list[str] = []
    for number, line in document.lines():
        tokens = tokenise(line)
        lines += [number] * len(tokens)
        words += tokens
        if not (wrapped and tokens):
            yield from _cut(lines, words)
            lines, words = [], []
    yield from _cut(lines, words)


def _cut(lines: list[int], words: list[str]) -> Iterator[RawSentence]:
    start = 0
    for stop in sentence_ends(words):
        yield lines[start:stop], words[start:stop]
        start = stop


FORMAT = Format("text", "Plain text", lambda document: 0.1, _read)
