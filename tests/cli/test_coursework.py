"""Marking, checking and a course's conventions, from the command line."""

import json

import pytest

from hmmstudio import StudioError, load_model
from hmmstudio.core.models.pasting import paste
from hmmstudio.core.storage.model_text import is_model_text, parse_model
from tests.cli.running import as_json, run

FORMS = {
    "json": json.dumps({"start": {"H": 0.8, "C": "1/5"}, "transitions": {"H": {"H": 0.6, "C": 0.4}, "C": {"H": 0.5, "C": 0.5}}, "emissions": {"H": {"1": 0.2, "2": 0.4, "3": 0.4}, "C": {"1": 0.5, "2": 0.4, "3": 0.1}}}),
    "lines": "from to probability\nstart H .8\nstart C .2\nH H .6\nH C .4\nC H .5\nC C .5\nH 1 .2\nH 2 .4\nH 3 .4\nC 1 .5\nC 2 .4\nC 3 .1",
    "commas": "start,H,.8\nstart,C,.2\nH,H,.6\nH,C,.4\nC,H,.5\nC,C,.5\nH,1,.2\nH,3,.4\nC,1,.5\nC,3,.1",
    "headed lines": "transitions\n<s> H .8\n<s> C .2\nH H .6\nH C .4\nC H .5\nC C .5\nemissions\nH 1 .2\nH 3 .4\nC 1 .5\nC 3 .1",
    "marked lines": "trans init H .8\ntrans init C .2\ntrans H H .6\ntrans H C .4\ntrans C H .5\ntrans C C .5\nemit H 1 .2\nemit H 3 .4\nemit C 1 .5\nemit C 3 .1",
    "bare": "states: H C\nwords: 1 2 3\nstart: .8 .2\ntransitions\n.6 .4\n.5 .5\nemissions\n.2 .5\n.4 .4\n.4 .1",
    "row labels": "states: H C\nwords: 1 2 3\nstart: .8 .2\nA:\nH .6 .4\nC .5 .5\nB:\nH .2 .4 .4\nC .5 .4 .1",
    "code": "states = ('H', 'C')\nobservations = ['1', '2', '3']\npi = [0.8, 0.2]\nA = np.array([[0.6, 0.4],\n  [0.5, 0.5]])\nB = [[.2, .4, .4], [.5, .4, .1]]",
}  # fmt: skip


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_models_in_each_form(text, file):
    assert is_model_text(text)
    result = as_json("decode", file("model.txt", text), "313")
    assert result["tags"] == list("HCH")
    assert 2.718281828459045 ** result["log_probability"] == pytest.approx(0.8 * 0.4 * 0.4 * 0.5 * 0.5 * 0.4)


@pytest.mark.parametrize("text, message", [
    (FORMS["lines"] + "\nH C .1", "line 14.*comes twice"),
    (FORMS["lines"] + "\nH C", "line 14.*three cells"),
    (FORMS["bare"].replace(".6 .4", ".6"), "line 4.*3 numbers"),
    (FORMS["json"].replace('"C": "1/5"', '"X": 0.2'), '"X" is not one of the states'),
    (FORMS["json"].replace('"start"', '"first"'), "start"),
    (FORMS["json"][:-1], "line 1.*not valid JSON"),
])  # fmt: skip
def test_faults_in_each_form_are_named(text, message):
    with pytest.raises(StudioError, match=message):
        parse_model(text, "model")


def test_corpora_are_not_taken_for_models():
    for text in (
        "start NN 0.9\nthe DT 0.8\nrace NN 0.7",
        '{"words": ["transitions"], "tags": ["N"]}',
        "states N\na DT",
    ):
        assert not is_model_text(text)


def test_json_is_written_by_extension(tmp_path):
    run("tables", "example:ice-cream", "-o", tmp_path / "m.json")
    written = json.loads((tmp_path / "m.json").read_text("utf-8"))
    assert written["emissions"]["H"]["3"] == 0.7 and written["end"] == {"C": 0.1, "H": 0.1}
    assert as_json("decode", tmp_path / "m.json") == as_json("decode", "example:ice-cream")


def test_a_block_with_labels_on_one_side():
    model = load_model("example:ice-cream")
    for text, rows in (("H\t.3\t.6", [0, 1, 2]), ("H\tC\n.6\t.3", [2])):
        pasted = paste(model, "transition", text, rows, [0, 1, 2])
        assert pasted.tables()["transition"]().dense()[2].tolist() == [0.3, 0.6, 0.1]


def test_characters_are_symbols_for_tag_too():
    assert run("tag", "example:ice-cream", stdin="331\n").stdout.count("/") == 3


def test_b_with_tags_as_rows():
    table = as_json("tables", "example:ice-cream", "--table", "B", "--tags-as-rows")
    assert (table["rows"], table["values"][1]) == (["C", "H"], [0.1, 0.2, 0.7])


def test_normalised_forward_values():
    assert as_json("decode", "example:ice-cream", "2 3", "--normalised")["normalised_forward"][
        "H"
    ] == pytest.approx([0.5, 0.875])
    assert "H 0.875" in run("decode", "example:ice-cream", "2 3", "--normalised").stdout


def test_marking(file):
    path = file("mine.tsv", "C\t.1\t.009\nH\t.1\t.063\n")
    first = as_json("decode", "example:ice-cream", "2 3", "--mark", path)["first_wrong"]
    assert (first["position"], first["tag"], first["causes"]) == (1, "C", ["sum_for_max"])
    assert (
        "is right"
        in run(
            "decode",
            "example:ice-cream",
            "2 3",
            "--view",
            "forward",
            "--mark",
            "-",
            stdin=path.read_text("utf-8"),
        ).stdout
    )


def test_marking_the_studios_own_export(tmp_path):
    for name in ("own.csv", "own.xlsx", "own.md", "own.tex"):
        run("decode", "example:janet", "--logs", "-o", tmp_path / name)
        assert as_json("decode", "example:janet", "--mark", tmp_path / name)["right"], name


def test_check(file):
    path = file("out.txt", "3/H 3/H\n2/C 2/C\n2/H 2/H\n3/H 1/H 1/C\n3/X 3/H\n")
    result = as_json("check", "example:ice-cream", path)
    assert [result[name] for name in ("same", "tied", "worse", "impossible")] == [2, 1, 1, 1]
    path = file("out.txt", "Janet/NNP will/MD back/RB the/DT bill/NN\nJanet/NNP will/DT\n")
    printed = run("check", "example:janet", path).stdout
    assert "greedy" in printed and "P(will | DT) = 0" in printed
