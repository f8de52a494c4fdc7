import csv
import math
from decimal import Decimal

import pytest

from hmmstudio.core.explain.scene import Cell, Scene
from hmmstudio.core.storage.export.tables import readable_cell, sheet_text
from hmmstudio.gui.figures.export import picture
from hmmstudio.gui.figures.lattice_figure import LatticeFigure, Progress
from hmmstudio.gui.shell.application import application

WORDS = ["I", "want", "to", "race"]


@pytest.fixture
def scene(qtbot, sample_model):
    application("light")
    return Scene.of(sample_model.decode(WORDS), "viterbi")


def cells_of(scene):
    return [Cell(t, tag) for t, column in enumerate(scene.columns) for tag in column]


def test_a_probability_too_small_for_a_float_is_exported_whole(sample_model):
    decoding = sample_model.decode(WORDS * 60)
    logs = decoding.table().dense()[:, -1]
    table = decoding.table(base=None)
    assert table.title == "Viterbi lattice, as probabilities"
    rows = list(csv.reader(sheet_text(table.sheet(), "csv", exact=True).splitlines()))
    assert logs.max() < -800
    assert [float(Decimal(row[-1]).ln()) for row in rows[1:]] == pytest.approx(logs)
    assert decoding.table(base=2).dense()[:, -1] == pytest.approx(logs / math.log(2))
    assert decoding.table(base=2).title == "Viterbi lattice, as log base 2"


def test_the_sheet_holds_the_numbers_on_screen(scene):
    figure = LatticeFigure(scene)
    hidden, *shown = cells_of(scene)
    figure.progress = Progress(pending={hidden}, asking=True)
    written = {}
    for name, *cells in figure.sheet().rows:
        for t, cell in enumerate(cells):
            if isinstance(cell, float):
                written[t, name] = readable_cell(cell)
    names = [*figure.tags, "(end)"]
    assert written == {(cell.t, names[cell.tag]): figure.text_of(cell) for cell in shown}


def test_an_exported_lattice_is_no_further_on_than_the_one_on_screen(scene):
    figure = LatticeFigure(scene)
    figure.progress = Progress(pending=set(cells_of(scene)), traced_to=None, asking=True)
    copy = figure.as_shown()
    unsolved = picture(figure)
    figure.progress.pending.clear()
    assert picture(copy) == unsolved
    assert picture(figure) != unsolved
