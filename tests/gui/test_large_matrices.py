"""Some tags of a large matrix: in the window, in its exports and in the commands."""

import csv
import json

import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt

from hmmstudio.cli.main import studio
from hmmstudio.workspace.views import ConfusionView

TAGS = [f"t{n:02}" for n in range(30)]


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_the_export_has_the_tags_that_are_shown(user, tmp_path):
    counts = [[n + 1.0] * 30 for n in range(30)]  # the last tag is the commonest
    panel = user.view(ConfusionView(labels=TAGS, counts=counts))
    page = panel.confusion

    def exported(name):
        user.choose(panel.export, "Save the confusion matrix as a table")
        user.pick_file(tmp_path / name)
        header, *rows, _ = rows_of(tmp_path / name)
        assert header[1:-1] == [row[0] for row in rows]
        return header[1:-1]

    user.press(page.limit, Qt.Key.Key_Down)
    assert exported("commonest.csv") == TAGS[20:]
    user.type(page.search, "t01 t29")
    assert exported("searched.csv") == ["t01", "t29"]
    user.view(ConfusionView(labels=TAGS, counts=counts, cell=("t00", "t02")))
    assert page.limit.value is None and page.matrix.matrix.box_of((0, 2)) is not None


@pytest.mark.parametrize(("table", "rows"), [("A", ["(start)", "N", "R"]), ("B", None)])
def test_tables_keeps_the_chosen_tags(table, rows):
    def run(*flags):
        arguments = ["tables", "example:ram-books", "--table", table, "--json", *flags]
        return json.loads(CliRunner().invoke(studio, arguments).stdout)

    part = run("--top-tags", "1", "--tag", "R")
    assert part["columns"][:2] == ["N", "R"] and "V" not in part["columns"]
    assert part["rows"] == (rows or run()["rows"])


def test_a_part_of_the_confusion_matrix_keeps_its_totals(file, tmp_path):
    tagged = file("tagged.tsv", "word\tgold\tpredicted\na\tX\tY\nb\tY\tY\nc\tY\tZ\nd\tY\tX\ne\tZ\tZ\n")
    arguments = ["score", str(tagged), "--confusion", str(tmp_path / "part.csv")]
    assert CliRunner().invoke(studio, [*arguments, "--top-tags", "1"]).exit_code == 0
    assert rows_of(tmp_path / "part.csv")[1] == ["Y", "1", "3"]
    assert "no tag 'Q'" in CliRunner().invoke(studio, [*arguments, "--tag", "Q"]).stderr
