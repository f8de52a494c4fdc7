"""Tags a file or a stream of any length, a block at a time."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import streaming
from hmmstudio.core.corpus.io.base import Document, ReadOptions
from hmmstudio.core.corpus.io.conllu import NUMBERS
from hmmstudio.core.corpus.io.entries import is_plain_file
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.streaming import Block, RunningText
from hmmstudio.core.corpus.io.text import is_wrapped
from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.corpus.treebank import column_for, is_feature
from hmmstudio.core.files import naming_errors
from hmmstudio.core.lattice.inference import posteriors
from hmmstudio.core.models.tagged_block import TaggedBlock
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.segmenting.long_text import Part, in_parts, pieces_of

NO_TAG = "_"
_DEAD_ENDS_PER_BLOCK = 5


def tagged_text(
    model: Tagger,
    source: str | io.BufferedIOBase,
    on_dead_end: Callable[[str], object],
    to: str | None = None,
    options: ReadOptions | None = None,
    tokenised: bool = False,
    *,
    wrapped: bool | None = None,
    confidence: bool = False,
) -> Iterator[str]:
    """With no format, CoNLL-U stays CoNLL-U with its comments and other columns; the rest becomes word/TAG.

    `wrapped` says whether sentences run on over line breaks; by default, the start of the text shows that.
    """
    options = replace(
        options or ReadOptions(), tokeniser=model.vocabulary.tokeniser, feature_columns=model.input_columns
    )
    if tokenised:
        options = replace(options, tokeniser=split_on_spaces)
    first_id = 1
    for block, part in _cut_blocks(model, blocks_of(source, options, tokenised), wrapped):
        with progress.stage(f"Tagging from line {block.first_line:,}"):
            predicted = model.predict(block.corpus)
            _report_dead_ends(model, block, predicted, on_dead_end)
            tags = Column((*model.tags, NO_TAG), np.where(predicted < 0, len(model.tags), predicted))
            confidences = None
            if confidence:
                confidences = tag_probabilities(model, block.corpus, predicted)
            text = _written(model, TaggedBlock(block, part, tags, confidences), to, first_id)
        first_id += len(block.corpus)
        yield text


def tag_probabilities(model: Tagger, text: Corpus, tags: Ints) -> Floats:
    """(tokens,): P(this word has this tag | its sentence), by forward-backward. It is 0 where the tag is -1."""
    probabilities = np.zeros(text.tokens)
    start = 0
    for lattice in model.lattices(text, "Weighing"):
        table = posteriors(lattice)
        positions = start + table.rows
        is_chosen = table.columns == tags[positions]
        probabilities[positions[is_chosen]] = table.values[is_chosen]
        start += len(table)
    return probabilities


def blocks_of(
    source: str | io.BufferedIOBase, options: ReadOptions, tokenised: bool
) -> Iterator[Block | RunningText]:
    """A plain file or a stream comes a block at a time, and anything else whole."""
    if not isinstance(source, str):
        yield from streaming.blocks(source, "standard input", options, not tokenised)
    elif is_plain_file(source):
        with naming_errors(source), open(source, "rb") as stream:
            yield from streaming.blocks(stream, source, options, not tokenised)
    else:
        corpus = load([source], options).corpus(strict=True)
        texts = _plain_texts(corpus)
        if len(texts) == len(corpus.report.sources) and not tokenised:
            yield from texts
        else:
            yield Block("corpus", "", 1, corpus, corpus.tag_column)


def _plain_texts(corpus: Corpus) -> list[RunningText]:
    """Those files of a folder or an archive that are plain text."""
    texts = []
    for source in corpus.report.sources:
        if source.format == "text" and source.original is not None:
            text = io.StringIO(source.original.text(), newline=None).read()
            wrapped = is_wrapped(Document(source.name, text, "").filled_head)
            texts.append(RunningText(source.name, pieces_of(text), wrapped, keeps_lines=False))
    return texts


def _cut_blocks(
    model: Tagger, blocks: Iterator[Block | RunningText], wrapped: bool | None
) -> Iterator[tuple[Block, Part | None]]:
    """Running text is cut by the model's segmenter. Any other block has its words already."""
    for block in blocks:
        if isinstance(block, Block):
            yield block, None
            continue
        if wrapped is not None:
            block = replace(block, wrapped=wrapped)
        format = "paragraphs"
        if block.keeps_lines and not block.wrapped:
            format = "text"
        for part in in_parts(block.pieces, model.segmenter, block.wrapped, block.name):
            corpus = replace(part.cut.corpus, name=block.name, lines=part.lines())
            yield Block(format, part.cut.text, part.first_line, corpus), part


def _report_dead_ends(model: Tagger, block: Block, predicted: Ints, report: Callable[[str], object]) -> None:
    corpus = block.corpus
    for sentence in np.unique(corpus.sentence_of(np.flatnonzero(predicted < 0)))[:_DEAD_ENDS_PER_BLOCK]:
        file, line = block.place(corpus.offsets[sentence])
        report(f"{file}, line {line}: {model.decode(corpus.take([sentence])).dead_end}")


def conllu_column(model: Tagger) -> str:
    """Where the model's tags go in a CoNLL-U file that it is given."""
    learned_column = model.origin.tag_column or ""
    if learned_column in NUMBERS or is_feature(learned_column):
        return learned_column
    return column_for(model.tags)


def _written(model: Tagger, tagged: TaggedBlock, to: str | None, first_id: int) -> str:
    if to in (None, "conllu") and tagged.block.format == "conllu":
        return tagged.in_own_conllu(conllu_column(model))
    if to == "conllu" and model.origin.tag_column == "xpos":
        return tagged.as_conllu("xpos", first_id)
    if to == "conllu":
        return tagged.as_conllu(column_for(model.tags), first_id)
    if to == "tsv":
        return tagged.as_tsv()
    if to == "jsonl":
        return tagged.as_jsonl()
    return tagged.as_slash()
