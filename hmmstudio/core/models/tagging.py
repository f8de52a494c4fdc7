"""Tags a file or a stream of any length, a block at a time."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Column
from hmmstudio.core.corpus.io import streaming
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.conllu import NUMBERS
from hmmstudio.core.corpus.io.entries import is_plain_file
from hmmstudio.core.corpus.io.escapes import escaped_tags, escaped_words
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.slash import unmistakable
from hmmstudio.core.corpus.io.writing import WRITERS, format_for
from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.corpus.treebank import is_feature
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import atomic_write, check_output, naming_errors
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import quoted

NO_TAG = "_"
_DEAD_ENDS_PER_BLOCK = 5
_ENDS_CELL = re.compile(r"[\t\n\r]")


def tagged_text(
    model: Tagger,
    source: str | io.BufferedIOBase,
    on_dead_end: Callable[[str], object],
    to: str | None = None,
    options: ReadOptions | None = None,
    tokenised: bool = False,
) -> Iterator[str]:
    """With no format, CoNLL-U stays CoNLL-U with its comments and other columns; the rest becomes word/TAG."""
    options = replace(options or ReadOptions(), tokeniser=model.tokenise, feature_columns=model.input_columns)
    if tokenised:
        options = replace(options, tokeniser=split_on_spaces)
    for block in _blocks(source, options, tokenised):
        with progress.stage(f"Tagging from line {block.first_line:,}"):
            text = _tagged(model, block, to, on_dead_end)
        yield text


def tag_file(model: Tagger, source: str, target: str) -> list[str]:
    """The target's extension chooses the format. Returns why some sentences had no path."""
    check_output(target, [source])
    dead_ends: list[str] = []
    pieces = tagged_text(model, source, dead_ends.append, format_for(target))
    with atomic_write(target) as stream:
        stream.writelines(map(str.encode, pieces))
    return dead_ends


def _blocks(
    source: str | io.BufferedIOBase, options: ReadOptions, tokenised: bool
) -> Iterator[streaming.Block]:
    if not isinstance(source, str):
        yield from streaming.blocks(source, "standard input", options, not tokenised)
    elif is_plain_file(source):
        with naming_errors(source), open(source, "rb") as stream:
            yield from streaming.blocks(stream, source, options, not tokenised)
    else:
        yield streaming.Block("corpus", "", 1, load([source], options).corpus(strict=True))


def _tagged(
    model: Tagger, block: streaming.Block, to: str | None, on_dead_end: Callable[[str], object]
) -> str:
    corpus = block.corpus
    predicted = model.predict(corpus)
    for sentence in np.unique(corpus.sentence_of(np.flatnonzero(predicted < 0)))[:_DEAD_ENDS_PER_BLOCK]:
        file, line = corpus.place(corpus.offsets[sentence])
        on_dead_end(
            f"{file}, line {line + block.first_line - 1}: {model.decode(corpus.take([sentence])).dead_end}"
        )
    tags = Column((*model.tags, NO_TAG), np.where(predicted < 0, len(model.tags), predicted))
    if to == "slash" or (to is None and block.format != "conllu"):
        return _as_slash(block, tags)
    if to != "jsonl":
        _check_cells(block, corpus.words)
        _check_cells(block, tags)
    if to is None or to == block.format == "conllu":
        return streaming.with_conllu_tags(block, tags.values(), _conllu_column(model))
    return "".join(map(WRITERS[to], corpus.sentences(), corpus.by_sentence(tags.values())))


def _conllu_column(model: Tagger) -> str:
    """Where the tags go: the column that the model learned, if CoNLL-U has it."""
    column = model.origin.tag_column or ""
    if column in NUMBERS or is_feature(column):
        return column
    return "upos"


def _check_cells(block: streaming.Block, column: Column) -> None:
    """A table of tab-separated cells has no way to spell a tab or a line break."""
    if not _ENDS_CELL.search("".join(column.labels)):
        return
    for position, value in enumerate(column.values()):
        if _ENDS_CELL.search(value):
            file, line = block.corpus.place(position)
            why = f"{quoted(value)} holds a tab or a line break, so it can be written only as slash or jsonl"
            raise FileError(file, why, line + block.first_line - 1)


def _as_slash(block: streaming.Block, tags: Column) -> str:
    corpus = block.corpus
    words = Column(tuple(escaped_words(corpus.words.labels)), corpus.words.ids)
    tags = Column(tuple(escaped_tags(tags.labels)), tags.ids)
    written = map(WRITERS["slash"], corpus.by_sentence(words.values()), corpus.by_sentence(tags.values()))
    sentences = [sentence.removesuffix("\n") for sentence in written]
    if block.format != "text" or corpus.lines is None:
        return "".join(unmistakable(sentence) + "\n" for sentence in sentences)
    # Lines in, lines out: the sentences of one line stay on it, and empty lines stay.
    lines = [""] * (block.text.removesuffix("\n").count("\n") + 1)
    numbered = zip(corpus.lines[corpus.offsets[:-1]].tolist(), sentences, strict=True)
    for number, group in groupby(numbered, itemgetter(0)):
        lines[number - 1] = unmistakable(" ".join(sentence for _, sentence in group))
    return "".join(line + "\n" for line in lines)
