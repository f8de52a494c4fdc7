"""XML with an element per word, as in TEI, the BNC and TIGER. Entities are never expanded."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from xml.sax import ContentHandler, SAXParseException

from defusedxml import DefusedXmlException

from hmmstudio.core import progress
from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import Document, Format, Offer, Reading, ReadOptions, offer_if
from hmmstudio.core.corpus.io.boundaries import ended_somehow, gathered
from hmmstudio.core.corpus.io.fields import reading_of
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.errors import FileError

_WORDS = ("w", "tok", "token", "wf", "terminal", "word", "t")  # an earlier one may hold a later one
_PUNCTUATION = ("pc", "c", "punct", "punc", "pun")
_SENTENCES = ("s", "sentence", "sent", "se", "satz", "phrase", "frase")
_PASSAGES = ("seg", "u", "l", "p", "ab", "head")  # these end sentences where nothing else does
_TAG_ATTRIBUTES = ("c5", "ctag", "msd", "ana", "gr", "type")
_NOT_TEXT = ("teiheader", "header")
_OPENING_TAG = re.compile(r"<(?:\w+:)?([^\W\d][\w.-]*)([^<>]*)>")
_DECLARATION = re.compile(r"<\?xml[^>]*>")
_TEXT = "text"
_SCANNED = 1 << 18
_CHUNK = 1 << 15


class _Token(NamedTuple):
    line: int
    element: str
    fields: dict[str, str]  # its attributes, its children and its text; none at the end of a sentence


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _element_names(document: Document) -> tuple[set[str], set[str]]:
    """The elements that are tokens, and those that are sentences."""
    start = document.text[:_SCANNED]
    counts: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    for name, attributes in _OPENING_TAG.findall(start):
        counts[name.lower()] += 1
        if counts[name.lower()] <= 50 and headers.likeliest_tag_column(re.findall(r"(\w+)=", attributes)):
            tagged[name.lower()] += 1
    most = max((counts[name] for name in _WORDS), default=0)
    words = [name for name in _WORDS if counts[name] > most / 3][:1]
    if not words:
        words = [name for name, count in tagged.most_common(1) if count == min(counts[name], 50) > 1]
    if not words or words[0] in _SENTENCES:
        return set(), set()
    return {*words, *_PUNCTUATION}, {name for name in _SENTENCES if counts[name]} or set(_PASSAGES)


class _Collector(ContentHandler):
    """Turns the parser's events into tokens."""

    def __init__(self, document: Document, parser: Any) -> None:
        super().__init__()
        self.found: list[_Token] = []
        self._file = document.name
        self._parser = parser
        self._tokens, self._sentences = _element_names(document)
        self._token: _Token | None = None
        self._inside: list[str] = []  # the open elements within the token
        self._headers = 0
        self._after_a_word = False

    def startElement(self, name: str, attrs: Any) -> None:
        name = _local(name)
        self._after_a_word = False
        if self._token is not None:
            if name in self._tokens - set(_PUNCTUATION):
                raise FileError(
                    self._file, f"one <{name}> holds another, so which is the word?", self._token.line
                )
            self._inside.append(name)
            for attribute, value in attrs.items():
                if attribute in ("class", "value", "tag"):
                    self._token.fields.setdefault(name, value)
                else:
                    self._token.fields.setdefault(_local(attribute), value)
        elif name in _NOT_TEXT:
            self._headers += 1
        elif name in self._tokens and not self._headers:
            fields = {_local(attribute): value for attribute, value in attrs.items()}
            self._token = _Token(self._parser.getLineNumber(), name, fields)
        elif name in self._sentences or attrs.get("type") in ("s", "sentence"):
            self.found.append(_Token(0, name, {}))

    def characters(self, content: str) -> None:
        if self._token is None:
            if self._after_a_word and not any(map(str.isalnum, content)):  # punctuation with no element
                line = self._parser.getLineNumber()
                self.found += [_Token(line, "pc", {_TEXT: mark}) for mark in content.split()]
            return
        field = _TEXT
        if self._inside and self._inside[-1] not in ("hi", "c", "m", "seg", "t", "supplied", "unclear", "ex"):
            field = self._inside[-1]
        self._token.fields[field] = self._token.fields.get(field, "") + content

    def endElement(self, name: str) -> None:
        name = _local(name)
        self._after_a_word = False
        if self._inside:
            self._inside.pop()
        elif self._token is not None:
            fields = {field: text for field, value in self._token.fields.items() if (text := value.strip())}
            if fields and (_TEXT in fields or name != "c"):  # <c> </c> is a space
                self.found.append(self._token._replace(fields=fields))
            self._after_a_word = _TEXT in fields
            self._token = None
        elif name in _NOT_TEXT:
            self._headers -= 1
        elif name in self._sentences:
            self.found.append(_Token(0, name, {}))

    def skippedEntity(self, name: str) -> None:
        if self._token is not None:
            raise FileError(
                self._file, f"the entity &{name}; is not expanded; write its character", self._token.line
            )


