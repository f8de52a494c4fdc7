"""Plain text, cut into sentences and tokens. It is what a file is read as when no other format offers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from hmmstudio.core.corpus.io.base import Document, Format, RawSentence, Reading, ReadOptions
from hmmstudio.core.corpus.io.doubt import DoubtfulReading, choice_of
from hmmstudio.core.corpus.io.plausibility import tag_shape
from hmmstudio.core.corpus.limits import MAX_TOKEN_LENGTH
from hmmstudio.core.corpus.tokeniser import is_final, sentence_ends
from hmmstudio.core.errors import FileError

UNTAGGED_NOTE = (
    "The text has no tags: it can be tagged or used for Baum-Welch, but not for training or scoring."
)
_INNER_END = re.compile(r"\w\w[.!?।]\s+\w")
_ENDLESS_TOKEN = re.compile(rf"(?<![!-~])[!-~]{{{MAX_TOKEN_LENGTH + 1}}}")
_UNSPACED_CLAUSE = re.compile(r"\w{3}[。、，！？]|[。、，！？]\w{3}")
_WIDEST_WRAP = 132
_STRUCTURED_START = re.compile(
    r"""<[?!]\w|<(\w+)[^<>]*>.*</\1>|\{\s*["'\\{\[]|\[\s*[\[{("']\S*["'\[{(\s]""", re.S
)
_STRUCTURED_TOKEN = re.compile(
    r"[{}\\|=]|</?\w+>|\w[/_(\[<][A-Z]+\b|^\([A-Z]+$|^[A-Z]+\)$|^\(\w+,$|\w[,;]\w+[,;]\w*[^\W\d]"
    r"""|\w\([A-Za-z]{2,}\)$|^<\w+$|\w>\w|\w\(['"]|^['"]\w+['"]\)[,\]]"""
)
_STRUCTURED_LINE = re.compile(
    r"""\s*(- )?["']?[a-z_]+["']?( ?=|:)( |$)|\s*"?</?\w|\t"\w+" [A-Z]|\\\w+|[%*@]\w+:\t|.*\S(\t+| {6,})\S"""
)


def refuse_if_structured(document: Document, options: ReadOptions) -> None:
    """Markup, code and tables must not be cut up as if they were prose."""
    lines = [line for line in document.filled_head[:100] if not line.startswith(("```", "//", "/*", "#"))]
    tokens = " ".join(lines)[:3000].split()
    words = [token for token in tokens if not _UNSPACED_CLAUSE.search(token)]
    odd_tokens = sum(_STRUCTURED_TOKEN.search(word[:200]) is not None for word in words)
    odd_lines = sum(_STRUCTURED_LINE.match(line[:200]) is not None for line in lines)
    if (
        _STRUCTURED_START.match("\n".join(lines).lstrip())
        or odd_tokens > max(0.3 * len(tokens), 3)
        or _has_tags_between_words(lines)
        or odd_lines > max(0.6 * len(lines), 2)
    ):
        anyway = choice_of("plain text, with any markup as words", options, replace(options, format="text"))
        cause = "this is structured text, not prose, and no reader finds words and tags in it"
        raise DoubtfulReading(document.name, cause, [anyway])


def _has_tags_between_words(lines: list[str]) -> bool:
    """As in "The DT cat NN" and "The / DT cat / NN"."""
    rows = [line.split()[:30] for line in lines[:10]]
    for step in (2, 3):
        words = [word for row in rows for word in row[::step]]
        tags = [tag for row in rows for tag in row[step - 1 :: step]]
        capitals = sum(tag.isupper() for tag in tags)
        if capitals >= max(4, 0.6 * len(tags)) and tag_shape(tags) > 0.85 and tag_shape(words) < 0.6:
            return True
    return False


def is_unspaced_prose(lines: list[str]) -> bool:
    """Whether what stands between the spaces is clauses, not words, as in Chinese and Japanese."""
    return sum(_UNSPACED_CLAUSE.search(line) is not None for line in lines) > 0.4 * len(lines)


def is_wrapped(lines: list[str]) -> bool:
    """Whether line breaks fall inside sentences, as in an e-book or an e-mail."""
    ended = sum(is_final(line.rstrip(" \t\"'”’)")[-1:]) for line in lines)
    inner = sum(len(_INNER_END.findall(line)) for line in lines)
    carried_on = sum(line.lstrip()[:1].islower() for line in lines[1:])
    narrow = max(map(len, lines), default=0) <= _WIDEST_WRAP
    return narrow and ended <= len(lines) / 2 and (inner > ended or carried_on >= ended > 0)


def word_alone(word: str) -> tuple[str]:
    """The fields of a record that is only a word."""
    return (word,)


def _read(document: Document, options: ReadOptions) -> Reading:
    if endless := _ENDLESS_TOKEN.search(document.text):
        line = document.text.count("\n", 0, endless.start()) + 1
        raise FileError(document.name, f"a token may have at most {MAX_TOKEN_LENGTH:,} characters", line)
    if options.cut_text is not None:
        cut = options.cut_text(document)
        return Reading(cut.sentences, parse=word_alone, notes=[UNTAGGED_NOTE], cuts=cut.cuts)
    return Reading(_sentences(document, options.tokeniser), parse=word_alone, notes=[UNTAGGED_NOTE])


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
            lines = []
            words = []
    yield from _cut(lines, words)


def _cut(lines: list[int], words: list[str]) -> Iterator[RawSentence]:
    start = 0
    for stop in sentence_ends(words):
        yield lines[start:stop], words[start:stop]
        start = stop


FORMAT = Format("text", "Plain text", lambda document: [], _read, fixed_columns=True)
