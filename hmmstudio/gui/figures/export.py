"""Any figure to PNG, SVG, PDF or the clipboard: whole, and on white."""

import math

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import PathLike, atomic_write
from hmmstudio.core.notation import visible
from hmmstudio.core.storage.export.tables import extension
from hmmstudio.gui.figures.drawing import Figure, mirror
from hmmstudio.gui.theme import LIGHT

FIGURE_FORMATS = ("png", "svg", "pdf")
MAX_SIDE = 30_000
MAX_PIXELS = 120_000_000
_DPI = 96


def _whole(figure: Figure) -> QSizeF:
    figure.fit(None)
    size = figure.size()
    if max(size.width(), size.height()) > MAX_SIDE or size.width() * size.height() > MAX_PIXELS:
        raise StudioError(
            "This is too large for one picture. Narrow it with a search, or export it as a table."
        )
    return size


def _render(figure: Figure, device: QPaintDevice, size: QSizeF, scale: float = 1.0) -> None:
    area = QRectF(QPointF(0, 0), size)
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.scale(scale, scale)
        painter.fillRect(area.adjusted(0, 0, 1, 1), QColor(LIGHT.surface))
        if figure.is_mirrored:
            mirror(painter, size.width())
        figure.paint(painter, area, LIGHT)


def picture(figure: Figure, scale: float = 2.0) -> QImage:
    """Enlarged by `scale`, unless that would make it too large."""
    size = _whole(figure)
    wanted = size * scale
    if wanted.width() * wanted.height() >= MAX_PIXELS / 4 or max(wanted.width(), wanted.height()) >= MAX_SIDE:
        scale = 1.0
    pixels = QSize(math.ceil(size.width() * scale), math.ceil(size.height() * scale))
    image = QImage(pixels, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.surface))
    _render(figure, image, size, scale)
    return image


def figure_bytes(figure: Figure, format: str) -> bytes:
    """The content of a file in one of FIGURE_FORMATS."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if format == "png":
        picture(figure).save(buffer, "PNG")  # type: ignore[call-overload]
    elif format == "svg":
        size = _whole(figure)
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(_DPI)
        generator.setSize(size.toSize())
        generator.setViewBox(QRectF(QPointF(0, 0), size))
        generator.setTitle(visible(figure.title))
        generator.setDescription("Made with HMM Studio")
        _render(figure, generator, size)
    else:
        size = _whole(figure)
        writer = QPdfWriter(buffer)
        writer.setResolution(_DPI)
        writer.setTitle(visible(figure.title))
        writer.setPageSize(
            QPageSize(
                size * (72 / _DPI), QPageSize.Unit.Point, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch
            )
        )
        writer.setPageMargins(QMarginsF())
        _render(figure, writer, size)
    return bytes(buffer.data().data())


def save_figure(figure: Figure, path: PathLike) -> None:
    """The extension chooses the format."""
    if extension(path) not in FIGURE_FORMATS:
        raise StudioError(f"A picture can be saved as {', '.join('.' + each for each in FIGURE_FORMATS)}.")
    data = figure_bytes(figure, extension(path))
    with atomic_write(path) as stream:
        stream.write(data)
