import gc
import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest

import hmmstudio
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.gui.shell.application import application, keep_responsive, open_first
from hmmstudio.gui.shell.window import Window
from hmmstudio.workspace.settings import view_from
from hmmstudio.workspace.views import ChecksView, LearnView, LexiconView, TableView
from tests.benchmarks.harness import CORPORA, corpus, say, seconds


def wait(window, channel=None):
    """In a real event loop, until no work is left, or none on this channel."""
    loop = QEventLoop()
    timer = QTimer(loop, interval=5)
    timer.timeout.connect(lambda: window.controller.jobs.is_running(channel) or loop.quit())
    timer.start()
    loop.exec()


@contextmanager
def longest_stall(window, job):
    ticks, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    wait(window)
    QTest.qWait(50)
    say(f"Longest stall: {job}", f"{1000 * np.diff(ticks).max():.0f} ms, in {ticks[-1] - ticks[0]:.1f} s")


def keystrokes(window, job):
    """Types the last six words of 25-word held-out sentences, and times each key to the end of its paint."""
    panel, text = window.stage.decode, window.workspace.dataset.split.held_out
    window.stage.show_panel("decode")
    loop, paint, times, waiting = QEventLoop(), panel.lattice.paintEvent, [], [None]

    def painted(event):
        paint(event)
        if panel.lattice.result is not waiting[0]:
            loop.quit()

    panel.lattice.paintEvent = painted
    for words in [words for words in text.sentences() if len(words) == 25 and "".join(words).isascii()][:10]:
        panel.sentence.setText(" ".join(words[:19]))
        wait(window)
        for key in " " + " ".join(words[19:]):
            waiting[0], began = panel.lattice.result, time.perf_counter()
            QTest.keyClicks(panel.sentence, key)
            loop.exec()
            times.append(time.perf_counter() - began)
            QTest.qWait(30)
    del panel.lattice.paintEvent
    say(
        f"Keystroke to painted lattice, {job}",
        f"median {1000 * np.median(times):.1f} ms; 95th percentile {1000 * np.percentile(times, 95):.1f} ms",
    )


def full_speed(window, states, iterations=100):
    panel, text = window.stage.learn, window.workspace.dataset.split.train
    options = {"states": states, "start": "random", "iterations": iterations, "tolerance": 0}

    def in_window():
        for run in window.workspace.runs:
            window.workspace.close(run)
        window.stage.show_view(view_from(LearnView, {**options, "speed": "full", "play": True}))
        wait(window)
        assert panel.run.stopped and len(panel.run.history) == iterations + 1

    times = [
        (
            seconds(in_window),
            seconds(lambda: [step.iteration for step in hmmstudio.baum_welch(text, **options)]),
        )
        for _ in range(3)
    ]
    shown, plain = map(statistics.median, zip(*times, strict=True))
    say(
        f"{iterations} iterations at full speed, {states} states",
        f"{shown:.2f} s; in Python {plain:.2f} s; {shown / plain:.2f}x as long",
    )


@contextmanager
def open_window():
    """On the sample, with settings and recovery copies of its own."""
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, tempfile.mkdtemp())
    os.environ["HMMSTUDIO_RECOVERY"] = tempfile.mkdtemp()
    application("light")
    window = Window()
    switch_interval = sys.getswitchinterval()
    keep_responsive(window)
    window.resize(1280, 720)
    window.show()
    open_first(window, [], ReadOptions(), ())
    wait(window)
    yield window
    window.controller.jobs.shut_down()
    window.hide()
    gc.enable()  # later benchmarks run as Python does by default
    sys.setswitchinterval(switch_interval)


def run():
    with open_window() as window:
        measure(window)


def measure(window):
    list(
        hmmstudio.baum_welch(corpus("de_gsd-ud-dev.conllu"), start="random", iterations=1)
    )  # compiles the dense kernels

    brown_jobs = {
        "loading Brown and training on it": lambda: window.files.open([str(CORPORA / "brown.zip")]),
        "its lexicon": lambda: window.stage.show_view(LexiconView()),
        "its checks": lambda: window.stage.show_view(ChecksView()),
        "its table B": lambda: window.stage.show_view(TableView(table="emission")),
        "evaluating it": lambda: window.stage.show_panel("evaluate"),
        "EM on it, 45 states": lambda: window.stage.show_view(
            view_from(
                LearnView,
                {"start": "clusters", "states": 45, "iterations": 10, "speed": "full", "play": True},
            )
        ),
    }
    for job, start in brown_jobs.items():
        with longest_stall(window, job):
            start()
    keystrokes(window, "Brown")
    window.files.open([str(CORPORA / "en_ewt-ud-train.conllu")], ReadOptions(tag_column="xpos"))
    wait(window)
    keystrokes(window, "EWT XPOS")
    for states in (17, 49):
        full_speed(window, states)
