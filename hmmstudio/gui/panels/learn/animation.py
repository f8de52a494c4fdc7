"""A run as an animated GIF: its likelihood curve above its tables."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from hmmstudio.core import notation, progress
from hmmstudio.core.files import atomic_write
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, Type, pen
from hmmstudio.gui.figures.matrix_figure import MatrixFigure, MatrixStyle
from hmmstudio.gui.panels.learn.charts import steady_scale
from hmmstudio.gui.theme import LIGHT
from hmmstudio.workspace.history import Measure
from hmmstudio.workspace.run import Run

_WIDTH = 960
_HEIGHT = 640
_CURVE = 190  # pixels of the height
_MOST_FRAMES = 100
_MILLISECONDS = 300


def save_animation(run: Run, path: str) -> None:
    from PIL import Image

    def pictures() -> Iterator[Image.Image]:
        count = len(run.frames)
        evenly_spread = np.linspace(0, count - 1, min(count, _MOST_FRAMES)).round().astype(int)
        for iteration in evenly_spread.tolist():
            progress.report("Drawing the animation", iteration / count)
            image = _frame(run, iteration, count)
            yield Image.frombytes("RGB", (_WIDTH, _HEIGHT), bytes(image.constBits())).quantize(
                dither=Image.Dither.NONE
            )

    first, *rest = pictures()
    with atomic_write(path) as stream:
        first.save(
            stream,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=[_MILLISECONDS] * len(rest) + [2000],
            loop=0,
        )


def _frame(run: Run, iteration: int, count: int) -> QImage:
    image = QImage(_WIDTH, _HEIGHT, QImage.Format.Format_RGB888)
    image.fill(QColor(LIGHT.surface))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_curve(painter, run, iteration, count)
        room = QSizeF(_WIDTH / len(run.templates), _HEIGHT - _CURVE)
        painter.translate(0, _CURVE)
        for table in filter(None, (run.table(name, iteration) for name in run.templates)):
            figure = MatrixFigure(table, MatrixStyle(scale=steady_scale(run, table), compact=True))
            figure.fit(room)
            figure.paint(painter, QRectF(QPointF(0, 0), room), LIGHT)
            painter.translate(room.width(), 0)
    return image


def _paint_curve(painter: QPainter, run: Run, iteration: int, count: int) -> None:
    values = run.curve(Measure.LOG_LIKELIHOOD)[:count]
    low = float(values.min())
    high = float(values.max())
    box = QRectF(110, 44, _WIDTH - 140, _CURVE - 74)
    small = Type(0.85)
    title = f"Baum-Welch, iteration {run.offset + iteration}: log likelihood {notation.number(values[iteration], 6)}"
    Type(1.1, bold=True).draw(painter, QRectF(8, 8, _WIDTH, 28), title, LIGHT.text, LEFT)
    for value, y in ((high, box.top()), (low, box.bottom())):
        small.draw(
            painter, QRectF(0, y - 8, box.left() - 8, 16), notation.number(value, 5), LIGHT.muted, RIGHT
        )
    small.draw(
        painter,
        QRectF(box.left(), box.bottom() + 4, box.width(), 18),
        f"iteration, {run.offset} to {run.offset + count - 1}",
        LIGHT.muted,
    )
    points = [
        QPointF(
            box.left() + box.width() * n / max(count - 1, 1),
            box.bottom() - box.height() * (value - low) / (high - low or 1),
        )
        for n, value in enumerate(values)
    ]
    for stroke, line in (
        (pen(LIGHT.faint), [box.topLeft(), box.bottomLeft(), box.bottomRight()]),
        (pen(LIGHT.accent, 2.5), points[: iteration + 1]),
    ):
        painter.setPen(stroke)
        painter.drawPolyline(QPolygonF(line))
    painter.setBrush(QColor(LIGHT.accent))
    painter.drawEllipse(points[iteration], 3, 3)
