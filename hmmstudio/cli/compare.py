from typing import Any

import click

from hmmstudio.cli import flags
from hmmstudio.cli import output as out
from hmmstudio.core.corpus.splits import part_for, split
from hmmstudio.core.evaluation import experiments
from hmmstudio.core.evaluation.comparison import Trial, best_against_rest, trials_sheet
from hmmstudio.core.storage.export import TABLE_FORMATS, export_sheet
from hmmstudio.core.training.kinds import KINDS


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
    out.check_extension(None if as_json else output, "-o", TABLE_FORMATS)
    kinds, trials = (
        tuple(dict.fromkeys(kinds or (["bigram-hmm"] if sweep or learning_curve else KINDS))),
        dict[str, Trial](),
    )
    swept = {kind: _swept(kind, sweep) for kind in kinds} if sweep else {}
    with out.showing_progress():
        corpus = reader.read(corpora)
        parts, whole = split(corpus, held_out, seed), part_for(corpus, "training") if folds else corpus
        for kind in kinds:
            recipe = experiments.Recipe(kind, {"seed": seed})
            experiments.warm_up(parts.train, kind)
            if folds:
                trials[kind] = experiments.cross_validate(whole, kind, folds, seed)
            elif learning_curve:
                trials |= {
                    f"{kind}, {size:,} tokens": each
                    for size, each in experiments.learning_curve(parts, recipe, seed).items()
                }
            elif sweep:
                trials |= {
                    f"{kind}, {swept[kind][0]} = {value}": each
                    for value, each in experiments.sweep(parts, recipe, *swept[kind]).items()
                }
            else:
                trials[kind] = recipe.trial(parts)
    sheet = trials_sheet(
        f"{folds}-fold cross-validation of {corpus.name}" if folds else f"Held-out data: {parts.description}",
        trials,
    )
    best, tests = best_against_rest(trials, seed)
    if as_json:
        models = [{"model": name, **trial.summary()} for name, trial in trials.items()]
        paired = [{"model": best, "against": name, **test._asdict()} for name, test in tests.items()]
        out.emit(
            out.as_strict_json(
                {"data": sheet.title, "folds": folds, "seed": seed, "models": models, "paired_tests": paired}
            ),
            output,
        )
    elif output:
        export_sheet(sheet, output, exact)
    else:
        out.emit(
            [
                out.aligned(sheet),
                "\n" * bool(tests),
                *(f"{best} against {name}: {test}\n" for name, test in tests.items()),
            ]
        )


def _swept(kind: str, text: str) -> tuple[str, list[Any]]:
    name, _, listed = text.partition("=")
    name, defaults = (
        name.replace("-", "_"),
        {each: default for each, default, _ in KINDS[kind].options.described()},
    )
    if name not in defaults:
        raise click.BadParameter(
            f"{kind} has the options: {', '.join(defaults) or 'none'}", param_hint="--sweep"
        )
    if not listed:
        return name, experiments.sweep_values(kind, name)
    if isinstance(defaults[name], tuple):
        return name, [tuple(value.split("+")) for value in listed.split(",")]
    return name, [click.types.convert_type(type(defaults[name]))(value) for value in listed.split(",")]
