"""Lets a segmenter cut the plain text that is opened as a corpus."""

from dataclasses import replace
from functools import partial

from hmmstudio.core import progress
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.io.base import CutText, Document, RawSentence, ReadOptions
from hmmstudio.core.corpus.io.text import is_wrapped
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.corpus.treebank import EMPTY
from hmmstudio.core.segmenting.conllu_text import conllu_text
from hmmstudio.core.segmenting.long_text import in_parts, pieces_of
from hmmstudio.core.segmenting.rules import RuleSegmenter
from hmmstudio.core.segmenting.segmenter import Segmenter


def cut_by(segmenter: Segmenter | None, options: ReadOptions) -> ReadOptions:
    """With these options, plain text keeps its characters and spacing for CoNLL-U. None stands for the rules."""
    return replace(options, cut_text=partial(_cut_text, segmenter or RuleSegmenter(Tokeniser())))


def _cut_text(segmenter: Segmenter, document: Document) -> CutText:
    sentences: list[RawSentence] = []
    written = []
    done = 0
    for part in in_parts(
        pieces_of(document.text), segmenter, is_wrapped(document.filled_head), document.name
    ):
        progress.report(f"Cutting {document.name.rpartition('/')[2]}", done / len(document.text))
        done += len(part.cut.text)
        corpus = part.cut.corpus
        no_tags = Column.filled(EMPTY, corpus.tokens)
        text = conllu_text(part.cut, no_tags, "upos", len(sentences) + 1, is_cut_short=part.is_cut_short)
        written.append(text.encode(errors="replace"))
        lines = (part.lines() + part.first_line - 1).tolist()
        sentences += zip(corpus.by_sentence(lines), corpus.sentences(), strict=True)
    return CutText(sentences, b"".join(written))
