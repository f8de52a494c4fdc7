"""A run's curves, and the scales that keep its tables' colours steady."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmstudio.core.table import Cell, Sheet, Table
from hmmstudio.gui.figures.colour_scale import ColourScale
from hmmstudio.gui.widgets.curves import Chart, Charts, Line
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.named_model import Passes
from hmmstudio.workspace.run import Run

_FEW_STATES = 8
_LONG_TEXT = 500  # tokens; above this, likelihoods are per token
_ROOM_TO_CLIMB = 0.25  # as a share of the first value
_HELD_OUT_COLOUR = 0
_BEST_PATHS_COLOUR = 1
_OTHER_RUNS_COLOUR = 4


def charts_of(run: Run, runs: Sequence[Run], iteration: int) -> Charts:
    """Other runs on the same text are overlaid, except this very run as it went another time."""
    others = [each for each in runs if each.last and each.same_text_as(run) and not _is_replay(each, run)]
    likelihood = likelihood_chart(run, others)
    if others and iteration:
        likelihood = replace(likelihood, floor=_floor(likelihood.lines))
    charts = [likelihood]
    if run.monitor.gold is not None or run.judged_by is Measure.HELD_OUT_ACCURACY:
        charts.append(_accuracy_chart(run, others))
    if not run.last and not others:
        charts = [_with_room_to_climb(chart) for chart in charts]
    last = max(each.offset + each.last for each in (run, *others))
    if not run.stopped:
        last = 10 * max(math.ceil(last / 10), 1)  # so that the axis does not move at every step
    return Charts("iteration", charts, run.offset + iteration, (0, last))


def charts_hint(run: Run) -> str:
    """What the curves mean."""
    hint = "The log likelihood, log P, says how well the model predicts a text: higher is better."
    if run.monitor.held_out is not None:
        hint += "\nThe held-out text is never learned from, so it shows how the model does on new text."
    if run.monitor.gold is not None and run.monitor.is_mapped:
        hint += "\nThe match to tags is the accuracy if each state stands for its commonest gold tag (many-to-one)."
    return hint


def _with_room_to_climb(chart: Chart) -> Chart:
    """At iteration 0, an axis that fitted the points would have the highest at its very top."""
    values = np.concatenate([line.y for line in chart.lines])
    values = values[np.isfinite(values)]
    if not len(values):
        return chart
    room = _ROOM_TO_CLIMB * max(float(np.abs(values).max()), 1)
    return replace(chart, floor=values.min() - room / 10, ceiling=values.max() + room)


def _is_replay(one: Run, other: Run) -> bool:
    if one is other:
        return True
    shared = min(len(one.history), len(other.history))
    options = {replace(each.training.options, iterations=1) for each in (one, other)}
    ours = one.curve(Measure.LOG_LIKELIHOOD)[:shared]
    theirs = other.curve(Measure.LOG_LIKELIHOOD)[:shared]
    return one.offset == other.offset and len(options) == 1 and np.array_equal(ours, theirs)


def _line(run: Run, measure: Measure, factor: float, name: str = "", colour: int | None = None) -> Line:
    y = run.curve(measure) * factor
    return Line(name, run.offset + np.arange(len(y), dtype=float), y, colour)


def likelihood_chart(run: Run, others: list[Run]) -> Chart:
    has_held_out = run.monitor.held_out is not None
    tokens = run.training.text.tokens
    axis = "log likelihood"
    factor = 1.0
    if has_held_out or tokens > _LONG_TEXT:
        axis = "log P per token"
        factor = 1 / tokens
    lines = [_line(each, Measure.LOG_LIKELIHOOD, factor, colour=_OTHER_RUNS_COLOUR) for each in others]
    if others:
        lines[0] = replace(lines[0], name="other runs")
    name = "this run"
    if has_held_out:
        name = "training"
    lines.append(_line(run, Measure.LOG_LIKELIHOOD, factor, name))
    if run.training.options.hard:
        lines.append(
            replace(_line(run, Measure.OBJECTIVE, factor, "best paths", _BEST_PATHS_COLOUR), dashed=True)
        )
    if has_held_out:
        lines.append(_held_out_line(run, Measure.HELD_OUT, 1))
    return Chart(axis, lines)


def _held_out_line(run: Run, measure: Measure, factor: float) -> Line:
    """With a star, if this is the measure that picks the best iteration."""
    line = replace(_line(run, measure, factor, "held-out (★ best)", _HELD_OUT_COLOUR), dashed=True)
    if measure is not run.judged_by or not run.last:
        return line
    return replace(line, star=run.best_held_out)


def _floor(lines: Sequence[Line]) -> float | None:
    """Random starts are so poor that, with them in view, the differences between the runs would vanish."""
    later = np.concatenate([line.y[1:] for line in lines])
    later = later[np.isfinite(later)]
    if len(later) < 2 or np.allclose(
        later, later[0], rtol=1e-6
    ):  # or the chart would enlarge rounding errors
        return None
    return float(later.min() - 0.1 * np.ptp(later))


def _accuracy_chart(run: Run, others: list[Run]) -> Chart:
    lines = []
    if run.monitor.gold is not None:
        lines += [_line(each, Measure.ACCURACY, 100, colour=_OTHER_RUNS_COLOUR) for each in others]
        lines.append(_line(run, Measure.ACCURACY, 100))
    if run.judged_by is Measure.HELD_OUT_ACCURACY:
        lines.append(_held_out_line(run, Measure.HELD_OUT_ACCURACY, 100))
    if run.monitor.is_mapped:
        return Chart("% match to tags", lines)
    return Chart("% right", lines)


def steady_scale(run: Run, table: Table) -> ColourScale:
    highest = 1.0
    if table.unit != "probability":
        highest = run.training.text.tokens / min(len(run.training.first.tags), _FEW_STATES)
    if len(table.row_labels) <= _FEW_STATES:
        return ColourScale(0, highest)
    return ColourScale(0, highest, "√")


def training_charts(passes: Passes) -> Charts:
    """Of gradient training."""
    x = np.arange(1.0, len(passes) + 1)
    loss, accuracy = np.array(passes).T
    charts = [Chart("loss per token", [Line("loss", x, loss)])]
    if accuracy.min() >= 0:
        charts.append(Chart("% right, held-out", [Line("accuracy", x, 100 * accuracy, _HELD_OUT_COLOUR)]))
    return Charts("pass through the training text", charts, span=(1, max(len(passes), 2)))


def training_sheet(passes: Passes) -> Sheet:
    rows: list[list[Cell]] = []
    for number, (loss, accuracy) in enumerate(passes, 1):
        if accuracy >= 0:
            rows.append([number, loss, accuracy])
        else:
            rows.append([number, loss, None])
    return Sheet("Training", ("pass", "loss per token", "held-out accuracy"), rows)
