import sys
from dataclasses import replace

import click

from hmmstudio.cli.flags import Reader, corpora_argument, reads_corpora
from hmmstudio.cli.output import emit, emit_bytes, output_option, showing_progress
from hmmstudio.cli.paths import STANDARD_STREAM
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus.io.saving import SAME, ZIP, output_of
from hmmstudio.core.corpus.io.writing import WRITERS
from hmmstudio.core.corpus.splits import roles
from hmmstudio.core.segmenting.reading import cut_by


@click.command("convert")
@corpora_argument
@click.option(
    "--to",
    type=click.Choice([*WRITERS, SAME, ZIP], False),
    required=True,
    help="The format to write. same is the corpus's own, and zip keeps each of its files apart.",
)
@click.option("--plain", is_flag=True, help="Write only the words and the chosen tags.")
@reads_corpora
@output_option()
def command(corpora: tuple[str, ...], to: str, plain: bool, reader: Reader, output: str | None) -> None:
    """Write a corpus in another format, or in its own with its tags renamed.

    What the format cannot hold is listed first. Nothing is written that would read back differently.
    """
    if plain and to in (SAME, ZIP):
        raise click.UsageError(f"--plain needs one of these formats: {', '.join(WRITERS)}.")
    with showing_progress():
        corpus = replace(reader, options=cut_by(None, reader.options)).read(corpora)
        converted = output_of(corpus, to, plain)
    if converted.losses:
        note(f"Warning: {converted.warning}")
    if to != ZIP and (parts := roles(corpus)):
        note(
            f"Note: the {' and '.join(parts)} parts are written as one corpus. Name one file to keep them apart."
        )
    if output is not None and output != STANDARD_STREAM:
        converted.write(output)
    elif sys.stdout.isatty():
        emit(converted.data.decode(errors="replace"))
    else:
        emit_bytes(converted.data)
