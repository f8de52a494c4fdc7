"""Bracketed trees. Only the leaves are kept: (TAG word) or (TAG word lemma), without traces."""

import re
from collections.abc import Hashable, Iterator

from hmmstudio.core.corpus.io.base import (
    Document,
    Format,
    Malformed,
    Offer,
    RawSentence,
    Reading,
    ReadOptions,
    offer_if,
    on_spaces,
)
from hmmstudio.core.corpus.io.fields import reading_of
from hmmstudio.core.corpus.limits import MAX_TREE_DEPTH
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

_ATOM = r"[^ \t\n()]+"
_PART = re.compile(rf"[()]|{_ATOM}")
_LEAF = re.compile(rf"\([ \t]*{_ATOM}[ \t]+{_ATOM}([ \t]+{_ATOM})?[ \t]*\)")
_OPENING = re.compile(rf"\(\s*(?:{_ATOM}\s*)?\(\s*[^\s/]")
_COMMENTS = ("*x*", "#", ";;", "%%", "<")
_TRACE = re.compile(r"\*([A-Za-z0-9?]+\*)(-\d+)?|\*-\d+")  # *T*-1, *0*, *pro*, *-2
_EMPTY_LABEL = re.compile(r"-?NONE-?|EMPTY", re.IGNORECASE)
_PHRASE_LABEL = re.compile(r"(W?H?NP|WADVP|WPP|C|sn)($|[-.])")
_Lines = list[tuple[int, str]]


def _offers(document: Document) -> list[Offer]:
    if not any(line.lstrip().startswith("(") for line in document.head[:40] if "(" in line):
        return []
    lines = [line for line in document.head[:40] if line.strip() and not line.startswith(_COMMENTS)]
    opening = [n for n, line in enumerate(lines) if line.lstrip().startswith("(")]
    if not opening or opening[0] > 3 or len(opening) < len(lines) / 3:
        return []
    text = "\n".join(lines[opening[0] :]).lstrip()
    if all("/" in token for token in on_spaces(lines[opening[0]])):  # word/TAG, where ( may be a tag
        return []
    return offer_if(_OPENING.match(text) and _LEAF.search(text))


def _read(document: Document, options: ReadOptions) -> Reading:
    lemmas = _LEAF.findall(document.opening.text)
    names = ["word", "tag"]
    if sum(map(bool, lemmas)) > len(lemmas) / 2:
        names.append("lemma")
    sentences = (tree for chunk in _chunks(document) for tree in _trees(chunk, len(names), document.name))
    return reading_of(sentences, names, options, document.name)


def _chunks(document: Document) -> Iterator[_Lines]:
    """Cut where the layout shows that a tree starts, so that one missing bracket costs one tree."""
    cuts = [line.count("(") - line.count(")") for line in document.head]
    starts = [n for n, line in enumerate(document.head) if _starts_tree(line)]
    spans = list(zip(starts, [*starts[1:], len(cuts)], strict=False))
    laid_out = sum(sum(cuts[start:stop]) == 0 for start, stop in spans) >= len(spans) // 2 and not any(
        sum(cuts[start:stop]) < 0 < sum(cuts[:start]) and sum(cuts[:stop]) == 0 for start, stop in spans[:6]
    )
    chunk: _Lines = []
    for number, line in document.lines():
        if laid_out and chunk and _starts_tree(line):
            yield chunk
            chunk = []
        if not line.startswith(_COMMENTS):
            chunk.append((number, line))
    yield chunk


def _starts_tree(line: str) -> bool:
    return line.startswith("(") and not _LEAF.match(line)


def _trees(chunk: _Lines, width: int, file: str) -> Iterator[RawSentence]:
    lines: list[int] = []
    records: list[Hashable] = []
    atoms: list[str] = []
    depth = 0
    first_line = 0
    childless = False
    for number, line in chunk:
        for part in _PART.findall(line):
            if depth == 0 and part != "(":
                yield number, [Malformed(f"{quoted(part)} stands outside any tree")]
                break
            if part not in "()":
                atoms.append(part)
                continue
            if atoms and (record := _record(atoms, childless, part == ")", width)):
                lines.append(number)
                records.append(record)
            if depth == 0:
                first_line = number
            atoms = []
            childless = part == "("
            if childless:
                depth += 1
            else:
                depth -= 1
            if depth > MAX_TREE_DEPTH:
                raise FileError(file, f"trees may be nested at most {MAX_TREE_DEPTH:,} deep", number)
            if depth == 0 and records:
                yield lines, records
                lines = []
                records = []
    if depth:
        yield first_line, [Malformed("the tree that starts here lacks a closing bracket")]


def _record(atoms: list[str], childless: bool, closing: bool, width: int) -> Hashable | None:
    """What the atoms before a bracket stand for: a leaf, a fault, or nothing (a phrase's label)."""
    if childless and closing and 2 <= len(atoms) <= width:
        tag, word, *lemma = atoms
        if _is_empty_element(tag, word):
            return None
        return (word.replace("\\/", "/"), tag, *lemma, "")[:width]
    if childless and not closing and len(atoms) == 1:
        return None
    return Malformed(f"{quoted(atoms[-1])} is not in a leaf of the form (TAG word)")


def _is_empty_element(label: str, word: str) -> bool:
    if label == "-NONE-":
        return True
    if word[0] not in "*0":
        return False
    if word in ("*", "0"):  # real words too, so only the label can tell
        return _EMPTY_LABEL.fullmatch(label) is not None or _PHRASE_LABEL.match(label) is not None
    return _TRACE.fullmatch(word) is not None


FORMAT = Format("trees", "Bracketed trees", _offers, _read, fixed_columns=True)
