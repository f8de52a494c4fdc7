"""Seeded random use of the whole window. HMMSTUDIO_ACTIONS=2000 makes it the long run."""

import os
import random
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QToolButton,
)

from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.storage.models import example_models
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.lessons import bundled_lessons
from hmmstudio.workspace.projects import load_project

CASES = sorted((Path(__file__).parents[1] / "cases").iterdir())
TEXTS = [
    "",
    "I want to race",
    "race/NOUN <b>that</b> &amp;",
    "*/VERB *",
    "2 3 1",
    "a b a",
    "किताब שלום",
    "0.5",
    "1/3",
    "-1",
    "N V",
    "\\",
    "(start)",
]
KEYS = [
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Return,
    Qt.Key.Key_Plus,
    Qt.Key.Key_Minus,
    Qt.Key.Key_5,
]
# Nothing here may download, and restyling a whole application is slow.
AVOIDED = ("Quit", "Get a corpus", "Light or dark", "Presentation")


class Monkey:
    def __init__(self, window, seed):
        self.window, self.random = window, random.Random(seed)

    def one_of(self, kind, scope=None):
        found = [
            each
            for each in (scope or self.window).findChildren(kind)
            if each.isVisible() and each.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def act(self):
        menus = [menu for menu in self.window.findChildren(QMenu) if menu.isVisible()]
        if menus and self.random.random() < 0.6:  # otherwise it stays open while something else happens
            self.from_menu(menus[0], refill=False)
            menus[0].close()
        if dialog := self.one_of(QDialog):
            return self.in_dialog(dialog)
        deeds = {
            self.button: 30,
            self.canvas: 16,
            self.text: 8,
            self.choice: 8,
            self.row: 5,
            self.slider: 3,
            self.link: 5,
            self.menu_bar: 6,
            self.open: 4,
            self.cancel: 3,
            self.lesson: 2,
            self.context_menu: 3,
        }
        return self.random.choices(list(deeds), list(deeds.values()))[0]()

    def in_dialog(self, dialog):
        if (
            isinstance(dialog, QFileDialog)
            or dialog.windowTitle() in ("Get a corpus", "Unsaved work", "Still working")
            or self.random.random() < 0.1
        ):
            return dialog.reject()
        if hasattr(dialog, "confirm") and self.random.random() < 0.4:
            return dialog.confirm.click()
        return self.random.choice([self.button, self.choice, self.text, self.row])(dialog)

    def from_menu(self, menu, refill=True):
        if refill:
            menu.aboutToShow.emit()
        if actions := [
            each
            for each in menu.actions()
            if each.isEnabled() and each.text() and not each.text().startswith(AVOIDED)
        ]:
            action = self.random.choice(actions)
            self.from_menu(action.menu()) if action.menu() else action.trigger()

    def button(self, scope=None):
        if button := self.one_of(QAbstractButton, scope):
            if not isinstance(button, QToolButton) or not button.menu():
                button.click()
            elif self.random.random() < 0.3:
                button.menu().popup(QPoint(50, 50))
            else:
                self.from_menu(button.menu())

    def canvas(self):
        if canvas := self.one_of(Canvas):
            point = QPoint(self.random.randrange(canvas.width()), self.random.randrange(canvas.height()))
            self.random.choice([QTest.mouseClick, QTest.mouseDClick])(
                canvas.viewport(), Qt.MouseButton.LeftButton, pos=point
            )
            for key in self.random.choices(KEYS, k=3):
                QTest.keyClick(canvas.editor or canvas, key)

    def context_menu(self):
        lattice = self.window.stage.decode.lattice
        if lattice.isVisible() and lattice.result:
            t = self.random.randrange(len(lattice.result.decoding.words))
            lattice.menu_wanted.emit(Cell(t, 0), QPoint(50, 50))

    def text(self, scope=None):
        if (field := self.one_of(QLineEdit, scope)) and field.objectName() != "qt_spinbox_lineedit":
            field.selectAll()
            field.insert(self.random.choice(TEXTS))

    def choice(self, scope=None):
        if (choice := self.one_of(Choice, scope)) and choice.count():
            choice.setCurrentIndex(self.random.randrange(choice.count()))
            choice.activated.emit(choice.currentIndex())

    def row(self, scope=None):
        if (table := self.one_of(SheetView, scope)) and table.model().rowCount():
            table.sortByColumn(
                self.random.randrange(table.model().columnCount()), Qt.SortOrder.AscendingOrder
            )
            table.selectRow(self.random.randrange(table.model().rowCount()))
            QTest.keyClick(table, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Down]))

    def slider(self):
        if slider := self.one_of(QSlider):
            slider.setValue(self.random.randint(0, slider.maximum()))

    def link(self):
        if links := list(self.window.inspector.links.values()):
            self.window.inspector.followed.emit(self.random.choice(links))

    def menu_bar(self):
        names = [name for name in self.window.actions_by_name if not name.startswith((*AVOIDED, "Export"))]
        self.window.actions_by_name[self.random.choice(names)].trigger()

    def open(self):
        self.window.files.open(
            [
                str(
                    self.random.choice(
                        self.random.choice(
                            [CASES, ["example:sample"], [f"example:{name}" for name in example_models()]]
                        )
                    )
                )
            ]
        )

    def cancel(self):
        self.window.status.cancel_job()

    def lesson(self):
        self.window.lessons.open(self.random.choice(bundled_lessons()))


