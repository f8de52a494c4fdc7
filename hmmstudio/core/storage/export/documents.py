"""Documents to files. The extension chooses the format."""

from collections.abc import Callable

from hmmstudio.core.document import Document
from hmmstudio.core.errors import FileError
from hmmstudio.core.files import PathLike, write_text
from hmmstudio.core.storage.export.latex import latex
from hmmstudio.core.storage.export.markdown import markdown
from hmmstudio.core.storage.export.tables import extension
from hmmstudio.core.storage.export.web_page import web_page

TEXT_WRITERS: dict[str, Callable[[Document], str]] = {"tex": latex, "html": web_page, "md": markdown}
DOCUMENT_FORMATS = ("pdf", *TEXT_WRITERS)  # a PDF is drawn by Qt, in gui/figures


def export_document(document: Document, path: PathLike) -> None:
    """As LaTeX, HTML or Markdown."""
    if extension(path) not in TEXT_WRITERS:
        raise FileError(str(path), f"its name must end in one of: .{', .'.join(DOCUMENT_FORMATS)}")
    write_text(path, TEXT_WRITERS[extension(path)](document))
