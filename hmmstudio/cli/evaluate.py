from pathlib import Path

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.paths import OUTPUT
from hmmstudio.cli.results import Results, shows_results
from hmmstudio.core.corpus.splits import split
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.comparison import why_incomparable
from hmmstudio.core.evaluation.from_text import evaluate_from_text
from hmmstudio.core.evaluation.scoring import Evaluation, evaluate
from hmmstudio.core.storage.models import load_model


@click.command("evaluate")
@flags.model_argument
@flags.corpora_argument
@click.option(
    "--report",
    type=OUTPUT,
    help="Save one HTML page with the corpus, options, scores and figures.",
)
@click.option(
    "--from-text",
    is_flag=True,
    help="Start from the corpus's running text, and give word, sentence and tag F1.",
)
@flags.held_out_option("Score only the share that `train --held-out` kept out, with the same --seed.")
@flags.seed_option
@shows_results
@flags.reads_corpora
def command(
    model_path: str,
    corpora: tuple[str, ...],
    report: str | None,
    from_text: bool,
    held_out: float,
    seed: int,
    reader: flags.Reader,
    results: Results,
) -> None:
    """Score a model against a tagged corpus."""
    with out.showing_progress():
        model = load_model(model_path)
        corpus = reader.read(corpora, model)
        if reason := why_incomparable(model, corpus):
            raise StudioError(reason)
        description = corpus.name
        if held_out:
            parts = split(corpus, held_out, seed)
            corpus = parts.held_out
            description = parts.description
        if from_text:
            result: Evaluation = evaluate_from_text(model, corpus)
        else:
            result = evaluate(model, corpus)
    if report:
        out.figures().save_report(report, Path(model_path).name, model, result, description)
    results.show(result)
