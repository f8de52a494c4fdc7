"""Bracketed trees. Only the leaves are kept: (TAG word) or (TAG word lemma), without traces."""

import re
from collections.abc import Hashable, Iterator

from hmmstudio.core.corpus.io.base import (
    Document,
    Format,
    Malformed,
    RawSentence,
    Reading,
    ReadOptions,
    on_spaces,
)
from hmmstudio.core.corpus.limits import MAX_TREE_DEPTH
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

_ATOM = r"[^ \t\n()]+"
_PART = re.compile(rf"[()]|{_ATOM}")
_LEAF = re.compile(rf"\([ \t]*{_ATOM}[ \t]+{_ATOM}([ \t]+{_ATOM})?[ \t]*\)")
_OPENING = re.compile(rf"\(\s*(?:{_ATOM}\s*)?\(\s*[^\s/]")
_COMMENTS = ("*x*", "#", ";;", "%%", "<")
_Lines = list[tuple[int, str]]


def _confidence(document: Document) -> float:
    lines = [line for line in document.head[:40] if line.strip() and not line.startswith(_COMMENTS)]
    opening = [n for n, line in enumerate(lines) if line.lstrip().startswith("(")]
    if not opening or opening[0] > 3 or len(opening) < len(lines) / 3:
        return 0
    text = "\n".join(lines[opening[0] :]).lstrip()
    if all("/" in token for token in on_spaces(lines[opening[0]])):  # word/TAG, where ( may be a tag
        return 0
    return 1.0 if _OPENING.match(text) and _LEAF.search(text) else 0


def _read(document: Document, options: ReadOptions) -> Reading:
    leaves = _LEAF.findall("\n".join(document.head))
    longest = 3 if sum(map(bool, leaves)) > len(leaves) / 2 else 2
    sentences = (tree for chunk in _chunks(document) for tree in _trees(chunk, longest, document.name))
    return Reading(sentences, {"tag": 2}, "tag")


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


def _trees(chunk: _Lines, longest: int, file: str) -> Iterator[RawSentence]:
    lines: list[int] = []
    records: list[Hashable] = []
    atoms: list[str] = []
    depth, first_line, childless = 0, 0, False
    for number, line in chunk:
        for match in _PART.finditer(line):
            part = match[0]
            if depth == 0 and part != "(":
                yield number, [Malformed(f"{quoted(part)} stands outside any tree")]
                break
            if part not in "()":
                atoms.append(part)
                continue
            if record := _record(atoms, childless, closing=part == ")", longest=longest):
                lines.append(number)
                records.append(record)
            first_line = first_line if depth else number
            atoms, childless = [], part == "("
            depth += 1 if childless else -1
            if depth > MAX_TREE_DEPTH:
                raise FileError(file, f"trees may be nested at most {MAX_TREE_DEPTH:,} deep", number)
            if depth == 0 and records:
                yield lines, records
                lines, records = [], []
    if depth:
        yield first_line, [Malformed("the tree that starts here lacks a closing bracket")]


def _record(atoms: list[str], childless: bool, closing: bool, longest: int) -> Hashable | None:
    if childless and closing and 2 <= len(atoms) <= longest:
        return None if atoms[0] == "-NONE-" else (atoms[1].replace("\\/", "/"), atoms[0])
    if len(atoms) > (1 if childless and not closing else 0):
        return Malformed(f"{quoted(atoms[-1])} is not in a leaf of the form (TAG word)")
    return None


FORMAT = Format("trees", "Bracketed trees", _confidence, _read)
