from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.core.corpus.splits import part_for, split
from hmmstudio.core.evaluation.comparison import Trial, best_against_rest, trials_sheet
from hmmstudio.core.evaluation.experiments import Recipe, warm_up
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.storage.export.tables import TABLE_FORMATS, export_sheet
from hmmstudio.workspace.experiments import (
    CrossValidation,
    Experiment,
    HeldOut,
    LearningCurve,
    Material,
    Sweep,
)


@click.command("compare")
@flags.corpora_argument
@click.option(
    "--model",
    "kinds",
    type=click.Choice(list(KINDS), False),
    multiple=True,
    help="Repeatable; by default, every kind.",
)
@click.option("--folds", type=click.IntRange(2, 1000), help="Cross-validate, in place of one held-out part.")
@click.option("--learning-curve", is_flag=True, help="Train on ever more of the text.")
@click.option(
    "--sweep", metavar="OPTION[=A,B,…]", help="Try several values of one training option, such as k=0.01,0.1."
)
@flags.held_out_option("The share to score on, unless the files have train and test roles.", 0.1)
@flags.seed_option
@flags.reads_corpora
@out.json_flag
@out.exact_flag
@out.output_option("Save the table; the extension chooses the format.")
def command(
    corpora: tuple[str, ...],
    kinds: tuple[str, ...],
    folds: int | None,
    learning_curve: bool,
    sweep: str | None,
    held_out: float,
    seed: int,
    reader: flags.Reader,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Train several models, and score them on the same held-out data."""
    if sum(map(bool, (folds, learning_curve, sweep))) > 1:
        raise click.UsageError("Choose one of --folds, --learning-curve and --sweep.")
    if not as_json:
        out.check_extension(output, "-o", TABLE_FORMATS)
    kinds = _chosen_kinds(kinds, one_by_default=bool(sweep or learning_curve))
    chosen = {kind: _experiment(kind, folds, learning_curve, sweep) for kind in kinds}

    trials: dict[str, Trial] = {}
    with out.showing_progress():
        corpus = reader.read(corpora)
        material = Material(corpus, split(corpus, held_out, seed), seed)
        title = f"Held-out data: {material.split.description}"
        if folds:
            title = f"{folds}-fold cross-validation of {corpus.name}"
            material = material._replace(whole=part_for(corpus, "training"))
        for kind, experiment in chosen.items():
            warm_up(material.split.train, kind)
            results = experiment.run(Recipe(kind, {"seed": seed}), material)
            if results.overall is not None:
                trials[kind] = results.overall
            else:
                trials |= {f"{kind}, {point.description}": point.trial for point in results.points}

    if as_json:
        summary = {"data": title, "folds": folds, "seed": seed, **_summary(trials, seed)}
        out.emit(out.as_strict_json(summary), output)
    elif output:
        export_sheet(trials_sheet(title, trials), output, exact)
    else:
        out.emit(_described(title, trials, seed))


def _chosen_kinds(given: tuple[str, ...], one_by_default: bool) -> tuple[str, ...]:
    if given:
        return tuple(dict.fromkeys(given))
    if one_by_default:
        return ("bigram-hmm",)
    return tuple(KINDS)


def _experiment(kind: str, folds: int | None, learning_curve: bool, sweep: str | None) -> Experiment:
    if folds:
        return CrossValidation(folds)
    if learning_curve:
        return LearningCurve()
    if sweep:
        return _parse_sweep(kind, sweep)
    return HeldOut()


def _parse_sweep(kind: str, text: str) -> Sweep:
    """From text such as k=0.01,0.1."""
    name, _, listed = text.partition("=")
    name = name.replace("-", "_")
    defaults = {option: default for option, default, _ in KINDS[kind].options.described()}
    if name not in defaults:
        known = ", ".join(defaults) or "none"
        raise click.BadParameter(f"{kind} has the options: {known}", param_hint="--sweep")
    if not listed:
        return Sweep(name)
    if isinstance(defaults[name], tuple):
        return Sweep(name, [tuple(value.split("+")) for value in listed.split(",")])
    convert = click.types.convert_type(type(defaults[name]))
    return Sweep(name, [convert(value) for value in listed.split(",")])


def _summary(trials: dict[str, Trial], seed: int) -> dict[str, Any]:
    best, tests = best_against_rest(trials, seed)
    return {
        "models": [{"model": name, **trial.summary()} for name, trial in trials.items()],
        "paired_tests": [{"model": best, "against": name, **test._asdict()} for name, test in tests.items()],
    }


def _described(title: str, trials: dict[str, Trial], seed: int) -> str:
    text = out.aligned(trials_sheet(title, trials))
    best, tests = best_against_rest(trials, seed)
    if tests:
        text += "\n"
    for name, test in tests.items():
        text += f"{best} against {name}: {test}\n"
    return text
