"""A run's curves, and the scales that keep its tables' colours steady."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.storage.shelf import Passes
from hmmstudio.core.table import Table
from hmmstudio.gui.widgets.colour_scale import ColourScale
from hmmstudio.gui.widgets.curves import Chart, Charts, Line

_FEW = 8


def _is_replay(one: Run, other: Run) -> bool:
    shared = min(len(one.frames), len(other.frames))
    options = {replace(each.training.options, iterations=1) for each in (one, other)}
    same_curve = np.array_equal(one.curve(0)[:shared], other.curve(0)[:shared])
    return one.offset == other.offset and len(options) == 1 and same_curve


def charts_of(run: Run, runs: Sequence[Run], iteration: int) -> Charts:
    """Other runs on the same text are overlaid, except this very run as it went another time."""
    others = [each for each in runs if each.same_text_as(run) and not _is_replay(each, run)]
    has_held_out = run.monitor.held_out is not None
    scale = run.training.text.tokens if has_held_out or run.training.text.tokens > 500 else 1

    def line(each: Run, figure: int, factor: float, name: str, colour: int | None, **style: object) -> Line:
        y = each.curve(figure) * factor
        return Line(name, each.offset + np.arange(len(y), dtype=float), y, colour, **style)  # type: ignore[arg-type]

    likelihoods = [line(each, 0, 1 / scale, "other runs" * (n == 0), 4) for n, each in enumerate(others)]
    likelihoods.append(line(run, 0, 1 / scale, "training text" if has_held_out else "this run", None))
    if run.training.options.hard:
        likelihoods.append(line(run, 1, 1 / scale, "best paths", 1, dashed=True))
    if has_held_out:
        likelihoods.append(line(run, 2, 1, "held-out (★ best)", 0, dashed=True, star=run.best_held_out))
    # Random starts are so poor that, with them in view, the differences between the runs would vanish.
    later = np.concatenate([each.y[1:][np.isfinite(each.y[1:])] for each in likelihoods])
    zoomed = others and iteration and len(later) > 1 and np.ptp(later)
    floor = float(later.min() - 0.1 * np.ptp(later)) if zoomed else None
    charts = [Chart("ln P per token" if scale > 1 else "log likelihood", likelihoods, floor)]
    if run.monitor.gold is not None:
        accuracies = [*(line(each, 3, 100, "", 4) for each in others), line(run, 3, 100, "", None)]
        charts.append(Chart("many-to-one %" if run.monitor.is_mapped else "accuracy %", accuracies))
    last = max(each.offset + len(each.frames) - 1 for each in (run, *others))
    return Charts(
        "iteration",
        charts,
        run.offset + iteration,
        (0, last if run.stopped else max(-(-last // 10) * 10, 10)),
    )


def steady_scale(run: Run, table: Table) -> ColourScale:
    highest = (
        1.0
        if table.unit == "probability"
        else run.training.text.tokens / min(len(run.training.first.tags), _FEW)
    )
    return ColourScale(0, highest, "" if table.shape[0] <= _FEW else "√")


def training_charts(passes: Passes) -> Charts:
    """Of gradient training."""
    x, (loss, accuracy) = np.arange(1.0, len(passes) + 1), np.array(passes).T
    charts = [Chart("loss per token", [Line("loss", x, loss)])]
    charts += [Chart("held-out accuracy %", [Line("accuracy", x, 100 * accuracy, 0)])] * bool(
        accuracy.min() >= 0
    )
    return Charts("pass through the training text", charts, span=(1, max(len(passes), 2)))
