"""The Decode panel: type a sentence, and watch its lattice."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu

from hmmstudio.core.lattice.trellis import VIEWS
from hmmstudio.core.models.analysis import compare_paths, written
from hmmstudio.core.models.cell_explanations import explain_cell, explain_path
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.models.scene import Cell, Stage
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.panels.decode import footer
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.panels.decode.result import Known, Request, Result, decode
from hmmstudio.gui.panels.panel import NO_MODEL, Panel, State, fill_numbers_menu
from hmmstudio.gui.widgets.controls import (
    Segments,
    add_action,
    add_choices,
    button,
    label,
    menu_button,
    named,
    with_role,
)
from hmmstudio.gui.widgets.drawing import isolated
from hmmstudio.gui.widgets.lattice_figure import WORD, LatticeFigure, rows_that_fit
from hmmstudio.gui.widgets.layouts import card, column, row, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.gui.workspace import Workspace

_SWITCHES = {
    "by_column": "Step column by column",
    "show_all": "Show every candidate",
    "prune": "Prune unlikely tags, where the model does",
    "tokenised": "Split at spaces only",
    "practice": "Practice: fill in the cells yourself",
}
_TYPING_PAUSE = 0.15  # seconds; laying out the inspector takes longer than decoding, so it waits for one
_PLACEHOLDER = "Type a sentence. Write race/NOUN to pin a word to a tag."


class DecodePanel(Panel):
    transport: Transport

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "decode")
        self.switches = dict.fromkeys([*_SWITCHES, "paths"], False) | {"prune": True}
        self._known: Known | None = None
        self._drawn: str | None = None
        self._rival: Entry | None = None
        self._wanted: dict[str, Any] = {}  # what to select or play once the lattice arrives
        self._stages: list[Stage] = []
        self._before: Decoding | None = None
        self._rows = 0

        self.sentence = with_role(named(QLineEdit(placeholderText=_PLACEHOLDER), "Sentence"), "sentence")
        self.views = Segments("Algorithm", {view: view.capitalize() for view in VIEWS})
        self.lattice, self.second = LatticeView("Lattice"), LatticeView("The other model's lattice")
        self.transport, self.algorithm = Transport("Step of the algorithm", 550), footer.Algorithm()
        self.outcome, self.paths = label(role="heading", wrap=True), SheetView("Paths")
        self.paths_button = button(
            "Other paths",
            lambda: self._switch("paths"),
            hint="The next best paths, and greedy and posterior decoding",
        )
        self.paths_button.setCheckable(True)
        self._rival_name = label(role="heading")
        self._rival_card, self._paths_card = (
            card(column(row(self._rival_name, margin=4), self.second, grow=self.second, spacing=0)),
            card(self.paths),
        )
        self.options = menu_button("Options", self._fill_options)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        shown = card(self.lattice)
        bar = toolbar(
            self.views,
            None,
            self.paths_button,
            self.options,
            self.export_button(),
            self.lattice.zoom_buttons(),
        )
        layout = column(
            self.sentence,
            bar,
            shown,
            self._rival_card,
            self._paths_card,
            self.notice,
            self.algorithm,
            self.outcome,
            self.transport,
            grow=shown,
        )
        layout.setStretchFactor(self._rival_card, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.sentence)
        for each in (self._rival_card, self._paths_card, self.algorithm):
            each.hide()

    def _connect(self) -> None:
        self.sentence.textChanged.connect(self._typed)
        self.views.chosen.connect(self.invalidate)
        self.workspace.model_changed.connect(self.invalidate)
        self.workspace.base_changed.connect(self.invalidate)
        self.transport.moved.connect(self._show_stage)
        self.lattice.selected.connect(partial(self._clicked, self.lattice))
        self.second.selected.connect(partial(self._clicked, self.second))
        self.lattice.activated.connect(self._toggle_pin)
        self.lattice.menu_wanted.connect(self._offer_pins)
        self.lattice.marked.connect(self._marked)
        self.paths.chosen.connect(self._choose_path)
        self.second.horizontalScrollBar().valueChanged.connect(self.lattice.horizontalScrollBar().setValue)
        self.lattice.horizontalScrollBar().valueChanged.connect(self.second.horizontalScrollBar().setValue)

    def _typed(self, text: str) -> None:
        self.workspace.sentence = text
        self.invalidate()

    def _fill_options(self, menu: QMenu) -> None:
        fill_numbers_menu(menu, self.workspace)
        for name, text in _SWITCHES.items():
            add_action(menu, text, partial(self._switch, name), self.switches[name])
        menu.addSeparator()
        others = {each: each.name for each in self.workspace.entries if each is not self.workspace.entry}
        add_choices(
            menu.addMenu("Beside another model"), {None: "None", **others}, self._rival, self.compare_with
        )

    def _switch(self, name: str) -> None:
        self.restore({name: not self.switches[name]})

    def compare_with(self, entry: Entry | None) -> None:
        self._rival = entry
        self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.lattice.result is not None and self._rows != self._rows_that_fit():
            self._wanted.setdefault("step", self.transport.position)
            self.invalidate()

    def _rows_that_fit(self) -> int:
        others = self.sentence.height() * 4.4 + self._paths_card.maximumHeight() * self.switches["paths"]
        return rows_that_fit((self.height() - others) / (2 if self._rival else 1) / 0.88)

    def refresh(self) -> None:
        model, switches = self.workspace.model, self.switches
        self.transport.pause()
        self._rival = (
            self._rival
            if self._rival in self.workspace.entries and self._rival is not self.workspace.entry
            else None
        )
        self._paths_card.setMaximumHeight(int(9 * self.fontMetrics().height()))
        self._rival_card.setVisible(self._rival is not None)
        self.paths_button.setChecked(switches["paths"])
        if model is None or not self.sentence.text().strip():
            return self.clear(
                NO_MODEL if model is None else "Type a sentence above, or double-click one in Corpus."
            )
        self._rows, rival = self._rows_that_fit(), self._rival and self._rival.model
        request = Request(
            self.sentence.text(),
            self.views.value,
            switches["tokenised"],
            switches["show_all"],
            self._rows,
            self._known,
            switches["paths"] and not switches["practice"],
            self._drawn,
            switches["prune"],
        )
        return self.compute(
            lambda: (decode(model, request), rival and decode(rival, replace(request, list_paths=False))),
            lambda results: self._show(*results),
        )

    def clear(self, message: str) -> None:
        for view in (self.lattice, self.second):
            view.show_message(message)
        self.outcome.clear()
        self._stages = []
        self.transport.set_range(0)
        for each in (self._paths_card, self.algorithm):
            each.hide()

    def _show(self, result: Result, rival: Result | None) -> None:
        base, decoding, practising = self.workspace.base, result.decoding, self.switches["practice"]
        last = self.lattice.result.decoding if self.lattice.result else None
        kept = (
            self.lattice.figure.selected
            if last and last.words == decoding.words and self.lattice.figure
            else None
        )
        self._note_edit(last, decoding)
        self.lattice.show_result(result, base, practising)
        if rival and self._rival:
            self.second.show_result(rival, base)
            self._rival_name.setText(f"{self._rival.name}:  {footer.outcome(rival.decoding, base)}")
        self.outcome.setText(
            "Select a cell and type its value. Right-click a cell to give up on it."
            if practising
            else footer.outcome(decoding, base, self._before)
        )
        self.notice.say(
            isolated(" ".join(filter(None, [decoding.dead_end, *result.remarks]))) * (not practising)
        )
        self._paths_card.setVisible(self.switches["paths"] and not practising)
        if self.switches["paths"] and (sheet := footer.paths_sheet(result, base)) != self.paths.sheet:
            self.paths.show_sheet(sheet)
        self._stages = result.scene.stages(self.switches["by_column"])
        self.transport.setVisible(not practising)
        wanted, self._wanted = self._wanted, {}
        self.transport.set_range(
            len(self._stages) + 1, 0 if wanted.get("play") else int(wanted.get("step", len(self._stages) + 1))
        )
        self._select_something(result, wanted, kept, typed=last is None or last.words != decoding.words)
        self._show_stage(self.transport.position)
        if wanted.get("play"):
            self.transport.toggle()

    def _note_edit(self, last: Decoding | None, decoding: Decoding) -> None:
        entry = self.workspace.entry
        if last is None or last.words != decoding.words or entry is None or not entry.editable:
            self._before = None
        elif last.model is not decoding.model:
            self._before = (
                last if any(last.model is each for each in entry.earlier[-1:] + entry.undone[-1:]) else None
            )

    def _select_something(self, result: Result, wanted: dict[str, Any], kept: Any, typed: bool) -> None:
        decoding = result.decoding
        if typed:
            t = min(wanted.get("focus", self._word_at_cursor(decoding.words)), len(decoding.words) - 1)
            self.lattice.reveal(Cell(t, next(iter(result.scene.columns[t]), 0)))
        match wanted.get("cell"):
            case [int(number), str(tag)] if (
                0 < number <= len(decoding.words) and tag in decoding.model.tag_index
            ):
                kept = Cell(number - 1, decoding.model.tag_index[tag])
        other = next(
            (name for name in (self._drawn, "best without pins", "gold") if name in result.drawn), None
        )
        if not self.isVisible():
            return
        if self.switches["practice"]:
            self.workspace.explain(None)
        elif kept is not None and self.lattice.box_on_screen(kept) and not wanted.get("compare"):
            self.lattice.select(kept, announce=not wanted.get("quiet"))
        elif not wanted.get("quiet"):
            self._explain_paths(result, other)

    def _word_at_cursor(self, words: list[str]) -> int:
        return len(words) * self.sentence.cursorPosition() // max(len(self.sentence.text()), 1)

    def _explain_paths(self, result: Result, other: str | None) -> None:
        decoding, ours = result.decoding, result.decoding.path
        name = "your path" if decoding.pins else "best path"
        pause = _TYPING_PAUSE * self.sentence.isModified()
        if ours is None:
            self.workspace.explain(None)
        elif other is None or (result.drawn[other] == ours).all():
            self.workspace.explain_later(partial(explain_path, decoding, ours, name), pause=pause)
        else:
            self.workspace.explain_later(
                partial(compare_paths, decoding, ours, result.drawn[other], (name, other)), pause=pause
            )

    def _show_stage(self, done: int) -> None:
        if (result := self.lattice.result) is None:
            return
        stepping = done <= len(self._stages)
        active = self._stages[done - 1] if stepping and done else None
        self.lattice.show_stage(self._stages, done)
        self.algorithm.setVisible(stepping)
        self.outcome.setVisible(not stepping)
        self.transport.caption.setText(
            f"Step {done} of {len(self._stages)}" if stepping else "Play or step through it"
        )
        if stepping:
            self.algorithm.show_lines(result.scene.algorithm(), active and active.phase)
            self.lattice.select(active and active.cells[-1], announce=True)

    def _clicked(self, view: LatticeView, cell: Cell) -> None:
        if cell.tag == WORD:
            if view is self.lattice:
                self._offer_pins(cell, QCursor.pos())
        elif view.result and not view.is_blank(cell):
            self.workspace.explain(explain_cell(view.result.decoding, view.result.scene.view, *cell))

    def _marked(self, cell: Cell | None, message: str) -> None:
        self.notice.say(message)
        if cell is not None:
            self._clicked(self.lattice, cell)

    def _choose_path(self, row: int) -> None:
        if result := self.lattice.result:
            self._drawn, self._wanted = list(result.listed)[row], {"compare": True}
            self.invalidate()

    def _offer_pins(self, cell: Cell, where: QPoint) -> None:
        if (result := self.lattice.result) is None:
            return
        menu, decoding = QMenu(self), result.decoding
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self.lattice.takes_typing:
            add_action(
                menu,
                "Show this cell's answer",
                lambda: self.lattice.fill_in(cell),
                enabled=self.lattice.is_blank(cell),
            )
        elif cell.t < len(decoding.words):
            tags = dict.fromkeys([*result.scene.columns[cell.t], *range(len(decoding.model.tags))])
            choices = {
                None: "Not pinned",
                **{tag: f"Pin to {decoding.model.tags[tag]}" for tag in list(tags)[:60]},
            }
            add_choices(menu, choices, decoding.pins.get(cell.t), partial(self.pin, cell.t))
        menu.popup(where)

    def _toggle_pin(self, cell: Cell) -> None:
        if (
            (result := self.lattice.result)
            and not self.lattice.takes_typing
            and cell.tag != WORD
            and cell.t < len(result.decoding.words)
        ):
            self.pin(cell.t, None if result.decoding.pins.get(cell.t) == cell.tag else cell.tag)

    def pin(self, t: int, tag: int | None) -> None:
        """The typed text is the one record of the pins."""
        if (result := self.lattice.result) is not None and t < len(words := result.decoding.words):
            pins = {
                at: result.decoding.model.tags[each]
                for at, each in {**result.decoding.pins, t: tag}.items()
                if each is not None
            }
            self._known = self._known if self._known and self._known.words == words else Known(words)
            self._drawn, self._wanted = None, {"compare": True}
            self.sentence.setText(written(words, pins))

    def state(self) -> dict[str, Any]:
        known, figure = self._known, self.lattice.lattice
        state = {
            "sentence": self.sentence.text(),
            "view": self.views.value,
            **self.switches,
            "rival": self._rival and self._rival.name,
        }
        if figure and isinstance(cell := figure.selected, Cell) and 0 <= cell.tag < len(figure.tags):
            state["cell"] = [cell.t + 1, figure.tags[cell.tag]]
        return state | (
            {"words": known.words, "gold": known.gold, "columns": dict(known.columns)} if known else {}
        )

    def restore(self, state: State) -> None:
        self.switches |= {name: bool(state[name]) for name in self.switches if name in state}
        self.views.set_value(state.get("view", self.views.value))
        self._wanted = {key: state[key] for key in ("cell", "step", "play", "focus", "quiet") if key in state}
        if "rival" in state:
            self._rival = next(
                (
                    each
                    for each in reversed(self.workspace.entries)
                    if state["rival"] in (each.name, each.model.kind)
                ),
                None,
            )
        self._wanted["compare"] = "cell" not in state and bool({"words", "sentence", "path"} & set(state))
        self._drawn = state.get("path", None if "sentence" in state or "words" in state else self._drawn)
        if "words" in state or "sentence" in state:
            self._known = (
                Known(state["words"], state.get("gold"), state.get("columns", {}))
                if "words" in state
                else None
            )
            self.sentence.setText(
                str(state["sentence"]) if "sentence" in state else written(state["words"], {})
            )
        self.invalidate()

    def exports(self) -> list[Exportable]:
        if (result := self.lattice.result) is None:
            return []
        base, scene = self.workspace.base, result.scene
        lattice = Exportable(
            "lattice",
            lambda: scene.decoding.table(scene.view).sheet(),
            lambda: LatticeFigure(scene, base, result.drawn),
        )
        return [
            lattice,
            *[Exportable("paths", lambda: footer.paths_sheet(result, base))] * self.switches["paths"],
        ]
