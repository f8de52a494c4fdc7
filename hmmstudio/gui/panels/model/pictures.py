"""The state diagram, and sentences drawn from the model."""

from typing import Any

from PySide6.QtWidgets import QSpinBox

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.diagram import MAX_STATES, diagram_of
from hmmstudio.core.models.sampling import sample
from hmmstudio.core.table import Sheet
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.panel import NO_MODEL, Panel, State, sentence_state
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice, button, label, named
from hmmstudio.gui.widgets.diagram_figure import DiagramFigure
from hmmstudio.gui.widgets.layouts import card, column, toolbar
from hmmstudio.gui.widgets.list_figures import SentencesFigure
from hmmstudio.gui.widgets.structure_figure import StructureFigure
from hmmstudio.gui.workspace import Workspace

_SAMPLES = 30


class DiagramPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "diagram")
        self.focus, self._focus_label, self._wanted = Choice("Tag in the middle"), label("Around"), ""
        self.focus.chosen.connect(lambda tag: self.restore({"focus": tag}))
        self.canvas = Canvas("State diagram", scales=(0.6, 1.5))
        self.canvas.activated.connect(self._move_to)
        shown = card(self.canvas)
        self.setLayout(
            column(
                toolbar(self._focus_label, self.focus, None, self.canvas.zoom_buttons()),
                self.notice,
                shown,
                grow=shown,
            )
        )

    def clear(self, message: str) -> None:
        self.canvas.show_message(message)

    def refresh(self) -> None:
        if (model := self.workspace.model) is None:
            return self.clear(NO_MODEL)
        self.focus.set_choices({tag: tag for tag in model.tags}, self._wanted)
        for each in (self.focus, self._focus_label):
            each.setVisible(len(model.tags) > MAX_STATES)
        focus = self.focus.currentIndex()
        return self.compute(
            lambda: diagram_of(model, focus), lambda diagram: self.canvas.show_figure(DiagramFigure(diagram))
        )

    def _move_to(self, state: int) -> None:
        assert isinstance(self.canvas.figure, DiagramFigure)
        if (model := self.workspace.model) and (
            name := self.canvas.figure.diagram.states[state].name
        ) in model.tag_index:
            self.restore({"focus": name})

    def state(self) -> dict[str, Any]:
        return {"focus": self._wanted}

    def restore(self, state: State) -> None:
        self._wanted = state.get("focus", self._wanted)
        self.invalidate()

    def exports(self) -> list[Exportable]:
        figure = self.canvas.figure
        return (
            [Exportable("state diagram", figure=lambda: DiagramFigure(figure.diagram))]
            if isinstance(figure, DiagramFigure)
            else []
        )


class StructurePage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "structure")
        self.canvas = Canvas("What the model conditions on", scales=(0.6, 2.0))
        hint = label(
            "Arrows lead from what is given to what depends on it. Plain lines are scored together, in no order.",
            "muted",
            wrap=True,
        )
        shown = card(self.canvas)
        self.setLayout(column(shown, hint, grow=shown))

    def refresh(self) -> None:
        if model := self.workspace.model:
            self.canvas.show_figure(StructureFigure(model.structure))

    def exports(self) -> list[Exportable]:
        model = self.workspace.model
        return [Exportable("structure", figure=lambda: StructureFigure(model.structure))] if model else []


class SamplesPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "samples")
        self.seed = named(QSpinBox(maximum=2**31 - 1), "Seed")
        self.seed.valueChanged.connect(self.invalidate)
        self.list = Canvas("Sentences drawn from the model")
        self.list.activated.connect(self._open)
        hint = label(
            "Each tag is drawn from A, then its word from B, in proportion to their probabilities.",
            "muted",
            wrap=True,
        )
        shown = card(self.list)
        self.setLayout(
            column(
                toolbar(label("Seed"), self.seed, button("Draw again", self.seed.stepUp)),
                self.notice,
                shown,
                hint,
                grow=shown,
            )
        )

    def clear(self, message: str) -> None:
        self.list.show_message(message)

    def refresh(self) -> None:
        if (model := self.workspace.model) is None:
            return self.clear(NO_MODEL)
        seed = self.seed.value()
        return self.compute(lambda: sample(model, _SAMPLES, seed), self._show)

    def _show(self, drawn: list[list[tuple[str, str]]]) -> None:
        if not (drawn := [sentence for sentence in drawn if sentence]):
            return self.clear(
                "No sentence can be drawn: the model gives every start, or every first word, probability zero."
            )
        words, tags = ([[pair[side] for pair in sentence] for sentence in drawn] for side in (0, 1))
        return self.list.show_figure(
            SentencesFigure(Corpus.from_sentences(words, tags, "drawn from the model"))
        )

    def _open(self, row: int) -> None:
        assert isinstance(self.list.figure, SentencesFigure)
        self.workspace.go_to(
            "decode", **sentence_state(self.list.figure.corpus, self.list.figure.position_of(row))
        )

    def state(self) -> dict[str, Any]:
        return {"seed": self.seed.value()}

    def restore(self, state: State) -> None:
        self.seed.setValue(int(state.get("seed", self.seed.value())))

    def exports(self) -> list[Exportable]:
        if not isinstance(figure := self.list.figure, SentencesFigure):
            return []
        rows = [
            (" ".join(words), " ".join(tags))
            for words, tags in zip(figure.corpus.sentences(), figure.corpus.taggings(), strict=True)
        ]
        return [
            Exportable("sentences", lambda: Sheet("Sentences drawn from the model", ("words", "tags"), rows))
        ]
