"""Ctrl-C, a signal to end, a full disk and hostile text all end a command cleanly."""

import os
import signal
import subprocess
import sys
import time
from importlib import import_module

import pytest

from hmmstudio import baum_welch, load_model
from tests.cli.running import run

HMMSTUDIO = [sys.executable, "-m", "hmmstudio"]
SETS_THE_TITLE = "\x1b]0;title\x07"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and POSIX signals")


def ctrl_c():
    raise KeyboardInterrupt


def ctrl_c_in_a_kernel():
    raise SystemError("CPUDispatcher returned a result with an exception set") from KeyboardInterrupt()


@pytest.mark.parametrize("interrupt", [ctrl_c, ctrl_c_in_a_kernel])
def test_ctrl_c_keeps_the_last_whole_iteration(interrupt, monkeypatch, tmp_path):
    def three_steps(*arguments, **options):
        for step in baum_welch(*arguments, **options):
            if step.iteration == 3:
                interrupt()
            yield step

    em = ["em", "example:ice-cream", "--init", "example:ice-cream"]
    run(*em, "--iterations", 2, "-o", tmp_path / "whole")
    monkeypatch.setattr(import_module("hmmstudio.cli.em"), "baum_welch", three_steps)
    result = run(*em, "-o", tmp_path / "cut", "--history", tmp_path / "h.csv", status=1)

    assert "cut as it was at iteration 2" in result.stderr
    assert len((tmp_path / "h.csv").read_text().splitlines()) == 4
    scores = [load_model(tmp_path / name).decode(["3", "1"]).log_likelihood for name in ("whole", "cut")]
    assert scores[0] == scores[1]


def test_ctrl_c_in_a_kernel_is_no_traceback(monkeypatch, tmp_path):
    monkeypatch.setattr(import_module("hmmstudio.cli.train"), "train", lambda *_, **__: ctrl_c_in_a_kernel())
    assert run("train", "example:race", "-o", tmp_path / "m", status=1).stderr.strip().endswith("Aborted!")
    assert not list(tmp_path.iterdir())


@on_linux
@pytest.mark.parametrize("arguments", [["info", "example:race"], ["--version"]])
def test_a_full_standard_output_is_one_line_of_error(arguments):
    with open("/dev/full", "w") as full:
        result = subprocess.run([*HMMSTUDIO, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: ")
    assert result.stderr.endswith("No space left on device\n")
    assert result.stderr.count("\n") == 1


@on_linux
def test_a_signal_to_end_leaves_the_old_file_and_no_draft(file, tmp_path):
    target = file("out.txt", "old")
    with subprocess.Popen([*HMMSTUDIO, "tag", "example:race", "-o", target], stdin=subprocess.PIPE) as tagger:
        while len(os.listdir(tmp_path)) < 2 and tagger.poll() is None:  # its draft is open until input ends
            time.sleep(0.02)
        tagger.terminate()
        assert tagger.wait() == -signal.SIGTERM
    assert os.listdir(tmp_path) == ["out.txt"]
    assert target.read_text() == "old"


@on_linux
def test_a_file_that_the_shell_connects_is_an_input_too(file):
    text = file("text.txt", "I want\n")
    with open(text) as stream:
        result = subprocess.run(
            [*HMMSTUDIO, "tag", "example:race", "-o", text], stdin=stream, capture_output=True
        )
    assert b"would destroy the standard input" in result.stderr
    assert text.read_text() == "I want\n"


def test_messages_pass_no_escape_sequence_to_the_terminal(file):
    malformed = file("a.txt", "a/X b/Y\nc/X d/Y\n" + f"e/X f/Y g/X {SETS_THE_TITLE}\n")
    header = file("b.csv", f"word,tag,{SETS_THE_TITLE}\na,X,Y\nb,X,Y\n")
    results = [
        run("convert", malformed, "--to", "jsonl"),
        run("info", malformed, "--strict", status=1),
        run("info", header, "--tag-column", "none", status=1),
        run("info", f"missing{SETS_THE_TITLE}", status=1),
        run("decode", "example:race", "--tokenised", SETS_THE_TITLE),
        run("fetch", "brown", SETS_THE_TITLE, status=2),
    ]
    for result in results:
        assert "]0;title" in result.stderr
        assert "\x1b" not in result.stderr
        assert "\x07" not in result.stderr
