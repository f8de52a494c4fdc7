"""Reads text to be tagged a block at a time, so that memory stays constant and a pipe gets prompt answers."""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import conllu, slash, symbols
from hmmstudio.core.corpus.io.base import Document, ReadOptions
from hmmstudio.core.corpus.io.builder import CorpusBuilder
from hmmstudio.core.corpus.io.garbling import legible_text
from hmmstudio.core.corpus.io.judging import Judge, Verdict
from hmmstudio.core.corpus.io.registry import Proposal, proposals
from hmmstudio.core.corpus.io.text import is_wrapped
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.errors import FileError

_BLOCK = 1 << 19
MAX_UNBROKEN = 64 << 20
_STREAMED = ("text", "conllu", "slash", "jsonl")


@dataclass(frozen=True)
class Block:
    """A piece of the input that ends where a sentence does."""

    format: str
    text: str
    first_line: int
    corpus: Corpus  # its `lines` count from the start of the block
    tag_column: str | None = None  # where the tags that it came with are, if it has any

    def place(self, position: int) -> tuple[str, int]:
        """The file and line of a token."""
        file, line = self.corpus.place(position)
        return file, line + self.first_line - 1


@dataclass(frozen=True)
class RunningText:
    """Plain text that a segmenter has yet to cut. Its pieces may end anywhere."""

    name: str
    pieces: Iterable[str]
    wrapped: bool  # whether sentences run on over line breaks
    keeps_lines: bool = True  # whether word/TAG output has a line for each of its lines


def blocks(
    stream: io.BufferedIOBase, name: str, options: ReadOptions, split_sentences: bool = True
) -> Iterator[Block | RunningText]:
    """Without `split_sentences`, each line of plain text is one sentence."""
    pieces = _decoded(stream, name, options)
    first = Document(name, next(pieces, ""), "")
    if first.text.lstrip().startswith(("<?xml", "<!DOCTYPE", "[\n", "{\n")):  # of no use in part
        first = replace(first, text=first.text + "".join(pieces))
    offered = _proposals(first, options, split_sentences)
    if offered[0].format.name not in _STREAMED:
        first = replace(first, text=first.text + "".join(pieces))
    verdict = Judge(replace(options, no_tags=True)).verdict(first, offered)
    format = verdict.format.name
    if format == "text" and split_sentences:
        yield RunningText(name, chain([first.text], pieces), is_wrapped(first.filled_head))
        return
    line = 1
    for text in _cut(chain([first.text], pieces), _ending(first, verdict), name):
        if format == "text":
            yield Block(format, text, line, _lines_of(text, name, options))
        else:
            yield _parsed(Document(name, text, ""), verdict, line)
        line += text.count("\n")


def _proposals(first: Document, options: ReadOptions, split_sentences: bool) -> list[Proposal]:
    """Text to be tagged is plain unless it clearly is not."""
    as_text = proposals(first, replace(options, format="text"))
    if options.format is not None:
        return proposals(first, options)
    if not split_sentences and not conllu.FORMAT.offers(first):
        return as_text
    offered = proposals(first, options)
    best = offered[0]
    is_short = len(first.filled_head) < 4 and "\t" not in first.text
    if is_short and best.format.name in ("columns", "csv", "interlinear", "rows"):
        return as_text  # a few short sentences can look like a table
    if is_short and best.format.name == "slash" and " " not in first.text.strip():
        return as_text  # an address, or a sentence with a slash in a script without spaces
    if best.options.separator == symbols.SPACE and "<s>" not in first.text:
        return as_text  # which keeps the empty lines
    return offered


def _ending(first: Document, verdict: Verdict) -> str | None:
    """After what the text can be cut into blocks, if at all."""
    format = verdict.format.name
    if format == "conllu" or (format == "slash" and "\n\n" in first.text):
        return "\n\n"
    if format == "slash" and not slash.has_a_sentence_a_line(first, verdict.options.separator or "/"):
        return None
    if format in _STREAMED:
        return "\n"
    return None


def _decoded(stream: io.BufferedIOBase, name: str, options: ReadOptions) -> Iterator[str]:
    data = stream.read1(_BLOCK)
    encoding = options.encoding
    if encoding is None and data:
        encoding = legible_text(_whole_lines(data), name, options)[1]
    try:
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(encoding or "utf-8")(), translate=True
        )
    except LookupError:
        raise FileError(name, f"there is no encoding called {encoding!r}") from None
    line = 1
    try:
        yield decoder.decode(data).removeprefix("\ufeff")
        line += data.count(b"\n")
        while data := stream.read1(_BLOCK):
            if encoding == "cp1252":  # any bytes pass for it, so each block is looked at
                legible_text(data, name, options, line)
            yield decoder.decode(data)
            line += data.count(b"\n")
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise FileError(name, f"this is not {encoding} text all through; name its encoding", line) from None
    except UnicodeError:
        raise FileError(name, f"this is not {encoding} text; name its encoding") from None


def _whole_lines(data: bytes) -> bytes:
    """A block may end inside a character."""
    if b"\0" in data:
        return data[: len(data) // 2 * 2] or data
    return data[: data.rfind(b"\n") + 1] or data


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


def _lines_of(text: str, name: str, options: ReadOptions) -> Corpus:
    """Each line is a sentence."""
    lines = enumerate(map(options.tokeniser, text.split("\n")), 1)
    sentences = {number: tokens for number, tokens in lines if tokens}
    corpus = Corpus.from_sentences(sentences.values(), name=name)
    return replace(corpus, lines=np.repeat(list(sentences), np.diff(corpus.offsets)))


def _parsed(document: Document, verdict: Verdict, first_line: int) -> Block:
    """Setting a sentence aside would silently drop it from the output, so here a malformed one is an error."""
    format = verdict.format.name
    if not document.text.strip():
        return Block(format, document.text, first_line, Corpus.from_sentences([], name=document.name))
    reading = verdict.read(document)
    builder = CorpusBuilder(reading.columns, None)
    builder.add(Source(document.name, format, ""), reading, None)
    corpus, problems = builder.finish(document.name, {})
    for problem in problems.values():
        raise FileError(document.name, problem.message, problem.line + first_line - 1)
    return Block(format, document.text, first_line, corpus, reading.default)
