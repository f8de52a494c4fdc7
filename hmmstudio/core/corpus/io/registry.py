"""The corpus formats. A new one is a module here and a line in `_MODULES`."""

from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from hmmstudio.core.corpus.io import text
from hmmstudio.core.corpus.io.base import CERTAIN, CUTS, Document, Format, Offer, ReadOptions
from hmmstudio.core.errors import StudioError

_MODULES = (  # each has a FORMAT. They are asked in this order, until one is certain
    "jsonl",
    "json_document",
    "xml_words",
    "shakti",
    "trees",
    "conllu_plus",
    "morphemes",
    "sentence_rows",
    "slash",
    "conllu",
    "interlinear",
    "symbols",
    "columns",
    "csv_table",
    "text",
)
_FORMATS: list[Format] = [import_module(f"{__package__}.{module}").FORMAT for module in _MODULES]
FORMATS = {each.name: each for each in _FORMATS}
ALIASES = {"tsv": "columns", "conll": "columns", "conllx": "conllu", "xlsx": "csv"}


class Proposal(NamedTuple):
    """A format's offer, as the options that select it."""

    format: Format
    options: ReadOptions
    fit: float


def proposals(document: Document, options: ReadOptions) -> list[Proposal]:
    """Every reading that is on offer and agrees with the options, the best fit first. There is at least one."""
    if options.cut not in (None, *CUTS):
        raise StudioError(f"A token is cut at its {', '.join(CUTS)} separator, not at {options.cut!r}.")
    if options.format is not None:
        chosen = _named(options.format)
        found = _proposals_of(chosen, document, options) or [Proposal(chosen, options, CERTAIN)]
        return [each._replace(fit=each.fit / found[0].fit) for each in found]
    found = []
    for format in FORMATS.values():
        offered = _proposals_of(format, document, options)
        found += offered
        if offered and offered[0].fit >= CERTAIN:
            break
    if not found and options.separator is not None:
        return proposals(document, replace(options, format="slash"))
    if not found:
        text.refuse_if_structured(document, options)
        return [Proposal(text.FORMAT, options, CERTAIN)]
    return sorted(found, key=lambda each: -each.fit)


def format_of(document: Document) -> Format:
    """The format whose syntax fits best. Raises FileError for structured text that none knows."""
    return proposals(document, ReadOptions())[0].format


def _named(name: str) -> Format:
    known = ALIASES.get(name.lower(), name.lower())
    if known not in FORMATS:
        raise StudioError(f"There is no format {name!r}; there are: {', '.join(FORMATS)}")
    return FORMATS[known]


def _proposals_of(format: Format, document: Document, options: ReadOptions) -> list[Proposal]:
    found = []
    for offer in sorted(format.offers(document), key=lambda offer: -offer.fit):
        if _agrees(offer, options):
            selecting = replace(
                options,
                format=options.format or format.name,
                separator=options.separator or offer.separator,
                cut=options.cut or offer.cut,
            )
            found.append(Proposal(format, selecting, offer.fit))
    return found


def _agrees(offer: Offer, options: ReadOptions) -> bool:
    return options.separator in (None, offer.separator)
