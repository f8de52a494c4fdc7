from dataclasses import replace

import click

from hmmstudio.cli import flags
from hmmstudio.cli.results import Results, shows_results
from hmmstudio.core.corpus.formats.base import ReadOptions
from hmmstudio.core.evaluation.outputs import score


@click.command("score")
@click.argument("predicted")
@click.argument("gold", nargs=-1, required=True)
@click.option(
    "--predicted-column", metavar="COLUMN", help="Where PREDICTED has its tags; by default, where GOLD does."
)
@shows_results
@flags.reads_corpora
def command(
    predicted: str,
    gold: tuple[str, ...],
    predicted_column: str | None,
    reader: flags.Reader,
    results: Results,
) -> None:
    """Score another tagger's output against a gold corpus."""
    truth = reader.read(gold)
    options = ReadOptions(
        encoding=reader.options.encoding, tag_column=predicted_column, preferred_column=truth.tag_column
    )
    results.show(score(replace(reader, options=options).read([predicted], quiet=True), truth))
