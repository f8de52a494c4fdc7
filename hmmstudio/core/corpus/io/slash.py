"""word/TAG, with any separator: a sentence a line, a token a line, Penn's bracketed files, or between markers."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from hmmstudio.core.corpus.glossary import looks_like_tag
from hmmstudio.core.corpus.io import tokens as cutting
from hmmstudio.core.corpus.io.base import (
    CERTAIN,
    Document,
    Format,
    Offer,
    RawSentence,
    Reading,
    ReadOptions,
    on_spaces,
    splitter_for,
)
from hmmstudio.core.corpus.io.boundaries import ended_somehow, is_marker, own_markers
from hmmstudio.core.corpus.io.escapes import escaped
from hmmstudio.core.corpus.io.fields import numbered, reading_of

_ATTRIBUTES = r"""(?:[ \t]+[\w:]+=(?:"[^"<>\n]*"|[^\s"<>]*))*[ \t]*"""
_SENTENCE_MARKUP = re.compile(
    rf"(?<!\S)<(?:sentence|s){_ATTRIBUTES}>(?![/_])|(?<!>[/_|=\\])</(?:sentence|s)>(?!\S)", re.I
)
_OTHER_MARKUP = re.compile(rf"^[ \t]*<[/?]?[a-z]+{_ATTRIBUTES}[/?]?>[ \t]*$", re.I | re.M)
_PENN_FURNITURE = re.compile(r"^(={10,}|\*x\*.*)[ \t]*$", re.M)
_BREAK = "\0"  # never in a document
_SAMPLE_TOKENS = 40
_PLAIN_LINE = re.compile(r"(?:[^ /_\\|=#^@~]++/[^ /_\\|=#^@~]++ ?)++")
_ID = re.compile(r"[(\[<#]?[A-Za-z_.-]*\d[\w.:-]*[)\]>:]?")
_TAGGED_ID = re.compile(r"\d{4,}(-\d+){3,}\W\w+")  # as in the People's Daily corpus
_COMPOUND = re.compile(r"\[(?<!\S\[)((?:[^\s\[\]]{3,}[ \t]+)+[^\s\[\]]{3,})\]/?[\w-]*(?!\S)")
_MARKER_HINT = re.compile(
    r"(?=[<#*=@%~|$\[_OSE-])([<#*=@%~|$\[-]{3}|<|OS|START|END|STOP|\[(CLS|SEP)|[*_]{2})"
)


def _sample(document: Document) -> list[list[str]]:
    """The tokens of the first few lines, without markup and comments."""
    lines = []
    size = 0
    for line in document.head:
        if not line or line.startswith("# ") or _PENN_FURNITURE.match(line):
            continue
        if "<" in line:
            line = _OTHER_MARKUP.sub("", _SENTENCE_MARKUP.sub(" ", line))
        if tokens := on_spaces(_start_of(line)):
            lines.append(tokens)
            size += len(tokens)
            if size > _SAMPLE_TOKENS and len(lines) > 2:
                break
    return lines


def _start_of(line: str) -> str:
    """About 2,000 characters, without cutting a token in two."""
    rest_of_token = line[2000:].partition(" ")[0]
    return line[:2000] + rest_of_token


def _tokens(lines: list[list[str]]) -> list[str]:
    return [token for line in lines for token in line if token not in "[]"]


def _has_ids(lines: list[list[str]], separator: str) -> bool:
    """Whether each line starts with a name for its sentence."""
    firsts = [line[0] for line in lines]
    if all(map(_TAGGED_ID.fullmatch, firsts)):
        return True
    if len(set(firsts)) < len(firsts) or not all(map(_ID.fullmatch, firsts)):
        return False
    if not any(separator in first for first in firsts):
        return all(len(line) > 1 for line in lines)
    has_digit_tags = any(line[-1][-1].isdigit() for line in lines)
    return len(lines) > 1 and not has_digit_tags and all(first[-1].isdigit() for first in firsts)


def _is_plain(lines: list[list[str]]) -> bool:
    """The commonest case by far, and quick to see: several tokens a line, each with one slash."""
    if not lines or min(map(len, lines)) < 2:
        return False
    return all(_PLAIN_LINE.fullmatch(" ".join(line)) for line in lines)


def _offers(document: Document) -> list[Offer]:
    lines = _sample(document)
    if _is_plain(lines):
        return [Offer(CERTAIN, "/", "last")]
    tokens = [
        token for token in _tokens(lines) if not (token.isupper() and token.isalpha() and is_marker(token))
    ]
    offers = []
    for separator, tagged in cutting.likely_separators(tokens).items():
        if fit := _fit(lines, separator, tagged, len(tokens)):
            offers += cutting.cuts_of(separator, tagged, fit)
    if any(offer.separator == "/" for offer in offers):  # the usual one, and the one that the studio writes
        return [_demoted(offer) for offer in offers]
    return offers


def _demoted(offer: Offer) -> Offer:
    if offer.separator == "/":
        return offer
    return offer._replace(fit=0.6 * offer.fit)


def _fit(lines: list[list[str]], separator: str, tagged: list[str], tokens: int) -> float:
    has_ids = _has_ids(lines, separator) and sum(map(len, lines)) > 3 * len(lines)
    if has_ids:
        tokens -= len(lines)
    # In columns such as "word B_NP I_PER" most cells have a separator too, but not the first.
    leading = sum(separator in line[0] or line[0] == "[" or is_marker(line[0]) for line in lines) / len(lines)
    if len(tagged) > 0.6 * tokens and (leading >= 0.5 or has_ids):
        if tokens > len(lines):
            return CERTAIN
        return 0.7  # a token a line may be rows of a CSV file
    is_table = len(lines) > 1 and len(set(map(len, lines))) == 1 and leading < 0.5
    with_tags = sum(looks_like_tag(token.rpartition(separator)[2]) for token in tagged)
    if separator in "/_" and with_tags > tokens / 4 and not is_table:
        return 0.51  # partly tagged: reading it names the tokens that are not
    return 0


class _Layout(NamedTuple):
    markers: frozenset[str]  # tokens that stand between sentences
    has_markup: bool  # such as <p>, which is dropped
    has_sentence_markup: bool
    has_chunks: bool  # [ Penn's/POS brackets/NNS ]
    has_a_token_a_line: bool


def _layout(document: Document, lines: list[list[str]], separator: str) -> _Layout:
    head = document.opening.text
    token_a_line = len(lines) > 1 and sum(len(line) == 1 for line in lines) > 0.9 * len(lines)
    tokens = _tokens(lines)
    markers = set()
    if _MARKER_HINT.search(" ".join(tokens)):
        markers = {token for token in tokens if _is_marker_token(token, separator)}
    if token_a_line:
        rows = [line.strip() for line in head.strip().split("\n")]
        own = own_markers([list(filter(None, row.split(separator))) for row in rows])
        markers |= {
            row for row in rows if row.partition(separator)[0] in own or _is_marker_token(row, separator)
        }
    return _Layout(
        frozenset(markers),
        "<" in head and _OTHER_MARKUP.search(head) is not None,
        "<" in head and _SENTENCE_MARKUP.search(head) is not None,
        any(line[0] == "[" and line[-1] == "]" for line in lines)
        or (("=" in head or ("*" in head and "*x*" in head)) and _PENN_FURNITURE.search(head) is not None),
        token_a_line,
    )


@lru_cache(maxsize=1 << 12)
def _is_marker_token(token: str, separator: str) -> bool:
    """EOS alone, or a marker that is tagged with a marker: ###/###, </s>/</s>."""
    if not _MARKER_HINT.search(token):
        return False
    if separator not in token.replace("</", ""):
        return is_marker(token)
    parts = re.split(rf"(?<!<){re.escape(separator)}", token)
    return all(map(is_marker, parts))


