"""Surprisal, the entropy of A and B, perplexity, and word chains."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSpinBox, QStackedWidget

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation import information
from hmmstudio.core.models.chain import SMOOTHINGS, Chain, ChainOptions
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.models.scene import MAX_WORDS
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui.exporting import Exportable, matrix_export, sheet_export
from hmmstudio.gui.panels.panel import NO_CORPUS, NO_MODEL, Panel, State
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, Segments, check_box, label, named
from hmmstudio.gui.widgets.diagram_figure import DiagramFigure
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.gui.widgets.list_figures import BarsFigure, SentencesFigure
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace

_VIEWS = {"surprisal": "Surprisal", "entropy": "Entropy", "perplexity": "Perplexity", "chain": "Word chain"}
_SOURCES = {"model": "The current model", "chain": "A word chain"}
_ENTROPY_OF = {"transition": "Rows of A", "emission": "Tags of B"}
_CHAIN_VIEWS = {"table": "Table", "diagram": "Diagram", "samples": "Samples"}
Bars = tuple[str, list[str], Floats]
_SAMPLES = 12


def _bits(value: float) -> str:
    return notation.number(value, 3)


class InformationPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "information")
        self._chain: tuple[Dataset, Chain] | None = None
        self._export: list[Exportable] = []
        self.views = Segments("Measure", _VIEWS)
        self.choices = {
            "source": Choice("Language model", _SOURCES),
            "of": Choice("Table", _ENTROPY_OF),
            "show": Choice("View of the chain", _CHAIN_VIEWS),
        }
        self.choices["order"] = Choice("Order", {n: f"order {n}" for n in (2, 1, 3)})
        self.choices["smoothing"] = Choice(
            "Smoothing", {name: name.replace("none", "unsmoothed") for name in (SMOOTHINGS[2], *SMOOTHINGS)}
        )
        self.end_state, self.seed = (
            check_box("End state", True),
            named(QSpinBox(prefix="seed ", maximum=2**31 - 1), "Seed"),
        )
        self.sentence = named(QLineEdit(placeholderText="Type a sentence"), "Sentence")
        self.canvas, self.diagram = Canvas("Bits"), Canvas("The chain", scales=(0.6, 1.4))
        self.matrix, self.table, self.summary = (
            MatrixView("The chain's table"),
            SheetView("Perplexities"),
            label(role="heading", wrap=True),
        )
        self._stack = QStackedWidget()
        for view in (self.canvas, self.diagram, self.matrix, self.table):
            self._stack.addWidget(view)
        signals = [
            self.views.chosen,
            self.end_state.clicked,
            self.seed.valueChanged,
            self.sentence.textEdited,
            workspace.model_changed,
            workspace.corpus_changed,
        ]
        for changed in (*signals, *(choice.chosen for choice in self.choices.values())):
            changed.connect(self.invalidate)
        shown = card(self._stack)
        bar = toolbar(self.views, *self.choices.values(), self.end_state, self.seed)
        self.setLayout(column(bar, self.sentence, self.notice, shown, self.summary, grow=shown))

    def clear(self, message: str) -> None:
        self._export = []
        self.summary.clear()
        self.canvas.show_message(message)
        self._stack.setCurrentWidget(self.canvas)

    def refresh(self) -> None:
        view, chosen = self.views.value, {name: choice.value for name, choice in self.choices.items()}
        chained = view == "chain" or (view == "surprisal" and chosen["source"] == "chain")
        shown = {
            "source": view == "surprisal",
            "of": view == "entropy",
            "show": view == "chain",
            "order": chained,
            "smoothing": chained,
        }
        for widget, wanted in (
            *((self.choices[name], each) for name, each in shown.items()),
            (self.end_state, chained),
            (self.sentence, view == "surprisal"),
        ):
            widget.setVisible(wanted)
        self.seed.setVisible(view == "chain" and chosen["show"] == "samples")
        if not self.sentence.isModified() and not self.sentence.text():
            self.sentence.setText(self.workspace.sentence)
        dataset, model = self.workspace.dataset, self.workspace.model
        if (dataset if chained or view == "perplexity" else model) is None:
            return self.clear(NO_CORPUS if chained or view == "perplexity" else NO_MODEL)
        chain = partial(
            self._chain_for,
            dataset,
            ChainOptions(chosen["order"], chosen["smoothing"], end_state=self.end_state.isChecked()),
        )
        text, seed, models = (
            self.sentence.text(),
            self.seed.value(),
            {each.name: each.model for each in self.workspace.entries},
        )
        jobs: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]] = {
            "surprisal": (lambda: _surprisals(chain() if chained else model, text), self._show_surprisals),
            "entropy": (lambda: _entropies(model, chosen["of"]), self._show_bars),
            "perplexity": (lambda: _perplexities(dataset, models), self._show_sheet),
            "table": (lambda: chain().table(), self._show_table),
            "diagram": (lambda: chain().diagram(), self._show_diagram),
            "samples": (
                lambda: Corpus.from_sentences(filter(None, chain().sample(_SAMPLES, seed))),
                self._show_samples,
            ),
        }
        if view != "surprisal":
            self.clear("")
        return self.compute(
            *jobs[chosen["show"] if view == "chain" else view], "Counting" * (view in ("perplexity", "chain"))
        )

    def _chain_for(self, dataset: Any, options: ChainOptions) -> Chain:
        if (last := self._chain) is None or last[0] is not dataset or last[1].options != options:
            last = self._chain = dataset, Chain(dataset.split.train, options)
        return last[1]

    def _show_bars(self, bars: Bars) -> None:
        title, labels, values = bars
        figure = partial(BarsFigure, title, labels, {"bits": values}, _bits)
        self.canvas.show_figure(figure())
        self._stack.setCurrentWidget(self.canvas)
        self._export = [
            Exportable(
                "bits",
                lambda: Sheet(title, ("of", "bits"), list(zip(labels, values.tolist(), strict=True))),
                figure,
            )
        ]

    def _show_surprisals(self, bars: Bars) -> None:
        self._show_bars(bars)
        total = float(np.nansum(bars[2]))
        mean = total / len(bars[2])
        perplexity = notation.number(information.Perplexity(mean, 0).perplexity)
        self.summary.setText(
            f"{_bits(total)} bits in all   ·   {_bits(mean)} bits each   ·   perplexity {perplexity}"
        )

    def _show_sheet(self, sheet: Sheet) -> None:
        self.table.show_sheet(sheet)
        self._stack.setCurrentWidget(self.table)
        self.summary.setText(f"{sheet.title}. Lower is better.")
        self._export = sheet_export("perplexities", self.table)

    def _show_table(self, table: Table) -> None:
        self.matrix.show_table(table)
        self._stack.setCurrentWidget(self.matrix)
        self._export = matrix_export("chain's table", self.matrix)

    def _show_diagram(self, diagram: Diagram) -> None:
        self.diagram.show_figure(DiagramFigure(diagram))
        self._stack.setCurrentWidget(self.diagram)
        self._export = [Exportable("chain's diagram", figure=partial(DiagramFigure, diagram))]

    def _show_samples(self, drawn: Corpus) -> None:
        self.canvas.show_figure(SentencesFigure(drawn))
        self._export = [
            Exportable(
                "sentences",
                lambda: Sheet(
                    "Drawn from the chain", ("sentence",), [[" ".join(words)] for words in drawn.sentences()]
                ),
            )
        ]

    def state(self) -> dict[str, Any]:
        chosen = {name: choice.value for name, choice in self.choices.items()}
        return {
            "view": self.views.value,
            "sentence": self.sentence.text(),
            "end_state": self.end_state.isChecked(),
            **chosen,
        }

    def restore(self, state: State) -> None:
        state = {**self.state(), **state}
        self.views.set_value(state["view"])
        self.sentence.setText(str(state["sentence"]))
        self.end_state.setChecked(bool(state["end_state"]))
        for name, choice in self.choices.items():
            choice.set_value(state[name])
        self.invalidate()

    def exports(self) -> list[Exportable]:
        return self._export


def _surprisals(model: Any, text: str) -> Bars:
    if not 0 < len(words := model.vocabulary.tokeniser(text)) <= MAX_WORDS:
        raise StudioError(f"Type a sentence of up to {MAX_WORDS} words.")
    result = information.surprisals(model, words)
    return "Surprisal in bits: −log₂ P(word | the words before it)", result.labels, result.bits


def _entropies(model: Tagger | None, name: str) -> Bars:
    tables = model.tables() if model and model.generative else {}
    if (make := tables.get(name) or tables.get("arc")) is None:
        raise StudioError("Only an HMM has the tables A and B.")
    what = "the next tag, after each" if name == "transition" else "the word, given each tag"
    return f"Entropy in bits of {what}", *information.row_entropies(make())


def _perplexities(dataset: Any, models: dict[str, Tagger]) -> Sheet:
    return information.perplexity_sheet(dataset.split.train, dataset.split.held_out, models)
