from typing import Any

import click

from hmmstudio.cli import output as out
from hmmstudio.cli.flags import model_argument
from hmmstudio.cli.terminal import note
from hmmstudio.core import notation
from hmmstudio.core.lattice.trellis import VIEWS
from hmmstudio.core.models.analysis import best_paths, read_sentence
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.storage.export import export_sheet, extension
from hmmstudio.core.storage.models import load_model
from hmmstudio.core.table import Cell, Sheet

_TAGS_PER_WORD = 6


@click.command("decode")
@model_argument
@click.argument("sentence", nargs=-1)
@click.option("--view", type=click.Choice(VIEWS), default="viterbi", show_default=True)
@click.option("--logs", is_flag=True, help="Show natural logarithms.")
@click.option("--best", type=click.IntRange(1, 1000), default=1, metavar="K", help="List the K best paths.")
@click.option("--tokenised", "--tokenized", is_flag=True, help="Split the sentence at spaces only.")
@click.option("--no-pruning", is_flag=True, help="Keep every possible tag in the lattice.")
@out.json_flag
@out.exact_flag
@out.output_option("The lattice as a figure (.png .svg .pdf) or a table (.csv .tsv .xlsx .md .tex .html).")
def command(
    model_path: str,
    sentence: tuple[str, ...],
    view: str,
    logs: bool,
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
    wants_json = as_json and (
        output is None or extension(output) not in (*out.TABLE_FORMATS, *out.FIGURE_FORMATS)
    )
    out.check_extension(None if wants_json else output, "-o")
    model = load_model(model_path).unpruned() if no_pruning else load_model(model_path)
    if not sentence and not model.origin.sentences:
        raise click.MissingParameter(param_type="argument", param_hint="SENTENCE")
    decoding = model.decode(
        *read_sentence(model, " ".join(sentence or model.origin.sentences[:1]), tokenised)
    )
    if decoding.dead_end:
        note(decoding.dead_end)
    base = notation.LOG_BASES["ln"] if logs else None
    if output and extension(output) in out.FIGURE_FORMATS:
        out.figures().save_lattice(decoding, view, base, output)
    elif output and not wants_json:
        export_sheet(decoding.table(view, base).sheet(), output, exact)
    if as_json:
        out.emit(out.as_strict_json(_summary(decoding, best)), output if wants_json else None)
    elif not output:
        out.emit(_described(decoding, view, base, best))


def _summary(decoding: Decoding, best: int) -> dict[str, Any]:
    return {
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


def _described(decoding: Decoding, view: str, base: float | None, best: int) -> str:
    rows: list[list[Cell]] = []
    for t, word in enumerate(decoding.words):
        tags, values = decoding.trellis.candidates(t), decoding.trellis.column(view, t)
        order = [n for n in (-values).argsort(kind="stable") if values[n] > -float("inf")]
        cells = [
            f"{decoding.model.tags[tags[n]]} {notation.in_base(values[n], base)}"
            for n in order[:_TAGS_PER_WORD]
        ]
        more = [f"and {len(order) - _TAGS_PER_WORD} more"] * (len(order) > _TAGS_PER_WORD)
        rows.append(
            [
                word,
                "" if decoding.path is None else decoding.model.tags[decoding.path[t]],
                "   ".join(cells + more),
            ]
        )
    text = out.aligned(Sheet(f"{view.capitalize()} lattice", ("word", "tag", "cells"), rows))
    listed = [(decoding.score_name, notation.in_base(decoding.log_probability, base, 7))]
    if decoding.log_likelihood is not None:
        listed.append(("All paths", notation.in_base(decoding.log_likelihood, base, 7)))
    for rank, path in enumerate(best_paths(decoding, best) if best > 1 else [], 1):
        listed.append(
            (
                f"Path {rank}",
                f"{' '.join(path.tags)}  {notation.in_base(path.score, base, 7)}  {notation.percent(path.share, 2)}",
            )
        )
    return text + "\n" + out.facts(listed)
