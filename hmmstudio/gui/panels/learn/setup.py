"""The dialog that starts a Baum-Welch run."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.widgets.controls import Choice, button, label, no_mnemonic
from hmmstudio.gui.widgets.options_form import Dialog, OptionsForm, form
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.run_setup import STARTS, TEXTS, WITHOUT_LABELS, Setup, companions
from hmmstudio.workspace.views import Start
from hmmstudio.workspace.workspace import Workspace

EXPLAINED = {
    "clusters": "Words that keep the same company start in the same state. A better start, with less left to learn.",
    "random": "The states start as noise, and find their words by themselves. Each seed ends somewhere else.",
    "uniform": "All states are alike, and so they will stay.",
    "dictionary": "Each word may have only the tags that it has in the corpus, or in a word list.",
    "labelled": "The tags give the first model, and are counted along with the text in every iteration.",
    "model": "Iteration 0 is the model that is chosen at the top of the window.",
}


class SetupDialog(Dialog):
    def __init__(
        self, parent: QWidget, setup: Setup, workspace: Workspace, chosen: Callable[[Setup], object]
    ) -> None:
        super().__init__(parent, "New Baum-Welch run", "Start")
        self._suggested = setup
        self._word_list = setup.word_list
        self._dataset = workspace.dataset
        self.start = Choice("Start", STARTS)
        self.start.set_value(setup.start)
        self.start.currentIndexChanged.connect(self._show_what_matters)
        self.text = Choice("Text", TEXTS)
        self.text.set_value(setup.text)
        self.tagged = QSpinBox(minimum=1, maximum=10**7, value=setup.tagged)
        choices: dict[Dataset | None, str] = {each: each.title for each in companions(workspace)}
        self.beside = Choice("Second corpus", {**choices, None: "No other corpus"})
        self.beside.setCurrentIndex(0)
        for choice in (self.beside, self.text):
            choice.currentIndexChanged.connect(self._show_what_matters)
        browse = partial(ask_files, self, "Word list or corpus", self._use_list)
        self._browse = button("The corpus's own; or choose a file…", browse)
        self._hint = label(role="muted", wrap=True)
        self.options = OptionsForm(setup.options, skip=["start"])
        self._form = form(
            ("Learn from", self.text),
            ("Start from", self.start),
            ("Dictionary", self._browse),
            ("Together with", self.beside),
            ("Tagged sentences", self.tagged),
        )
        self.fill(self._form, self._hint, self.options, accept=lambda: chosen(self._setup()))
        self._show_what_matters()

    def _use_list(self, paths: list[str]) -> None:
        self._word_list = paths[0]
        self._browse.setText(no_mnemonic(PurePath(paths[0]).name))

    def _show_what_matters(self) -> None:
        start = self.start.value
        self._hint.setText(EXPLAINED[start])
        self._form.setRowVisible(self._browse, start == "dictionary")
        self._show_source_of_tags(start == "labelled")
        self.options.show_field("states", start in WITHOUT_LABELS)
        self.options.show_field("seed", start in ("clusters", "random"))
        self.options.show_field("labelled_weight", start == "labelled")
        self.options.show_field("end_state", start != "model")
        self._suggest_smoothing(start)
        self.shrink_to_fit()

    def _suggest_smoothing(self, start: Start) -> None:
        """A pseudo-count that was chosen for one start is not carried over to another, unless it was typed."""
        field = self.options.fields["pseudo_count"]
        assert isinstance(field, QLineEdit)
        if field.isModified():
            return
        field.setText("0")
        if start == self._suggested.start:
            field.setText(f"{self._suggested.options.pseudo_count:g}")

    def _show_source_of_tags(self, is_wanted: bool) -> None:
        setup = Setup(text=self.text.value, beside=self.beside.value)
        self._form.setRowVisible(self.beside, is_wanted and self.beside.count() > 1)
        self._form.setRowVisible(self.tagged, is_wanted and setup.hides_tags(self._dataset))
        if is_wanted and self._dataset is not None:
            self._hint.setText(f"{setup.source_of_tags(self._dataset)} {EXPLAINED['labelled']}")

    def _setup(self) -> Setup:
        options = EmOptions(**self.options.values())
        return Setup(
            self.start.value,
            self.text.value,
            options,
            self.tagged.value(),
            self._word_list,
            self.beside.value,
        )
