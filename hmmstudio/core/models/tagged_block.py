"""A block of input with its tags, written in each format."""

import json
import re
from dataclasses import dataclass
from itertools import groupby

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.io.escapes import escaped_tags, escaped_words
from hmmstudio.core.corpus.io.slash import unmistakable
from hmmstudio.core.corpus.io.streaming import Block
from hmmstudio.core.corpus.surface import surface
from hmmstudio.core.corpus.treebank import Treebank, with_feature
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted
from hmmstudio.core.segmenting.conllu_text import conllu_text
from hmmstudio.core.segmenting.long_text import Part
from hmmstudio.core.segmenting.recorded import running_text

_CONFIDENCE = "Confidence"  # its name in MISC
_DECIMALS = 4
_ENDS_CELL = re.compile(r"[\t\n\r]")


@dataclass(frozen=True)
class TaggedBlock:
    """`tags` and `confidences` have an entry for each word."""

    block: Block
    part: Part | None  # if the block is running text, how that was cut
    tags: Column
    confidences: Floats | None

    def as_slash(self) -> str:
        """word/TAG, or word/TAG/0.9876."""
        corpus = self.block.corpus
        words = Column(tuple(escaped_words(corpus.words.labels)), corpus.words.ids)
        tags = Column(tuple(escaped_tags(self.tags.labels)), self.tags.ids)
        sentences = list(map(" ".join, self._records(words, tags, "/")))
        if self.block.format == "text":
            return self._on_their_lines(sentences)
        return "".join(unmistakable(sentence) + "\n" for sentence in sentences)

    def as_tsv(self) -> str:
        """A row for each word, and an empty one after each sentence."""
        self._check_cells()
        sentences = self._records(self.block.corpus.words, self.tags, "\t")
        return "".join("\n".join(rows) + "\n\n" for rows in sentences)

    def as_jsonl(self) -> str:
        """An object for each sentence."""
        corpus = self.block.corpus
        words = corpus.words.values()
        tags = self.tags.values()
        lines = []
        for start, stop in zip(corpus.offsets.tolist(), corpus.offsets[1:].tolist(), strict=False):
            sentence: dict[str, object] = {"words": words[start:stop], "tags": tags[start:stop]}
            if self.confidences is not None:
                sentence["confidence"] = self.confidences[start:stop].round(_DECIMALS).tolist()
            lines.append(json.dumps(sentence, ensure_ascii=False) + "\n")
        return "".join(lines)

    def as_conllu(self, column: str, first_id: int) -> str:
        """New CoNLL-U, with the tags in `column` and sentences numbered from `first_id`."""
        self._check_cells()
        notes = [f"{_CONFIDENCE}={figure}" for figure in self._figures()]
        if self.part is not None:
            return conllu_text(self.part.cut, self.tags, column, first_id, notes, self.part.is_cut_short)
        cut = running_text(self.block.corpus, surface(self.block.corpus))
        return conllu_text(cut, self.tags, column, first_id, notes)

    def in_own_conllu(self, column: str) -> str:
        """The block's own lines, comments and all, with one column replaced."""
        self._check_cells()
        if self.block.corpus.lines is None:
            return self.block.text
        treebank = Treebank(self.block.text.split("\n"))
        numbers = self.block.corpus.lines.tolist()
        for number, tag in zip(numbers, self.tags.values(), strict=True):
            treebank.set_value(number, column, tag)
        for number, figure in zip(numbers, self._figures(), strict=False):
            treebank.set_value(
                number, "misc", with_feature(treebank.value(number, "misc"), _CONFIDENCE, figure)
            )
        return "\n".join(treebank.lines)

    def _figures(self) -> list[str]:
        if self.confidences is None:
            return []
        return [f"{confidence:.{_DECIMALS}f}" for confidence in self.confidences.tolist()]

    def _records(self, words: Column, tags: Column, separator: str) -> list[list[str]]:
        """For each sentence, each word joined to its tag and any confidence."""
        fields = [words.values(), tags.values()]
        if self.confidences is not None:
            fields.append(self._figures())
        return self.block.corpus.by_sentence(list(map(separator.join, zip(*fields, strict=True))))

    def _on_their_lines(self, sentences: list[str]) -> str:
        """Lines in, lines out: the sentences of one line stay on it, and empty lines stay."""
        corpus = self.block.corpus
        assert corpus.lines is not None
        lines = [""] * (self.block.text.removesuffix("\n").count("\n") + 1)
        numbers = corpus.lines[corpus.offsets[:-1]].tolist()
        for number, group in groupby(range(len(sentences)), numbers.__getitem__):
            lines[number - 1] = unmistakable(" ".join(sentences[index] for index in group))
        if self.part is not None and self.part.is_cut_short:
            return "\n".join(lines) + " "
        return "\n".join(lines) + "\n"

    def _check_cells(self) -> None:
        """A table of tab-separated cells has no way to spell a tab or a line break."""
        for column in (self.block.corpus.words, self.tags):
            if not _ENDS_CELL.search("".join(column.labels)):
                continue
            for position, value in enumerate(column.values()):
                if _ENDS_CELL.search(value):
                    why = f"{quoted(value)} holds a tab or a line break, so it can be written only as slash or jsonl"
                    file, line = self.block.place(position)
                    raise FileError(file, why, line)
