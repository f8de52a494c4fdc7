"""Plain text that was opened as a corpus, as CoNLL-U with the text's own characters and spacing."""

import re

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.treebank import Treebank, column_for

_SENTENCE_ID = re.compile(r"(?m)^# sent_id = \d+$")


def as_conllu(corpus: Corpus) -> str | None:
    """None unless every file is plain text whose cuts were kept, and the tags fit into cells."""
    passages = _passages(corpus)
    if passages is None:
        return None
    numbered = (_SENTENCE_ID.sub(f"# sent_id = {n}", passage, 1) for n, passage in enumerate(passages, 1))
    text = "".join(passage + "\n\n" for passage in numbered)
    if not corpus.is_tagged:
        return text
    treebank = Treebank(text.split("\n"))
    rows = [n for n, line in enumerate(treebank.lines, 1) if line.partition("\t")[0].isdigit()]
    if len(rows) != corpus.tokens or not "".join(corpus.tags.labels).isprintable():
        return None
    column = column_for(corpus.tags.labels)
    for number, tag in zip(rows, corpus.tags.values(), strict=True):
        treebank.set_value(number, column, tag)
    return "\n".join(treebank.lines)


def _passages(corpus: Corpus) -> list[str] | None:
    """For each sentence, its comments and rows."""
    extent = corpus.extent
    if extent is None:
        return None
    passages: list[str] = []
    sizes = np.bincount(extent.source_ids, minlength=len(corpus.report.sources))
    for source, size in zip(corpus.report.sources, sizes.tolist(), strict=True):
        if source.original is None:
            return None
        in_file = source.original.cuts.decode(errors="replace").split("\n\n")[:-1]
        if len(in_file) != size:  # none were kept, or a sentence was set aside
            return None
        passages += in_file
    return [passages[row] for row in extent.taken.tolist()]
