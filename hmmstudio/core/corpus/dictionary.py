"""Tag dictionaries: which tags each word may have."""

import os
import re
from collections.abc import Collection, Mapping
from itertools import pairwise

from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import Document, ReadOptions, on_spaces
from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.corpus.io.headers import is_header
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.registry import format_of
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.corpus.tagmap import TagMap, mapped
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import PathLike, read_text_file
from hmmstudio.core.notation import quoted

TagDictionary = Mapping[str, Collection[str]]


def dictionary_of(corpus: Corpus) -> TagDictionary:
    """The tags that each word has in the corpus. One that is not tagged anywhere yet is not listed."""
    lexicon = corpus.lexicon
    names = [corpus.tags.labels[tag] for tag in lexicon.columns.tolist()]
    rows = zip(corpus.words.labels, pairwise(lexicon.starts.tolist()), strict=True)
    return {word: names[start:stop] for word, (start, stop) in rows if stop > start}


def read_dictionary(path: PathLike, options: ReadOptions | None = None, edits: TagMap = ()) -> TagDictionary:
    """From any tagged corpus, or from a word list: a word a line, followed by its tags."""
    options = options or ReadOptions()
    if listed := _word_list(os.fspath(path)):
        return {word: mapped(tags, edits) for word, tags in listed.items()}
    return dictionary_of(part_for(load([path], options).corpus(options.strict), "training").edited(*edits))


def _word_list(name: str) -> TagDictionary | None:
    try:
        document = Document(name, read_text_file(name), "")
    except FileError:
        return None
    try:
        format = format_of(document).name
    except DoubtfulReading:
        format = "columns"  # ragged rows are no corpus, but a word list has them
    if format not in ("text", "columns", "csv", "symbols", "interlinear"):
        return None
    rows = [(number, cells) for number, line in document.lines() if (cells := _cells(line))]
    if any(is_header(cells) for _, cells in rows[:1]):
        del rows[0]
    if len({cells[0] for _, cells in rows}) < len(rows):
        return None  # words recur, so this is running text
    for number, cells in rows:
        if len(cells) < 2:
            raise FileError(name, f"the word {quoted(cells[0])} has no tags", number)
    return {normalised(cells[0]): cells[1:] for _, cells in rows}


def _cells(line: str) -> list[str]:
    word, tab, rest = line.strip(" \t").partition("\t")
    cells = on_spaces(line)
    if tab:
        cells = [word, *on_spaces(rest)]
    if len(cells) > 1:
        return [cells[0], *_cut_at_commas(cells[1:])]
    return _cut_at_commas(cells)


def _cut_at_commas(cells: list[str]) -> list[str]:
    return [part for cell in cells for part in re.split(r"(?<=\w)[,;]+", cell) if part]
