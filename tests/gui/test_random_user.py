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

from hmmstudio.core.storage.lessons import bundled_lessons
from hmmstudio.core.storage.models import example_models
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice
from hmmstudio.gui.widgets.sheet_view import SheetView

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
        for menu in self.window.findChildren(QMenu):
            if menu.isVisible():
                self.from_menu(menu)
                menu.close()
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
            self.lesson: 1,
        }
        return self.random.choices(list(deeds), list(deeds.values()))[0]()

    def in_dialog(self, dialog):
        if (
            isinstance(dialog, QFileDialog)
            or dialog.windowTitle() in ("Get a corpus", "Unsaved work")
            or self.random.random() < 0.1
        ):
            return dialog.reject()
        if hasattr(dialog, "confirm") and self.random.random() < 0.4:
            return dialog.confirm.click()
        return self.random.choice([self.button, self.choice, self.text, self.row])(dialog)

    def from_menu(self, menu):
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
            self.from_menu(button.menu()) if isinstance(
                button, QToolButton
            ) and button.menu() else button.click()

    def canvas(self):
        if canvas := self.one_of(Canvas):
            point = QPoint(self.random.randrange(canvas.width()), self.random.randrange(canvas.height()))
            self.random.choice([QTest.mouseClick, QTest.mouseDClick])(
                canvas.viewport(), Qt.MouseButton.LeftButton, pos=point
            )
            for key in self.random.choices(KEYS, k=3):
                QTest.keyClick(canvas.editor or canvas, key)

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
            and result.scene.view == stage.decode.views.value
        )
    if stage.model.tables.isVisible() and stage.model.tables.matrix.table:
        assert stage.model.tables._shown is workspace.model
    if stage.evaluate.isVisible() and (scored := stage.evaluate.scored):
        assert scored.entry in (workspace.entry, None) and scored.dataset.key == workspace.dataset.key
    if stage.corpus.isVisible() and workspace.dataset:
        assert stage.corpus.totals.text().startswith(f"{len(workspace.dataset.corpus):,} sentence")


def test_random_use_ends_in_no_exception_hang_or_stale_view(user):
    monkey = Monkey(user.window, int(os.environ.get("HMMSTUDIO_SEED", 0)))
    for done in range(int(os.environ.get("HMMSTUDIO_ACTIONS", 250))):
        monkey.act()
        QApplication.processEvents()
        if done % 3 == 0:
            QTest.qWait(10)
        if done % 20 == 0:
            assert_nothing_is_stale(user)
    user.open("example:sample")
    user.workspace.train("crf", {"passes": 10_000})
    QTest.qWait(50)
    assert user.workspace.jobs.is_running(
        "train"
    )  # the fixture now closes the window, and checks that no thread is left
