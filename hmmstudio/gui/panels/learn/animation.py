"""A run as an animated GIF: its likelihood curve above its tables."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from hmmstudio.core import notation, progress
from hmmstudio.core.files import atomic_write
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, Type, pen
from hmmstudio.gui.panels.learn.charts import likelihood_chart
from hmmstudio.gui.panels.learn.player import Moment, Still
from hmmstudio.gui.panels.learn.tables import table_figures
from hmmstudio.gui.theme import LIGHT
from hmmstudio.workspace.run import Run

_WIDTH = 900
_HEIGHT = 600
_MOST_FRAMES = 40
_MOST_TURNED = 12  # states; with more, A and B do not fit one above the other
_COLOURS = 200
_MILLISECONDS = 260
_FIRST_MILLISECONDS = 1200
_LAST_MILLISECONDS = 3000


def save_animation(run: Run, path: str) -> None:
    from PIL import Image

    def pictures() -> Iterator[Image.Image]:
        last = run.last
        for iteration in _chosen_iterations(last):
            progress.report("Drawing the animation", iteration / (last + 1))
            image = _frame(Still.recomputed(Moment(run, iteration)), last)
            yield Image.frombytes("RGB", (_WIDTH, _HEIGHT), bytes(image.constBits()))

    first, *rest = (each.quantize(_COLOURS, dither=Image.Dither.NONE) for each in pictures())
    durations = [_FIRST_MILLISECONDS] + [_MILLISECONDS] * len(rest)
    durations[-1] = _LAST_MILLISECONDS
    with atomic_write(path) as stream:
        first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _chosen_iterations(last: int) -> list[int]:
    """Of a long run, the early ones lie closer together, because most happens there."""
    if last < _MOST_FRAMES:
        return list(range(last + 1))
    skipped = np.linspace(0, 1, _MOST_FRAMES) ** 3 * (last + 1 - _MOST_FRAMES)
    return [frame + round(extra) for frame, extra in enumerate(skipped.tolist())]


def _turns_b(run: Run) -> bool:
    return run.shown.names_states and len(run.training.first.tags) <= _MOST_TURNED


def _boxes(run: Run) -> tuple[QRectF, list[QRectF]]:
    """For the curve, and for each table."""
    if _turns_b(run):
        half = _HEIGHT / 2
        curve = QRectF(0, 0, 0.42 * _WIDTH, half)
        return curve, [QRectF(curve.topRight(), QPointF(_WIDTH, half)), QRectF(0, half, _WIDTH, half)]
    curve = QRectF(0, 0, _WIDTH, 0.3 * _HEIGHT)
    count = len(run.shown.templates)
    width = _WIDTH / count
    return curve, [QRectF(n * width, curve.bottom(), width, _HEIGHT - curve.bottom()) for n in range(count)]


def _frame(still: Still, last: int) -> QImage:
    image = QImage(_WIDTH, _HEIGHT, QImage.Format.Format_RGB888)
    image.fill(QColor(LIGHT.surface))
    curve, tables = _boxes(still.moment.run)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_curve(painter, curve, still.moment, last)
        for box, figure in zip(tables, table_figures(still, _turns_b(still.moment.run)), strict=True):
            painter.save()
            painter.translate(box.topLeft())
            figure.fit(box.size())
            figure.paint(painter, QRectF(QPointF(0, 0), box.size()), LIGHT)
            painter.restore()
    return image


def _paint_curve(painter: QPainter, room: QRectF, moment: Moment, last: int) -> None:
    run = moment.run
    chart = likelihood_chart(run, [])
    values = chart.lines[0].y[: last + 1]
    low = float(values.min())
    high = float(values.max())
    box = room.adjusted(84, 48, -24, -30)
    title = f"Baum-Welch, iteration {run.offset + moment.iteration}"
    Type(1.1, bold=True).draw(painter, QRectF(8, 0, room.width(), 30), title, LIGHT.text, LEFT)
    small = Type(0.92)
    small.draw_upright(painter, QRectF(4, 30, 18, room.height() - 40), chart.axis, LIGHT.muted)
    for value, y in ((high, box.top()), (low, box.bottom())):
        small.draw(
            painter, QRectF(0, y - 8, box.left() - 8, 16), notation.number(value, 3), LIGHT.muted, RIGHT
        )
    below = QRectF(box.left(), box.bottom() + 4, box.width(), 18)
    small.draw(painter, below, str(run.offset), LIGHT.muted, LEFT)
    small.draw(painter, below, "iteration", LIGHT.muted)
    small.draw(painter, below, str(run.offset + last), LIGHT.muted, RIGHT)

    xs = np.linspace(box.left(), box.right(), last + 1)
    ys = np.interp(values, [low, high], [box.bottom(), box.top()])
    points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)][: moment.iteration + 1]
    painter.setPen(pen(LIGHT.faint))
    painter.drawPolyline(QPolygonF([box.topLeft(), box.bottomLeft(), box.bottomRight()]))
    painter.setPen(pen(LIGHT.accent, 2.5))
    painter.drawPolyline(QPolygonF(points))
    painter.setBrush(QColor(LIGHT.accent))
    painter.drawEllipse(points[-1], 3, 3)
