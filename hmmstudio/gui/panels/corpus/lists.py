"""The lexicon, the checks and the list of problems."""

from dataclasses import replace

from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.checks import Finding, check
from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.corpus.lexicon import lexicon_sheet
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.panels.panel import NO_CORPUS, Panel
from hmmstudio.gui.widgets.controls import button, label, search_field
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace


class _SheetPage(Panel):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.table, self.hint = SheetView(name.capitalize()), label(role="muted", wrap=True)
        self.footer, shown = row(self.hint, grow=self.hint), card(self.table)
        self.body = column(self.notice, shown, self.footer, grow=shown)
        self.setLayout(self.body)

    def clear(self, message: str) -> None:
        self.table.show_sheet(Sheet("", (), []))
        self.hint.setText(message)

    def _find(self, pattern: str) -> None:
        self.workspace.go_to("corpus", page="sentences", part="all", search=pattern, match_case=True)

    def exports(self) -> list[Exportable]:
        return sheet_export(self.name, self.table)


class LexiconPage(_SheetPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "lexicon")
        self._whole = Sheet("", (), [])
        self.search = search_field("Find a word", self._narrow)
        self.body.insertWidget(0, self.search)
        self.table.opened.connect(lambda n: self._find(escaped(str(list(self.table.sheet.rows)[n][0]))))

    def refresh(self) -> None:
        self._whole = Sheet("", (), [])
        self.clear("" if self.workspace.dataset else NO_CORPUS)
        if dataset := self.workspace.dataset:
            self.compute(lambda: lexicon_sheet(dataset.corpus), self._show, "Building the lexicon")

    def _show(self, sheet: Sheet) -> None:
        self._whole = sheet
        self._narrow()

    def _narrow(self) -> None:
        start = normalised(self.search.text().strip(" ")).casefold()
        rows = (
            [each for each in self._whole.rows if str(each[0]).casefold().startswith(start)]
            if start
            else self._whole.rows
        )
        self.table.show_sheet(replace(self._whole, rows=rows))
        self.hint.setText(
            f"{plural(len(rows), 'word')}, the most ambiguous first (count × entropy). Double-click one for its sentences."
        )


class ChecksPage(_SheetPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "checks")
        self._findings: list[Finding] = []
        self.fix = button("Merge these two tags", self._fix)
        self.footer.addWidget(self.fix)
        self.table.opened.connect(lambda n: self._find(self._findings[n].pattern))
        self.table.chosen.connect(lambda n: self.fix.setVisible(self._findings[n].fix is not None))

    def refresh(self) -> None:
        self.fix.hide()
        self.clear("" if self.workspace.dataset else NO_CORPUS)
        if dataset := self.workspace.dataset:
            self.compute(lambda: check(dataset.corpus, dataset.split), self._show, "Checking the corpus")

    def _show(self, findings: list[Finding]) -> None:
        self._findings = findings
        self.table.show_sheet(Sheet("Checks", ("check", "finding"), [each[:2] for each in findings]))
        self.hint.setText(
            "These may be mistakes (at most 200 of each kind). Double-click one for its sentences."
            if findings
            else "The checks found nothing."
        )

    def _fix(self) -> None:
        if fix := next((self._findings[n].fix for n in self.table.selected_rows()), None):
            self.workspace.edit_tags(tagmap.rename([fix[0]], fix[1]))


class ProblemsPage(_SheetPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "problems")

    def refresh(self) -> None:
        if (dataset := self.workspace.dataset) is None:
            return self.clear(NO_CORPUS)
        reports = [dataset.corpus.report, *([dataset.split.held_out.report] if dataset.other else [])]
        rows: list[list[Cell]] = [["", "", note] for report in reports for note in report.notes]
        rows += [
            [_short(each.file), f"{each.line:,}", each.message]
            for report in reports
            for each in report.problems
        ]
        rows += [
            [_short(file), "", f"left out: {why}"]
            for report in reports
            for file, why in report.left_out.items()
        ]
        self.table.show_sheet(Sheet("Problems", ("file", "line", "what happened"), rows))
        aside = sum(report.set_aside for report in reports)
        return self.hint.setText(
            f"{plural(aside, 'sentence')} set aside; the rest was loaded."
            if aside
            else "Every sentence was loaded."
        )


def _short(file: str) -> str:
    return "/".join(file.split("/")[-2:])
