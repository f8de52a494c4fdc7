"""A document as a PDF of A4 pages."""

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from hmmstudio.core import progress
from hmmstudio.core.document import MARGIN, PAGE_HEIGHT, Document, Part
from hmmstudio.core.files import PathLike, atomic_write
from hmmstudio.core.storage.export.documents import export_document
from hmmstudio.core.storage.export.tables import extension
from hmmstudio.gui.figures.typesetting import MM, Box, boxes_of, running_head

_HEIGHT = PAGE_HEIGHT * MM
_UNITS_PER_INCH = 254


def save_document(document: Document, path: PathLike) -> None:
    """The extension chooses among all of DOCUMENT_FORMATS."""
    if extension(path) != "pdf":
        export_document(document, path)
        return
    data = _pdf(document)
    with atomic_write(path) as stream:
        stream.write(data)


def _pdf(document: Document) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_UNITS_PER_INCH)
    writer.setTitle(document.title)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for n, page in enumerate(_pages(document)):
            if n:
                writer.newPage()
            page.paint(painter, MARGIN * MM, MARGIN * MM, min(1, _HEIGHT / page.height))
    return bytes(buffer.data().data())


def _pages(document: Document) -> Iterator[Box]:
    for done, part in enumerate(document.parts):
        progress.report("Drawing the pages", done / len(document.parts))
        page = Box()
        for run in _runs(part):
            if not part.is_one_page and page.height + sum(box.height for box in run) > _HEIGHT:
                yield page
                page = running_head(part)
                if heading := run[0].heading:
                    page.put(heading, 0, page.height)
            for box in run:
                page.put(box, 0, page.height)
        yield page


def _runs(part: Part) -> Iterator[list[Box]]:
    """The boxes that must share a page."""
    run = []
    for box in boxes_of(part):
        run.append(box)
        if not box.keeps_with_next:
            yield run
            run = []
    if run:
        yield run
