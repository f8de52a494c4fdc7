from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.core.corpus.splits import part_for, split
from hmmstudio.core.evaluation import experiments
from hmmstudio.core.evaluation.comparison import Trial, best_against_rest, trials_sheet
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.storage.export import TABLE_FORMATS, export_sheet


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
    sweeps = {kind: _parse_sweep(kind, sweep) for kind in kinds if sweep}

    trials: dict[str, Trial] = {}
    with out.showing_progress():
        corpus = reader.read(corpora)
        parts = split(corpus, held_out, seed)
        title = f"Held-out data: {parts.description}"
        if folds:
            title = f"{folds}-fold cross-validation of {corpus.name}"
            corpus = part_for(corpus, "training")
        for kind in kinds:
            recipe = experiments.Recipe(kind, {"seed": seed})
            experiments.warm_up(parts.train, kind)
            if folds:
                trials[kind] = experiments.cross_validate(corpus, kind, folds, seed)
            elif learning_curve:
                for size, trial in experiments.learning_curve(parts, recipe, seed).items():
                    trials[f"{kind}, {size:,} tokens"] = trial
            elif sweep:
                option, values = sweeps[kind]
                for value, trial in experiments.sweep(parts, recipe, option, values).items():
                    trials[f"{kind}, {option} = {value}"] = trial
            else:
                trials[kind] = recipe.trial(parts)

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


def _parse_sweep(kind: str, text: str) -> tuple[str, list[Any]]:
    """The option and its values, from text such as k=0.01,0.1."""
    name, _, listed = text.partition("=")
    name = name.replace("-", "_")
    defaults = {option: default for option, default, _ in KINDS[kind].options.described()}
    if name not in defaults:
        known = ", ".join(defaults) or "none"
        raise click.BadParameter(f"{kind} has the options: {known}", param_hint="--sweep")
    if not listed:
        return name, experiments.sweep_values(kind, name)
    if isinstance(defaults[name], tuple):
        return name, [tuple(value.split("+")) for value in listed.split(",")]
    convert = click.types.convert_type(type(defaults[name]))
    return name, [convert(value) for value in listed.split(",")]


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