def has_a_sentence_a_line(document: Document, separator: str) -> bool:
    """Whether the text can be cut after any line."""
    return not any(_layout(document, _sample(document), separator))


def _read(document: Document, options: ReadOptions) -> Reading:
    separator = options.separator or "/"
    fields = 2
    if options.cut == "every":
        fields = cutting.usual_fields(separator, _tokens(_sample(document)))
    parse = cutting.parser(separator, options.cut or "last", fields)
    reading = reading_of([], numbered(fields), options, document.name, parse)
    reading.sentences = _sentences(document, separator, reading)
    return reading


def _sentences(document: Document, separator: str, reading: Reading) -> Iterator[RawSentence]:
    sample = _sample(document)
    layout = _layout(document, sample, separator)
    text = document.text
    if layout.has_sentence_markup or layout.has_markup:
        text = _OTHER_MARKUP.sub("", _SENTENCE_MARKUP.sub(f" {_BREAK} ", text))
    if layout.has_chunks:
        text = _PENN_FURNITURE.sub("", text)
    elif "]" in text:
        text = _COMPOUND.sub(lambda match: _opened(match, separator), text)
    if text is not document.text:
        document = replace(document, text=text)

    if layout.has_sentence_markup or layout.has_chunks or layout.markers:
        yield from _running_sentences(document, layout, separator)
    elif layout.has_a_token_a_line:
        sentences = _running_sentences(document, layout, separator)
        yield from ended_somehow(sentences, reading.notes, _word_getter(reading))
    elif "#" in text or (sample and _has_ids(sample, separator)):
        yield from _without_ids_and_comments(document, bool(sample) and _has_ids(sample, separator))
    else:
        yield from document.filled_rows()


