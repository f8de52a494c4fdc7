"""Thousands of Baum-Welch iterations in the window: late ones against early ones, and the bytes written."""

import time

import numpy as np
import psutil
from PySide6.QtCore import QTimer

from hmmstudio.workspace.views import LearnView, NewRun
from tests.benchmarks.harness import say
from tests.benchmarks.window import open_window, wait

ITERATIONS = 5000
COMPARED = 500


def play(window, iterations):
    """At full speed on the sample. Gives the iterations reached, the times at which, and each recovery copy's size."""
    panel = window.stage.learn
    copy = window.keeper.recovery.copy
    reached, times, copies = [], [], {}

    def look():
        if panel.run is not None and not panel.run.stopped:
            reached.append(panel.run.last)
            times.append(time.perf_counter())
        if copy.exists():
            status = copy.stat()
            copies[status.st_mtime_ns] = status.st_size

    timer = QTimer(interval=20)
    timer.timeout.connect(look)
    timer.start()
    new_run = NewRun(start="random", options={"iterations": iterations, "tolerance": 0})
    window.stage.show_view(LearnView(new_run=new_run, speed="full", play=True))
    wait(window)
    timer.stop()
    assert panel.run.last == iterations
    return reached, times, list(copies.values())


def run():
    with open_window() as window:
        play(window, 20)  # compiles the kernels
        window.workspace.close(window.stage.learn.run)
        memory = psutil.Process().memory_info().rss
        reached, times, copies = play(window, ITERATIONS)
        grown = psutil.Process().memory_info().rss - memory
    marks = np.interp([10, 10 + COMPARED, reached[-1] - COMPARED, reached[-1]], reached, times)
    early, _, late = 1000 * np.diff(marks) / COMPARED
    say(
        f"An iteration, in the last and the first {COMPARED} of {ITERATIONS:,}",
        f"{late:.2f} ms; {early:.2f} ms; {late / early:.2f}x as long",
    )
    say("Recovery copies during that run", f"{len(copies)}, of {sum(copies) / 1e6:.1f} MB in all")
    say("Memory gained during that run", f"{grown / 1e6:.0f} MB")
