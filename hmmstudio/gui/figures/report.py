"""Draws the report's figures, and saves it."""

import numpy as np

from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.files import write_text
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.storage.export.report import report_html
from hmmstudio.gui.figures.export import figure_bytes
from hmmstudio.gui.figures.list_figures import scores_figure
from hmmstudio.gui.figures.matrix_figure import MatrixFigure, MatrixStyle

_PICTURED_TAGS = 30


def save_report(path: str, name: str, model: Tagger, evaluation: Evaluation, description: str) -> None:
    whole = evaluation.confusion
    shown = np.arange(min(len(whole.labels), _PICTURED_TAGS))
    limit = f" (the {len(shown)} commonest tags)" * (len(shown) < len(whole.labels))
    figures = {
        f"Where the errors are{limit}": MatrixFigure(whole.table(), MatrixStyle(diagonal=True), shown, shown),
        f"Precision, recall and F1{limit}": scores_figure(whole, limit=len(shown)),
    }
    pictures = {caption: figure_bytes(figure, "png") for caption, figure in figures.items()}
    write_text(path, report_html(name, model, evaluation, description, pictures))
