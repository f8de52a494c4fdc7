import os
import zipfile
from pathlib import Path

import pytest

import hmmstudio
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import check_output, write_text


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/deep").mkdir(parents=True)
    Path("data/deep/a.txt").write_text("a/X b/Y\n")
    Path("other.txt").write_text("old")
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("inner/a.txt", "a/X b/Y\n")


@pytest.mark.parametrize("source", ["data/deep/a.txt", "soft", "hard", "data", "."])
@pytest.mark.parametrize("output", ["data/deep/a.txt", "./data/../data/deep/a.txt", "soft", "hard"])
def test_an_input_is_refused_by_any_spelling(source, output, link):
    if "soft" in (source, output):
        link(os.symlink, "data/deep/a.txt", "soft")
    os.link("data/deep/a.txt", "hard")
    with pytest.raises(FileError, match="would destroy the input"):
        check_output(output, ["example:sample", source])


def test_the_zip_that_holds_an_input_is_refused():
    with pytest.raises(FileError, match="would destroy the input"):
        check_output("c.zip", ["c.zip/inner/a.txt"])


@pytest.mark.parametrize("output", ["other.txt", "data/new.txt"])
def test_other_files_may_be_written(output):
    check_output(output, ["data", "c.zip/inner", "missing", "example:sample"])
    write_text(output, "new")
    assert Path(output).read_text() == "new"


@pytest.mark.parametrize("attempt", [check_output, lambda path: write_text(path, "new")])
@pytest.mark.parametrize(
    ("output", "why"),
    [
        ("other.txt", "it is read-only"),
        ("data", "it is a folder"),
        ("new/", "it is a folder"),
        ("none/x", "does not exist"),
        ("c.zip/x", "does not exist"),
        pytest.param(
            "locked/x",
            "folder is read-only",
            marks=pytest.mark.skipif(
                os.name == "nt", reason="a folder's read-only mark protects nothing there"
            ),
        ),
    ],
)
def test_what_cannot_be_written_is_refused(attempt, output, why):
    os.chmod("other.txt", 0o444)
    os.mkdir("locked", 0o555)
    with pytest.raises(FileError, match=why):
        attempt(output)
    assert Path("other.txt").read_text() == "old"


def test_a_program_may_save_over_what_it_read():
    corpus = hmmstudio.read_corpus("data/deep/a.txt")
    hmmstudio.save_model(hmmstudio.train(corpus), "m.model")
    hmmstudio.save_model(hmmstudio.load_model("m.model"), "m.model")
    hmmstudio.save_corpus(corpus, "data/deep/a.txt")
    assert hmmstudio.read_corpus("data/deep/a.txt").tokens == 2
