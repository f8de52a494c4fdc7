"""An exported table says what its numbers are, is well formed, and loses nothing."""

import errno
import gc
import math
import re
import tempfile
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmstudio import StudioError, evaluate, train
from hmmstudio.core import notation
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.storage.export.report import report_html
from hmmstudio.core.storage.export.tables import TABLE_FORMATS, export_sheet
from hmmstudio.core.table import Sheet, Table

CONTROLS = "a\x00\x0b\x1b[31m\x85\uffffb"


def exported(sheet, path):
    """The text that a reader of the file finds in its cells and caption."""
    export_sheet(sheet, path)
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8-sig")
    cells = []
    for row in openpyxl.load_workbook(path).active.values:
        cells.extend(str(cell) for cell in row)
    return " ".join(cells)


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_matrix_says_what_its_numbers_are(tmp_path, format):
    counts = Table.of("Transitions", ("from", "to"), ["N"], ["V"], np.array([[8.0]]), "count")
    assert "as counts" in exported(counts.sheet(), tmp_path / f"counts.{format}")
    assert "as log base 2" in exported(counts.as_logs(2).sheet(), tmp_path / f"logs.{format}")


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_no_cell_reads_undefined(tmp_path, format):
    sheet = Sheet("Scores", ("tag", "precision", "bits"), [("N", math.nan, None)], ("precision",))
    assert not re.search("undefined|nan", exported(sheet, tmp_path / f"scores.{format}"))


@pytest.mark.parametrize("format", ["html", "tex", "md", "xlsx"])
def test_control_characters_are_written_out(tmp_path, format):
    text = exported(Sheet(CONTROLS, (CONTROLS,), [(CONTROLS,)]), tmp_path / f"words.{format}")
    assert text.replace("\n", "").isprintable()
    assert text.count("x1b") >= 2


def test_a_workbook_with_control_characters_is_well_formed(tmp_path):
    export_sheet(Sheet(CONTROLS, (CONTROLS,), [(CONTROLS,)]), tmp_path / "words.xlsx")
    with zipfile.ZipFile(tmp_path / "words.xlsx") as book:
        for name in book.namelist():
            assert ElementTree.fromstring(book.read(name)).tag


def test_a_cell_too_long_for_a_workbook_is_refused(tmp_path):
    longest = "a" * 32_767
    assert longest in exported(Sheet("Words", ("word",), [(longest,)]), tmp_path / "fits.xlsx")
    with pytest.raises(StudioError, match=r"row 2, column 1 .* CSV"):
        export_sheet(Sheet("Words", ("word",), [(longest + "a",)]), tmp_path / "long.xlsx")
    assert not (tmp_path / "long.xlsx").exists()


@pytest.mark.filterwarnings("error")
def test_a_full_disk_is_a_clean_error_for_a_workbook(tmp_path, monkeypatch):
    def fill_up(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("xlsxwriter.packager.Packager._write_workbook_file", fill_up)
    with pytest.raises(StudioError, match=r"space|full"):
        export_sheet(Sheet("Words", ("word",), [("a",)]), tmp_path / "words.xlsx")
    gc.collect()  # whatever was left open would complain now
    assert not list(tmp_path.iterdir())


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(0, 30))
def test_shortened_text_keeps_a_number_whole_or_drops_it(value, limit):
    number = notation.number(value)
    shown = notation.shortened(f"score {number} at the end", limit)
    assert number in shown or not re.search(r"\d", shown)


def test_a_quoted_number_is_not_cut():
    assert notation.quoted("about 1,234,567", limit=11) == '"about …"'


def test_a_diagram_does_not_cut_a_word_that_is_a_number():
    model = train(Corpus.from_sentences([["1,000,000,000,000"]], [["NUM"]], "numbers"))
    texts = [text for state in model.diagram().states for text in state.emissions]
    assert texts
    assert not [text for text in texts if "1,000" in text]


def test_a_report_writes_control_characters_out(sample, sample_model):
    page = report_html(CONTROLS, sample_model, evaluate(sample_model, sample), CONTROLS, {CONTROLS: b""})
    assert page.replace("\n", "").isprintable()
