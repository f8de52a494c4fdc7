"""Text with mathematics in it, as rich text: what stands between $ signs is LaTeX, and all else stays plain."""

import html
import re
from functools import lru_cache

from PySide6.QtCore import QBuffer, QByteArray, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from hmmstudio.core.notation import visible

# The first $ follows no letter and the last no space, so that "PRP$ and WP$" and "$5 or $6" stay as they are.
_MATHEMATICS = re.compile(r"(?<![\w$])\$(?!\s)([^$]{1,300})(?<!\s)\$(?![\w$])")
_AXIS = 0.25  # of the size, above the baseline. Qt centres a picture on the line, so this is made its centre
_ENLARGED = 1.2  # the mathematical typeface looks small beside the window's


def rich_text(text: str, widget: QWidget, colour: str, room: float) -> str:
    """In the widget's size of type. A formula wider than `room` pixels is shrunk to fit."""
    size = _ENLARGED * widget.fontInfo().pixelSize()
    parts = _MATHEMATICS.split(visible(text))
    written = [html.escape(part) for part in parts]
    for number in range(1, len(parts), 2):
        picture = _picture(parts[number], size, colour, round(room), widget.devicePixelRatioF())
        written[number] = picture or f"${written[number]}$"
    return "".join(written)


@lru_cache(256)
def _picture(latex: str, size: float, colour: str, room: int, pixel_ratio: float) -> str | None:
    """An <img> that holds its own pixels; None if the LaTeX cannot be set."""
    import ziamath

    ziamath.config.svg2 = False  # Qt reads only the older SVG
    try:
        drawing = ziamath.Latex(latex, size=size, inline=True, color=colour).svg()
    except Exception:  # its parser has an unrelated class for each kind of mistake
        return None
    renderer = QSvgRenderer(QByteArray(drawing.encode()))
    box = renderer.viewBoxF()  # its baseline is at y = 0
    middle = -_AXIS * size
    reach = max(middle - box.top(), box.bottom() - middle)
    renderer.setViewBox(QRectF(box.left(), middle - reach, box.width(), 2 * reach))
    natural = renderer.viewBoxF().size()
    if natural.isEmpty():
        return None
    shown = (natural * min(room / natural.width(), 1)).toSize()
    image = QImage(shown * pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        return None
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(image.rect()))
    png = QBuffer()
    image.save(png, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{png.data().toBase64().toStdString()}"
    return f"<img src='{source}' width='{shown.width()}' height='{shown.height()}' style='vertical-align:middle'>"
