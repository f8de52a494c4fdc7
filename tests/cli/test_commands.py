import json
import math
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hmmstudio import load_model
from tests.cli.running import as_json, run

CASES = Path(__file__).parents[1] / "cases"


def in_process(*arguments, **environment):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=bare | environment,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "xpos.model"
    run("train", "example:sample", "--tag-column", "xpos", "--held-out", 0.1, "-o", path)
    return path


def test_info():
    summary = as_json("info", CASES / "missing_tag.txt")
    assert [summary[key] for key in ("sentences", "tokens", "tags", "format", "encoding")] == [
        2,
        7,
        4,
        "slash",
        "utf-8",
    ]
    assert summary["problems"] == [
        {"file": str(CASES / "missing_tag.txt"), "line": 2, "message": 'the token "sparrow" has no tag'}
    ]
    assert "line 2" in run("info", CASES / "missing_tag.txt").stdout


@pytest.mark.parametrize("format", ["conllu", "slash", "tsv", "jsonl"])
def test_convert(tmp_path, format):
    run("convert", CASES / "slashes_in_words.txt", "--to", format, "-o", tmp_path / "out")
    first = json.loads(run("convert", tmp_path / "out", "--to", "jsonl").stdout.split("\n")[0])
    assert first == {
        "words": ["Add", "1/2", "lemon", "and/or", "lime", "."],
        "tags": ["VB", "CD", "NN", "CC", "NN", "."],
    }


def test_tables(model, tmp_path):
    counts = as_json(
        "tables", "example:ram-books", "--table", "transition-counts", "--row", "N", "--column", "V"
    )
    assert (counts["rows"], counts["values"]) == (["N"], [[2]])
    assert as_json("tables", "example:race", "--table", "B", "--logs")["values"][0] == [
        None,
        None,
        None,
        pytest.approx(math.log(0.37)),
    ]
    assert "(unknown word)" in run("tables", model, "--table", "emissions").stdout
    run("tables", "example:race", "--text", "-o", tmp_path / "race.hmm")
    assert as_json("decode", tmp_path / "race.hmm")["tags"] == ["PPSS", "VB", "TO", "VB"]


def test_tag(model, file):
    assert (
        run("tag", model, stdin="I don't race. We do!\n\nThe race").stdout
        == "I/PRP do/VBP n't/RB race/VB ./. We/PRP do/VBP !/.\n\nThe/DT race/NN\n"
    )
    assert json.loads(run("tag", model, "--tokenised", "--to", "jsonl", stdin="I don't.").stdout)[
        "words"
    ] == ["I", "don't."]
    assert run("tag", model, file("u16.txt", "The race\r\n".encode("utf-16"))).stdout == "The/DT race/NN\n"
    assert run("tag", model, stdin="").stdout == ""
    dead = run("tag", "example:race", stdin="I want\nto to\n", status=1)
    assert dead.stdout == "I/PPSS want/VB\nto/_ to/_\n" and "line 2" in dead.stderr


def test_tagging_conllu_changes_one_column_only(model):
    before = (CASES / "ranges_empty_nodes.conllu").read_text("utf-8").split("\n")
    after = run("tag", model, CASES / "ranges_empty_nodes.conllu").stdout.split("\n")
    assert before != after
    assert [cells[:4] + cells[5:] for cells in (line.split("\t") for line in before)] == [
        cells[:4] + cells[5:] for cells in (line.split("\t") for line in after)
    ]


def test_decode(tmp_path):
    result = as_json("decode", "example:race", "I want to race")
    assert (result["words"], result["tags"]) == ("I want to race".split(), ["PPSS", "VB", "TO", "VB"])
    assert (result["log_probability"], result["log_likelihood"]) == pytest.approx(
        (math.log(1.829995e-10), math.log(1.834943e-10))
    )
    dead = as_json("decode", "example:race", "I fly")
    assert (dead["tags"], dead["log_probability"]) == (None, None)
    assert "1.837e-6" in run("decode", "example:race").stdout
    run("decode", "example:race", "-o", tmp_path / "lattice.csv")
    header = '"tag \\ word (Viterbi lattice, as probabilities)",I,want,to,race'
    assert (tmp_path / "lattice.csv").read_text("utf-8-sig").startswith(header)


def test_em(tmp_path):
    result = as_json("em", "example:ice-cream", "--init", "example:ice-cream", "--iterations", 1)
    assert (result["log_likelihoods"], result["stopped"]) == (
        pytest.approx([math.log(9.127565e-19), math.log(1.104142e-16)]),
        "limit reached",
    )
    result = as_json("em", "example:sample", "--states", 12, "--iterations", 3, "-o", tmp_path / "m")
    assert 1 > result["many_to_one"] >= result["one_to_one"] > 0.4
    assert as_json("evaluate", tmp_path / "m", "example:sample")["accuracy"] == pytest.approx(
        result["many_to_one"]
    )
    assert (
        as_json("em", "example:sample", "--dictionary", "example:sample", "--iterations", 3)["accuracy"] > 0.9
    )


