"""Time and peak memory on large inputs, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import CORPORA, corpus, say

MEASURED = """
import json, sys, time, hmmstudio
hmmstudio.load_model("example:race").tag(["I"])
path, extra, began = sys.argv[1], "", time.perf_counter()
{work}
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) / 1e6
print(json.dumps([time.perf_counter() - began, peak, extra]), file=sys.stderr)
"""
WHOLE_JOB = "parts = hmmstudio.split(hmmstudio.read_corpus(path)); hmmstudio.evaluate(hmmstudio.train(parts.train), parts.held_out)"
TAGGING = (
    "from hmmstudio.cli.main import studio; studio(['tag', 'example:sample', path], standalone_mode=False)"
)
LONG_RUN = """
from hmmstudio.gui.shell.application import application, keep_responsive
from hmmstudio.gui.shell.window import Window
from hmmstudio.workspace.settings import view_from
from hmmstudio.workspace.views import LearnView
from tests.benchmarks.window import wait
application(); window = Window(); keep_responsive(window); window.show()
window.controller.modified.disconnect(); window.controller.files_used.disconnect()
window.files.open([path]); wait(window)
panel = window.stage.learn
window.stage.show_view(view_from(LearnView, dict(start="clusters", states=45, iterations=200, tolerance=0, iteration=200))); wait(window)
def timed(work):
    began = time.perf_counter(); work(); return time.perf_counter() - began
slowest = max(timed(lambda: panel.run.model_at(n)) for n in (31, 63, 95, 127, 159, 191))
window.stage.show_view(view_from(LearnView, dict(start="random", states=45, iterations=200, tolerance=0, iteration=200)))
from PySide6.QtTest import QTest
while not panel.run or len(panel.run.history) < 5: QTest.qWait(20)
stopping = timed(lambda: window.controller.jobs.drop("learn", wait=True))
extra = f"; recomputing an iteration at most {slowest:.1f} s; stopping {1000 * stopping:.0f} ms"
window.controller.jobs.shut_down()
"""


def measure(job, work, path):
    result = subprocess.run(
        [sys.executable, "-c", MEASURED.format(work=work), path],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    seconds, gigabytes, extra = json.loads(result.stderr.splitlines()[-1])
    say(job, f"{seconds:.1f} s, {gigabytes:.2f} GB{extra}")
    return seconds


def run():
    brown = corpus("brown.zip")
    tagged = "".join(" ".join(map("/".join, sentence)) + "\n" for sentence in brown)
    plain = "".join(" ".join(words) + "\n" for words in brown.sentences())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        for job, work, text in (
            ("Read, train and evaluate", WHOLE_JOB, tagged),
            ("Stream through `hmmstudio tag`", TAGGING, plain),
        ):
            seconds = []
            for times in (1, 10):
                path.write_text(text * times)
                seconds.append(measure(f"{job}: {times} × Brown", work, path))
            say("", f"{seconds[1] / seconds[0]:.1f}x the time")
    measure("200 iterations on Brown with 45 states, in the window", LONG_RUN, CORPORA / "brown.zip")
