"""Scores for a tagger that cut the text itself: word, sentence and tag F1, as in the CoNLL 2018 shared task."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.surface import surface
from hmmstudio.core.evaluation.alignment import Alignment, Spelling, matching_sentences
from hmmstudio.core.evaluation.cut_errors import CutError, cut_errors, errors_sheet
from hmmstudio.core.evaluation.scoring import NO_PATH, Evaluation, evaluate
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import percent
from hmmstudio.core.segmenting.as_written import as_written
from hmmstudio.core.segmenting.recorded import running_text, word_gap
from hmmstudio.core.table import Sheet

CUT_OTHERWISE = "(cut otherwise)"
_ERRORS_LISTED = 20


class Matches(NamedTuple):
    """How many things the gold has, how many the tagger found, and how many of those are right."""

    right: int
    found: int
    gold: int

    @property
    def f1(self) -> float:
        """2 × right / (found + gold): the harmonic mean of precision and recall."""
        return 2 * self.right / (self.found + self.gold)

    @property
    def working(self) -> str:
        """`f1`, with its counts."""
        return f"2 × {self.right:,} right / ({self.found:,} found + {self.gold:,} gold)"


@dataclass(frozen=True, eq=False, repr=False)
class TextEvaluation(Evaluation):
    """As an `Evaluation` it is of the gold words. One that the tagger did not find has the tag CUT_OTHERWISE."""

    alignment: Alignment = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<Evaluation: F1 {self.word_f1:.2%} words, {self.sentence_f1:.2%} sentences, {self.tag_f1:.2%} tags>"

    @classmethod
    def aligned(cls, gold: Corpus, alignment: Alignment, found_tags: Column) -> "TextEvaluation":
        """`found_tags` has a tag for each word that the tagger found."""
        labels = (*found_tags.labels, CUT_OTHERWISE)
        ids = np.full(gold.tokens, len(found_tags.labels))
        ids[alignment.gold_words] = found_tags.ids[alignment.found_words]
        plain = Evaluation.of(gold, Column(labels, ids).relabelled(labels))
        return cls(gold, plain.labels, plain.predicted, warnings=plain.warnings, alignment=alignment)

    @cached_property
    def matches(self) -> dict[str, Matches]:
        """Of "word", "sentence" and "tag". A tag is right only on a word that is.

        A gold word that is not tagged yet counts for no tag, nor do the words found in its place.
        """
        gold = self.alignment.gold
        found = self.alignment.found
        found_words = len(found.token_of_word)
        return {
            "word": Matches(len(self.alignment.gold_words), found_words, self.corpus.tokens),
            "sentence": Matches(matching_sentences(gold, found), len(found.cut), len(gold.cut)),
            "tag": Matches(int(self.right.sum()), self._scored_found_words(), self.tokens),
        }

    def _scored_found_words(self) -> int:
        """Those that match a labelled gold word or, matching none, start in a gold token that has a label."""
        gold = self.alignment.gold
        found = self.alignment.found
        starts = found.token_edges[found.token_of_word]
        gold_tokens = np.searchsorted(gold.token_edges[:-1], starts, side="right") - 1
        is_scored = np.isin(gold_tokens, gold.token_of_word[self.corpus.is_labelled])
        is_scored[self.alignment.found_words] = self.corpus.is_labelled[self.alignment.gold_words]
        return int(is_scored.sum())

    @property
    def word_f1(self) -> float:
        """Of the words that cover the same characters as a gold word."""
        return self.matches["word"].f1

    @property
    def sentence_f1(self) -> float:
        """Of the sentences that start and end where a gold sentence does."""
        return self.matches["sentence"].f1

    @property
    def tag_f1(self) -> float:
        """Of the right words that have the gold tag."""
        return self.matches["tag"].f1

    @cached_property
    def cut_errors(self) -> list[CutError]:
        """In the order of the text."""
        return cut_errors(self.alignment)

    def errors_sheet(self, limit: int | None = None) -> Sheet:
        """The `cut_errors` in context, or the first of them."""
        sheet = errors_sheet(self.alignment.gold.cut, self.cut_errors[:limit])
        if len(sheet.rows) < len(self.cut_errors):
            return replace(sheet, title=f"{sheet.title}: the first {limit} of {len(self.cut_errors):,}")
        return sheet

    def headlines(self) -> list[tuple[str, str]]:
        """The three F1 figures, with their counts."""
        return [
            (f"{name.capitalize()} F1", f"{percent(matches.f1, 2)} = {matches.working}")
            for name, matches in self.matches.items()
        ]

    def sheets(self, beta: float = 1.0) -> list[Sheet]:
        """The first segmentation errors."""
        return [self.errors_sheet(_ERRORS_LISTED)]

    def summary(self) -> dict[str, Any]:
        """For JSON."""
        errors = self.errors_sheet()
        return {
            "sentences": len(self.corpus),
            "tokens": self.tokens,
            **{f"{name}_f1": matches.f1 for name, matches in self.matches.items()},
            "counts": {name: matches._asdict() for name, matches in self.matches.items()},
            "warnings": list(self.warnings),
            "segmentation_errors": [dict(zip(errors.header, row, strict=True)) for row in errors.rows],
        }


def evaluate_from_text(model: Tagger, corpus: Corpus) -> TextEvaluation:
    """The model cuts the corpus's running text into sentences and words, and tags those."""
    return from_text(model, evaluate(model, corpus))


def from_text(model: Tagger, on_gold_words: Evaluation) -> TextEvaluation:
    """`on_gold_words` is the model's usual evaluation, which has settled the corpus and the tags' names."""
    corpus = on_gold_words.corpus
    progress.report(f"Cutting the text of {corpus.name}")
    recorded = surface(corpus)
    gold = running_text(corpus, recorded, word_gap(corpus))
    found = model.segmenter.segment(gold.text, wrapped=True)
    predicted = model.predict(found.corpus)
    names = on_gold_words.tag_names
    tags = Column((*names, NO_PATH), np.where(predicted < 0, len(names), predicted))
    result = TextEvaluation.aligned(corpus, Alignment.of(Spelling(gold), Spelling(as_written(found))), tags)

    warnings = list(on_gold_words.warnings)
    if not any(recorded):
        warnings.append("The corpus does not record its original text, so the text is its words joined.")
    if model.input_columns:
        warnings.append(f"Running text lacks what the model also reads: {', '.join(model.input_columns)}.")
    return replace(result, warnings=tuple(warnings), is_training_data=on_gold_words.is_training_data)