def _without_ids_and_comments(document: Document, has_ids: bool) -> Iterator[RawSentence]:
    for number, tokens in document.filled_rows():
        if tokens[0] == "#":
            continue
        if has_ids and (_ID.fullmatch(tokens[0]) or _TAGGED_ID.fullmatch(tokens[0])):
            del tokens[0]
        if tokens:
            yield number, tokens


def _word_getter(reading: Reading) -> Callable[[str], str]:
    def word_of(token: str) -> str:
        fields = reading.parse(token)
        if isinstance(fields, tuple):
            return fields[0]
        return ""

    return word_of


def _opened(compound: re.Match[str], separator: str) -> str:
    """[city/n library/n]nt gives its words, and loses its own label."""
    if all(separator in token[1:-1] for token in compound[1].split()):
        return compound[1]
    return compound[0]


def _running_sentences(document: Document, layout: _Layout, separator: str) -> Iterator[RawSentence]:
    """For sentences that run over several lines."""
    split = splitter_for(document.text)
    lines: list[int] = []
    records: list[Hashable] = []
    for number, line in document.lines():
        if line.startswith("# "):
            continue
        tokens = split(line)
        if not tokens and not layout.has_sentence_markup:
            tokens = [_BREAK]
        for token in tokens:
            if token == _BREAK or (
                layout.markers and (token in layout.markers or _is_marker_token(token, separator))
            ):
                if records:
                    yield lines, records
                    lines = []
                    records = []
            elif not (layout.has_chunks and token in "[]"):
                lines.append(number)
                records.append(token)
    if records:
        yield lines, records


def unmistakable(line: str) -> str:
    """A line of word/TAG, with whatever would make it pass for another layout or format escaped.

    Each line is made safe by itself, so a stream of such lines reads back wherever it starts or ends.
    """
    if line.startswith(("{", "*x*")) or re.match(r"""\[[\[({"']|\d{4,}-|<[\w?!]""", line):
        line = escaped(r"^[^\\]", line)  # JSON, XML, a heading or an id
    if " " not in line or re.match(r"[^/]*\d[,;|]\D", line):  # a row of a CSV file
        line = escaped("[,;|]", line)
    if "]" in line and _COMPOUND.search(line):
        line = escaped(r"\[", line)
    if _MARKER_HINT.search(line):
        line = " ".join(map(_unlike_a_marker, line.split(" ")))
    if "<" in line and (_SENTENCE_MARKUP.search(line) or _OTHER_MARKUP.match(line)):
        line = escaped("<", line)
    return line


def _unlike_a_marker(token: str) -> str:
    if _is_marker_token(token, "/"):
        return escaped("^.", token)
    return token


FORMAT = Format("slash", "word/TAG, with any separator", _offers, _read)
