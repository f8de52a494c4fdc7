import csv
import json
import zipfile

import numpy as np
import openpyxl
import pytest

from hmmstudio import StudioError, baum_welch, load_model, save_model, train
from hmmstudio.core.files import atomic_write
from hmmstudio.core.models.registry import KINDS
from hmmstudio.core.storage.export.tables import export_sheet, sheet_text
from hmmstudio.core.storage.model_text import model_text, parse_model
from hmmstudio.core.storage.models import example_models
from hmmstudio.core.table import Sheet

WORDS = ["Zed", "do", "n't", "book", "that", "glorping", "race", "."]


def same_tables(one, other):
    return all(
        np.array_equal(make().dense(), one.tables()[name]().dense()) for name, make in other.tables().items()
    )


@pytest.mark.parametrize("kind", [*KINDS, "em"])
def test_a_saved_model_reloads_and_tags_identically(sample, tmp_path, kind):
    model = list(baum_welch(sample, iterations=2))[-1].model if kind == "em" else train(sample, kind)
    save_model(model, tmp_path / "m")
    again = load_model(tmp_path / "m")
    assert same_tables(model, again) and again.tag_all(sample) == model.tag_all(sample)
    assert again.decode(WORDS).log_probability == model.decode(WORDS).log_probability
    assert again.tokenise("I don't.") == ["I", "do", "n't", "."]


@pytest.mark.parametrize("name", [name for name in example_models() if name != "sample"])
def test_the_text_form_round_trips(name):
    model = load_model(f"example:{name}")
    assert same_tables(model, parse_model(model_text(model), name))


def test_awkward_names_survive_the_text_form():
    from hmmstudio.core.models.blank import new_model

    model = new_model(["#", "start", "end", "a b"], ['"', "title:", "arcs", "#"], end_state=True)
    again = parse_model(model_text(model), "awkward")
    assert (again.tags, again.vocabulary.words) == (model.tags, model.vocabulary.words) and same_tables(
        model, again
    )


@pytest.mark.parametrize("text", [
    "Transitions:\n   N  V\n<s> 1 0\nN 0 1\nV 1/2 0,5\n\nEMISSIONS\nword N V\nfish 1 .25\nswim 0 3/4",
    "transitions;;\n;V;N\nStart;;1\nN;1;\nV;0,5;0,5\n;;\nemissions;;\n;fish;swim\nN;1;\nV;0,25;0,75\n",
    "transitions\n\tN\tV\nstart\t1\nN\t\t1\nV\t.5\t.5\nemissions\n\tfish\tswim\nN\t1\nV\t25%\t75%\n",
    "Transition probabilities (A)\n N V\n<s> 1 0\nN 0 1\nV .5 .5\nEmission matrix:\n fish swim\nN 1 0\nV .25 .75",
    "States = {N, V}\nWords = {fish, swim}\nInitial probabilities: 1 0\nTransition matrix\n0 1\n.5 .5\nB = 1 0; .25 .75",
    "P(N|start) = 1\nP(V | N) = 1\nP(N|V)=.5\nP(V|V) = .5\nP(fish|N) = 1\nP(fish|V) = 1/4\nP(swim|V) = .75",
])  # fmt: skip
def test_the_text_form_as_people_type_it(text):
    model = parse_model(text, "typed")
    assert np.exp(model.decode(["fish", "swim", "fish"]).log_likelihood) == pytest.approx(
        0.75 * (0.5 + 0.5 * 0.25)
    )


@pytest.mark.parametrize(
    "change, message",
    [
        ((".83", "lots"), "line 10.*not a number"),
        ((".83 ", " "), "line 10.*3 numbers under 4"),
        (("PPSS  .37", "PP  .37"), "line 19.*not one of the states"),
        (("start", "begin"), '"start"'),
    ],
)
def test_mistakes_in_the_text_form_name_their_line(change, message):
    from hmmstudio.core.files import RESOURCES

    with pytest.raises(StudioError, match=message):
        parse_model((RESOURCES / "examples/race.hmm").read_text("utf-8").replace(*change), "race.hmm")


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        header = json.loads(old.read("header.json"))
        change(header)
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "header.json" else old.read(name))
    return target


@pytest.mark.parametrize("change, message", [
    (lambda header: header.update(version=99), "newer HMM Studio"),
    (lambda header: header["content"].update(kind="os.system"), "no model of the kind"),
    (lambda header: header["content"]["tags"].pop(), "damaged"),
    (lambda header: header["content"]["emissions"]["weights"].update(width=3), "damaged"),
    (lambda header: header["content"]["emissions"]["weights"].update(starts=header["content"]["emissions"]["weights"]["columns"]), "damaged"),
])  # fmt: skip
def test_an_altered_model_is_refused(sample_model, tmp_path, change, message):
    save_model(sample_model, tmp_path / "good")
    with pytest.raises(StudioError, match=message):
        load_model(rewritten(tmp_path / "good", tmp_path / "bad", change))


def test_a_truncated_or_corrupted_model_is_refused_or_unharmed(sample_model, tmp_path, file):
    save_model(sample_model, tmp_path / "good")
    data, rng, refused = (tmp_path / "good").read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(0, len(data), 40).tolist():
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            try:
                assert same_tables(sample_model, load_model(file("bad", damaged)))
            except StudioError:
                refused += 1
    assert refused > 70


def test_a_failed_save_leaves_the_old_file(file):
    path = file("kept", "old")
    with pytest.raises(StudioError, match="No space left"), atomic_write(path) as stream:
        stream.write(b"half of the new")
        raise OSError(28, "No space left on device")
    assert path.read_text("utf-8") == "old" and list(path.parent.iterdir()) == [path]


NAMES = ["=SUM", "+", ",", "PRP$", "<s>", "किताब", "a|b_c"]
SHEET = Sheet("Awkward", ["tag", "n"], [[name, -1.5] for name in NAMES])


def test_text_stays_text_in_spreadsheets(tmp_path):
    for name, exact in (("a.csv", False), ("b.csv", True), ("c.xlsx", False)):
        export_sheet(SHEET, tmp_path / name, exact)
    guarded, plain = (
        list(csv.reader((tmp_path / name).read_text("utf-8-sig").splitlines()))[1:]
        for name in ("a.csv", "b.csv")
    )
    assert guarded[:3] == [["'=SUM", "-1.5"], ["'+", "-1.5"], [",", "-1.5"]]
    assert [row[0] for row in plain] == NAMES
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "c.xlsx").active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in NAMES]


@pytest.mark.parametrize(
    "format, escaped",
    [
        ("md", [r"\<s\>", r"a\|b\_c", r"PRP\$"]),
        ("tex", [r"PRP\$", r"\textless{}s", r"b\_c"]),
        ("html", ["&lt;s&gt;"]),
    ],
)
def test_text_stays_text_in_markup(format, escaped):
    text = sheet_text(SHEET, format)
    assert all(each in text for each in escaped) and "<s>" not in text
