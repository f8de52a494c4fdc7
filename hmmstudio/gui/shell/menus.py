"""The menu bar, as a table of actions and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from hmmstudio.core.storage.models import example_models
from hmmstudio.gui.shell.file_actions import FileActions, recent
from hmmstudio.gui.shell.stage import Stage
from hmmstudio.gui.widgets.controls import Handler, add_action, add_choices, label, live_menu
from hmmstudio.gui.widgets.layouts import row
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.version import __version__
from hmmstudio.workspace.lessons import bundled_lessons, read_lesson


class Command(NamedTuple):
    text: str
    handler: Handler
    shortcut: str | QKeySequence.StandardKey | None = None  # "A; B" gives two, and menus show the first


class Submenu(NamedTuple):
    text: str
    fill: Callable[[QMenu], object]


class Group(NamedTuple):
    """A submenu that never changes, so its commands can have shortcuts."""

    text: str
    items: list["MenuItem"]


MenuItem = Command | Submenu | Group | None  # None is a separator


def build(window: QMainWindow, menus: dict[str, list[MenuItem]]) -> dict[str, QAction]:
    """Returns the commands' actions, by their text."""
    actions: dict[str, QAction] = {}
    for title, items in menus.items():
        actions |= _fill(window, window.menuBar().addMenu(title), items)
    return actions


def _fill(window: QMainWindow, menu: QMenu, items: list[MenuItem]) -> dict[str, QAction]:
    actions: dict[str, QAction] = {}
    for item in items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, Submenu):
            live_menu(menu.addMenu(item.text), item.fill)
        elif isinstance(item, Group):
            actions |= _fill(window, menu.addMenu(item.text), item.items)
        else:
            action = actions[item.text] = add_action(menu, item.text, item.handler)
            if item.shortcut is not None:
                action.setShortcuts(_keys(item.shortcut))
            window.addAction(action)  # so that it still works while the menu bar is hidden
    return actions


def _keys(shortcut: str | QKeySequence.StandardKey) -> list[QKeySequence]:
    if isinstance(shortcut, str):
        return QKeySequence.listFromString(shortcut)
    return QKeySequence.keyBindings(shortcut)


def fill_recent(files: FileActions, menu: QMenu) -> None:
    for paths in recent():
        add_action(menu, ", ".join(PurePath(path).name for path in paths[:3]), partial(files.open, paths))
    if not recent():
        add_action(menu, "Nothing yet", lambda: None, enabled=False)


def fill_examples(files: FileActions, menu: QMenu) -> None:
    for name in example_models():
        add_action(menu, name, partial(files.open, [f"example:{name}"]))


def fill_split(stage: Stage, menu: QMenu) -> None:
    others = {name: name.capitalize() for name in stage.panels if name != stage.current}
    add_choices(menu, {None: "One panel", **others}, stage.beside, stage.split_with)


def fill_lessons(files: FileActions, menu: QMenu) -> None:
    topic = None
    for path in bundled_lessons():
        lesson = read_lesson(path)
        if lesson.topic != topic:
            topic = lesson.topic
            menu.addSeparator()
            add_action(menu, topic, lambda: None, enabled=False)
        add_action(menu, lesson.title, partial(files.open, [str(path)]))
    menu.addSeparator()


def show_keys(window: QWidget, actions: dict[str, QAction]) -> None:
    keys = [
        (name.removesuffix("…"), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        for name, action in actions.items()
    ]
    keys += [
        ("In any picture", "arrows move, Enter opens or pins, + − 0 zoom"),
        ("While presenting", "Space, Page Down and Page Up; Esc leaves"),
    ]
    rows = [(name, label(key, "muted")) for name, key in keys if key]
    half = len(rows) // 2
    Dialog(window, "Keys", None).fill(row(form(*rows[:half]), form(*rows[half:]), spacing=32))


def show_about(window: QWidget) -> None:
    text = (
        "Every number on screen traces back to its formula and its corpus lines. "
        "The sample corpus is model-written and model-labelled; each textbook example names its author."
    )
    Dialog(window, "About", None).fill(label(f"HMM Studio {__version__}", "figure"), label(text, wrap=True))
