import io
import sys
from pathlib import Path
from typing import cast

import click

from hmmstudio.cli.flags import Reader, model_argument, reads_corpora
from hmmstudio.cli.output import emit, output_option
from hmmstudio.cli.paths import INPUT, STANDARD_STREAM
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus.io.writing import EXTENSIONS, WRITERS
from hmmstudio.core.learning.file_tagging import KEPT_LABELS, completed_file
from hmmstudio.core.models.tagging import tagged_text
from hmmstudio.core.storage.models import load_model

_WARNINGS = 20


@click.command("tag")
@model_argument
@click.argument("file", default=STANDARD_STREAM, type=INPUT)
@click.option(
    "--to", type=click.Choice(list(WRITERS), False), help="word/TAG by default; CoNLL-U stays CoNLL-U."
)
@click.option(
    "--tokenised", "--tokenized", is_flag=True, help="A line is a sentence, with spaces between its tokens."
)
@click.option(
    "--wrapped/--not-wrapped",
    default=None,
    help="Whether sentences run on over line breaks. By default, the start of the text shows that.",
)
@click.option("--confidence", is_flag=True, help="Add each tag's probability, given its sentence.")
@reads_corpora
@output_option()
def command(
    model_path: str,
    file: str,
    to: str | None,
    tokenised: bool,
    wrapped: bool | None,
    confidence: bool,
    reader: Reader,
    output: str | None,
) -> None:
    """Tag text or a corpus file, from standard input by default.

    A CoNLL-U file keeps its comments and other columns. A partly tagged file keeps its labels, unless you give
    --no-tags, and becomes CoNLL-U with the guesses marked. The words of a sentence with no path get the tag _,
    and the exit status is then 1.
    """
    model = load_model(model_path)
    dead_ends = 0

    def warn(message: str) -> None:
        nonlocal dead_ends
        dead_ends += 1
        if dead_ends <= _WARNINGS:
            note(f"Warning: {message}")

    if to is None and output is not None:
        to = EXTENSIONS.get(Path(output).suffix.lower())
    if (
        file != STANDARD_STREAM
        and not tokenised
        and (completed := completed_file(model, file, to, reader.options))
    ):
        if confidence:
            raise click.UsageError(f"{file} is partly tagged, so --confidence needs --no-tags.")
        note(f"Note: {file} is partly tagged. {KEPT_LABELS} --no-tags would tag every word afresh.")
        if completed.losses:
            note(f"Warning: {completed.warning}")
        emit(completed.data.decode(), output)
        return
    pieces = tagged_text(
        model, _source(file), warn, to, reader.options, tokenised, wrapped=wrapped, confidence=confidence
    )
    emit(pieces, output)
    if dead_ends:
        raise SystemExit(1)


def _source(file: str) -> str | io.BufferedIOBase:
    if file == STANDARD_STREAM:
        return cast(io.BufferedIOBase, sys.stdin.buffer)
    return file
