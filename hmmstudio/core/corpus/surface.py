"""The running text behind a CoNLL-U corpus: what was written, before it was cut into words."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.original import without_ending
from hmmstudio.core.corpus.treebank import Treebank, treebank_sentences

_TEXT = re.compile(r"#\s*text\s*= ?(.*)")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_NO_SPACE = "SpaceAfter=No"


class SurfaceToken(NamedTuple):
    """`text[start:stop]` as it was written, and its words: German "im" has the words "in" and "dem"."""

    start: int
    stop: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class SurfaceSentence:
    """Text and words are exactly as the file has them, with no Unicode normalisation."""

    text: str
    tokens: tuple[SurfaceToken, ...]
    starts_paragraph: bool  # also true where a document starts
    starts_document: bool
    space_after: bool  # between this sentence and the next


class _Written(NamedTuple):
    form: str
    words: list[str]
    space_after: bool


def surface(corpus: Corpus, assume_spaces: bool = False) -> list[SurfaceSentence | None]:
    """An entry for each sentence: None where its file records no text, by `# text` or by SpaceAfter=No.

    Where `# text` is missing, or disagrees with the tokens, the text is put together from the tokens.
    With `assume_spaces`, so it is in a CoNLL-U file that records no spacing.
    """
    records_spacing: dict[Treebank, bool] = {}
    sentences: list[SurfaceSentence | None] = []
    for treebank, word_lines in treebank_sentences(corpus):
        if treebank is None:
            sentences.append(None)
            continue
        if treebank not in records_spacing:
            records_spacing[treebank] = assume_spaces or any(_NO_SPACE in line for line in treebank.lines)
        sentences.append(_sentence(treebank, word_lines, records_spacing[treebank]))
    return sentences


def _sentence(treebank: Treebank, word_lines: list[int], records_spacing: bool) -> SurfaceSentence | None:
    numbers = treebank.sentence_lines(word_lines[0], word_lines[-1])
    comments = [without_ending(treebank.lines[n - 1]) for n in numbers if treebank.is_comment(n)]
    written = _written_tokens(treebank, numbers, set(word_lines))
    text = next((match[1] for match in map(_TEXT.match, comments) if match), "")
    tokens = _aligned(written, text)
    if tokens is None and records_spacing:
        text = _joined(written)
        tokens = _aligned(written, text)
    if tokens is None:
        return None
    starts_document = any(map(_NEW_DOCUMENT.match, comments))
    starts_paragraph = starts_document or any(map(_NEW_PARAGRAPH.match, comments))
    return SurfaceSentence(text, tokens, starts_paragraph, starts_document, written[-1].space_after)


def _written_tokens(treebank: Treebank, numbers: range, word_lines: set[int]) -> list[_Written]:
    written: list[_Written] = []
    awaited = 0  # words that the latest range still covers
    for number in numbers:
        row = treebank.row(number)
        form = row.get("form", "")
        space_after = _NO_SPACE not in row.get("misc", "").strip().split("|")
        if number in word_lines and awaited > 0:
            written[-1].words.append(form)
            awaited -= 1
        elif number in word_lines:
            written.append(_Written(form, [form], space_after))
        elif treebank.is_range(number):
            first, last = row["id"].split("-")
            awaited = int(last) - int(first) + 1
            written.append(_Written(form, [], space_after))
    return [token for token in written if token.words]


def _joined(written: list[_Written]) -> str:
    pieces = []
    for token in written[:-1]:
        pieces.append(token.form)
        if token.space_after:
            pieces.append(" ")
    return "".join(pieces) + written[-1].form


def _aligned(written: list[_Written], text: str) -> tuple[SurfaceToken, ...] | None:
    """None unless the text is just these tokens, in order, and white space."""
    tokens = []
    stop = 0
    for token in written:
        start = text.find(token.form, stop)
        if start < 0 or text[stop:start].strip():
            return None
        stop = start + len(token.form)
        tokens.append(SurfaceToken(start, stop, tuple(token.words)))
    if text[stop:].strip():
        return None
    return tuple(tokens)
