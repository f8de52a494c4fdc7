"""What differs between Windows, macOS and Linux makes no difference to a command."""

import errno
import io
import os
import subprocess
import sys

import pytest

from hmmstudio.cli.main import main
from tests.cli.running import as_json, run


def output_of(arguments, monkeypatch):
    """The bytes that reach a redirected standard output, which is opened as on Windows."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    monkeypatch.setattr(sys, "argv", ["hmmstudio", *map(str, arguments)])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 0, sys.stderr.getvalue()
    return stream.buffer.getvalue()


def test_a_sentence_is_no_pattern_of_file_names(file, tmp_path, monkeypatch):
    file("lecture", "")
    monkeypatch.chdir(tmp_path)
    printed = output_of(["decode", "example:sample", "--tokenised", "see", "*", "~", "--json"], monkeypatch)
    assert b'["see", "*", "~"]' in printed


def test_patterns_are_expanded_in_corpus_arguments(file, tmp_path):
    parts = [file("a.txt", "cats/N sleep/V\n"), file("b.txt", "dogs/N bark/V\n")]
    file("c.other", "birds/N sing/V\n")
    assert as_json("info", tmp_path / "?.txt") == as_json("info", *parts)
    assert "*.conllu" in run("info", tmp_path / "*.conllu", status=1).stderr
    refused = run("convert", tmp_path / "*.txt", "--to", "jsonl", "-o", parts[1], status=1)
    assert "would destroy the input" in refused.stderr


def test_a_name_that_looks_like_a_pattern_means_its_own_file(file):
    file("a.txt", "cats/N sleep/V\n")
    assert "dogs" in run("convert", file("[a].txt", "dogs/N bark/V\n"), "--to", "jsonl").stdout


def test_a_tilde_is_the_home_folder(file, tmp_path, monkeypatch):
    file("a.txt", "cats/N sleep/V\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    run("convert", "~/a.txt", "--to", "jsonl", "-o", "~/a.jsonl")
    assert "cats" in (tmp_path / "a.jsonl").read_text()


def test_redirected_output_is_utf_8_with_line_feeds(file, monkeypatch):
    printed = output_of(["tag", "example:sample", file("a.txt", "I see 猫\n"), "--to", "conllu"], monkeypatch)
    assert "\t猫\t".encode() in printed
    assert printed.endswith(b"\n\n")
    assert b"\r" not in printed


@pytest.mark.skipif(sys.platform != "win32", reason="other systems' offscreen platform finds their fonts")
def test_figures_on_windows_take_the_systems_font_and_its_fallbacks():
    script = (
        "from hmmstudio.cli.output import figures; app = figures().application('light');"
        "from PySide6.QtGui import QFontDatabase; print(app.platformName(), bool(QFontDatabase.families()))"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.stdout.split() == ["windows", "True"]


def test_a_closed_pipe_ends_a_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "hmmstudio", "--version"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.parametrize(("system", "is_quiet"), [("win32", True), ("linux", False)])
def test_on_windows_a_closed_pipe_is_an_invalid_argument(system, is_quiet, monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            monkeypatch.setattr(sys, "platform", system)
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with pytest.raises(SystemExit) as ending:
        main(["info", "example:race"])
    assert ending.value.code == 1
    assert (sys.stderr.getvalue() == "") == is_quiet