def assert_nothing_is_stale(user):
    user.stage.learn.transport.pause()
    user.wait()
    stage, workspace = user.stage, user.workspace
    if stage.decode.isVisible() and (result := stage.decode.lattice.result):
        assert (
            result.decoding.model.vocabulary is workspace.model.vocabulary
            and result.scene.view == stage.decode.algorithms.value
        )
    if stage.model.tables.isVisible() and stage.model.tables.matrix.table:
        assert stage.model.tables.shown is workspace.model
    if stage.evaluate.isVisible() and (scored := stage.evaluate.scored):
        assert scored.named is None or (scored.named, scored.dataset.key) == (
            workspace.named_model,
            workspace.dataset.key,
        )
    if stage.corpus.isVisible() and workspace.dataset:
        assert stage.corpus.totals.text().startswith(f"{len(workspace.dataset.corpus):,} sentence")


def own_work(workspace):
    """In plain values, so that it can be set against a file."""
    own = [
        each
        for each in (*workspace.datasets, *workspace.models, *workspace.runs)
        if not workspace.is_lent(each)
    ]
    return described(own)


def described(items):
    """A corpus by its tags and its held-out part, a model by its first table, and a run by its length."""
    values = []
    for item in items:
        if hasattr(item, "history"):
            values.append((item.name, len(item.history)))
        elif hasattr(item, "model"):
            values.append((item.name, next(iter(item.model.tables().values()))().dense().tobytes()))
        else:
            values.append((item.title, len(item.edits), item.labels.tags, len(item.split.held_out)))
    return values


def work_in(path):
    project = load_project(path)
    return described([*project.datasets, *project.models, *project.runs])


def quit_and_stay(user, saved, path):
    """Whatever differs from the last save must be recoverable, and asked about. Returns what is saved now."""
    for each in (*user.window.findChildren(QDialog), *user.window.findChildren(QMenu)):
        each.close()
    user.controller.rest_wanted.emit()
    user.wait()
    present = own_work(user.workspace)
    if present == saved:
        return saved
    assert user.window.isWindowModified() and not user.window.close()
    assert user.dialog.windowTitle() in ("Unsaved work", "Unsaved lesson")
    user.answer("Cancel")
    user.wait_for_recovery_copy()
    assert work_in(user.window.keeper.recovery.copy) == present
    user.window.keeper.save_to(str(path))
    user.wait()
    assert work_in(path) == present and not user.window.isWindowModified()
    return present


def test_random_use_ends_in_no_exception_hang_stale_view_or_lost_work(user, tmp_path):
    monkey = Monkey(user.window, int(os.environ.get("HMMSTUDIO_SEED", 0)))
    saved = own_work(user.workspace)
    for done in range(int(os.environ.get("HMMSTUDIO_ACTIONS", 250))):
        monkey.act()
        QApplication.processEvents()
        if done % 3 == 0:
            QTest.qWait(10)
        if done % 20 == 0:
            assert_nothing_is_stale(user)
        if done % 25 == 24:
            saved = quit_and_stay(user, saved, tmp_path / "random.hmmstudio")
    user.open("example:sample")
    user.controller.train("crf", {"passes": 10_000})
    QTest.qWait(50)
    assert (
        user.controller.jobs.unfinished
    )  # the fixture now closes the window, and checks that no thread is left
