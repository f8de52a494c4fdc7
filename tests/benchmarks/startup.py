"""Whole processes, from launch until the window has painted."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time

import hmmstudio
from tests.benchmarks.harness import say

EMPTY = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication
class Plot(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
app = QApplication([]); plot = Plot(); plot.resize(1280, 720); plot.show(); app.exec()
"""
STUDIO = """
import os
from hmmstudio.cli.main import main
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
paint = LatticeView.paintEvent
def painted(self, event):
    paint(self, event)
    if {condition}:
        os._exit(0)
LatticeView.paintEvent = painted
main()
"""


def launch(script, **environment):
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home} | environment,
            check=True,
        )
        return time.perf_counter() - began


def run():
    def never_compiled(script):
        with tempfile.TemporaryDirectory() as cache:
            return launch(script, NUMBA_CACHE_DIR=cache)

    painted, decoded = STUDIO.format(condition="True"), STUDIO.format(condition="self.result")
    compileall.compile_dir(
        hmmstudio.__path__[0], quiet=1
    )  # as pip does when it installs, and did for the peer
    launch(decoded)
    times = [(launch(EMPTY), never_compiled(painted), launch(decoded)) for _ in range(5)]
    empty, first, later = map(statistics.median, zip(*times, strict=True))
    say(
        "First paint, with nothing compiled",
        f"{first:.2f} s; an empty window {empty:.2f} s; {first / empty:.1f}x as long",
    )
    say("The sample decoded, on a later launch", f"{later:.2f} s; {later / empty:.1f}x as long")
    say("The sample decoded, on the very first launch", f"{never_compiled(decoded):.1f} s")
