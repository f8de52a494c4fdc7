"""Surprisal, the entropy of A and B, perplexity, and word chains."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSpinBox, QStackedWidget

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation import information
from hmmstudio.core.evaluation.information import LanguageModel, Surprisals
from hmmstudio.core.explain.scene import MAX_WORDS
from hmmstudio.core.models.chain import SMOOTHINGS, Chain, ChainOptions
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.figures.diagram_figure import DiagramFigure
from hmmstudio.gui.figures.list_figures import BarsFigure
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.panels.panel import NO_CORPUS, NO_MODEL, Panel
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, Segments, check_box, label, named
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.views import InformationView

_MEASURES = {
    "surprisal": "Surprisal",
    "entropy": "Entropy",
    "perplexity": "Perplexity",
    "chain": "Word chain",
}
_SOURCES = {"model": "The current model", "chain": "A word chain"}
_ENTROPY_OF = {"transition": "Rows of A", "emission": "Tags of B"}
_ENTROPY_TITLES = {
    "transition": "Entropy in bits of the next tag, after each",
    "emission": "Entropy in bits of the word, given each tag",
}
_CHAIN_VIEWS = {"table": "Table", "diagram": "Diagram", "samples": "Samples"}
_SMOOTHINGS = (
    {"interpolation": "interpolation"} | {name: name for name in SMOOTHINGS} | {"none": "unsmoothed"}
)
_SURPRISAL_TITLE = "Surprisal in bits: −log₂ P(word | the words before it)"
_UNKNOWN_MARK = "†"
_SAMPLES = 12


class Bars(NamedTuple):
    title: str
    labels: list[str]
    bits: Floats

    def figure(self) -> BarsFigure:
        return BarsFigure(self.title, self.labels, {"bits": self.bits}, _bits)

    def sheet(self) -> Sheet:
        return Sheet(self.title, ("of", "bits"), list(zip(self.labels, self.bits.tolist(), strict=True)))


class InformationPage(Panel[InformationView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "information")
        self._last_chain: dict[tuple[Dataset, ChainOptions], Chain] = {}
        self._exports: list[Exportable] = []
        self.measure = Segments("Measure", _MEASURES)
        self.source = Choice("Language model", _SOURCES)
        self.entropy_of = Choice("Table", _ENTROPY_OF)
        self.chain_view = Choice("View of the chain", _CHAIN_VIEWS)
        self.order = Choice("Order", {order: f"order {order}" for order in (2, 1, 3)})
        self.smoothing = Choice("Smoothing", _SMOOTHINGS)
        self.end_state = check_box("End state", True)
        self.seed = named(QSpinBox(prefix="seed ", maximum=2**31 - 1), "Seed")
        self.sentence = named(QLineEdit(placeholderText="Type a sentence"), "Sentence")
        self.canvas = Canvas("Bits")
        self.diagram = Canvas("The chain", scales=(0.6, 1.4))
        self.matrix = MatrixView("The chain's table")
        self.table = SheetView("Perplexities")
        self.summary = label(role="heading", wrap=True)
        self._stack = QStackedWidget()
        for view in (self.canvas, self.diagram, self.matrix, self.table):
            self._stack.addWidget(view)
        choices = self.measure, self.source, self.entropy_of, self.chain_view, self.order, self.smoothing
        for choice in choices:
            choice.chosen.connect(self.invalidate)
        for changed in (self.end_state.clicked, self.seed.valueChanged, self.sentence.textEdited):
            changed.connect(self.invalidate)
        controller.model_changed.connect(self.invalidate)
        controller.corpus_changed.connect(self.invalidate)
        shown = card(self._stack)
        bar = toolbar(*choices, self.end_state, self.seed)
        self.setLayout(column(bar, self.sentence, self.notice, shown, self.summary, grow=shown))

    def clear(self, message: str) -> None:
        self._exports = []
        self.summary.clear()
        self.canvas.show_message(message)
        self._stack.setCurrentWidget(self.canvas)

    def refresh(self) -> None:
        measure = self.measure.value
        uses_chain = measure == "chain" or (measure == "surprisal" and self.source.value == "chain")
        self._show_controls(measure, uses_chain)
        if measure != "surprisal":
            self.clear("")
        dataset = self.workspace.dataset
        if not uses_chain and measure != "perplexity":
            self._measure_model(measure)
        elif dataset is None:
            self.clear(NO_CORPUS)
        elif uses_chain:
            self._measure_chain(measure, dataset)
        else:
            models = {each.name: each.model for each in self.workspace.models}
            work = partial(information.perplexity_sheet, dataset.split.train, dataset.split.held_out, models)
            self.compute(work, self._show_perplexities, "Counting")

    def _show_controls(self, measure: str, uses_chain: bool) -> None:
        self.source.setVisible(measure == "surprisal")
        self.sentence.setVisible(measure == "surprisal")
        self.entropy_of.setVisible(measure == "entropy")
        self.chain_view.setVisible(measure == "chain")
        self.seed.setVisible(measure == "chain" and self.chain_view.value == "samples")
        for each in (self.order, self.smoothing, self.end_state):
            each.setVisible(uses_chain)
        if not self.sentence.isModified() and not self.sentence.text():
            self.sentence.setText(self.controller.sentence)

    def _measure_model(self, measure: str) -> None:
        if (model := self.workspace.model) is None:
            self.clear(NO_MODEL)
        elif measure == "surprisal":
            self.compute(partial(_surprisals, model, self.sentence.text()), self._show_surprisals)
        else:
            self.compute(partial(_entropies, model, self.entropy_of.value), self._show_bars)

    def _measure_chain(self, measure: str, dataset: Dataset) -> None:
        options = ChainOptions(self.order.value, self.smoothing.value, end_state=self.end_state.isChecked())
        chain = partial(self._chain, dataset, options)
        text = self.sentence.text()
        seed = self.seed.value()
        if measure == "surprisal":
            self.compute(lambda: _surprisals(chain(), text), self._show_surprisals)
        elif self.chain_view.value == "table":
            self.compute(lambda: chain().table(), self._show_table, "Counting")
        elif self.chain_view.value == "diagram":
            self.compute(lambda: chain().diagram(), self._show_diagram, "Counting")
        else:
            self.compute(lambda: chain().sample(_SAMPLES, seed), self._show_samples, "Counting")

    def _chain(self, dataset: Dataset, options: ChainOptions) -> Chain:
        chain = self._last_chain.get((dataset, options)) or Chain(dataset.split.train, options)
        self._last_chain = {(dataset, options): chain}
        return chain

    def _show_bars(self, bars: Bars) -> None:
        self.canvas.show_figure(bars.figure())
        self._stack.setCurrentWidget(self.canvas)
        self._exports = [Exportable("bits", bars.sheet, bars.figure)]

    def _show_surprisals(self, surprisals: Surprisals) -> None:
        labels = list(surprisals.labels)
        title = _SURPRISAL_TITLE
        for position in np.flatnonzero(surprisals.unknown).tolist():
            labels[position] = f"{_UNKNOWN_MARK} {labels[position]}"
        if surprisals.unknown.any():
            title += f"; {_UNKNOWN_MARK} is unknown, and pays for its spelling"
        self._show_bars(Bars(title, labels, surprisals.bits))
        total = float(np.nansum(surprisals.bits))
        mean = total / len(labels)
        perplexity = notation.number(information.Perplexity(mean, 0).perplexity)
        self.summary.setText(
            f"{_bits(total)} bits in all   ·   {_bits(mean)} bits each   ·   perplexity {perplexity}"
        )

    def _show_perplexities(self, sheet: Sheet) -> None:
        self.table.show_sheet(sheet)
        self._stack.setCurrentWidget(self.table)
        self.summary.setText(f"{sheet.title}. Lower is better.")

    def _show_table(self, table: Table) -> None:
        self.matrix.show_table(table)
        self._stack.setCurrentWidget(self.matrix)

    def _show_diagram(self, diagram: Diagram) -> None:
        self.diagram.show_figure(DiagramFigure(diagram))
        self._stack.setCurrentWidget(self.diagram)
        self._exports = [Exportable("chain's diagram", figure=partial(DiagramFigure, diagram))]

    def _show_samples(self, sentences: list[list[str]]) -> None:
        drawn = Corpus.from_sentences(filter(None, sentences))
        self.canvas.show_figure(SentencesFigure(drawn))
        sheet = Sheet(
            "Drawn from the chain", ("sentence",), [[" ".join(words)] for words in drawn.sentences()]
        )
        self._exports = [Exportable("sentences", lambda: sheet)]

    def view(self) -> InformationView:
        return InformationView(
            view=self.measure.value,
            sentence=self.sentence.text(),
            source=self.source.value,
            of=self.entropy_of.value,
            show=self.chain_view.value,
            order=self.order.value,
            smoothing=self.smoothing.value,
            end_state=self.end_state.isChecked(),
        )

    def restore(self, view: InformationView) -> None:
        view = view.over(self.view())
        self.measure.set_value(view.view)
        self.sentence.setText(view.sentence or "")
        self.source.set_value(view.source)
        self.entropy_of.set_value(view.of)
        self.chain_view.set_value(view.show)
        self.order.set_value(view.order)
        self.smoothing.set_value(view.smoothing)
        self.end_state.setChecked(bool(view.end_state))
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if self._stack.currentWidget() is self.table:
            return sheet_export("perplexities", self.table)
        if self._stack.currentWidget() is self.matrix:
            return matrix_export("chain's table", self.matrix)
        return self._exports


def _bits(value: float) -> str:
    return notation.number(value, 3)


def _surprisals(model: LanguageModel, text: str) -> Surprisals:
    words = model.vocabulary.tokeniser(text)
    if not 0 < len(words) <= MAX_WORDS:
        raise StudioError(f"Type a sentence of up to {MAX_WORDS} words.")
    return information.surprisals(model, words)


def _entropies(model: Tagger, name: str) -> Bars:
    table = model.tables().get(name) or model.tables().get("arc")
    if table is None or not model.generative:
        raise StudioError("Only an HMM has the tables A and B.")
    return Bars(_ENTROPY_TITLES[name], *information.row_entropies(table()))
