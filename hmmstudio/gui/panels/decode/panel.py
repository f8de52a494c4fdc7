"""The Decode panel: type a sentence, and watch its lattice."""

from dataclasses import asdict, replace
from functools import partial

from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu

from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.typed import written
from hmmstudio.core.lattice.trellis import VIEWS
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.homework import SetHomework
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.figures.cuts_figure import CutsFigure
from hmmstudio.gui.figures.drawing import isolated
from hmmstudio.gui.figures.lattice_figure import rows_that_fit
from hmmstudio.gui.panels.decode import footer
from hmmstudio.gui.panels.decode.attention import Attention, Wish
from hmmstudio.gui.panels.decode.check_list import CheckList
from hmmstudio.gui.panels.decode.cuts_strip import CutsStrip
from hmmstudio.gui.panels.decode.factors import Factors
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.panels.decode.own_trellis import TrellisMarker
from hmmstudio.gui.panels.decode.pins import Pins
from hmmstudio.gui.panels.decode.result import Known, Request, Result, decode_with
from hmmstudio.gui.panels.decode.stepper import Stepper
from hmmstudio.gui.panels.decode.switches import IN_OPTIONS, Switches
from hmmstudio.gui.panels.panel import NO_MODEL, Panel, fill_numbers_menu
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
from hmmstudio.gui.widgets.layouts import card, column, row, toolbar
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import DecodeView

_PLACEHOLDER = "Type a sentence. To fix a word's tag, write it as race/NOUN."
_NO_SENTENCE = "Type a sentence above, or double-click one in Corpus."
_PRACTICE_HINT = (
    "Select a cell, and type its value or its working, as in .32*.7*.2. Right-click for the answer."
)
_PATHS_HINT = "The next best paths, and greedy and posterior decoding"


