from collections.abc import Iterator
from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.failures import plain_interrupts
from hmmstudio.cli.paths import INPUT, OUTPUT
from hmmstudio.cli.terminal import note
from hmmstudio.core import notation
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.storage.export import TABLE_FORMATS, export_sheet
from hmmstudio.core.storage.models import load_model, save_model
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.core.training.baum_welch import Step, baum_welch
from hmmstudio.core.training.diagnoses import diagnose
from hmmstudio.core.training.em_options import EmOptions


@click.command("em")
@flags.corpora_argument
@click.option("--init", metavar="MODEL", type=INPUT, help="Start from this model.")
@click.option(
    "--dictionary",
    metavar="CORPUS",
    type=INPUT,
    help="Allow words only the tags that they have in this corpus or word list.",
)
@click.option(
    "--labelled", metavar="CORPUS", type=INPUT, help="Tagged sentences, counted along with the text."
)
@flags.option_flags([EmOptions])
@click.option("--history", type=OUTPUT, help="Save each iteration's figures as a table.")
@flags.reads_corpora
@out.json_flag
@out.output_option("Where to save the last model.", metavar="MODEL")
def command(
    corpora: tuple[str, ...],
    init: str | None,
    dictionary: str | None,
    labelled: str | None,
    history: str | None,
    reader: flags.Reader,
    as_json: bool,
    output: str | None,
    **values: Any,
) -> None:
    """Run Baum-Welch on text. Its tags, if any, serve only to score the result.

    After Ctrl-C, the last whole iteration is saved.
    """
    options = flags.chosen_options(EmOptions, values, "em")
    if sum(each is not None for each in (options.get("states"), init, dictionary or labelled)) > 1 and not (
        init and labelled and "states" not in options
    ):
        raise click.UsageError("Choose one of --states, --init and --dictionary.")
    out.check_extension(history, "--history", TABLE_FORMATS)
    first = load_model(init) if init else None
    with out.showing_progress():
        tagged = reader.read([labelled]) if labelled else None
        corpus = part_for(reader.read(corpora, first), "training")
        listed = read_dictionary(dictionary, reader.options, reader.edits) if dictionary else None
        step, rows = _run(baum_welch(corpus, init=first, dictionary=listed, labelled=tagged, **options))
    if output:
        save_model(step.model, output)
    if history:
        export_sheet(Sheet("Baum-Welch", ("iteration", "log likelihood", "objective"), rows), history)
    if not step.stopped:
        for path in filter(None, (output, history)):
            note(f"Saved {path} as it was at iteration {step.iteration}, the last whole one.")
        raise click.Abort
    summary: dict[str, Any] = {
        "log_likelihoods": [row[1] for row in rows],
        "objectives": [row[2] for row in rows],
        "iterations": step.iteration,
        "stopped": step.stopped,
    }
    if corpus.is_tagged:
        match = StateMatch.of(step.model, corpus)
        summary |= {name: getattr(match, name) for name in ("many_to_one", "one_to_one", "v_measure")}
        summary |= {} if step.model.origin.induced else {"accuracy": match.accuracy}
    for diagnosis in diagnose(step.model):
        note(f"Note: {diagnosis.message}")
    out.emit(out.as_strict_json(summary) if as_json else _described(summary))


def _run(steps: Iterator[Step]) -> tuple[Step, list[list[Cell]]]:
    """The last whole step, even after Ctrl-C, and a row of figures for each step up to it."""
    last: Step | None = None
    rows: list[list[Cell]] = []
    try:
        with plain_interrupts():
            for step in steps:
                rows.append([step.iteration, step.log_likelihood, step.objective])
                last = step
    except KeyboardInterrupt:
        if last is None:
            raise
    assert last is not None
    return last, rows[: last.iteration + 1]


def _described(summary: dict[str, Any]) -> str:
    listed = [
        (f"Iteration {n}", f"log likelihood {value:,.6f}")
        for n, value in enumerate(summary["log_likelihoods"])
    ]
    listed.append(("Stopped", summary["stopped"]))
    names = {
        "accuracy": "Accuracy",
        "many_to_one": "Many-to-one",
        "one_to_one": "One-to-one",
        "v_measure": "V-measure",
    }
    return out.facts(
        listed
        + [(title, notation.percent(summary[key], 2)) for key, title in names.items() if key in summary]
    )
