"""A number on screen is whole, or it is not shown."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from hmmstudio.core import notation
from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui.figures.drawing import Type
from hmmstudio.gui.figures.export import figure_bytes
from hmmstudio.gui.figures.lattice_figure import LatticeFigure
from hmmstudio.gui.figures.list_figures import BarsFigure
from hmmstudio.gui.figures.matrix_figure import MatrixFigure
from hmmstudio.gui.shell.application import application
from hmmstudio.gui.theme import LIGHT
from hmmstudio.gui.widgets.inspector import Inspector
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView


@pytest.fixture(autouse=True)
def styled(qtbot):
    application("light")


class Recorder(QPainter):
    """Notes each text with digits that is drawn, and whether the clip cuts it."""

    def __init__(self):
        self.image = QImage(8, 8, QImage.Format.Format_RGB32)
        super().__init__(self.image)
        self.numbers = []
        self.clipped = []

    def drawText(self, box, flags, text):
        if not re.search(r"\d", text):
            return
        self.numbers.append(text)
        ink = QFontMetricsF(self.font()).boundingRect(box, flags, text)
        clip = self.clipBoundingRect().adjusted(-2, 0, 2, 0)
        if self.hasClipping() and (ink.left() < clip.left() or ink.right() > clip.right()):
            self.clipped.append(text)


def painted(figure, view=None):
    view = view or QRectF(QPointF(), figure.size())
    with Recorder() as painter:
        painter.setClipRect(view)
        figure.paint(painter, view, LIGHT)
    return painter


def matrix(value, labels=("N", "V")):
    values = np.full((len(labels), len(labels)), value)
    return Table.of("Transitions", ("from", "to"), labels, labels, values, "probability")


def shown(qtbot, widget, width, height):
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    return widget


def test_text_in_a_narrow_box_never_loses_part_of_a_number():
    with Recorder() as painter:
        for width in range(120):
            Type().draw(painter, QRectF(0, 0, width, 20), "2.689e-12", "black")
    assert set(painter.numbers) == {"2.689e-12"}


def test_the_scores_of_a_very_long_sentence_keep_their_exponents(sample_model):
    scene = Scene.of(sample_model.decode(["I", "want", "to", "race"] * 1400), "viterbi")
    figure = LatticeFigure(scene)
    view = QRectF(figure.size().width() - 900, 0, 900, figure.size().height())
    numbers = painted(figure, view).numbers
    assert notation.probability(scene.decoding.log_probability) in numbers
    assert not [text for text in numbers if "…" in text]


def test_bars_have_room_for_their_longest_value():
    figure = BarsFigure("Weights", ["a", "b"], {"weight": np.array([1.0, 2.689e-120])}, notation.number)
    assert "2.689e-120" in painted(figure).numbers


@pytest.mark.parametrize("kind", ["matrix", "lattice"])
def test_no_number_is_cut_at_the_edge_of_a_scrolled_figure(sample_model, kind):
    figure = MatrixFigure(matrix(0.00123, list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")))
    if kind == "lattice":
        figure = LatticeFigure(Scene.of(sample_model.decode(["I", "want", "to", "race"] * 3), "viterbi"))
    figure.fit(QSizeF(500, 250))
    for left in range(0, 90, 15):
        painter = painted(figure, QRectF(left, 0, 500, 250))
        assert painter.numbers
        assert not painter.clipped


def test_a_sheet_hides_a_number_that_its_edge_would_cut(qtbot):
    view = shown(qtbot, SheetView("Scores"), 400, 100)

    def picture_of(score, hidden):
        view.show_sheet(Sheet("Scores", ("tag", "score"), [("N", score)]))
        view.setColumnWidth(0, view.viewport().width() - view.columnWidth(1) + hidden)
        return view.viewport().grab().toImage()

    assert picture_of(2.689e-12, hidden=0) != picture_of(3.215e-12, hidden=0)
    assert picture_of(2.689e-12, hidden=35) == picture_of(3.215e-12, hidden=35)


def test_a_long_word_does_not_push_the_inspectors_numbers_out_of_view(qtbot):
    inspector = shown(qtbot, Inspector(), 220, 400)
    term = Term("P(" + "long" * 30 + " | N)", 2.689e-12)
    inspector.show_explanation(Explanation(term, "", (Working("product", (term, term), term),)))
    assert inspector.document().size().width() <= inspector.viewport().width()


def test_the_cell_editor_hides_the_old_digits(qtbot):
    view = shown(qtbot, MatrixView("Transitions"), 500, 300)

    def editor_over(value):
        view.show_table(matrix(value))
        view.edit((0, 0), "7", print)
        view.editor.setReadOnly(True)  # no blinking cursor
        return view.viewport().grab(view.editor.geometry().adjusted(4, 4, -4, -4)).toImage()

    assert editor_over(0.25) == editor_over(0.875)


def test_typing_in_the_cell_editor_replaces_the_old_digits(qtbot):
    view = shown(qtbot, MatrixView("Transitions"), 500, 300)
    view.show_table(matrix(0.25))
    entered = []
    view.edit((0, 0), "0.25", entered.append, replace=True)
    qtbot.keyClicks(view.editor, "0.7")
    qtbot.keyClick(view.editor, Qt.Key.Key_Return)
    assert entered == ["0.7"]


def test_a_sheet_is_exported_in_the_order_shown(qtbot):
    view = shown(qtbot, SheetView("Words"), 400, 200)
    view.show_sheet(Sheet("Words", ("word", "rate"), [("b", 0.1), ("c", 0.3), ("a", 0.2)], ("rate",)))
    view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    expected = Sheet("Words", ("word", "rate"), [("a", 0.2), ("b", 0.1), ("c", 0.3)], ("rate",))
    assert view.sorted_sheet() == expected


def test_a_control_character_leaves_an_svg_well_formed(sample_model):
    word = "a\x1b\x01b"
    figures = [
        MatrixFigure(matrix(0.5, [word, "V"])),
        LatticeFigure(Scene.of(sample_model.decode([word]), "viterbi")),
        BarsFigure(word, [word], {"count": np.ones(1)}, notation.number),
    ]
    for figure in figures:
        svg = ElementTree.fromstring(figure_bytes(figure, "svg"))
        assert r"a\x1b\x01b" in "".join(svg.itertext())
