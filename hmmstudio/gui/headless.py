"""Figures for the commands, with no window."""

from hmmstudio.core.document import Document
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.explain.scene import Scene
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.table import Table
from hmmstudio.gui.figures import pages, report
from hmmstudio.gui.figures.export import save_figure
from hmmstudio.gui.figures.lattice_figure import LatticeFigure
from hmmstudio.gui.figures.list_figures import scores_figure
from hmmstudio.gui.figures.matrix_figure import MatrixFigure, MatrixStyle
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
