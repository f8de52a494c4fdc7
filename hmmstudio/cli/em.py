from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.cli.failures import plain_interrupts
from hmmstudio.cli.paths import INPUT, OUTPUT
from hmmstudio.cli.terminal import note
from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.learning.baum_welch import Step, baum_welch
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.export.tables import TABLE_FORMATS, export_sheet
from hmmstudio.core.storage.models import load_model, save_model
from hmmstudio.workspace.history import History, Measure, harm_done

_SCORE_TITLES = {
    "accuracy": "Accuracy",
    "many_to_one": "Many-to-one",
    "one_to_one": "One-to-one",
    "v_measure": "V-measure",
}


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
@out.model_option("Where to save the last model.")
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
    _check_one_start(options.get("states"), init, dictionary, labelled)
    out.check_extension(history, "--history", TABLE_FORMATS)
    start: dict[str, Any] = {}
    with out.showing_progress():
        if init:
            start["init"] = load_model(init)
        if labelled:
            start["labelled"] = reader.read([labelled])
        corpus = part_for(reader.read(corpora, start.get("init")), "training")
        if dictionary:
            start["dictionary"] = read_dictionary(dictionary, reader.options, reader.edits)
        steps = baum_welch(corpus, **start, **options)
        first = next(steps)
        last, figures = _run(first, steps)

    if output:
        save_model(last.model, output)
    if history:
        export_sheet(figures.sheet("Baum-Welch"), history)
    if not last.stopped:
        for path in filter(None, (output, history)):
            note(f"Saved {path} as it was at iteration {last.iteration}, the last whole one.")
        raise click.Abort

    scores = _scores(last.model, corpus)
    for diagnosis in last.model.diagnoses():
        note(f"Note: {diagnosis.message}")
    if "accuracy" in scores:
        accuracies = {0: StateMatch.of(first.model, corpus).accuracy, last.iteration: scores["accuracy"]}
        if harm := harm_done(accuracies, f"the tags of {corpus.name}"):
            note(f"Note: {harm}")
    if as_json:
        out.emit(out.as_strict_json(_summary(last, figures) | scores))
    else:
        out.emit(_described(last, figures, scores))


def _check_one_start(
    states: int | None, init: str | None, dictionary: str | None, labelled: str | None
) -> None:
    """Tagged sentences make the first model if nothing else does, so they too fix the states."""
    if states is not None and (init or dictionary or labelled):
        raise click.UsageError("Choose one of --states, --init, --dictionary and --labelled.")
    if init and dictionary:
        raise click.UsageError("Choose one of --init and --dictionary.")


def _run(first: Step, steps: Iterator[Step]) -> tuple[Step, History]:
    """The last whole step, even after Ctrl-C, and the figures of each step up to it."""
    last = first
    figures = History()
    figures.append(_figures(first))
    with suppress(KeyboardInterrupt), plain_interrupts():
        for step in steps:
            last = step
            figures.append(_figures(step))
    if len(figures) == last.iteration:  # Ctrl-C came between the loop's two lines
        figures.append(_figures(last))
    return last, figures


def _figures(step: Step) -> dict[Measure, float]:
    return {Measure.LOG_LIKELIHOOD: step.log_likelihood, Measure.OBJECTIVE: step.objective}


def _scores(model: Tagger, corpus: Corpus) -> dict[str, float]:
    if not corpus.labelled_tokens:
        return {}
    match = StateMatch.of(model, corpus)
    scores = {name: getattr(match, name) for name in _SCORE_TITLES}
    if model.origin.induced:  # its states have no names to be right or wrong about
        del scores["accuracy"]
    return scores


def _summary(last: Step, figures: History) -> dict[str, Any]:
    return {
        "log_likelihoods": figures.curve(Measure.LOG_LIKELIHOOD).tolist(),
        "objectives": figures.curve(Measure.OBJECTIVE).tolist(),
        "iterations": last.iteration,
        "stopped": last.stopped,
    }


def _described(last: Step, figures: History, scores: dict[str, float]) -> str:
    likelihoods = enumerate(figures.curve(Measure.LOG_LIKELIHOOD))
    facts = [(f"Iteration {iteration}", f"log likelihood {value:,.6f}") for iteration, value in likelihoods]
    facts.append(("Stopped", str(last.stopped)))
    for name, score in scores.items():
        facts.append((_SCORE_TITLES[name], notation.percent(score, 2)))
    return out.facts(facts)
