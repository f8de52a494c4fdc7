"""A command never destroys what it was not asked to replace, and finds that out before it does any work."""

import os
import zipfile
from pathlib import Path

import click
import pytest

from hmmstudio import save_model
from hmmstudio.cli.main import COMMANDS, studio
from tests.cli.running import run

TEXT = "The/DT dog/NN ran/VB\nA/DT cat/NN sat/VB\n" * 5


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, file, sample_model):
    monkeypatch.chdir(tmp_path)
    for name in ("c.txt", "c.csv", "other.txt", "data/a.txt", "shots/model.png"):
        file(name, TEXT)
    file("tags.map", "DT DET\n")
    save_model(sample_model, "m")
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("inner/a.txt", TEXT)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(line):
    before = contents()
    result = run(*line.split(), status=1)
    assert contents() == before
    assert not result.stdout
    return result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "info c.txt -o c.txt",
        "info c.txt --tag-map tags.map -o tags.map",
        "convert c.txt --to slash -o c.txt",
        "train c.txt -o c.txt",
        "train -o data/../c.txt other.txt c.txt",
        "train data -o data/a.txt",
        "train c.zip/inner/a.txt -o c.zip",
        "tables m --text -o m",
        "tag m c.txt -o m",
        "tag m c.txt -o c.txt",
        "decode m dog --json -o m",
        "em c.txt --states 2 -o c.txt",
        "em c.csv --states 2 --history c.csv",
        "em c.txt --init m -o m",
        "em c.txt --dictionary other.txt -o other.txt",
        "em c.txt --labelled other.txt -o other.txt",
        "evaluate m c.txt -o m",
        "evaluate m c.txt --report c.txt",
        "evaluate m c.csv --confusion c.csv",
        "score c.txt c.csv --per-tag c.csv",
        "score c.txt c.csv -o c.txt",
        "compare c.csv --model baseline -o c.csv",
        "perplexity c.txt --model m --json -o m",
        "snapshot shots shots/model.png",
    ],
)
def test_an_input_is_not_overwritten(line):
    assert "would destroy the input" in refusal(line)


@pytest.mark.parametrize("kind", [os.symlink, os.link])
def test_a_link_is_the_file_itself(kind, link):
    link(kind, "c.txt", "alias")
    assert "would destroy the input" in refusal("train c.txt -o alias")
    assert "would destroy the input" in refusal("train alias -o c.txt")


@pytest.mark.parametrize(
    "line",
    [
        "em c.txt --states 2 --history new.csv -o ./new.csv",
        "evaluate m c.txt --confusion new.csv --per-tag new.csv",
        "evaluate m c.txt --report new.html -o data/../new.html",
    ],
)
def test_two_outputs_are_not_one_file(line):
    assert "two outputs" in refusal(line)


def test_outputs_are_checked_before_any_input_is_read():
    os.chmod("other.txt", 0o444)
    assert "its folder does not exist" in refusal("train missing.txt -o nowhere/m")
    assert "its folder does not exist" in refusal("em missing.txt -o new --history nowhere/h.csv")
    assert "it is read-only" in refusal("train missing.txt -o other.txt")


def test_other_files_and_devices_may_be_written():
    run("convert", "c.txt", "--to", "jsonl", "-o", "other.txt")
    assert Path("other.txt").read_text().startswith('{"words"')
    assert run("convert", "c.txt", "--to", "slash", "-o", "-").stdout == TEXT
    run("train", "c.txt", "-o", os.devnull)


def test_every_parameter_that_names_a_file_is_checked():
    from hmmstudio.cli.paths import Input, Output, OutputFolder

    for name in COMMANDS:
        for parameter in studio.get_command(None, name).params:
            if isinstance(parameter.type, click.Path) or parameter.metavar in ("FILE", "MODEL", "CORPUS"):
                assert isinstance(parameter.type, Input | Output | OutputFolder), (name, parameter.name)
