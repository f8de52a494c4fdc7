"""Reads text to be tagged a block at a time, so that memory stays constant and a pipe gets prompt answers."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import conllu
from hmmstudio.core.corpus.io.base import Document, Format, ReadOptions
from hmmstudio.core.corpus.io.builder import CorpusBuilder
from hmmstudio.core.corpus.io.registry import format_of
from hmmstudio.core.corpus.io.text import is_wrapped
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.corpus.tokeniser import into_sentences
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import decode_text

_BLOCK = 1 << 19
MAX_UNBROKEN = 64 << 20
_STREAMED = ("text", "conllu", "slash", "jsonl")


@dataclass(frozen=True)
class Block:
    format: str
    text: str
    first_line: int
    corpus: Corpus  # its `lines` count from the start of the block


def blocks(
    stream: io.BufferedIOBase, name: str, options: ReadOptions, split_sentences: bool = True
) -> Iterator[Block]:
    pieces = _decoded(stream, name, options.encoding)
    first = Document(name, next(pieces, ""), "")
    format = format_of(first, options.format)
    if not split_sentences and options.format is None and format is not conllu.FORMAT:
        format = format_of(first, "text")
    if (
        options.format is None
        and format.name in ("columns", "csv")
        and len(first.filled_head) < 4
        and "\t" not in first.text
    ):
        format = format_of(first, "text")  # a few short sentences can look like columns
    wrapped = format.name == "text" and split_sentences and is_wrapped(first.filled_head)
    by_paragraph = wrapped or format is conllu.FORMAT or (format.name == "slash" and "\n\n" in first.text)
    ending = None if format.name not in _STREAMED else "\n\n" if by_paragraph else "\n"
    line = 1
    for text in _cut(chain([first.text], pieces), ending, name):
        if format.name == "text" and not wrapped:
            corpus = _lines_of(text, name, options, split_sentences)
        else:
            corpus = _parsed(Document(name, text, ""), format, options, line)
        yield Block("paragraphs" if wrapped else format.name, text, line, corpus)
        line += text.count("\n")


def _decoded(stream: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[str]:
    data = stream.read1(_BLOCK)
    if encoding is None and data:
        whole_lines = data[: data.rfind(b"\n") + 1] if b"\0" not in data else data[: len(data) // 2 * 2]
        encoding = decode_text(whole_lines or data, name)[1]
    try:
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(encoding or "utf-8")(), translate=True
        )
    except LookupError:
        raise FileError(name, f"there is no encoding called {encoding!r}") from None
    try:
        yield decoder.decode(data).removeprefix("\ufeff")
        while data := stream.read1(_BLOCK):
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise FileError(name, f"this is not {encoding} text all through; name its encoding") from None


def _cut(pieces: Iterator[str], ending: str | None, name: str) -> Iterator[str]:
    if ending is None:
        yield "".join(pieces)
        return
    pending = ""
    for piece in pieces:
        done, found, pending = (pending + piece).rpartition(ending)
        if found:
            yield done + found
        if len(pending) > MAX_UNBROKEN:
            raise FileError(name, f"a line or paragraph may hold at most {MAX_UNBROKEN >> 20} MB")
    if pending:
        yield pending


def _lines_of(text: str, name: str, options: ReadOptions, split_sentences: bool) -> Corpus:
    numbered = [
        (number, sentence)
        for number, tokens in enumerate(map(options.tokeniser, text.split("\n")), 1)
        if tokens
        for sentence in (into_sentences(tokens) if split_sentences else [tokens])
    ]
    corpus = Corpus.from_sentences((sentence for _, sentence in numbered), name=name)
    return replace(corpus, lines=np.repeat([number for number, _ in numbered], np.diff(corpus.offsets)))


def _parsed(document: Document, format: Format, options: ReadOptions, first_line: int) -> Corpus:
    """Setting a sentence aside would silently drop it from the output, so here a malformed one is an error."""
    if not document.text.strip():
        return Corpus.from_sentences([], name=document.name)
    reading = format.read(document, options)
    builder = CorpusBuilder(reading.columns, None)
    builder.add(Source(document.name, format.name, ""), reading, None)
    corpus, problems = builder.finish(document.name, {})
    for problem in problems.values():
        raise FileError(document.name, problem.message, problem.line + first_line - 1)
    return corpus


def with_conllu_tags(block: Block, tags: list[str], column: str) -> str:
    """The block's own lines, comments and all, with one column replaced."""
    lines, place = block.text.split("\n"), conllu.NUMBERS[column] - 1
    for number, tag in zip(
        [] if block.corpus.lines is None else block.corpus.lines.tolist(), tags, strict=True
    ):
        cells = conllu.cells_of(lines[number - 1])
        lines[number - 1] = "\t".join([*cells[:place], tag, *cells[place + 1 :]])
    return "\n".join(lines)
