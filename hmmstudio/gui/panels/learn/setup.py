"""How a Baum-Welch run starts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from PySide6.QtWidgets import QSpinBox, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.models.analysis import read_sentence
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.training.baum_welch import Training
from hmmstudio.core.training.em_options import EmOptions
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.widgets.controls import Choice, button, label, no_mnemonic
from hmmstudio.gui.widgets.options_form import Dialog, OptionsForm, form
from hmmstudio.gui.workspace import Workspace

STARTS = {
    "clusters": "Word clusters",
    "random": "Random",
    "uniform": "Uniform",
    "dictionary": "A tag dictionary",
    "labelled": "Some tagged sentences",
    "model": "The current model",
}
TEXTS = {"corpus": "The corpus, without its tags", "sentence": "The sentence in Decode"}
_EXPLAINED = {
    "clusters": "Words that keep the same company start in the same state. This is the best start without labels.",
    "random": "Each seed climbs to its own local maximum.",
    "uniform": "All states are alike, and so they will stay.",
    "dictionary": "Each word may have only the tags that it has in the corpus, or in a word list.",
    "labelled": "The tagged sentences give the first model, and are counted along with the text in every iteration.",
    "model": "Iteration 0 is exactly the model that is selected at the top of the window.",
}


@dataclass(frozen=True)
class Setup:
    start: str = "clusters"
    text: str = "corpus"
    options: EmOptions = field(default_factory=lambda: EmOptions(iterations=30))
    tagged: int = 50  # with "labelled": how many of the corpus's sentences keep their tags
    word_list: str | None = None

    @classmethod
    def suited_to(cls, workspace: Workspace) -> "Setup":
        """A typed-in model learns from its own sentence; otherwise the corpus is clustered."""
        model = workspace.model
        if model is not None and (not model.origin.corpus or workspace.dataset is None):
            return cls("model", "sentence")
        corpus = workspace.dataset and workspace.dataset.corpus
        states = min(len(corpus.tags.labels), 17) if corpus and corpus.is_tagged else 17
        return cls(options=EmOptions(states=states, iterations=30))

    def name(self, model_name: str) -> str:
        seeded = (
            f", {self.options.states} states, seed {self.options.seed}"
            if self.start in ("clusters", "random", "uniform")
            else ""
        )
        return (
            f"From {model_name}" if self.start == "model" else STARTS[self.start] + seeded
        ) + ", hard" * self.options.hard

    def run(
        self, dataset: Dataset | None, model: Tagger | None, model_name: str, sentence: str, offset: int = 0
    ) -> Run:
        """Slow: call it in the background."""
        text, held_out = self._texts(dataset, model, sentence)
        options = replace(
            self.options, start=self.start if self.start in ("random", "uniform") else "clusters"
        )
        if self.start == "model" and model is None:
            raise StudioError("There is no model to start from.")
        if self.start == "dictionary":
            training = Training(
                text, options, dictionary=read_dictionary(self.word_list) if self.word_list else text
            )
        elif self.start == "labelled":
            if dataset is None or (self.text == "corpus" and self.tagged >= len(text)):
                raise StudioError(
                    "This start needs a tagged corpus with more sentences than keep their tags."
                )
            labelled = dataset.split.train.take(range(min(self.tagged, len(dataset.split.train))))
            training = Training(
                text.take(range(self.tagged, len(text))) if self.text == "corpus" else text,
                options,
                labelled=labelled,
            )
        else:
            training = Training(text, options, init=model if self.start == "model" else None)
        run = Run(self.name(model_name), training, held_out, offset)
        run.advance()
        return run

    def _texts(
        self, dataset: Dataset | None, model: Tagger | None, sentence: str
    ) -> tuple[Corpus, Corpus | None]:
        if self.text == "corpus":
            if dataset is None:
                raise StudioError("There is no corpus to learn from. Open one, or pick a lesson.")
            return dataset.split.train, dataset.split.held_out
        lines = [sentence] if sentence.strip() else list(model.origin.sentences if model else ())
        if not lines:
            raise StudioError("Type a sentence in Decode to learn from, or choose the corpus.")
        return Corpus.from_sentences(
            [read_sentence(model, line).words if model else line.split() for line in lines],
            name="the sentence",
        ), None


class SetupDialog(Dialog):
    def __init__(self, parent: QWidget, setup: Setup, chosen: Callable[[Setup], object]) -> None:
        super().__init__(parent, "New Baum-Welch run", "Start")
        self._word_list = setup.word_list
        self.start, self.text = Choice("Start", STARTS), Choice("Text", TEXTS)
        self.start.set_value(setup.start)
        self.text.set_value(setup.text)
        self.tagged = QSpinBox(minimum=1, maximum=10**7, value=setup.tagged)
        self._browse = button(
            "The corpus's own; or choose a file…",
            lambda: ask_files(self, "Word list or corpus", self._use_list),
        )
        self._hint, self.options = label(role="muted", wrap=True), OptionsForm(setup.options, skip=["start"])
        self._form = form(
            ("Learn from", self.text),
            ("Start from", self.start),
            ("Dictionary", self._browse),
            ("Tagged sentences", self.tagged),
        )
        self.start.currentIndexChanged.connect(self._show_what_matters)
        self.fill(self._form, self._hint, self.options, accept=lambda: chosen(self._setup()))
        self._show_what_matters()

    def _use_list(self, paths: list[str]) -> None:
        self._word_list = paths[0]
        self._browse.setText(no_mnemonic(PurePath(paths[0]).name))

    def _show_what_matters(self) -> None:
        start = self.start.value
        self._hint.setText(_EXPLAINED[start])
        self._form.setRowVisible(self._browse, start == "dictionary")
        self._form.setRowVisible(self.tagged, start == "labelled")
        for name, starts in (
            ("states", "clusters random uniform"),
            ("seed", "clusters random"),
            ("labelled_weight", "labelled"),
        ):
            self.options.show_field(name, start in starts.split())
        self.options.show_field("end_state", start != "model")
        self.shrink_to_fit()

    def _setup(self) -> Setup:
        return Setup(
            self.start.value,
            self.text.value,
            EmOptions(**self.options.values()),
            self.tagged.value(),
            self._word_list,
        )
