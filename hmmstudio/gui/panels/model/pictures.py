"""The state diagram, what the model conditions on, and sentences drawn from it."""

from functools import partial

from PySide6.QtWidgets import QSpinBox

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.diagram import MAX_STATES, Diagram
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.figures.diagram_figure import DiagramFigure
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.figures.structure_figure import StructureFigure
from hmmstudio.gui.panels.panel import NO_MODEL, Panel
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, button, label, named
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.workspace.views import DecodeView, DiagramView, SamplesView, StructureView

_SAMPLES = 30
_STRUCTURE_HINT = (
    "Arrows lead from what is given to what depends on it. Plain lines are scored together, in no order."
)
_SAMPLES_HINT = "Each tag is drawn from A, then its word from B, in proportion to their probabilities."
_NO_SAMPLES = "No sentence can be drawn: the model gives every start, or every first word, probability zero."


class DiagramPage(Panel[DiagramView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "diagram")
        self._wanted_focus = ""
        self._focus_label = label("Tag in the middle")
        self.focus = Choice("Tag in the middle")
        self.focus.chosen.connect(self._centre_on)
        self.canvas = Canvas("State diagram", scales=(0.6, 1.5))
        self.canvas.activated.connect(self._move_to)
        shown = card(self.canvas)
        bar = toolbar(self._focus_label, self.focus, None, self.canvas.zoom_buttons())
        self.setLayout(column(bar, self.notice, shown, grow=shown))

    def clear(self, message: str) -> None:
        self.canvas.show_message(message)

    def refresh(self) -> None:
        if (model := self.workspace.model) is None:
            self.clear(NO_MODEL)
            return
        self.focus.set_choices({tag: tag for tag in model.tags}, self._wanted_focus)
        for each in (self.focus, self._focus_label):
            each.setVisible(len(model.tags) > MAX_STATES)
        self.compute(partial(model.diagram, self.focus.currentIndex()), self._show)

    def _show(self, diagram: Diagram) -> None:
        self.canvas.show_figure(DiagramFigure(diagram))

    def _move_to(self, state: int) -> None:
        assert isinstance(self.canvas.figure, DiagramFigure)
        model = self.workspace.model
        name = self.canvas.figure.diagram.states[state].name
        if model is not None and name in model.tag_index:
            self._centre_on(name)

    def _centre_on(self, tag: str) -> None:
        self._wanted_focus = tag
        self.invalidate()

    def view(self) -> DiagramView:
        return DiagramView(focus=self._wanted_focus)

    def restore(self, view: DiagramView) -> None:
        self._centre_on(view.over(self.view()).focus or "")

    def exports(self) -> list[Exportable]:
        if not isinstance(figure := self.canvas.figure, DiagramFigure):
            return []
        return [Exportable("state diagram", figure=partial(DiagramFigure, figure.diagram))]


class StructurePage(Panel[StructureView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "structure")
        self.canvas = Canvas("What the model conditions on", scales=(0.6, 2.0))
        shown = card(self.canvas)
        self.setLayout(column(shown, label(_STRUCTURE_HINT, "muted", wrap=True), grow=shown))

    def refresh(self) -> None:
        if model := self.workspace.model:
            self.canvas.show_figure(StructureFigure(model.structure))

    def view(self) -> StructureView:
        return StructureView()

    def exports(self) -> list[Exportable]:
        if (model := self.workspace.model) is None:
            return []
        return [Exportable("structure", figure=partial(StructureFigure, model.structure))]


class SamplesPage(Panel[SamplesView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "samples")
        self.seed = named(QSpinBox(maximum=2**31 - 1), "Seed")
        self.seed.valueChanged.connect(self.invalidate)
        self.list = Canvas("Sentences drawn from the model")
        self.list.activated.connect(self._open)
        shown = card(self.list)
        bar = toolbar(label("Random seed"), self.seed, button("Draw again", self.seed.stepUp))
        self.setLayout(column(bar, self.notice, shown, label(_SAMPLES_HINT, "muted", wrap=True), grow=shown))

    def clear(self, message: str) -> None:
        self.list.show_message(message)

    def refresh(self) -> None:
        if (model := self.workspace.model) is None:
            self.clear(NO_MODEL)
        else:
            self.compute(partial(model.sample, _SAMPLES, self.seed.value()), self._show)

    def _show(self, drawn: list[list[tuple[str, str]]]) -> None:
        sentences = [sentence for sentence in drawn if sentence]
        if not sentences:
            self.clear(_NO_SAMPLES)
            return
        words = [[word for word, _ in sentence] for sentence in sentences]
        tags = [[tag for _, tag in sentence] for sentence in sentences]
        self.list.show_figure(SentencesFigure(Corpus.from_sentences(words, tags, "drawn from the model")))

    def _open(self, row: int) -> None:
        figure = self.list.figure
        assert isinstance(figure, SentencesFigure)
        self.controller.go_to(DecodeView.of_token(figure.corpus, figure.position_of(row)))

    def view(self) -> SamplesView:
        return SamplesView(seed=self.seed.value())

    def restore(self, view: SamplesView) -> None:
        if view.seed is not None:
            self.seed.setValue(view.seed)

    def exports(self) -> list[Exportable]:
        if not isinstance(figure := self.list.figure, SentencesFigure):
            return []
        return [Exportable("sentences", partial(_sentences_sheet, figure.corpus))]


def _sentences_sheet(drawn: Corpus) -> Sheet:
    pairs = zip(drawn.sentences(), drawn.taggings(), strict=True)
    rows = [(" ".join(words), " ".join(tags)) for words, tags in pairs]
    return Sheet("Sentences drawn from the model", ("words", "tags"), rows)
