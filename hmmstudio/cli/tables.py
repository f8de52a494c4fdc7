import math
from collections.abc import Sequence
from typing import Any

import click
import numpy as np

from hmmstudio.cli import output as out
from hmmstudio.cli.flags import model_argument
from hmmstudio.cli.tag_choice import tag_flags, with_chosen_tags
from hmmstudio.cli.terminal import note
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.export.tables import extension
from hmmstudio.core.storage.model_text import model_text
from hmmstudio.core.storage.models import load_model, save_model
from hmmstudio.core.table import Table

_SHORT_NAMES = {"a": "transition", "b": "emission"}
_CELLS_ON_SCREEN = 1_000_000
_ROWS_ON_SCREEN = 100


@click.command("tables")
@model_argument
@click.option(
    "--table",
    "name",
    metavar="NAME",
    help="transition (or A), emission (or B), transition-counts, emission-counts; other kinds have others.",
)
@click.option("--logs", is_flag=True, help="As natural logarithms.")
@click.option(
    "--row",
    "rows",
    multiple=True,
    metavar="LABEL",
    help="Only this row: a previous tag or a word. Repeatable.",
)
@click.option("--column", "columns", multiple=True, metavar="TAG", help="Only this column. Repeatable.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N rows with the largest values.")
@tag_flags("the table")
@click.option(
    "--tags-as-rows", is_flag=True, help="Turn B, so that it has a row for each tag, as in textbooks."
)
@click.option(
    "--text", "as_text", is_flag=True, help="Print A and B in the text form, to edit and load again."
)
@out.json_flag
@out.exact_flag
@out.output_option(
    "A table (.csv .tsv .xlsx .md .tex .html), a heat map (.png .svg .pdf), or the model (.json)."
)
def command(
    model_path: str,
    name: str | None,
    logs: bool,
    rows: tuple[str, ...],
    columns: tuple[str, ...],
    top: int | None,
    tags_as_rows: bool,
    tags: tuple[str, ...],
    top_tags: int | None,
    as_text: bool,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Show a model's counts and probabilities."""
    if output and extension(output) == "json" and not as_json:
        save_model(load_model(model_path), output)
        return
    if not (as_json or as_text):
        out.check_extension(output, "-o")
    model = load_model(model_path)
    if as_text:
        out.emit(model_text(model), output)
        return
    table = with_chosen_tags(_named(model, name), model.tags, tags, top_tags)
    if rows or columns:
        row_numbers = _numbers(rows, table.row_labels, table.row_title)
        column_numbers = _numbers(columns, table.column_labels, table.column_title)
        table = table.select(row_numbers, column_numbers)
    if top:
        table = _top_rows(table, top)
    if logs:
        if table.unit not in ("probability", "count"):
            raise StudioError("This table holds weights, which have no logarithms.")
        table = table.as_logs()
    if not (as_json or output or top) and math.prod(table.shape) > _CELLS_ON_SCREEN:
        shown = f"the top {_ROWS_ON_SCREEN} of {len(table.row_labels):,} rows"
        note(f"Note: these are {shown}; see --row, --top and -o.")
        table = _top_rows(table, _ROWS_ON_SCREEN)
    if tags_as_rows and table.by_column:
        table = table.transposed()

    if as_json:
        out.emit(out.as_strict_json(_summary(table)), output)
    elif output:
        out.save_table(table, output, exact)
    else:
        out.emit(out.aligned(table.sheet()))


def _named(model: Tagger, name: str | None) -> Table:
    """The name may be short (A, B), singular or plural, in any letter case."""
    tables = model.tables()
    if name is None:
        note(f"Note: --table chooses among {', '.join(tables)}.")
        return next(iter(tables.values()))()
    stem, of_counts, ending = name.lower().replace("_", "-").partition("-count")
    wanted = _SHORT_NAMES.get(stem, stem)
    if wanted not in tables:
        wanted = wanted.removesuffix("s")
    if of_counts:
        wanted += "-counts"
    if wanted not in tables or ending not in ("", "s"):
        raise click.BadParameter(f"this model has the tables {', '.join(tables)}", param_hint="--table")
    return tables[wanted]()


def _numbers(wanted: Sequence[str], labels: Sequence[str], title: str) -> Ints:
    """Where the wanted labels are. If none is named, all are wanted."""
    if not wanted:
        return np.arange(len(labels))
    index = {normalised(label): number for number, label in enumerate(labels)}
    for label in wanted:
        if normalised(label) not in index:
            raise StudioError(f"The table has no {title} {label!r}.")
    return np.array([index[normalised(label)] for label in dict.fromkeys(wanted)])


def _top_rows(table: Table, count: int) -> Table:
    return table.select(table.largest_rows()[:count], np.arange(len(table.column_labels)))


def _summary(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "rows": list(table.row_labels),
        "columns": list(table.column_labels),
        "values": table.dense().tolist(),
    }
