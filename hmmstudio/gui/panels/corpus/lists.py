"""The lexicon, the checks and the list of problems."""

from dataclasses import replace
from functools import partial

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.checks import Finding, check
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.lexicon import lexicon_sheet
from hmmstudio.core.corpus.report import Report
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.panels.panel import NO_CORPUS, Panel, Shown
from hmmstudio.gui.widgets.controls import label, search_field
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.views import ChecksView, LexiconView, ProblemsView, SentencesView

_NOTHING = Sheet("", (), [])


class _SheetPage(Panel[Shown]):
    """A list that is worked out from the chosen corpus."""

    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller, name)
        self.table = SheetView(name.capitalize())
        self.hint = label(role="muted", wrap=True)
        self.footer = row(self.hint, grow=self.hint)
        shown = card(self.table)
        self.body = column(self.notice, shown, self.footer, grow=shown)
        self.setLayout(self.body)

    def refresh(self) -> None:
        if (dataset := self.workspace.dataset) is None:
            self.clear(NO_CORPUS)
        else:
            self.clear("")
            self.present(dataset)

    def present(self, dataset: Dataset) -> None:
        raise NotImplementedError

    def clear(self, message: str) -> None:
        self.table.show_sheet(_NOTHING)
        self.hint.setText(message)

    def _find(self, pattern: str) -> None:
        self.controller.go_to(SentencesView(part="all", search=pattern, match_case=True))

    def exports(self) -> list[Exportable]:
        return sheet_export(self.name, self.table)


class LexiconPage(_SheetPage[LexiconView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "lexicon")
        self._whole = _NOTHING
        self._words: list[str] = []  # of the rows on show
        self.search = search_field("Find a word", self._narrow)
        self.body.insertWidget(0, self.search)
        self.table.opened.connect(lambda number: self._find(escaped(self._words[number])))

    def clear(self, message: str) -> None:
        self._whole = _NOTHING
        super().clear(message)

    def present(self, dataset: Dataset) -> None:
        self.compute(partial(lexicon_sheet, dataset.corpus), self._show, "Building the lexicon")

    def _show(self, sheet: Sheet) -> None:
        self._whole = sheet
        self._narrow()

    def _narrow(self) -> None:
        rows = self._whole.rows
        if start := normalised(self.search.text().strip(" ")).casefold():
            rows = [each for each in rows if str(each[0]).casefold().startswith(start)]
        self._words = [str(word) for word, *_ in rows]
        self.table.show_sheet(replace(self._whole, rows=rows))
        self.hint.setText(
            f"{plural(len(rows), 'word')}, the most ambiguous first (count × entropy). "
            "Double-click one for its sentences."
        )

    def view(self) -> LexiconView:
        return LexiconView(search=self.search.text())

    def restore(self, view: LexiconView) -> None:
        if view.search is not None:
            self.search.setText(view.search)


class ChecksPage(_SheetPage[ChecksView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "checks")
        self._findings: list[Finding] = []
        self.table.opened.connect(lambda number: self._find(self._findings[number].pattern))
        self.table.link_followed.connect(self._mend)

    def present(self, dataset: Dataset) -> None:
        self.compute(partial(check, dataset.corpus, dataset.split), self._show, "Checking the corpus")

    def _show(self, findings: list[Finding]) -> None:
        self._findings = findings
        rows = [(each.check, _remedy(each), each.detail) for each in findings]
        self.table.show_sheet(Sheet("Checks", ("check", "remedy", "finding"), rows), link_column=1)
        if findings:
            self.hint.setText(
                "These may be mistakes (at most 200 of each kind). Double-click one for its sentences."
            )
        else:
            self.hint.setText("The checks found nothing.")

    def _mend(self, number: int) -> None:
        if fix := self._findings[number].fix:
            typo, meant = fix
            self.controller.edit_tags(tagmap.rename([typo], meant))

    def view(self) -> ChecksView:
        return ChecksView()


class ProblemsPage(_SheetPage[ProblemsView]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "problems")

    def present(self, dataset: Dataset) -> None:
        reports = reports_of(dataset)
        rows = [row for report in reports for row in _problem_rows(report)]
        self.table.show_sheet(Sheet("Problems", ("file", "line", "what happened"), rows))
        if set_aside := sum(report.set_aside for report in reports):
            self.hint.setText(f"{plural(set_aside, 'sentence')} set aside; the rest was loaded.")
        else:
            self.hint.setText("Every sentence was loaded.")

    def view(self) -> ProblemsView:
        return ProblemsView()


def reports_of(dataset: Dataset) -> list[Report]:
    """On the reading of the corpus, and of any other file that is held out."""
    if dataset.other is None:
        return [dataset.corpus.report]
    return [dataset.corpus.report, dataset.split.held_out.report]


def _remedy(finding: Finding) -> str:
    if finding.fix is None:
        return ""
    typo, meant = finding.fix
    return f"Change {typo} to {meant}"


def _problem_rows(report: Report) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["", "", note] for note in report.notes]
    rows += [[_short(each.file), f"{each.line:,}", each.message] for each in report.problems]
    rows += [[_short(file), "", f"left out: {why}"] for file, why in report.left_out.items()]
    return rows


def _short(file: str) -> str:
    return "/".join(file.split("/")[-2:])
