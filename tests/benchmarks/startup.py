"""Whole processes with nothing compiled: the first commands, and the first launch of the window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import hmmstudio
from hmmstudio.workspace import warming
from tests.benchmarks.harness import compile_sources, say

IN_PYTHON = "import hmmstudio; hmmstudio.load_model('example:race').tag('I want to race'.split())"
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


def launch(arguments, **environment):
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home} | environment,
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - began


def never_compiled(arguments):
    with tempfile.TemporaryDirectory() as cache:
        return launch(arguments, NUMBA_CACHE_DIR=cache)


def medians(launches, repeats=5):
    """They take turns."""
    times = [[each() for each in launches] for _ in range(repeats)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def first_commands(folder):
    ten, diary, model = (str(Path(folder, name)) for name in ("ten.conllu", "diary.txt", "ten.model"))
    hmmstudio.save_corpus(list(hmmstudio.read_corpus("example:sample")[:10]), ten)
    Path(diary).write_text(" ".join("233232322313311121113121112332322"))
    commands = {
        "decode example:race": ["decode", "example:race", "I want to race"],
        "em on 33 days of ice cream": ["em", diary, "--init", "example:ice-cream"],
        "em on ten sentences, from clusters": ["em", ten, "--states", "3"],
        "train on ten sentences": ["train", ten, "-o", model],
        "tag ten sentences": ["tag", model, ten],
        "evaluate on ten sentences": ["evaluate", model, ten],
        "evaluate on the sample": ["evaluate", "example:sample", "example:sample"],
        "worksheet example:race": ["worksheet", "example:race", "I want to race"],
    }
    jobs = {name: ["-m", "hmmstudio", *arguments] for name, arguments in commands.items()}
    jobs["load_model and tag, in Python"] = ["-c", IN_PYTHON]
    everything = [["-c", "import hmmlearn.hmm"], *jobs.values()]
    peer, *times = medians([partial(never_compiled, arguments) for arguments in everything])
    for name, ours in zip(jobs, times, strict=True):
        say(f"The first {name}", f"{ours:.2f} s; importing hmmlearn {peer:.2f} s; {ours / peer:.2f}x as long")


def first_launch():
    painted = ["-c", STUDIO.format(condition="True")]
    decoded = ["-c", STUDIO.format(condition="self.result")]
    warming.load_decoder()  # fills the cache for the later launches
    empty, paint, later, first = medians(
        [
            partial(launch, ["-c", EMPTY]),
            partial(never_compiled, painted),
            partial(launch, decoded),
            partial(never_compiled, decoded),
        ]
    )
    say("First paint", f"{paint:.2f} s; an empty window {empty:.2f} s; {paint / empty:.1f}x as long")
    say("The sample decoded, on a later launch", f"{later:.2f} s; {later / empty:.1f}x the empty window")
    say("The sample decoded, on the very first launch", f"{first:.2f} s; {first / later:.2f}x a later one")


def run():
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        first_commands(folder)
    first_launch()
