"""What macOS and Windows do otherwise than Linux, imitated through Qt."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTranslator
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from hmmstudio.gui.widgets.canvas import Canvas

KEPT_BY_MACOS = "Ctrl+Space; Meta+Space; Ctrl+Tab; Ctrl+H; Ctrl+M; Ctrl+`; Ctrl+Alt+D; F11"


def test_every_command_shows_keys_that_reach_it_on_a_mac(user):
    kept = QKeySequence.listFromString(KEPT_BY_MACOS)
    assert [name for name, action in user.window.actions_by_name.items() if action.shortcut() in kept] == []
    assert not user.window.actions_by_name["Play or pause"].shortcut().isEmpty()


class MacKeys(QTranslator):
    def isEmpty(self):
        return False

    def translate(self, context, text, *_):
        return {"Ctrl": "⌘", "Alt": "⌥", "Shift": "⇧"}.get(text, text)


def test_hints_name_keys_as_the_system_does(user, request):
    translator = MacKeys()
    QApplication.installTranslator(translator)
    try:
        window = request.getfixturevalue("second_window").window
        window.start_labelling()
    finally:
        QApplication.removeTranslator(translator)
    hints = [widget.toolTip() for widget in window.findChildren(QWidget)]
    hints += [label.text() for label in window.findChildren(QLabel)]
    assert [hint for hint in hints if "Ctrl" in hint or "Alt+" in hint or "Shift+" in hint] == []
    assert set("⌥⇧") <= set("".join(hints))


def turn_wheel(canvas, delta):
    event = QWheelEvent(
        QPointF(9, 9), QPointF(9, 9), QPoint(), QPoint(0, delta), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.ControlModifier, Qt.ScrollPhase.ScrollUpdate, False,
    )  # fmt: skip
    QApplication.sendEvent(canvas.viewport(), event)


def test_a_notch_zooms_as_far_on_a_trackpad_as_on_a_wheel(user):
    for panel in ("decode", "model"):
        canvases = [each for each in user.show(panel).findChildren(Canvas) if each.isVisible()]
        canvas = max(canvases, key=Canvas.height)
        turn_wheel(canvas, 120)
        by_wheel = canvas.figure.size().width() * canvas._scale
        turn_wheel(canvas, -120)
        assert canvas.figure.size().width() * canvas._scale < by_wheel * 0.9
        for _ in range(30):
            turn_wheel(canvas, 4)
        assert canvas.figure.size().width() * canvas._scale == pytest.approx(by_wheel, rel=0.01)


LAUNCH_ON_A_MAC = """
import json, os, sys
from importlib.metadata import EntryPoint
from PySide6.QtGui import QFileOpenEvent, QFontInfo
from hmmstudio.gui.figures.drawing import Type
from hmmstudio.gui.shell import application, desktop
from hmmstudio.gui.shell.file_actions import FileActions

opened = []

def from_finder(*names):
    for name in names:
        qApp.sendEvent(qApp, QFileOpenEvent(os.path.abspath(name)))

def introduce(app):
    desktop.introduce(app)
    from_finder(sys.orig_argv[1], "first.txt")

def record(self, paths, *options):
    opened.append([os.path.basename(path) for path in paths])
    if len(opened) == 1:
        from_finder("train.txt", "test.txt")
        return
    sizes = [Type().size, QFontInfo(qApp.font()).pixelSize(), round(qApp.font().pointSizeF())]
    seen = dict(opened=opened, sizes=sizes, names=[qApp.applicationName(), qApp.desktopFileName()])
    with open("seen.json", "w") as stream:
        json.dump(seen | {"has_icon": not qApp.windowIcon().isNull()}, stream)
    qApp.exit(0)

application.introduce = introduce
FileActions.open = record
sys.stdout = sys.stderr = None  # as with no console
EntryPoint("", sys.argv.pop(), "").load()()
"""


def test_the_launcher_takes_files_from_finder_and_sizes_text_for_72_dpi(file, tmp_path):
    root = Path(__file__).parents[2]
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    screen = {
        "name": "Mac",
        "x": 0,
        "y": 0,
        "width": 1440,
        "height": 900,
        "logicalDpi": 72,
        "logicalBaseDpi": 72,
        "dpr": 1,
    }
    file("screen.json", json.dumps({"screens": [screen]}))
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen:configfile=screen.json",
        "HMMSTUDIO_RECOVERY": str(tmp_path / "recovery"),
        "PYTHONPATH": str(root),
    }
    command = [sys.executable, file("launcher.py", LAUNCH_ON_A_MAC), project["gui-scripts"]["hmmstudio-gui"]]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["opened"] == [["first.txt"], ["train.txt", "test.txt"]]
    assert seen["names"] == ["HMM Studio", "hmmstudio"]
    assert seen["has_icon"]
    in_figures, in_widgets, points = seen["sizes"]
    assert in_figures == in_widgets == points
