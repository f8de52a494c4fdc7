"""Light and dark, type sizes and icons."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from hmmstudio.core.files import RESOURCES

GRID = 8


@dataclass(frozen=True)
class Theme:
    """Colours by their job. The style sheet uses the same names."""

    name: str
    window: str
    surface: str
    text: str
    muted: str
    faint: str
    line: str
    accent: str  # the best path and the selection, and nothing else
    soft: str
    second: str  # whatever is compared with the best path
    ramp: tuple[str, ...]
    quiet_ramp: tuple[str, ...]  # the diagonal of a confusion matrix, and negative weights
    series: tuple[str, ...]


LIGHT = Theme(
    "light", "#f4f5f8", "#ffffff", "#1b2130", "#5d6679", "#b4bbc9", "#dfe3ea", "#cf440c", "#ffece0", "#1f6fb5",
    ("#e3f1f6", "#4a9bc4", "#14286e"), ("#eeece8", "#a09a90", "#45403a"),
    ("#1f6fb5", "#1b8a6b", "#8a5cb8", "#a67c00", "#5d6679"),
)  # fmt: skip
DARK = Theme(
    "dark", "#13161c", "#1c2028", "#e6e9ef", "#9aa3b5", "#555e70", "#313846", "#ff9050", "#40291e", "#6db8f2",
    ("#212e4a", "#3b86b4", "#cdf0f2"), ("#35332f", "#837e75", "#dedad2"),
    ("#6db8f2", "#4fcfa6", "#c29bea", "#e0bd4a", "#9aa3b5"),
)  # fmt: skip
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def current() -> Theme:
    """The theme in use."""
    return THEMES[_application().property("theme") or "light"]


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application


@cache
def _base_size() -> float:
    return max(QApplication.font().pointSizeF(), 9.5)


def presentation_scale(screen: QSize) -> float:
    """Type takes the same share of any projector's picture, so the back row reads them all alike."""
    return round(min(max(min(screen.width() / 900, screen.height() / 640), 1.2), 2.0), 1)


def apply(name: str, scale: float = 1.0) -> None:
    """Switch the whole application to a theme, with its type enlarged by `scale`."""
    application = _application()
    theme = THEMES[name]
    if (application.property("theme"), application.property("scale")) == (name, scale):
        return
    if application.property("theme") is None:
        application.setStyle("Fusion")
    application.setProperty("theme", name)
    application.setProperty("scale", scale)
    size = _base_size() * scale
    typeface = application.font()
    typeface.setPointSizeF(size)
    typeface.setFeature(QFont.Tag("tnum"), 1)
    application.setStyleSheet("")  # with one in place, fonts and palettes do not reach existing widgets
    application.setFont(typeface)
    application.setPalette(_palette(theme))
    sizes = {
        "small": round(size * 0.9, 1),
        "large": round(size * 1.35, 1),
        "icons": (RESOURCES / "icons").as_posix(),
    }
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.safe_substitute(asdict(theme), **sizes))


@contextmanager
def suspended() -> Iterator[None]:
    """Under a style sheet, Qt restyles a widget each time it moves into a layout. Building without is quicker."""
    application = _application()
    sheet = application.styleSheet()
    application.setStyleSheet("")
    try:
        yield
    finally:
        application.setStyleSheet(sheet)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.surface, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette


@cache
def icon(name: str, colour: str, checked_colour: str | None = None) -> QIcon:
    """One of the studio's own icons, in these colours."""
    result = QIcon()
    for state, shade in ((QIcon.State.Off, colour), (QIcon.State.On, checked_colour or colour)):
        source = (
            (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8").replace("currentColor", shade)
        )
        pixmap = QPixmap(96, 96)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(QByteArray(source.encode())).render(painter)
        result.addPixmap(pixmap, QIcon.Mode.Normal, state)
    return result
