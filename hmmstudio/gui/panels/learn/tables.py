"""A run's tables as they are watched, in the panel and in the animation alike."""

from dataclasses import replace

from hmmstudio.core.table import Table
from hmmstudio.gui.figures.colour_scale import ColourScale
from hmmstudio.gui.figures.drawing import Type, elided, isolated
from hmmstudio.gui.figures.matrix_figure import MatrixFigure, MatrixStyle
from hmmstudio.gui.panels.learn.charts import steady_scale
from hmmstudio.gui.panels.learn.player import Still

_NAME_EMS = 9.6  # the room for a row's label
_DARKEST_WORD = 0.25  # few words are likelier than this, so a scale up to 1 would leave B pale


def table_figures(still: Still, turn_b: bool = False) -> list[MatrixFigure]:
    """One for each table: its probabilities or, at an E-step, its expected counts.

    A B that is turned has the states as its rows, as A has.
    """
    return [_figure(still, name, turn_b and name == "emission") for name in still.moment.run.shown.templates]


def _figure(still: Still, name: str, is_turned: bool) -> MatrixFigure:
    run = still.moment.run
    table = run.shown.probabilities(still.picture, name)
    if run.training.first.origin.induced:
        table = _of_states(table, name)
    if still.moment.expecting and (counts := run.shown.counts(still.picture, name)) is not None:
        table = replace(table, title=counts.title, values=counts.values, unit=counts.unit)
    scale = steady_scale(run, table)
    marked = {(move.row, move.column) for move in still.moves if move.table == name}
    if name == "emission" and not run.shown.has_every_word:
        table = replace(table, row_title=f"the {len(table.row_labels)} commonest words")
        if table.unit == "probability":
            scale = ColourScale(0, _DARKEST_WORD, "√")
    if is_turned:
        table = _turned(table)
        marked = {(column, row) for row, column in marked}
    is_named = run.shown.names_states and not table.by_column
    if is_named:
        typical = dict(zip(run.training.first.tags, still.picture.typical, strict=False))
        table = replace(
            table, row_labels=[_named(state, typical.get(state, ())) for state in table.row_labels]
        )
    figure = MatrixFigure(table, MatrixStyle(scale=scale, compact=True, renamed_rows=is_named))
    figure.marked = marked
    return figure


def _of_states(table: Table, name: str) -> Table:
    """States that were found without tags are not called tags."""
    if name == "emission":
        return replace(table, title="B: P(word | state)", column_title="state")
    return replace(table, title="A: P(next state | state)", row_title="state", column_title="next state")


def _turned(table: Table) -> Table:
    axes = (table.column_title, table.row_title)
    return Table.of(table.title, axes, table.column_labels, table.row_labels, table.dense().T, table.unit)


def _named(state: str, words: tuple[str, ...]) -> str:
    """As many of its typical words as fit, and then the state."""
    if not words:
        return state
    text = Type(0.92)
    room = _NAME_EMS * text.size - text.width(f" ({state})")
    name = elided(words[0], text.metrics, room)
    for word in words[1:]:
        if text.width(f"{name} {word}") <= room:
            name += f" {word}"
    return isolated(f"{name} ({state})")
