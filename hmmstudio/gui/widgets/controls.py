"""Small controls in the studio's style. Text given to any of them stays plain text."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QToolButton,
    QWidget,
)

from hmmstudio.core.notation import shortened
from hmmstudio.gui import theme

Widget = TypeVar("Widget", bound=QWidget)
Handler = Callable[[], object]


def with_role(widget: Widget, role: str) -> Widget:
    """The role chooses the widget's look in the style sheet."""
    widget.setProperty("role", role)
    return widget


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def check_box(text: str, checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box


def tip(text: str) -> str:
    """A tooltip takes markup if it sees any, so it is always given markup, with the text escaped."""
    if not text:
        return ""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def key_name(keys: str) -> str:
    """Keys as this system writes them: Ctrl+F is ⌘F on a Mac. Every hint names its keys through this."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def no_mnemonic(text: str) -> str:
    """Qt would take & for a shortcut's mark, and a tab for the start of its keys."""
    return text.replace("&", "&&").replace("\t", " ")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text, never markup."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(40)  # or one long word would widen the whole window
    return with_role(widget, role)


def button(text: str, handler: Handler | None = None, role: str = "", hint: str = "") -> QToolButton:
    """A text button; `hint` is its tooltip."""
    widget = with_role(QToolButton(), role)
    widget.setText(no_mnemonic(text))
    widget.setToolTip(tip(hint))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if handler is not None:
        widget.clicked.connect(lambda: handler())
    return widget


class IconButton(QToolButton):
    """Its icon follows the theme, and its name is its tooltip."""

    def __init__(self, icon: str, name: str, handler: Handler | None = None, role: str = "icon") -> None:
        super().__init__()
        with_role(self, role).setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_as(icon, name)
        if handler is not None:
            self.clicked.connect(lambda: handler())

    def show_as(self, icon: str, name: str) -> None:
        self._icon = icon
        self.setAccessibleName(name)
        self.setToolTip(name)
        self._restyle()

    def _restyle(self) -> None:
        colours = theme.current()
        role = self.property("role")
        colour = {"primary": colours.surface, "rail": colours.muted}.get(role, colours.text)
        self.setIcon(theme.icon(self._icon, colour, colours.accent))
        scale = 1.1
        if role == "rail":
            scale = 1.4
        self.setIconSize(QSize(1, 1) * round(self.fontMetrics().height() * scale))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (
            QEvent.Type.PaletteChange,
            QEvent.Type.FontChange,
            QEvent.Type.StyleChange,
        ) and hasattr(self, "_icon"):
            self._restyle()
        super().changeEvent(event)


def menu_button(text: str, fill: Callable[[QMenu], object]) -> QToolButton:
    """The menu is filled each time that it opens, so it is never stale."""
    widget = button(text, role="menu")
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setMenu(live_menu(QMenu(widget), fill))
    return widget


def live_menu(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """Emptied and filled again each time that it opens."""

    def refill() -> None:
        menu.clear()
        for stale in [*menu.findChildren(QMenu), *menu.findChildren(QActionGroup)]:
            stale.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def add_action(
    menu: QMenu, text: str, handler: Handler, checked: bool | None = None, enabled: bool = True
) -> QAction:
    """It has a tick box unless `checked` is None."""
    action = menu.addAction(no_mnemonic(text))
    action.triggered.connect(lambda: handler())
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setEnabled(enabled)
    return action


def add_choices(
    menu: QMenu, choices: Mapping[Any, str], chosen: object, handler: Callable[[Any], object]
) -> None:
    """Exclusive entries, then a separator. The handler gets the key."""
    group = QActionGroup(menu)
    for key, text in choices.items():
        group.addAction(add_action(menu, text, partial(handler, key), key == chosen))
    menu.addSeparator()


def search_field(placeholder: str, handler: Handler) -> QLineEdit:
    """The handler is called at every change."""
    field = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
    field.setAccessibleName(placeholder)
    field.setMinimumWidth(120)
    field.textChanged.connect(lambda: handler())
    return field


class Choice(QComboBox):
    """A drop-down whose `chosen` fires only for the user's own choices."""

    chosen = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        self.set_choices(choices or {})
        self.activated.connect(lambda _: self.chosen.emit(self.value))

    def set_choices(self, choices: Mapping[Any, str], value: object = None) -> None:
        """Texts by key, and the key to choose."""
        self._keys = list(choices)
        self.clear()
        self.addItems([shortened(text, 47) for text in choices.values()])
        self.set_value(value)

    @property
    def value(self) -> Any:
        """The chosen key."""
        if not self._keys:
            return None
        return self._keys[self.currentIndex()]

    def set_value(self, value: object) -> None:
        """Choose this key, or else the first."""
        if value in self._keys:
            self.setCurrentIndex(self._keys.index(value))
        else:
            self.setCurrentIndex(0)


class Segments(QFrame):
    """A few exclusive choices, all in view."""

    chosen = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        with_role(self, "segments").setAccessibleName(name)
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(2, 2, 2, 2)
        self._layout.setSpacing(0)
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(lambda _: self.chosen.emit(self.value))
        self.buttons: dict[Any, QToolButton] = {}
        self.set_choices(choices or {})

    def set_choices(self, choices: Mapping[Any, str], value: object = None) -> None:
        """Texts by key, and the key to choose."""
        if value is None:
            value = self.value
        if list(choices) != list(self.buttons):
            for stale in self.buttons.values():
                self._group.removeButton(stale)
                stale.hide()
                stale.deleteLater()
            self.buttons = {key: button("") for key in choices}
            for each in self.buttons.values():
                each.setCheckable(True)
                self._group.addButton(each)
                self._layout.addWidget(each)
        for key, text in choices.items():
            self.buttons[key].setText(no_mnemonic(text))
        self.set_value(value)

    @property
    def value(self) -> Any:
        """The chosen key."""
        return next((key for key, each in self.buttons.items() if each.isChecked()), None)

    def set_value(self, value: object) -> None:
        """Choose this key, or else the first."""
        if self.buttons:
            self.buttons.get(value, next(iter(self.buttons.values()))).setChecked(True)


class Notice(QFrame):
    """A message in place, with buttons for what to do about it. Hidden while it has none."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self._layout = QHBoxLayout(with_role(self, "notice"))
        self._layout.setContentsMargins(12, 6, 8, 6)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._layout.addWidget(self.message, 1)
        self.remedies: list[QToolButton] = []
        if closable:
            self._layout.addWidget(IconButton("close", "Dismiss", self.say))
        self.hide()

    def say(self, message: str = "", remedies: Iterable[tuple[str, Handler]] = ()) -> None:
        """Each remedy is a button's text and its handler. No message hides the notice."""
        for stale in self.remedies:
            stale.hide()
            stale.deleteLater()
        self.remedies = [button(text, handler) for text, handler in remedies]
        for place, each in enumerate(self.remedies, 1):
            self._layout.insertWidget(place, each)
        self.message.setText(shortened(message, 700))
        self.setVisible(bool(message))
