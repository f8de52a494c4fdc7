"""Figures for the commands and for notebooks, with no window."""

import sys

from PySide6.QtWidgets import QApplication

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.document import Document
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.table import Table
from hmmstudio.gui.figures import pages, report
from hmmstudio.gui.figures.drawing import Figure
from hmmstudio.gui.figures.export import figure_bytes, save_figure
from hmmstudio.gui.figures.lattice_figure import LatticeFigure
from hmmstudio.gui.figures.list_figures import scores_figure
from hmmstudio.gui.figures.matrix_figure import MatrixFigure, MatrixStyle
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.shell.application import application


def save_matrix(table: Table, path: str, diagonal: bool = False) -> None:
    application("light")
    save_figure(MatrixFigure(table, MatrixStyle(diagonal=diagonal)), path)


def save_scores(confusion: Confusion, beta: float, path: str) -> None:
    application("light")
    save_figure(scores_figure(confusion, beta), path)


def save_lattice(
    decoding: Decoding, view: str, base: float | None, path: str, normalise: bool = False
) -> None:
    application("light")
    save_figure(LatticeFigure(Scene.of(decoding, view, max_rows=17, normalise=normalise), base), path)


def save_report(path: str, name: str, model: Tagger, evaluation: Evaluation, description: str) -> None:
    application("light")
    report.save_report(path, name, model, evaluation, description)


def save_document(document: Document, path: str) -> None:
    application("light")
    pages.save_document(document, path)


def picture_of(value: Decoding | Corpus | Confusion | Table) -> tuple[bytes, int]:
    """A PNG, and the width to show it at. A program that runs Qt itself keeps its application and its look."""
    if QApplication.instance() is None:
        platform = []
        if sys.platform.startswith("linux"):  # a notebook's server seldom has a screen
            platform = ["-platform", "offscreen"]
        application("light", platform)
    figure: Figure
    match value:
        case Decoding():
            figure = LatticeFigure(Scene.of(value, "viterbi", max_rows=17), None)
        case Corpus():
            figure = SentencesFigure(value)
        case Confusion():
            figure = MatrixFigure(value.table(), MatrixStyle(diagonal=True))
        case Table():
            figure = MatrixFigure(value, MatrixStyle())
    return figure_bytes(figure, "png"), round(figure.size().width())
