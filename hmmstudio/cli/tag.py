import io
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import cast

import click
import numpy as np

from hmmstudio.cli.flags import Reader, model_argument, reads_corpora
from hmmstudio.cli.output import emit, note, output_option
from hmmstudio.core.corpus import streaming
from hmmstudio.core.corpus.entries import is_plain_file
from hmmstudio.core.corpus.formats.conllu import NUMBERS
from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.core.corpus.writing import WRITERS
from hmmstudio.core.files import naming_errors
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.models import load_model

NO_TAG = "_"


@click.command("tag")
@model_argument
@click.argument("file", default="-")
@click.option(
    "--to", type=click.Choice(list(WRITERS), False), help="word/TAG by default; CoNLL-U stays CoNLL-U."
)
@click.option(
    "--tokenised", "--tokenized", is_flag=True, help="A line is a sentence, with spaces between its tokens."
)
@reads_corpora
@output_option()
def command(
    model_path: str, file: str, to: str | None, tokenised: bool, reader: Reader, output: str | None
) -> None:
    """Tag text or a corpus file, from standard input by default.

    A CoNLL-U file keeps its comments and other columns. The words of a sentence with no path get the tag _,
    and the exit status is then 1.
    """
    model, dead_ends = load_model(model_path), list[str]()
    blocks = _blocks(file, reader, model, tokenised)
    emit((_tagged(model, block, to, dead_ends) for block in blocks), output)
    if dead_ends:
        raise SystemExit(1)


def _blocks(file: str, reader: Reader, model: Tagger, tokenised: bool) -> Iterator[streaming.Block]:
    options = replace(
        reader.options,
        tokeniser=split_on_spaces if tokenised else model.tokenise,
        feature_columns=model.input_columns,
    )
    options = replace(options, format=options.format or "text") if tokenised else options
    if file == "-":
        yield from streaming.blocks(
            cast(io.BufferedIOBase, sys.stdin.buffer), "standard input", options, not tokenised
        )
    elif is_plain_file(file):
        with naming_errors(file):
            stream = open(file, "rb")  # noqa: SIM115  (errors while writing must not be blamed on this file)
        with stream:
            yield from streaming.blocks(stream, file, options, not tokenised)
    else:
        yield streaming.Block("corpus", "", 1, reader.read([file], model))


def _tagged(model: Tagger, block: streaming.Block, to: str | None, dead_ends: list[str]) -> str:
    corpus = block.corpus
    predicted = model.predict(corpus)
    for sentence in np.unique(corpus.sentence_of(np.flatnonzero(predicted < 0)))[
        : max(20 - len(dead_ends), 0)
    ]:
        file, line = corpus.place(corpus.offsets[sentence])
        dead_ends.append(
            f"Warning: {file}, line {line + block.first_line - 1}: {model.decode(corpus.take([sentence])).dead_end}"
        )
        note(dead_ends[-1])
    tags = np.array([*model.tags, NO_TAG], object)[predicted].tolist()
    column = model.origin.tag_column if model.origin.tag_column in NUMBERS else "upos"
    if block.format == "conllu" and to in (None, "conllu"):
        return streaming.with_conllu_tags(block, tags, str(column))
    sentences = list(map(WRITERS[to or "slash"], corpus.sentences(), corpus.by_sentence(tags)))
    if block.format != "text" or to not in (None, "slash") or corpus.lines is None:
        return "".join(sentences)
    # Lines in, lines out: the sentences of one line stay on it, and empty lines stay.
    lines = [""] * (block.text.count("\n") + (not block.text.endswith("\n")))
    for number, group in groupby(
        zip(corpus.lines[corpus.offsets[:-1]].tolist(), sentences, strict=True), lambda pair: pair[0]
    ):
        lines[number - 1] = " ".join(sentence[:-1] for _, sentence in group)
    return "".join(line + "\n" for line in lines)
