import math
from typing import Any

import click

from hmmstudio.cli import output as out
from hmmstudio.cli.flags import model_argument
from hmmstudio.cli.marking import show_marking
from hmmstudio.cli.paths import INPUT
from hmmstudio.cli.terminal import note
from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats
from hmmstudio.core.explain.analysis import best_paths
from hmmstudio.core.explain.normalised import lattice_title, normalised, normalised_table
from hmmstudio.core.explain.typed import read_sentence
from hmmstudio.core.lattice.trellis import VIEWS
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.storage.export.tables import export_sheet, extension
from hmmstudio.core.storage.models import load_model
from hmmstudio.core.table import Cell, Sheet

_TAGS_PER_WORD = 6


@click.command("decode")
@model_argument
@click.argument("sentence", nargs=-1)
@click.option("--view", type=click.Choice(VIEWS), help="[default: viterbi]")
@click.option("--logs", is_flag=True, help="Show natural logarithms.")
@click.option(
    "--normalised",
    "--normalized",
    "normalise",
    is_flag=True,
    help="Forward values, each column divided by its sum.",
)
@click.option(
    "--mark",
    type=INPUT,
    metavar="FILE",
    help="Mark your own trellis for this --view; - reads standard input.",
)
@click.option("--best", type=click.IntRange(1, 1000), default=1, metavar="K", help="List the K best paths.")
@click.option("--tokenised", "--tokenized", is_flag=True, help="Split the sentence at spaces only.")
@click.option("--no-pruning", is_flag=True, help="Keep every possible tag in the lattice.")
@out.json_flag
@out.exact_flag
@out.output_option("The lattice as a figure (.png .svg .pdf) or a table (.csv .tsv .xlsx .md .tex .html).")
def command(
    model_path: str,
    sentence: tuple[str, ...],
    view: str | None,
    logs: bool,
    normalise: bool,
    mark: str | None,
    best: int,
    tokenised: bool,
    no_pruning: bool,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Show the lattice of one sentence.

    Write race/NN to pin a word to a tag. With no SENTENCE, an example model decodes its own.
    """
    view = _chosen_view(view, normalise)
    exports_lattice = extension(output or "") in (*out.TABLE_FORMATS, *out.FIGURE_FORMATS)
    if not as_json and mark is None:
        out.check_extension(output, "-o")
    base = None
    if logs:
        base = notation.LOG_BASES["ln"]

    model = load_model(model_path)
    if no_pruning:
        model = model.unpruned()
    if not sentence and not model.origin.sentences:
        raise click.MissingParameter(param_type="argument", param_hint="SENTENCE")
    text = " ".join(sentence or model.origin.sentences[:1])
    decoding = model.decode(*read_sentence(model, text, tokenised))
    if decoding.dead_end:
        note(decoding.dead_end)

    if mark is not None:
        show_marking(decoding, view, mark, as_json, output)
    elif output and exports_lattice:
        _export(decoding, view, base, output, exact, normalise)
        if as_json:
            out.emit(out.as_strict_json(_summary(decoding, best, normalise)))
    elif as_json:
        out.emit(out.as_strict_json(_summary(decoding, best, normalise)), output)
    else:
        out.emit(_lattice(decoding, view, base, normalise) + "\n" + _paths(decoding, base, best))


def _chosen_view(view: str | None, normalise: bool) -> str:
    if not normalise:
        return view or "viterbi"
    if view not in (None, "forward"):
        raise click.UsageError("--normalised is for forward values; leave out --view.")
    return "forward"


def _export(
    decoding: Decoding, view: str, base: float | None, path: str, exact: bool, normalise: bool
) -> None:
    if extension(path) in out.FIGURE_FORMATS:
        out.figures().save_lattice(decoding, view, base, path, normalise)
    elif normalise:
        export_sheet(normalised_table(decoding, base).sheet(), path, exact)
    else:
        export_sheet(decoding.table(view, base).sheet(), path, exact)


def _summary(decoding: Decoding, best: int, normalise: bool) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "words": decoding.words,
        "tags": decoding.tags,
        "log_probability": decoding.log_probability,
        "log_likelihood": decoding.log_likelihood,
        "dead_end": decoding.dead_end,
        "paths": [
            {"tags": path.tags, "log_score": path.score, "share": path.share}
            for path in best_paths(decoding, best)
        ],
    }
    if normalise:
        table = normalised_table(decoding, None)
        summary["normalised_forward"] = dict(zip(table.row_labels, table.dense().tolist(), strict=True))
    return summary


def _lattice(decoding: Decoding, view: str, base: float | None, normalise: bool) -> str:
    best_tags = decoding.tags or [""] * len(decoding.words)
    rows: list[list[Cell]] = []
    for position, word in enumerate(decoding.words):
        log_values = decoding.trellis.column(view, position)
        if normalise:
            log_values = normalised(log_values)
        rows.append([word, best_tags[position], _largest_cells(decoding, log_values, base, position)])
    return out.aligned(Sheet(lattice_title(decoding, view, base, normalise), ("word", "tag", "cells"), rows))


def _largest_cells(decoding: Decoding, log_values: Floats, base: float | None, position: int) -> str:
    tags = decoding.trellis.candidates(position)
    possible = [n for n in (-log_values).argsort(kind="stable") if log_values[n] > -math.inf]
    cells = [
        f"{decoding.model.tags[tags[n]]} {notation.in_base(log_values[n], base)}"
        for n in possible[:_TAGS_PER_WORD]
    ]
    if len(possible) > _TAGS_PER_WORD:
        cells.append(f"and {len(possible) - _TAGS_PER_WORD} more")
    return "   ".join(cells)


def _paths(decoding: Decoding, base: float | None, best: int) -> str:
    facts = [(decoding.score_name, notation.in_base(decoding.log_probability, base, 7))]
    if decoding.log_likelihood is not None:
        facts.append(("All paths", notation.in_base(decoding.log_likelihood, base, 7)))
    if best > 1:
        for rank, path in enumerate(best_paths(decoding, best), 1):
            score = notation.in_base(path.score, base, 7)
            share = notation.percent(path.share, 2)
            facts.append((f"Path {rank}", f"{' '.join(path.tags)}  {score}  {share}"))
    return out.facts(facts)
