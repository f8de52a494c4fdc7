"""A token a row, as spreadsheets save it: with commas, semicolons or bars between the cells."""

from functools import partial

from hmmstudio.core.corpus.io import tables
from hmmstudio.core.corpus.io.base import Document, Format, Offer, Reading, ReadOptions
from hmmstudio.core.corpus.io.cells import as_csv

_DELIMITERS = ";,|"


def _offers(document: Document) -> list[Offer]:
    present = [mark for mark in _DELIMITERS if mark in document.opening.text]
    offers = [Offer(tables.fit(document, partial(as_csv, mark)), mark) for mark in present]
    return sorted((offer for offer in offers if offer.fit), key=lambda offer: -offer.fit)[:1]


def _read(document: Document, options: ReadOptions) -> Reading:
    delimiter = options.separator or max(_DELIMITERS, key=document.opening.text.count)
    return tables.read(document, partial(as_csv, delimiter), options)


FORMAT = Format("csv", "CSV or a spreadsheet", _offers, _read)
