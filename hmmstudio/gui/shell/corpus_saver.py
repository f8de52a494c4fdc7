"""Save the corpus: in its own format first, and with a question before anything is lost or replaced."""

from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from hmmstudio.core.corpus.io.saving import Output, output_for, output_of, own_suffix, replacements
from hmmstudio.core.files import check_output, is_same_file
from hmmstudio.core.learning.guess_files import output_with_guesses
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.questions import Question
from hmmstudio.gui.exporting import ask_path
from hmmstudio.workspace.dataset import Dataset

CONLLU = "CoNLL-U (*.conllu)"
SLASH = "word/TAG (*.txt)"
CORPUS_FILTERS = (CONLLU, SLASH, "Columns (*.tsv)", "JSON Lines (*.jsonl)")
WITH_GUESSES = "CoNLL-U, with the model's guesses marked (*.conllu)"
_TITLE = "Save the corpus"


class CorpusSaver:
    def __init__(self, window: QWidget, controller: Controller) -> None:
        self._window = window
        self._controller = controller
        self._saved: dict[str, dict[str, bytes]] = {}  # per corpus, what was last written over its files

    def ask(self, dataset: Dataset) -> None:
        filters = list(CORPUS_FILTERS)
        if suffix := own_suffix(dataset.corpus):
            filters.insert(0, f"As it was read, with everything (*{suffix})")
        model = self._controller.workspace.model
        if model is not None and dataset.corpus.labelled_tokens < dataset.corpus.tokens:
            filters.append(WITH_GUESSES)
        ask_path(self._window, _TITLE, dataset.name, filters, partial(self._chosen, dataset, model))

    def _chosen(self, dataset: Dataset, model: Tagger | None, path: str, filter: str) -> None:
        inputs = self._controller.inputs()
        saved = self._saved.setdefault(dataset.key, {})

        def prepare() -> Output | dict[str, Output]:
            if filter == WITH_GUESSES and model is not None:
                check_output(path, inputs)
                return output_with_guesses(dataset.corpus, model)
            if _is_own_file(dataset, path):
                return replacements(dataset.corpus, saved)
            check_output(path, inputs)
            if filter == SLASH and path.endswith(".txt"):  # which may be its own extension too
                return output_of(dataset.corpus, "slash")
            return output_for(dataset.corpus, path)

        def done(prepared: Output | dict[str, Output]) -> None:
            if isinstance(prepared, Output):
                self._save_as(dataset, path, prepared)
            else:
                self._ask_to_replace(dataset, list(prepared))

        self._controller.queue("save the corpus", f"Saving {PurePath(path).name}", prepare, done)

    def _save_as(self, dataset: Dataset, path: str, output: Output) -> None:
        def save() -> None:
            self._controller.save(path, partial(output.write, path))

        if not output.losses:
            save()
            return
        text = "\n".join(
            [f"{PurePath(path).name} would leave out:", *(f"•  {each}" for each in output.losses)]
        )
        safe = "Choose another format…"
        if own_suffix(dataset.corpus) not in (None, PurePath(path).suffix):
            safe = "Use its own format…"
        Question(self._window, _TITLE, text, (safe, partial(self.ask, dataset)), ("Save without them", save))

    def _ask_to_replace(self, dataset: Dataset, paths: list[str]) -> None:
        if not paths:
            self._controller.announced.emit(f"{dataset.name} is saved already: no tag has changed.")
            return
        files = plural(len(paths), "file")
        if len(paths) == 1:
            files = PurePath(paths[0]).name
        Question(
            self._window,
            _TITLE,
            f"Save over {files}, from which this corpus was opened? Only the changed tags will differ.",
            ("Choose another name…", partial(self.ask, dataset)),
            ("Save over it", partial(self._replace, dataset, files)),
        )

    def _replace(self, dataset: Dataset, files: str) -> None:
        saved = self._saved[dataset.key]

        def write() -> None:
            # Checked again, as a file may have changed while the question was open.
            for path, output in replacements(dataset.corpus, saved).items():
                output.write(path)
                saved[path] = output.data

        def announce(_: object) -> None:
            self._controller.announced.emit(f"Saved {files}")

        self._controller.queue("save the corpus", f"Saving {files}", write, announce)


def _is_own_file(dataset: Dataset, path: str) -> bool:
    sources = dataset.corpus.report.sources
    return bool(dataset.files()) and any(is_same_file(path, source.name) for source in sources)