class DecodePanel(Panel[DecodeView]):
    transport: Transport

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "decode")
        self.switches = Switches()
        self._known: Known | None = None
        self._drawn: str | None = None
        self._rival_key: str | None = None
        self._wish = Wish()
        self._edits = footer.Edits()
        self._rows = 0

        self.sentence = with_role(named(QLineEdit(placeholderText=_PLACEHOLDER), "Sentence"), "sentence")
        self.algorithms = Segments("Algorithm", {view: view.capitalize() for view in VIEWS})
        self.lattice = LatticeView("Lattice")
        self.second = LatticeView("The other model's lattice")
        self.cuts = CutsStrip(controller)
        self.factors = Factors()
        self.checked = CheckList(controller)
        self.marker = TrellisMarker(controller, self.lattice, self.notice)
        self.pins = Pins(self.lattice)
        self.stepper = Stepper(self.lattice)
        self.transport = self.stepper.transport
        self._attention = Attention(controller, self.lattice, self.sentence)
        self.outcome = label(role="heading", wrap=True)
        self.paths = SheetView("Paths")
        self.paths_button = button("Other paths", partial(self._flip, "paths"), hint=_PATHS_HINT)
        self.paths_button.setCheckable(True)
        self.options = menu_button("Options", self._fill_options)
        self._rival_name = label(role="heading", wrap=True)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        shown = card(self.lattice)
        self._rival_card = card(
            column(row(self._rival_name, margin=4), self.second, grow=self.second, spacing=0)
        )
        self._paths_card = card(self.paths)
        buttons = self.paths_button, self.options, self.export_button(), self.lattice.zoom_buttons()
        layout = column(
            self.sentence,
            self.cuts,
            toolbar(self.algorithms, None, *buttons),
            shown,
            self._rival_card,
            self.factors,
            self._paths_card,
            self.checked,
            self.notice,
            self.stepper.algorithm,
            self.outcome,
            self.transport,
            grow=shown,
        )
        layout.setStretchFactor(self._rival_card, 1)
        layout.setStretchFactor(self.factors, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.sentence)
        for each in (
            self.cuts,
            self._rival_card,
            self.factors,
            self._paths_card,
            self.checked,
            self.stepper.algorithm,
        ):
            each.hide()

    def _connect(self) -> None:
        self.sentence.textChanged.connect(self._typed)
        self.algorithms.chosen.connect(self.invalidate)
        self.controller.model_changed.connect(self.invalidate)
        self.controller.base_changed.connect(self.invalidate)
        self.stepper.finished.connect(self.outcome.setVisible)
        self.cuts.moved.connect(self._cut_moved)
        self.pins.rewritten.connect(self._pinned)
        self.lattice.marked.connect(self._marked)
        self.paths.chosen.connect(self._choose_path)
        for view, other in ((self.lattice, self.second), (self.second, self.lattice)):
            view.selected.connect(partial(self._attention.explain_cell, view))
            view.horizontalScrollBar().valueChanged.connect(other.horizontalScrollBar().setValue)

    @property
    def rival(self) -> NamedModel | None:
        """The model whose lattice stands under the chosen one's."""
        rival = self.workspace.find_model(self._rival_key)
        if rival is self.workspace.named_model:
            return None
        return rival

    def _typed(self, text: str) -> None:
        self.controller.sentence = text
        self.marker.text = ""
        self.cuts.forget()
        self.invalidate()

    @property
    def _in_effect(self) -> Switches:
        if self.switches.cuts != "if learned":
            return self.switches
        model = self.workspace.model
        return replace(self.switches, cuts=model is not None and model.segmenter.is_learned)

    def _cut_moved(self) -> None:
        self._wish = Wish(quiet=True, cut=True)
        self.invalidate()

    def _pinned(self, words: list[str], text: str) -> None:
        if self._known is None or self._known.words != words:
            self._known = Known(words)
        self._drawn = None
        self._wish = Wish(paths=True)
        self.sentence.setText(text)

    def _marked(self, cell: Cell | None, message: str) -> None:
        self.notice.say(message)
        if cell is not None:
            self._attention.explain_cell(self.lattice, cell)

    def _choose_path(self, row: int) -> None:
        if result := self.lattice.result:
            self._drawn = list(result.listed)[row]
            self._wish = Wish(paths=True)
            self.invalidate()

    def _fill_options(self, menu: QMenu) -> None:
        """What cannot apply to this model is left out."""
        self._add_switches(menu, "practice")
        add_action(menu, "Mark my trellis…", self.marker.ask, enabled=self.lattice.result is not None)
        add_action(menu, "Check my decoder's output…", self.checked.ask)
        menu.addSeparator()
        numbers = menu.addMenu("Numbers")
        fill_numbers_menu(self.controller, numbers)
        self._add_switches(numbers, "normalised")
        self._add_switches(menu, "by_column", "show_all", "cuts", "tokenised")
        if (model := self.workspace.model) is not None and model.is_pruned:
            self._add_switches(menu, "prune")
        others = {each: each.name for each in self.workspace.models if each is not self.workspace.named_model}
        if others:
            rivals = menu.addMenu("Show another model's lattice too")
            add_choices(rivals, {None: "None", **others}, self.rival, self.compare_with)

    def _add_switches(self, menu: QMenu, *names: str) -> None:
        for name in names:
            add_action(menu, IN_OPTIONS[name], partial(self._flip, name), getattr(self._in_effect, name))

    def _flip(self, switch: str) -> None:
        self.switches = replace(self.switches, **{switch: not getattr(self._in_effect, switch)})
        if switch == "normalised" and self.switches.normalised:
            self.algorithms.set_value("forward")
        self.invalidate()

    def compare_with(self, rival: NamedModel | None) -> None:
        self._rival_key = None
        if rival is not None:
            self._rival_key = rival.key
        self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.lattice.result is None or self._rows == self._rows_that_fit():
            return
        if self._wish.step is None and self.stepper.algorithm.isVisible():
            self._wish = replace(self._wish, step=self.transport.position)
        self.invalidate()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # whoever comes back finds the whole lattice
            self.stepper.finish()

    def _rows_that_fit(self) -> int:
        height = self.height() - self.sentence.height() * 4.4
        if self.switches.paths:
            height -= self._paths_card.maximumHeight()
        if self._in_effect.cuts:
            height -= self.sentence.height() * 1.6
        if self.checked.isVisible():
            height -= self.checked.maximumHeight()
        if self.rival is not None or self.switches.practice:
            height /= 2
        return rows_that_fit(height - self.sentence.height())  # the key, and the count of hidden tags

    def refresh(self) -> None:
        self.transport.pause()
        self._paths_card.setMaximumHeight(9 * self.fontMetrics().height())
        self._rival_card.setVisible(self.rival is not None)
        self.paths_button.setChecked(self.switches.paths)
        if (chosen := self.workspace.named_model) is None:
            self.clear(NO_MODEL)
        elif not self.sentence.text().strip():
            self.clear(_NO_SENTENCE)
        else:
            self._rows = self._rows_that_fit()
            models = [chosen, *filter(None, [self.rival])]
            self.compute(partial(decode_with, models, self._request()), self._show)

    def _request(self) -> Request:
        return Request(
            text=self.sentence.text(),
            view=self.algorithms.value,
            tokenised=self.switches.tokenised,
            show_all=self.switches.show_all,
            max_rows=self._rows,
            known=self._known,
            list_paths=self.switches.lists_paths,
            drawn=self._drawn,
            prune=self.switches.prune,
            normalised=self.switches.normalised,
            practice=self.switches.practice,
            trellis=self.marker.text,
            show_cuts=bool(self._in_effect.cuts),
            cut_pins=self.cuts.pins,
        )

    def clear(self, message: str) -> None:
        if self.lattice.result is not None:
            self.controller.explain(None)
        for view in (self.lattice, self.second):
            view.show_message(message)
        self.outcome.clear()
        self.stepper.clear()
        self.cuts.hide()
        self.factors.hide()
        self._paths_card.hide()

    def _show(self, results: dict[NamedModel, Result]) -> None:
        (chosen, result), *rivals = results.items()
        base = self.controller.base
        wish = self._wish
        self._wish = Wish()
        is_new_sentence = not result.is_same_sentence(self.lattice.result)
        selected_before = None
        if not is_new_sentence:
            selected_before = self.lattice.selected_cell
        self._edits.note(chosen, self.lattice.result, result)

        self.lattice.show_result(result, result.base_for(base), self.switches.practice)
        for rival, its_result in rivals:
            self.second.show_result(its_result, its_result.base_for(base))
            self._rival_name.setText(
                f"{rival.name}:  {footer.outcome(its_result.decoding, result.scene.view, base)}"
            )
        self.cuts.setVisible(bool(self._in_effect.cuts))
        self.cuts.show_cuts(self.sentence.text(), result.cuts, wish.cut)
        self._show_footer(result)
        self.stepper.set_stages(result.scene.stages(self.switches.by_column), wish.step)
        if is_new_sentence:
            self._attention.scroll(result, wish)
        if self.isVisible():
            self._attention.select(result, wish, selected_before, self._drawn)
        self.stepper.show_position()
        if wish.play:
            self.transport.toggle()

    def _show_footer(self, result: Result) -> None:
        base = self.controller.base
        self.transport.setVisible(not self.switches.practice and result.marking is None)
        self.factors.show_tables(result.factors, result.base_for(base))
        self._paths_card.setVisible(self.switches.lists_paths)
        if self.switches.practice:
            self.outcome.setText(_PRACTICE_HINT)
            return
        if result.marking is None:
            self.outcome.setText(footer.outcome(result.decoding, result.scene.view, base, self._edits.before))
        else:
            self.outcome.setText(result.marking.tally("newly wrong (crossed)", "inherited (dashed)"))
        self.notice.say(isolated(" ".join(result.remarks)), self.marker.remedies())
        self.marker.tell()
        if self.switches.paths and (sheet := footer.paths_sheet(result, base)) != self.paths.sheet:
            self.paths.show_sheet(sheet)

    def view(self) -> DecodeView:
        view = DecodeView(
            sentence=self.sentence.text(),
            view=self.algorithms.value,
            rival="",
            cell=self.lattice.named_cell(),
            trellis=self.marker.text,
            moved_cuts=self.cuts.named_pins(),
            **asdict(self.switches),
        )
        if self.stepper.algorithm.isVisible():
            view = DecodeView(step=self.transport.position).over(view)
        if self.rival is not None:
            view = DecodeView(rival=self.rival.name).over(view)
        if known := self._known:
            view = known.as_view().over(view)
        return view

    def restore(self, view: DecodeView) -> None:
        self.switches = self.switches.set_by(view)
        self.algorithms.set_value(view.view or self.algorithms.value)
        self._wish = Wish.of(view)
        if view.words is not None:
            self._set_sentence(view.sentence or written(view.words, {}), Known.of(view))
        elif view.sentence is not None:
            self._set_sentence(view.sentence, None)
        self.cuts.restore(view)
        if view.trellis is not None:
            self.marker.text = view.trellis
        self._drawn = view.path or self._drawn
        if view.rival is None:
            self.invalidate()
        else:
            self.compare_with(self.workspace.model_called(view.rival))

    def _set_sentence(self, text: str, known: Known | None) -> None:
        self._known = known
        self._drawn = None
        self.sentence.setText(text)
        self.sentence.setCursorPosition(0)  # the lattice scrolls to the word at the cursor

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if result := self.lattice.result:
            ask = partial(SetHomework, self, self.controller, result.decoding, self.algorithms.value)
            add_action(menu, "Set this as homework…", ask)

    def exports(self) -> list[Exportable]:
        result = self.lattice.result
        if result is None or self.lattice.lattice is None:
            return []
        figure = self.lattice.lattice.as_shown()
        exports = [Exportable("lattice", figure.sheet, figure.as_shown)]
        if self.cuts.isVisible() and result.cuts is not None:
            exports.append(Exportable("cuts", figure=partial(CutsFigure, self.sentence.text(), result.cuts)))
        if self.switches.lists_paths:
            exports.append(Exportable("paths", partial(footer.paths_sheet, result, self.controller.base)))
        return exports
