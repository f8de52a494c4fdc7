import os
import subprocess
import sys

from PySide6.QtCore import QProcess

from hmmstudio.gui.shell.warmer import Warmer
from hmmstudio.workspace import warming

FIRST_SCREEN = """
import os, sys
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.gui.shell.application import application, open_first
from hmmstudio.gui.shell.snapshot import settle
from hmmstudio.gui.shell.window import Window
application("light")
window = Window()
window.show()
open_first(window, [], ReadOptions(), ())
settle(window)
print(window.stage.decode.lattice.result is not None, "numba" in sys.modules, flush=True)
os._exit(0)
"""


def test_the_first_screen_needs_no_numba(tmp_path):
    environment = {**os.environ, "HMMSTUDIO_RECOVERY": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", FIRST_SCREEN], env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == ["True", "False"], done.stderr


def test_another_process_compiles_and_then_the_window_loads_the_decoder(user, monkeypatch, tmp_path):
    loaded = []
    monkeypatch.setattr(warming, "load_decoder", lambda: loaded.append(True))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit")  # a user's file, which must not be imported
    warmer = Warmer(user.controller.jobs)
    user.type(user.stage.decode.sentence, "I race")
    user.qtbot.waitUntil(lambda: bool(loaded), timeout=120_000)
    warmer.stop()
    assert warmer.process.state() == QProcess.ProcessState.NotRunning