def _tokens(document: Document) -> Iterator[_Token]:
    from defusedxml.expatreader import DefusedExpatParser  # slow to import, since it loads urllib and ssl

    text = document.text.lstrip(" ")
    if "<!DOCTYPE" not in text[:_SCANNED]:  # many files are a run of sentences with no root
        text = f"<corpus>{_DECLARATION.sub('', text, 1)}</corpus>"
    parser = DefusedExpatParser(forbid_external=False)  # a DTD may be named; the parser fetches none
    collector = _Collector(document, parser)
    parser.setContentHandler(collector)
    try:
        for start in range(0, len(text), _CHUNK):
            progress.report()
            parser.feed(text[start : start + _CHUNK])
            yield from collector.found
            collector.found.clear()
        parser.close()
        yield from collector.found
    except SAXParseException as error:
        raise FileError(
            document.name, f"the XML is broken here ({error.getMessage()})", error.getLineNumber()
        ) from None
    except DefusedXmlException:
        raise FileError(
            document.name, "it declares entities, which are not expanded; write their characters"
        ) from None


def _offers(document: Document) -> list[Offer]:
    if not document.text[:1000].lstrip().startswith("<") or not re.match(r"\s*<[\w?!]", document.text):
        return []
    tokens, _ = _element_names(document)
    return offer_if(tokens and re.search(r"</\w|/>", document.text[:_SCANNED]))


def _read(document: Document, options: ReadOptions) -> Reading:
    sample = [token for token in islice(_tokens(document), 2000) if token.fields]
    counts = Counter(name for token in sample for name in token.fields)
    if not counts:
        raise FileError(document.name, "it has no elements for words, such as <w> or <token>")
    names = sorted(counts, key=lambda name: name != _TEXT)[:MAX_COLUMNS]
    complete = [name for name in names if counts[name] == len(sample)]
    default = _tag_field(complete) or _tag_field(names)

    def record(token: _Token) -> tuple[str, ...] | None:
        if not token.fields:
            return None
        if default is not None and token.element in _PUNCTUATION:
            token.fields.setdefault(default, token.element)
        return tuple(token.fields.get(name, "") for name in names)

    reading = reading_of([], names, options, document.name)
    word = reading.word_number - 1
    sentences = gathered((token.line, record(token)) for token in _tokens(document))
    reading.sentences = ended_somehow(sentences, reading.notes, lambda fields: fields[word])
    if default in reading.columns:
        reading.default = default
        if any(token.element in _PUNCTUATION and default not in token.fields for token in sample):
            reading.notes.append(f"Punctuation with no {default} is tagged with the name of its element.")
    return reading


def _tag_field(names: list[str]) -> str | None:
    return headers.likeliest_tag_column(names) or next(
        (name for name in _TAG_ATTRIBUTES if name in names), None
    )


FORMAT = Format("xml", "XML: TEI, BNC, TIGER and the like", _offers, _read, nested=True)
