import click

from hmmstudio.cli.flags import Reader, corpora_argument, reads_corpora
from hmmstudio.cli.output import emit, output_option, showing_progress
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus.io.writing import WRITERS, corpus_text
from hmmstudio.core.corpus.splits import roles


@click.command("convert")
@corpora_argument
@click.option("--to", type=click.Choice(list(WRITERS), False), required=True, help="The format to write.")
@reads_corpora
@output_option()
def command(corpora: tuple[str, ...], to: str, reader: Reader, output: str | None) -> None:
    """Write a corpus's words and tags in another format.

    Nothing is written that would read back differently.
    """
    with showing_progress():
        corpus = reader.read(corpora)
        text = corpus_text(corpus, to)
    if parts := roles(corpus):
        note(
            f"Note: the {' and '.join(parts)} parts are written as one corpus. Name one file to keep them apart."
        )
    emit(text, output)
