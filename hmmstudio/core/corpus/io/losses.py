"""What a file of just words and tags would not hold."""

import re

from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.screening import is_blank
from hmmstudio.core.corpus.kept_columns import filled_columns
from hmmstudio.core.corpus.treebank import is_treebank, treebank_sentences
from hmmstudio.core.notation import plural, quoted

_LETTERS_OR_DIGITS = re.compile(r"[^\W_]+")
_EXAMPLES = 3


def plain_losses(corpus: Corpus, written_columns: list[str]) -> list[str]:
    """A phrase for each thing that is lost if only the words and these columns are written."""
    losses = []
    loaded = [name for name, column in corpus.columns.items() if not is_blank(column)]
    columns = [
        name for name in dict.fromkeys([*filled_columns(corpus), *loaded]) if name not in written_columns
    ]
    if len(columns) == 1:
        losses.append(f"the column {columns[0]}")
    elif columns:
        losses.append(f"the columns {', '.join(columns)}")
    losses += _treebank_rows(corpus)
    if corpus.report.set_aside:
        losses.append(f"{plural(corpus.report.set_aside, 'sentence')} set aside")
    if others := _other_text(corpus):
        examples = ", ".join(map(quoted, others[:_EXAMPLES]))
        losses.append(f"the text that is neither a word nor a tag, such as {examples}")
    if any(source.format == "text" for source in corpus.report.sources):
        losses.append("the text's spacing and paragraphs")
    return losses


def _treebank_rows(corpus: Corpus) -> list[str]:
    counts = {"comment": 0, "multiword token": 0, "empty node": 0}
    for treebank, word_lines in treebank_sentences(corpus):
        if treebank is None:
            continue
        last = word_lines[-1]
        while last < len(treebank.lines) and treebank.is_empty_node(last + 1):
            last += 1
        for number in set(treebank.sentence_lines(word_lines[0], last)).difference(word_lines):
            if treebank.is_comment(number):
                counts["comment"] += 1
            elif treebank.is_range(number):
                counts["multiword token"] += 1
            elif treebank.is_empty_node(number):
                counts["empty node"] += 1
    return [plural(count, noun) for noun, count in counts.items() if count]


def _other_text(corpus: Corpus) -> list[str]:
    """Ids, markup, the labels of trees and the like: whatever the files spell that no column holds."""
    if corpus.excerpt is not None:
        return []  # the rest of the file is other sentences
    held = [*corpus.words.labels, *corpus.columns]
    for column in [*corpus.columns.values(), *corpus.as_read.values()]:
        held += column.labels
    known = set(_LETTERS_OR_DIGITS.findall(normalised(" ".join(held))))
    pieces: dict[str, None] = {}
    for source in corpus.report.sources:
        if source.original is None or is_treebank(source) or source.format == "text":
            continue
        text = re.sub(r"\\u[0-9a-fA-F]{4}|\\x\{\w+\}", " ", source.original.text())
        pieces.update(dict.fromkeys(text.split()))
    others = dict.fromkeys(_LETTERS_OR_DIGITS.findall(normalised(" ".join(pieces))))
    return [each for each in others if each not in known and not headers.is_known_name(each)]
