import click

from hmmstudio.cli import flags
from hmmstudio.cli.paths import INPUT, expand_patterns
from hmmstudio.cli.results import Results, shows_results
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.outputs import WhichColumn, score_file


@click.command("score")
@click.argument("predicted", type=INPUT)
@click.argument("gold", nargs=-1, type=INPUT, callback=expand_patterns)
@click.option(
    "--predicted-column", metavar="COLUMN", help="Where PREDICTED has its tags; asked for if it is not clear."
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
    """Score another tagger's output against a gold corpus.

    With no GOLD, the last two columns of PREDICTED are the gold and the predictions, as for conlleval.
    A file with other tokens than GOLD is lined up by its characters, and gets word, sentence and tag F1.
    """
    try:
        if gold:
            options = ReadOptions(encoding=reader.options.encoding)
            result = score_file([predicted], reader.read(gold), predicted_column, options)
        else:
            result = score_file([predicted], None, predicted_column, reader.options, reader.edits)
    except WhichColumn as question:
        raise StudioError(f"{question}. Name it with --predicted-column.") from question
    results.show(result)
