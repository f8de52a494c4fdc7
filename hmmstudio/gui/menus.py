"""The menu bar, as a table of actions and their shortcuts."""

from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from hmmstudio import __version__
from hmmstudio.core.storage.lessons import bundled_lessons, read_lesson
from hmmstudio.core.storage.models import example_models
from hmmstudio.gui.dialogs.get_corpus import GetCorpus
from hmmstudio.gui.dialogs.models import NewModelDialog
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.file_actions import recent
from hmmstudio.gui.panels.panel import fill_numbers_menu
from hmmstudio.gui.widgets.controls import Handler, add_action, add_choices, label, live_menu
from hmmstudio.gui.widgets.layouts import row
from hmmstudio.gui.widgets.options_form import Dialog, form

if TYPE_CHECKING:
    from hmmstudio.gui.window import Window

Key = QKeySequence.StandardKey
Item = tuple[str, str | Key | None, Handler] | None  # None is a separator


def _actions(window: "Window") -> dict[str, list[Item]]:
    files, workspace, stage, lessons = window.files, window.workspace, window.stage, window.lessons
    return {
        "&File": [
            ("Open…", Key.Open, files.ask_open),
            ("Open a folder…", "Ctrl+Shift+O", partial(files.ask_open, folder=True)),
            ("Get a corpus…", None, lambda: GetCorpus(window, workspace)),
            None,
            ("Train a model…", "Ctrl+T", window.ask_train),
            ("New model by hand…", Key.New, lambda: NewModelDialog(window, workspace)),
            ("Tag a text…", None, files.ask_tag_text),
            (
                "Score another tagger's output…",
                None,
                lambda: ask_files(window, "Tagged output", partial(_score, window)),
            ),
            None,
            ("Save the project", Key.Save, window.keeper.save),
            ("Save the project as…", "Ctrl+Shift+S", window.keeper.ask_save),
            ("Save the model…", None, files.ask_save_model),
            ("Save the corpus…", None, files.ask_save_corpus),
            ("Export…", "Ctrl+E", lambda: stage.panel.export.showMenu()),
            None,
            ("Close the model", None, workspace.close_entry),
            ("Close the corpus", None, workspace.close_dataset),
            ("Quit", "Ctrl+Q", window.close),
        ],
        "&Edit": [
            ("Undo", Key.Undo, lambda: stage.panel.undo(redo=False)),
            ("Redo", Key.Redo, lambda: stage.panel.undo(redo=True)),
            None,
            ("Type or search", Key.Find, window.focus_text),
            ("Cancel the running job", "Ctrl+.", window.status.cancel_job),
        ],
        "&View": [
            *(
                (name.capitalize(), f"Ctrl+{n}", partial(stage.show_panel, name))
                for n, name in enumerate(stage.panels, 1)
            ),
            None,
            ("Back", "Alt+Left", stage.go_back),
            ("Show or hide the inspector", "Ctrl+I", window.toggle_inspector),
            ("Light or dark", "Ctrl+D", window.toggle_theme),
            ("Presentation mode", "F5", window.toggle_presentation),
        ],
        "&Play": [
            ("Play or pause", "Ctrl+Space", partial(window.drive, "play")),
            ("Step forward", "F8", partial(window.drive, "forward")),
            ("Step back", "F7", partial(window.drive, "back")),
            ("Rewind", "F6", partial(window.drive, "rewind")),
            ("Go to the end", "F9", partial(window.drive, "finish")),
            None,
            ("Next step of the lesson", "Ctrl+PgDown", lambda: lessons.go_to(lessons.step + 1)),
            ("Previous step of the lesson", "Ctrl+PgUp", lambda: lessons.go_to(lessons.step - 1)),
        ],
        "&Help": [("Keys", "F1", partial(_show_keys, window)), ("About", None, partial(_show_about, window))],
    }


def build(window: "Window") -> None:
    menus = {title: window.menuBar().addMenu(title) for title in _actions(window)}
    for title, items in _actions(window).items():
        for item in items:
            if item is None:
                menus[title].addSeparator()
                continue
            action = window.actions_by_name[item[0]] = add_action(menus[title], item[0], item[2])
            action.setShortcuts(
                []
                if item[1] is None
                else [QKeySequence(item[1])]
                if isinstance(item[1], str)
                else QKeySequence.keyBindings(item[1])
            )
            window.addAction(action)  # so that it still works while the menu bar is hidden
    place = menus["&File"].actions()[2]
    menus["&File"].insertMenu(place, live_menu(QMenu("Open recent", window), partial(_fill_recent, window)))
    menus["&File"].insertMenu(
        place, live_menu(QMenu("Open an example", window), partial(_fill_examples, window))
    )
    menus["&View"].addSeparator()
    live_menu(menus["&View"].addMenu("Side by side with"), partial(fill_split, window))
    live_menu(menus["&View"].addMenu("Numbers"), lambda menu: fill_numbers_menu(menu, window.workspace))


def _score(window: "Window", paths: list[str]) -> None:
    window.stage.show_panel("evaluate", {"page": "confusion"})
    window.stage.evaluate.score_file(paths)


def _fill_recent(window: "Window", menu: QMenu) -> None:
    for paths in recent():
        add_action(
            menu, ", ".join(PurePath(path).name for path in paths[:3]), partial(window.files.open, paths)
        )
    if not recent():
        add_action(menu, "Nothing yet", lambda: None, enabled=False)


def _fill_examples(window: "Window", menu: QMenu) -> None:
    for name in example_models():
        add_action(menu, name, partial(window.files.open, [f"example:{name}"]))


def fill_split(window: "Window", menu: QMenu) -> None:
    stage = window.stage
    others = {name: name.capitalize() for name in stage.panels if name != stage.current}
    add_choices(menu, {None: "One panel", **others}, stage.beside, stage.split_with)


def fill_lessons(window: "Window", menu: QMenu) -> None:
    topic = None
    for path in bundled_lessons():
        lesson = read_lesson(path)
        if lesson.topic != topic:
            topic = lesson.topic
            menu.addSeparator()
            add_action(menu, topic, lambda: None, enabled=False)
        add_action(menu, lesson.title, partial(window.lessons.open, path))
    menu.addSeparator()
    add_action(
        menu,
        "Open a lesson file…",
        lambda: ask_files(window, "Open a lesson", window.files.open, ["Lessons (*.toml)"]),
    )


def _show_keys(window: "Window") -> None:
    keys = [
        (name.removesuffix("…"), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        for name, action in window.actions_by_name.items()
    ]
    keys += [
        ("In any picture", "arrows move, Enter opens or pins, + − 0 zoom"),
        ("While presenting", "Space, Page Down and Page Up; Esc leaves"),
    ]
    rows = [(name, label(key, "muted")) for name, key in keys if key]
    Dialog(window, "Keys", None).fill(
        row(form(*rows[: len(rows) // 2]), form(*rows[len(rows) // 2 :]), spacing=32)
    )


def _show_about(window: "Window") -> None:
    text = (
        "Every number on screen traces back to its formula and its corpus lines. "
        "The sample corpus is model-written and model-labelled; each textbook example names its author."
    )
    Dialog(window, "About", None).fill(label(f"HMM Studio {__version__}", "figure"), label(text, wrap=True))
