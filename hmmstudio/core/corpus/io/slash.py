"""word/TAG and word_TAG: a sentence a line, Penn's bracketed files, <Sentence> markup, or a token a line."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from hmmstudio.core.corpus.glossary import looks_like_tag
from hmmstudio.core.corpus.io.base import (
    PUNCTUATION_NOTE,
    Document,
    Fields,
    Format,
    Malformed,
    RawSentence,
    Reading,
    ReadOptions,
    cut_at_punctuation,
    on_spaces,
)
from hmmstudio.core.corpus.io.escapes import escaped, unescaped
from hmmstudio.core.notation import quoted

_ATTRIBUTES = r"""(?:[ \t]+[\w:]+=(?:"[^"<>\n]*"|[^\s"<>]*))*[ \t]*"""
_SENTENCE_MARKUP = re.compile(rf"(?<!\S)<(?:sentence|s){_ATTRIBUTES}>(?![/_])|</(?:sentence|s)>(?!\S)", re.I)
_OTHER_MARKUP = re.compile(rf"^[ \t]*<[/?]?[a-z]+{_ATTRIBUTES}[/?]?>[ \t]*$", re.I | re.M)
_PENN_FURNITURE = re.compile(r"^(={10,}|\*x\*.*)[ \t]*$", re.M)
_BREAK = "\0"  # never in a document
_SAMPLE_TOKENS = 40


def _split_slash(token: str) -> Fields:
    word, separator, tag = token.rpartition("/")
    if not (word and tag):
        return _fault(token, separator, tag)
    if "\\" in token:
        return unescaped(word.replace("\\/", "/")), unescaped(tag)
    return word, tag


def _split_underscore(token: str) -> Fields:
    word, separator, tag = token.rpartition("_")
    return (word, tag) if word and tag else _fault(token, separator, tag)


def _fault(token: str, separator: str, tag: str) -> Malformed:
    fault = "no tag" if not separator else "an empty tag" if not tag else "no word"
    return Malformed(f"the token {quoted(token)} has {fault}")


_PARSERS: dict[str, Callable[[str], Fields]] = {"/": _split_slash, "_": _split_underscore}


def _sample(document: Document) -> list[list[str]]:
    lines, size = [], 0
    for line in document.head:
        if not line:
            continue
        if "<" in line:
            line = _OTHER_MARKUP.sub("", _SENTENCE_MARKUP.sub(" ", line))
        if tokens := on_spaces("" if _PENN_FURNITURE.match(line) else _start_of(line)):
            lines.append(tokens)
            if (size := size + len(tokens)) > _SAMPLE_TOKENS and len(lines) > 2:
                break
    return lines


def _start_of(line: str) -> str:
    """About 2,000 characters, without cutting a token in two."""
    rest_of_token = line[2000:].partition(" ")[0]
    return line[:2000] + rest_of_token


def _tokens(lines: list[list[str]]) -> list[str]:
    return [token for line in lines for token in line if token not in "[]"]


def _separator(tokens: list[str]) -> tuple[str, list[str]]:
    """The likelier separator, and the tokens that have it."""
    slashed, scored = ([token for token in tokens if mark in token and mark in token[1:-1]] for mark in "/_")
    if len(slashed) == len(scored) > 0:  # as in word/B_NP, where the tags are those that repeat less
        return min(("/", slashed), ("_", scored), key=lambda pair: -_tag_likeness(*pair))
    return ("/", slashed) if len(slashed) >= len(scored) else ("_", scored)


def _tag_likeness(separator: str, tokens: list[str]) -> int:
    tags = (token.rpartition(separator)[2] for token in tokens)
    return sum(len(tag) for tag in tags if looks_like_tag(tag))


def _confidence(document: Document) -> float:
    lines = _sample(document)
    if not (tokens := _tokens(lines)):
        return 0
    separator, tagged = _separator(tokens)
    # In columns such as "word B_NP I_PER" most cells have a separator too, but not the first.
    leading = sum(separator in line[0] or line[0] == "[" for line in lines) / len(lines)
    if len(tagged) > 0.6 * len(tokens) and leading >= 0.5:
        return 1.0 if len(tokens) > len(lines) else 0.7  # a token a line may be rows of a CSV file
    plausible = sum(looks_like_tag(token.rpartition(separator)[2]) for token in tagged)
    return 0.3 if plausible > len(tokens) / 4 else 0


def _read(document: Document, options: ReadOptions) -> Reading:
    lines = _sample(document)
    separator, _ = _separator(_tokens(lines))
    reading = Reading([], {"tag": 2}, "tag", _PARSERS[separator])
    head = "\n".join(document.head) if "<" in document.text or "=" in document.text else ""
    marked = _SENTENCE_MARKUP.search(head) is not None
    if marked or _OTHER_MARKUP.search(head):
        text = _OTHER_MARKUP.sub("", _SENTENCE_MARKUP.sub(f" {_BREAK} ", document.text))
        document = replace(document, text=text)
    if marked:
        reading.sentences = _blocks(document, blank_ends=False)
    elif _PENN_FURNITURE.search(head) or any(line[0] == "[" and line[-1] == "]" for line in lines):
        reading.sentences = _blocks(replace(document, text=_PENN_FURNITURE.sub("", document.text)), skip="[]")
    elif len(lines) > 1 and sum(len(line) == 1 for line in lines) > 0.9 * len(lines):
        reading.sentences = _blocks(document)
        if not re.search(r"\n[ \t]*\n", document.text.strip()):
            reading.sentences = cut_at_punctuation(
                reading.sentences, lambda token: token.rpartition(separator)[0]
            )
            reading.notes.append(PUNCTUATION_NOTE)
    else:
        reading.sentences = (
            (n, tokens) for n, line in document.lines() if line and (tokens := on_spaces(line))
        )
    return reading


def _blocks(document: Document, blank_ends: bool = True, skip: str = "") -> Iterator[RawSentence]:
    """Sentences that run over several lines."""
    lines: list[int] = []
    records: list[Hashable] = []
    skipped = set(skip)
    for number, line in document.lines():
        for token in on_spaces(line) or ([_BREAK] if blank_ends else []):
            if token == _BREAK and records:
                yield lines, records
                lines, records = [], []
            elif token != _BREAK and token not in skipped:
                lines.append(number)
                records.append(token)
    if records:
        yield lines, records


def unmistakable(line: str) -> str:
    """A line of word/TAG, with whatever would make it pass for another layout or format escaped.

    Each line is made safe by itself, so a stream of such lines reads back wherever it starts or ends.
    """
    if line.startswith(('{"', '[{"', "*x*")):  # JSON, or a Penn file's heading
        line = escaped("^.", line)
    if " " not in line:  # a row of a CSV file
        line = escaped("[,;|]", line)
    if "_" in line and _separator(on_spaces(_start_of(line)))[0] == "_":
        line = escaped("_", line)
    # Last, because <s> becomes markup once the _ after it is escaped.
    if "<" in line and (_SENTENCE_MARKUP.search(line) or _OTHER_MARKUP.match(line)):
        line = escaped("<", line)
    return line


FORMAT = Format("slash", "word/TAG or word_TAG", _confidence, _read)
