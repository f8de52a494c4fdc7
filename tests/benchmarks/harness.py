"""Both sides run in turn, in one process, after a run to warm up. Each figure is a median."""

import compileall
import gc
import os
import statistics
import time
from functools import cache
from pathlib import Path

import hmmstudio

CORPORA = Path(os.environ.get("HMMSTUDIO_SHARED", Path(__file__).parents[3] / "shared")) / "corpora"


@cache
def corpus(name, column=None):
    return hmmstudio.read_corpus(CORPORA / name, tag_column=column)


def compile_sources():
    """To bytecode, as pip does when it installs, and did for the peers."""
    compileall.compile_dir(hmmstudio.__path__[0], quiet=1)


def seconds(work):
    gc.collect()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(job, ours, peer_name, peer, repeats=3, per=1, warm_peer=True):
    ours()
    if warm_peer:
        peer()
    times = [(seconds(ours), seconds(peer)) for _ in range(repeats)]
    mine, theirs = (statistics.median(side) / per for side in zip(*times, strict=True))
    say(job, f"{mine:.3g} s; {peer_name} {theirs:.3g} s; {theirs / mine:.1f}x")


def say(job, result):
    print(f"  {job:58} {result}", flush=True)
