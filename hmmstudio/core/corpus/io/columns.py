"""A token a row, in columns split by tabs or spaces: CoNLL files, vertical files, and taggers' output."""

import re
from functools import partial

from hmmstudio.core.corpus.io import tables
from hmmstudio.core.corpus.io.base import Document, Format, Offer, Reading, ReadOptions, offer_if, on_spaces
from hmmstudio.core.corpus.io.cells import Splitter, as_csv, on_tabs

_QUOTED_CELL = re.compile(r'"(?:[^"]|"")+"')
_RAW_MARK = re.compile(r'(?<![^\t\n])"(?![^\t\n])')
_SAVED_MARK = re.compile(r'(?<![^\t\n])"[^"\t\n]*(""|[,;])[^\t\n]*"(?![^\t\n])')


def _splitter(document: Document) -> Splitter:
    lines = [line for line in document.head if "\t" in line]
    if not lines:
        return on_tabs
    if '"' in document.text and _is_from_a_spreadsheet(document, lines):
        return partial(as_csv, "\t")
    if all(line.count("\t") == 1 and line.count(",") >= 5 for line in lines):
        return _on_tab_and_commas
    if _is_lined_up(lines):
        return on_spaces
    if _ends_in_optional_cells(lines):
        return _on_every_tab
    if len(lines) > len(document.filled_head) / 2:
        return _on_tabs_with_comments
    return on_tabs


def _is_from_a_spreadsheet(document: Document, lines: list[str]) -> bool:
    """A spreadsheet's TSV puts quotes around cells; in a CoNLL file a quotation mark is a word."""
    cells = [cell for line in lines for cell in line.split("\t") if cell]
    if all(_QUOTED_CELL.fullmatch(cell) or cell.isdigit() or cell == '""' for cell in cells):
        return True
    return not _RAW_MARK.search(document.text) and _SAVED_MARK.search(document.text) is not None


def _is_lined_up(lines: list[str]) -> bool:
    """Whether runs of tabs only bring the columns into line, as TnT writes them."""
    rows = [line.strip() for line in lines if not line.startswith(("#", "%%"))]
    if len({row.count("\t") for row in rows}) < 2 or any(" " in row for row in rows):
        return False
    return len({len(on_spaces(row)) for row in rows}) == 1


def _ends_in_optional_cells(lines: list[str]) -> bool:
    """Whether all rows have the same tabs, though many leave their last cells empty."""
    tabs = {line.count("\t") for line in lines}
    shorter = sum(line.endswith("\t") for line in lines)
    return len(tabs) == 1 and min(tabs) > 2 and len(lines) / 10 < shorter < len(lines)


def _on_every_tab(line: str) -> list[str]:
    cells = _on_tabs_with_comments(line)
    if len(cells) > 1:
        cells += [""] * (line.count("\t") + 1 - len(cells))
    return cells


def _on_tab_and_commas(line: str) -> list[str]:
    """MeCab writes a word, a tab, and features between commas. The first is the part of speech."""
    word, _, features = line.partition("\t")
    tag, _, others = features.partition(",")
    return [cell for cell in (word, tag, f"features={others}") if cell not in ("", "features=")]


def _on_tabs_with_comments(line: str) -> list[str]:
    if line.startswith("# ") and "\t" not in line and line.count(" ") > 1:
        return []
    return on_tabs(line)


def _offers(document: Document) -> list[Offer]:
    fit = tables.fit(document, _splitter(document), is_spaced=True)
    return offer_if(fit, fit)


def _read(document: Document, options: ReadOptions) -> Reading:
    return tables.read(document, _splitter(document), options)


FORMAT = Format("columns", "Columns split by tabs or spaces", _offers, _read)
