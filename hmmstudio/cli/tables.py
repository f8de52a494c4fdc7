import click
import numpy as np

from hmmstudio.cli import output as out
from hmmstudio.cli.flags import model_argument
from hmmstudio.cli.terminal import note
from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.model_text import model_text
from hmmstudio.core.storage.models import load_model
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
@click.option(
    "--text", "as_text", is_flag=True, help="Print A and B in the text form, to edit and load again."
)
@out.json_flag
@out.exact_flag
@out.output_option("A table (.csv .tsv .xlsx .md .tex .html) or a heat map (.png .svg .pdf).")
def command(
    model_path: str,
    name: str | None,
    logs: bool,
    rows: tuple[str, ...],
    columns: tuple[str, ...],
    top: int | None,
    as_text: bool,
    as_json: bool,
    exact: bool,
    output: str | None,
) -> None:
    """Show a model's counts and probabilities."""
    if not (as_json or as_text):
        out.check_extension(output, "-o")
    model = load_model(model_path)
    if as_text:
        return out.emit(model_text(model), output)
    table = _named(model, name)
    if rows or columns or top:
        table = _narrowed(table, rows, columns, top)
    if logs and table.unit not in ("probability", "count"):
        raise StudioError("This table holds weights, which have no logarithms.")
    table = table.as_logs() if logs else table
    if as_json:
        labels = {"rows": list(table.row_labels), "columns": list(table.column_labels)}
        return out.emit(
            out.as_strict_json({"title": table.title, **labels, "values": table.dense().tolist()}), output
        )
    if output:
        return out.save_table(table, output, exact)
    if table.shape[0] * table.shape[1] > _CELLS_ON_SCREEN and not top:
        note(
            f"Note: these are the top {_ROWS_ON_SCREEN} of {table.shape[0]:,} rows; see --row, --top and -o."
        )
        table = _narrowed(table, (), (), _ROWS_ON_SCREEN)
    return out.emit(out.aligned(table.sheet()))


def _named(model: Tagger, name: str | None) -> Table:
    tables = model.tables()
    if name is None:
        note(f"Note: --table chooses among {', '.join(tables)}.")
        return next(iter(tables.values()))()
    stem, dash, counts = name.lower().replace("_", "-").partition("-count")
    wanted = _SHORT_NAMES.get(stem, stem if stem in tables else stem.removesuffix("s")) + "-counts" * bool(
        dash
    )
    if wanted not in tables or counts not in ("", "s"):
        raise click.BadParameter(f"this model has the tables {', '.join(tables)}", param_hint="--table")
    return tables[wanted]()


def _narrowed(table: Table, rows: tuple[str, ...], columns: tuple[str, ...], top: int | None) -> Table:
    places = []
    for wanted, labels, what in (
        (rows, table.row_labels, table.row_title),
        (columns, table.column_labels, table.column_title),
    ):
        index = {normalised(label): n for n, label in enumerate(labels)}
        if missing := [label for label in wanted if normalised(label) not in index]:
            raise StudioError(f"The table has no {what} {missing[0]!r}.")
        places.append(
            np.array([index[normalised(label)] for label in dict.fromkeys(wanted)] or range(len(labels)))
        )
    table = table.select(*places)
    if top is None:
        return table
    return table.select(table.largest_rows()[:top], np.arange(table.shape[1]))
