"""The one Export menu: any table or figure, to a file or the clipboard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import check_output
from hmmstudio.core.storage.export.tables import export_sheet, extension, sheet_text
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.drawing import Figure
from hmmstudio.gui.figures.export import FIGURE_FORMATS, picture, save_figure
from hmmstudio.gui.jobs import Stake
from hmmstudio.gui.widgets.controls import add_action
from hmmstudio.gui.widgets.curves import Charts, ChartsFigure
from hmmstudio.gui.widgets.matrix_view import MatrixView
from hmmstudio.gui.widgets.sheet_view import SheetView

_EXACT_FILTERS = ("CSV, exact, for programs (*.csv)", "TSV, exact, for programs (*.tsv)")
_TABLE_FILTERS = (
    "CSV (*.csv)",
    "TSV (*.tsv)",
    "Excel workbook (*.xlsx)",
    "Markdown (*.md)",
    "LaTeX (*.tex)",
    "HTML (*.html)",
    *_EXACT_FILTERS,
)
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
    """In the order that it is sorted in."""
    if not len(view.sheet.rows):
        return []
    sheet = view.sorted_sheet()
    return [Exportable(name, lambda: sheet)]


def charts_export(
    name: str, title: str, charts: Charts, sheet: Callable[[], Sheet] | None = None
) -> Exportable:
    return Exportable(name, sheet, partial(ChartsFigure, title, charts), on_window_thread=True)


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
    words = "".join(letter if letter.isalnum() else " " for letter in name).split()
    dialog.selectFile("-".join(words).lower())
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


def fill_menu(menu: QMenu, parent: QWidget, controller: Controller, items: Sequence[Exportable]) -> None:
    """With several items, the ways to copy go into a menu of their own."""
    if not items:
        add_action(menu, "There is nothing to export yet", lambda: None, enabled=False)
    for item in items:
        ask = partial(_ask, parent, controller, item)
        if item.sheet:
            add_action(menu, f"Save the {item.name} as a table…", partial(ask, _TABLE_FILTERS))
        if item.figure:
            add_action(menu, f"Save the {item.name} as a picture…", partial(ask, _FIGURE_FILTERS))
    copies = menu
    if len(items) > 1:
        copies = menu.addMenu("Copy to the clipboard")
    for item in items:
        if item.sheet:
            copy_table = partial(_copy_table, controller, item.name, item.sheet)
            add_action(copies, f"Copy the {item.name} as a table", copy_table)
        if item.figure:
            copy_picture = partial(_copy_picture, controller, item, item.figure)
            add_action(copies, f"Copy the {item.name} as a picture", copy_picture)
    menu.addSeparator()


def _ask(parent: QWidget, controller: Controller, item: Exportable, filters: Sequence[str]) -> None:
    def chosen(path: str, filter: str) -> None:
        save(controller, item, path, exact=filter in _EXACT_FILTERS)

    ask_path(parent, f"Save the {item.name}", item.name, filters, chosen)


def save(controller: Controller, item: Exportable, path: str, exact: bool = False) -> None:
    if (sheet := item.sheet) and not (item.figure and extension(path) in FIGURE_FORMATS):
        controller.save(path, lambda: export_sheet(sheet(), path, exact))
    elif item.figure and not item.on_window_thread:
        controller.save(path, partial(save_figure, item.figure(), path))
    elif item.figure:
        try:
            check_output(path, controller.inputs())
            save_figure(item.figure(), path)
        except StudioError as error:
            controller.failed.emit(error, None)
        else:
            controller.announced.emit(f"Saved {path}")


def _copy_picture(controller: Controller, item: Exportable, figure: Callable[[], Figure]) -> None:
    def put(image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        controller.announced.emit(f"Copied the {item.name}.")

    if item.on_window_thread:
        put(picture(figure()))
    else:
        controller.work("clipboard", f"Drawing the {item.name}", partial(picture, figure()), put, Stake.VIEW)


def _copy_table(controller: Controller, name: str, sheet: Callable[[], Sheet]) -> None:
    def put(text: str) -> None:
        QApplication.clipboard().setText(text)
        controller.announced.emit(f"Copied the {name}.")

    controller.work("clipboard", f"Copying the {name}", lambda: _clipboard_text(sheet()), put, Stake.VIEW)


def _clipboard_text(sheet: Sheet) -> str:
    if len(sheet.rows) * len(sheet.header) > _MOST_COPIED_CELLS:
        raise StudioError(
            "This table is too large for the clipboard. Narrow it with a search, or save it as a file."
        )
    return sheet_text(sheet, "tsv")
