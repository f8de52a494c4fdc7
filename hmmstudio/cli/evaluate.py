import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.core.corpus.splits import split
from hmmstudio.core.evaluation.confusion import SHARES
from hmmstudio.core.evaluation.scoring import evaluate
from hmmstudio.core.storage.export import export_sheet, extension
from hmmstudio.core.storage.models import load_model


@click.command("evaluate")
@flags.model_argument
@flags.corpora_argument
@click.option(
    "--confusion",
    type=click.Path(dir_okay=False),
    help="Save the confusion matrix; the extension chooses the format.",
)
@click.option(
    "--shares", type=click.Choice(list(SHARES)), default="counts", help="What the confusion matrix holds."
)
@click.option(
    "--per-tag", type=click.Path(dir_okay=False), help="Save the per-tag scores as a table or a bar chart."
)
@click.option(
    "--beta",
    type=click.FloatRange(0.01, 100),
    default=1.0,
    help="How much more recall matters than precision, in F.",
)
@flags.held_out_option("Score only the share that `train --held-out` kept out, with the same --seed.")
@flags.seed_option
@flags.reads_corpora
@out.json_flag
@out.exact_flag
@out.output_option()
def command(
    model_path: str,
    corpora: tuple[str, ...],
    confusion: str | None,
    shares: str,
    per_tag: str | None,
    beta: float,
    held_out: float,
    seed: int,
    reader: flags.Reader,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Score a model against a tagged corpus."""
    out.check_extension(confusion, "--confusion")
    out.check_extension(per_tag, "--per-tag")
    with out.showing_progress():
        model = load_model(model_path)
        corpus = reader.read(corpora, model)
        result = evaluate(model, split(corpus, held_out, seed).held_out if held_out else corpus)
    for warning in result.warnings:
        out.note(f"Warning: {warning}")
    if confusion:
        out.save_table(result.confusion.table(shares), confusion, exact, diagonal=True)
    if per_tag and extension(per_tag) in out.FIGURE_FORMATS:
        out.figures().save_scores(result.confusion, beta, per_tag)
    elif per_tag:
        export_sheet(result.confusion.sheet(beta), per_tag, exact)
    if as_json:
        return out.emit(out.as_strict_json(result.summary()), output)
    return out.emit(
        [out.facts(result.headlines()), *("\n" + out.aligned(sheet) for sheet in result.sheets(beta))], output
    )
