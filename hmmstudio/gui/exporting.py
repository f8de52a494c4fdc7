"""The one Export menu: any table or figure, to a file or the clipboard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.storage.export import export_sheet, extension, sheet_text
from hmmstudio.core.table import Sheet
from hmmstudio.gui.figure_export import FIGURE_FORMATS, picture, save_figure
from hmmstudio.gui.widgets.controls import add_action
from hmmstudio.gui.widgets.drawing import Figure
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.gui.workspace import Workspace

_TABLE_FILTERS = (
    "CSV (*.csv)",
    "TSV (*.tsv)",
    "Excel workbook (*.xlsx)",
    "Markdown (*.md)",
    "LaTeX (*.tex)",
    "HTML (*.html)",
)
_EXACT_FILTERS = ("CSV, exact, for programs (*.csv)", "TSV, exact, for programs (*.tsv)")
_FIGURE_FILTERS = ("PNG picture (*.png)", "SVG drawing (*.svg)", "PDF (*.pdf)")
_MOST_COPIED_CELLS = 500_000


@dataclass(frozen=True)
class Exportable:
    name: str
    sheet: Callable[[], Sheet] | None = None
    figure: Callable[[], Figure] | None = None  # one of its own, never the one on screen
    on_window_thread: bool = False  # for a figure made of Qt items


def matrix_export(name: str, view: MatrixView) -> list[Exportable]:
    if (figure := view.whole_figure()) is None:
        return []
    return [
        Exportable(name, lambda: figure.table.select(figure.rows, figure.columns).sheet(), lambda: figure)
    ]


def sheet_export(name: str, view: SheetView) -> list[Exportable]:
    sheet = view.sheet
    return [Exportable(name, lambda: sheet)] if len(sheet.rows) else []


def ask_path(
    parent: QWidget, title: str, name: str, filters: Sequence[str], chosen: Callable[[str, str], object]
) -> None:
    """Asks where to save, without blocking. `chosen` gets the path and the filter."""
    dialog = _dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(filter: str) -> None:
        dialog.setDefaultSuffix(filter.rpartition("*.")[2].removesuffix(")"))

    follow(filters[0])
    dialog.filterSelected.connect(follow)
    dialog.selectFile(
        "".join(letter if letter.isalnum() else "-" for letter in name.replace(" · ", " ")).strip("-").lower()
    )
    dialog.fileSelected.connect(lambda path: chosen(path, dialog.selectedNameFilter()))
    dialog.open()


def ask_files(
    parent: QWidget,
    title: str,
    chosen: Callable[[list[str]], object],
    filters: Sequence[str] = ("All files (*)",),
    folder: bool = False,
) -> None:
    dialog = _dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(chosen)
    dialog.open()


def _dialog(parent: QWidget, title: str, filters: Sequence[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))
    dialog.setNameFilters(filters)
    dialog.filesSelected.connect(lambda paths: QSettings().setValue("folder", str(Path(paths[0]).parent)))
    dialog.finished.connect(dialog.deleteLater)
    return dialog


def fill_menu(menu: QMenu, parent: QWidget, workspace: Workspace, items: Sequence[Exportable]) -> None:
    for item in items:
        filters = (_TABLE_FILTERS + _EXACT_FILTERS) * bool(item.sheet)
        if item.sheet:
            add_action(
                menu, f"Save the {item.name} as a table…", partial(_ask, parent, workspace, item, filters)
            )
        if item.figure:
            add_action(
                menu,
                f"Save the {item.name} as a picture…",
                partial(_ask, parent, workspace, item, _FIGURE_FILTERS),
            )
        for noun, has in (("table", item.sheet), ("picture", item.figure)):
            if has:
                add_action(
                    menu,
                    f"Copy the {item.name} as a {noun}",
                    partial(copy, workspace, item, noun == "picture"),
                )
        menu.addSeparator()
    if not items:
        add_action(menu, "There is nothing to export yet", lambda: None, enabled=False)


def _ask(parent: QWidget, workspace: Workspace, item: Exportable, filters: Sequence[str]) -> None:
    ask_path(
        parent,
        f"Save the {item.name}",
        item.name,
        filters,
        lambda path, filter: save(workspace, item, path, filter in _EXACT_FILTERS),
    )


def save(workspace: Workspace, item: Exportable, path: str, exact: bool = False) -> None:
    if item.figure and (extension(path) in FIGURE_FORMATS or not item.sheet):
        figure = item.figure()
        _run(
            workspace,
            item,
            lambda: save_figure(figure, path),
            lambda _: workspace.announced.emit(f"Saved {path}"),
            path,
        )
    elif sheet := item.sheet:
        save_in_background(workspace, path, lambda: export_sheet(sheet(), path, exact))


def save_in_background(workspace: Workspace, path: str, work: Callable[[], object]) -> None:
    workspace.work(
        f"save {path}", f"Saving {Path(path).name}", work, lambda _: workspace.announced.emit(f"Saved {path}")
    )


def _run(
    workspace: Workspace,
    item: Exportable,
    work: Callable[[], object],
    done: Callable[..., object],
    path: str = "",
) -> None:
    if not item.on_window_thread:
        return workspace.work(f"save {path}", f"Drawing the {item.name}", work, done)
    try:
        done(work())
    except StudioError as error:
        workspace.troubled.emit(str(error), None)
    return None


def copy(workspace: Workspace, item: Exportable, as_picture: bool) -> None:
    def put(content: str | QImage) -> None:
        if isinstance(content, str):
            QApplication.clipboard().setText(content)
        else:
            QApplication.clipboard().setImage(content)
        workspace.announced.emit(f"Copied the {item.name}.")

    if as_picture and item.figure:
        _run(workspace, item, partial(picture, item.figure()), put)
    elif sheet := item.sheet:
        workspace.work("save ", f"Copying the {item.name}", lambda: _clipboard_text(sheet()), put)


def _clipboard_text(sheet: Sheet) -> str:
    if len(sheet.rows) * len(sheet.header) > _MOST_COPIED_CELLS:
        raise StudioError(
            "This table is too large for the clipboard. Narrow it with a search, or save it as a file."
        )
    return sheet_text(sheet, "tsv")
