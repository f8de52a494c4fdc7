"""How results show in a notebook: as the window's own figures or, where Qt cannot run, as tables."""

import base64
import html
from dataclasses import replace
from itertools import islice

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.comparison import Trial, trials_sheet
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.storage.export.tables import sheet_text
from hmmstudio.core.table import Sheet, Table
from hmmstudio.gui import display

_MOST_ROWS = 30
_SENTENCES = 5


def bundle(value: object) -> dict[str, str]:
    """What IPython asks of `_repr_mimebundle_`: the value in each form, by MIME type."""
    forms = {"text/plain": repr(value)}
    shown = _excerpt(value)
    picture = _picture(shown)
    if picture is None:
        body = sheet_text(_sheet(shown), "html")
    else:
        png, width = picture
        forms["image/png"] = base64.b64encode(png).decode()
        body = f'<img src="data:image/png;base64,{forms["image/png"]}" width="{width}">'
    forms["text/html"] = f"<p>{html.escape(repr(value)[1:-1])}</p>{body}"
    return forms


def _picture(value: Decoding | Corpus | Confusion | Table | Sheet) -> tuple[bytes, int] | None:
    if isinstance(value, Sheet) or not display.can_draw():
        return None
    from hmmstudio.gui import headless

    try:
        return headless.picture_of(value)
    except StudioError:
        return None  # too large for one picture


def _excerpt(value: object) -> Decoding | Corpus | Confusion | Table | Sheet:
    """As much of it as a notebook's page can take."""
    match value:
        case Decoding():
            return value
        case Corpus():
            return value[:_SENTENCES]
        case Evaluation():
            return _excerpt(value.confusion)
        case Confusion() if len(value.labels) > _MOST_ROWS:
            commonest = np.arange(_MOST_ROWS)
            return replace(
                value.table().select(commonest, commonest), title=f"The {_MOST_ROWS} commonest tags"
            )
        case Trial():
            return trials_sheet("Cross-validation", {"all folds": value}, first="")
        case Table():
            return _corner(value)
        case Sheet() if len(value.rows) > _MOST_ROWS:
            title = f"{value.title} (the first {_MOST_ROWS} of {len(value.rows):,} rows)"
            return replace(value, title=title, rows=list(islice(value.rows, _MOST_ROWS)))
    assert isinstance(value, Confusion | Sheet)
    return value


def _corner(table: Table) -> Table:
    height, width = table.shape
    if max(height, width) <= _MOST_ROWS:
        return table
    rows: Ints = np.arange(height)
    if height > _MOST_ROWS:
        rows = table.largest_rows()[:_MOST_ROWS]
    corner = table.select(rows, np.arange(min(width, _MOST_ROWS)))
    return replace(corner, title=f"{table.title} (part of {height:,} × {width:,})")


def _sheet(value: Decoding | Corpus | Confusion | Table | Sheet) -> Sheet:
    match value:
        case Decoding():
            return _corner(value.table(base=None)).sheet()
        case Corpus():
            sentences = [
                [" ".join("/".join(filter(None, token)) for token in sentence)] for sentence in value
            ]
            return Sheet(value.name, ("sentence",), sentences)
        case Confusion():
            return value.table().sheet()
        case Table():
            return value.sheet()
    return value