def test_evaluate_uses_the_models_column_and_notices_training_data(model, tmp_path):
    result = as_json(
        "evaluate", model, "example:sample", "--held-out", 0.1, "--confusion", tmp_path / "c.tsv"
    )
    assert (
        result["unknown_accuracy"] < result["accuracy"] < result["known_accuracy"] and not result["warnings"]
    )
    assert (
        sum(each["support"] for each in result["per_tag"].values()) == result["tokens"]
        and "NNS" in result["per_tag"]
    )
    assert (tmp_path / "c.tsv").read_text("utf-8-sig").splitlines()[-1].endswith(f"\t{result['tokens']}")
    assert "not held-out data" in run("evaluate", model, "example:sample").stderr
    refused = run("evaluate", model, "example:sample", "--tag-column", "upos", status=1)
    assert "tag sets differ" in refused.stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["info", "nowhere.txt"], 1, "nowhere.txt: cannot be read"),
    (["info", CASES / "missing_tag.txt", "--strict"], 1, "line 2"),
    (["train", CASES / "untagged_prose.txt", "-o", "unused"], 1, "has no tags"),
    (["train", "example:sample", "-o", "nowhere/m"], 1, "cannot be written"),
    (["decode", CASES / "crlf.tsv", "x"], 1, "not a model"),
    (["decode", "example:race", " "], 1, "empty"),
    (["decode", "example:nothing", "x"], 1, "there are: ababb"),
    (["train", "example:sample", "-o", "unused", "--model", "baseline", "--k", "2"], 2, "no option"),
    (["em", "example:sample", "--states", "0"], 2, "states must be"),
    (["em", "example:sample", "--states", "3", "--init", "example:race"], 2, "Choose one"),
    (["evaluate", "example:race", "example:sample", "--confusion", "c.doc"], 2, "must end in"),
    (["trian"], 2, "No such command"),
])  # fmt: skip
def test_bad_input_and_bad_usage(arguments, status, message):
    result = run(*arguments, status=status)
    assert message in result.stderr and not result.stdout


def test_compare():
    result = as_json(
        "compare", "example:sample", "--model", "baseline", "--model", "trigram-hmm", "--folds", 3
    )
    baseline, trigram = result["models"]
    assert baseline["interval"][1] < trigram["interval"][0] and len(trigram["fold_accuracies"]) == 3
    (test,) = result["paired_tests"]
    assert (test["model"], test["against"]) == ("trigram-hmm", "baseline") and test["p_value"] < 0.01
    assert "k = 0.5" in run("compare", "example:sample", "--sweep", "k=0.1,0.5").stdout
    assert len(as_json("compare", "example:sample", "--learning-curve")["models"]) == 7


def test_score_and_perplexity(model, tmp_path):
    run("convert", "example:sample", "--tag-column", "xpos", "--to", "conllu", "-o", tmp_path / "gold.conllu")
    run("tag", model, tmp_path / "gold.conllu", "-o", tmp_path / "ours.conllu")
    scored = as_json("score", tmp_path / "ours.conllu", tmp_path / "gold.conllu", "--tag-column", "xpos")
    assert scored["accuracy"] == as_json("evaluate", model, "example:sample")["accuracy"]
    assert as_json("perplexity", "example:sample", "--model", model)["models"][0]["perplexity"] > 1


def test_a_chunker_and_a_preset(tmp_path):
    run(
        "train",
        "example:sample",
        "--tag-column",
        "chunk",
        "--model",
        "memm",
        "--feature-column",
        3,
        "--passes",
        2,
        "-o",
        tmp_path / "m",
    )
    assert as_json("evaluate", tmp_path / "m", "example:sample")["span_f1"] > 0.9
    assert run("tag", tmp_path / "m", stdin="The old man").stdout == "The/B-NP old/I-NP man/I-NP\n"
    run("train", "example:sample", "--model", "trigram-hmm", "--preset", "tnt", "-o", tmp_path / "t")
    assert load_model(tmp_path / "t").origin.options["interpolation"] == "deleted"


def test_figures_need_no_display(model, tmp_path, needs_qt):
    script = f"""
from hmmstudio.cli.main import studio
for arguments in (
    ["evaluate", r"{model}", "example:sample", "--confusion", "c.pdf", "--per-tag", "t.png", "--report", "r.html"],
    ["decode", r"{model}", "--tokenised", "<s> race", "-o", "l.svg"],
):
    studio([r"{tmp_path}/" + each if each[1:2] == "." else each for each in arguments], standalone_mode=False)
"""
    assert in_process("-c", script).returncode == 0
    assert [(tmp_path / name).read_bytes()[:4] for name in ("c.pdf", "t.png", "r.html")] == [
        b"%PDF",
        b"\x89PNG",
        b"<!do",
    ]
    assert "<s>" in "".join(ElementTree.parse(tmp_path / "l.svg").getroot().itertext())


def test_help_and_the_package_load_neither_qt_nor_numba():
    imports = in_process("-X", "importtime", "-m", "hmmstudio", "--help")
    assert "snapshot" in imports.stdout and "click" in imports.stderr
    assert "PySide6" not in imports.stderr and "numba" not in imports.stderr
    script = "import hmmstudio, sys; hmmstudio.load_model('example:race').tag(['I']); print('PySide6' in sys.modules)"
    assert in_process("-c", script).stdout == "False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_what_to_do():
    result = in_process("-m", "hmmstudio")
    assert result.returncode == 1 and "no display" in result.stderr and "hmmstudio snapshot" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ship Qt's libraries with it")
def test_a_missing_library_is_named_by_its_package(monkeypatch):
    from hmmstudio.gui import display

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(display, "_loads", lambda library: library != "libxcb-cursor.so.0")
    message = run(status=1).stderr
    assert "apt-get install libxcb-cursor0\n" in message and "hmmstudio snapshot" in message


def test_snapshot_needs_no_display(tmp_path, needs_qt):
    result = in_process("-m", "hmmstudio", "snapshot", tmp_path, "--theme", "dark")
    assert (result.returncode, result.stderr) == (0, "")
    pictures = {path.stem: path.read_bytes() for path in tmp_path.iterdir()}
    assert (
        set(pictures) == {"corpus", "model", "decode", "learn", "evaluate"}
        and len(set(pictures.values())) == 5
    )
