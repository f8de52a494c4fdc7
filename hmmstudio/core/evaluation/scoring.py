"""Predictions against gold tags."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Bools, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import part_for
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.confusion import Confusion, Scores
from hmmstudio.core.evaluation.spans import are_span_tags, span_counts, spans_of
from hmmstudio.core.evaluation.states import StateMatch, cross_counts, require_labels
from hmmstudio.core.evaluation.tag_sets import edit_conflict, gold_for, later_edits, tags_as_in
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import percent, plural
from hmmstudio.core.showing import Shown
from hmmstudio.core.table import Sheet

SLICES = ("all", "known", "unknown", "ambiguous")
NO_PATH = "(no path)"
MOST_FOREIGN = 0.2  # a larger share of tags that the other side lacks points to another tag set
_USUAL_OVERLAP = 0.15  # short sentences such as "Thanks!" recur between any two parts of a corpus


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Shown):
    """A tagging of a corpus beside its gold tags. Arrays have a value per token.

    A token whose gold tag is `_` is not scored: it is in no slice, and is neither right nor an error.
    """

    corpus: Corpus
    labels: tuple[str, ...]  # the gold tags in the corpus's own order, then those that were only predicted
    predicted: Ints
    known: Bools | None = None  # per token, whether its exact form is in the training text
    ambiguous: Bools | None = None  # and whether it has several tags there
    seen_sentences: int = 0  # how many are also in the training text
    is_training_data: bool = False
    warnings: tuple[str, ...] = ()
    tag_names: tuple[str, ...] = ()  # what each of the model's tags was scored as

    def __repr__(self) -> str:
        return f"<Evaluation: {self.accuracy:.2%} of {plural(self.tokens, 'token')}>"

    @classmethod
    def of(cls, corpus: Corpus, predicted: Column) -> "Evaluation":
        """Of any tagging, with nothing known about the tagger."""
        require_labels(corpus)
        used = [label for label, count in zip(predicted.labels, predicted.counts, strict=True) if count]
        labels = Column.of([*corpus.tags.labels, *used])
        warnings = []
        foreign = foreign_share(corpus, predicted.labels)
        if foreign > MOST_FOREIGN:
            warnings.append(
                f"The tag sets differ: {percent(foreign, 0)} of the gold tokens have a tag that the tagger lacks. "
                "Check the tag column."
            )
        return cls(
            corpus, labels.labels, predicted.ids_in(labels.index)[predicted.ids], warnings=tuple(warnings)
        )

    @property
    def tokens(self) -> int:
        """How many were scored."""
        return self.corpus.labelled_tokens

    @property
    def untagged_tokens(self) -> int:
        """How many were left out, for having no gold tag yet."""
        return self.corpus.tokens - self.tokens

    @cached_property
    def right(self) -> Bools:
        """Whether each token got its gold tag."""
        return (self.predicted == self.corpus.tags.ids) & self.corpus.is_labelled

    def mask(self, part: str) -> Bools:
        """Per token, whether it is in this one of the SLICES."""
        scored = self.corpus.is_labelled
        if part == "all":
            return scored
        if part == "known" and self.known is not None:
            return scored & self.known
        if part == "unknown" and self.known is not None:
            return scored & ~self.known
        if part == "ambiguous" and self.ambiguous is not None:
            return scored & self.ambiguous
        return np.zeros_like(scored)

    def accuracy_on(self, part: str) -> float | None:
        """None if the part has no tokens."""
        mask = self.mask(part)
        if not mask.any():
            return None
        return float(self.right[mask].mean())

    @property
    def accuracy(self) -> float:
        """Right tokens / scored tokens."""
        return float(self.right.sum() / self.tokens)

    @property
    def known_accuracy(self) -> float | None:
        """On the words that are in the training text."""
        return self.accuracy_on("known")

    @property
    def unknown_accuracy(self) -> float | None:
        """On the words that are not in the training text."""
        return self.accuracy_on("unknown")

    @cached_property
    def confusion(self) -> Confusion:
        """Of all tokens."""
        return self.confusion_on("all")

    def confusion_on(self, part: str) -> Confusion:
        """Over the tags that occur there, as gold or as predictions."""
        mask = self.mask(part)
        size = len(self.labels)
        counts = cross_counts(self.corpus.tags.ids[mask], self.predicted[mask], (size, size))
        support = counts.sum(axis=1)
        order = np.argsort(-support, kind="stable")
        occurs = support + counts.sum(axis=0) > 0
        return Confusion(self.labels, counts).reordered(order[occurs[order]])

    @property
    def per_tag(self) -> dict[str, dict[str, float | None]]:
        """Precision, recall, F1 and support; None where a score is undefined."""
        rows = zip(self.confusion.labels, np.column_stack(self.confusion.scores()).tolist(), strict=True)
        return {
            tag: {"precision": _defined(p), "recall": _defined(r), "f1": _defined(f), "support": int(support)}
            for tag, (p, r, f, support) in rows
        }

    @cached_property
    def span_counts(self) -> dict[str, tuple[int, int, int]] | None:
        """Per kind of span: right, predicted and gold. None if the tags do not mark spans.

        Only wholly tagged sentences count, since a gap could hide where a span ends.
        """
        if not are_span_tags(self.corpus.tags.labels):
            return None
        corpus = self.corpus
        lengths = np.diff(corpus.offsets)
        counted = np.repeat(corpus.labels_per_sentence == lengths, lengths)
        gold = spans_of(np.where(counted, corpus.tags.ids, -1), self.labels, corpus.offsets)
        predicted = spans_of(np.where(counted, self.predicted, -1), self.labels, corpus.offsets)
        return span_counts(gold, predicted)

    @property
    def span_scores(self) -> Scores | None:
        """Over all kinds of span together."""
        if not self.span_counts:
            return None
        right, predicted, gold = np.sum(list(self.span_counts.values()), axis=0, dtype=float)
        return Scores.of(right, predicted, gold)

    @property
    def span_f1(self) -> float | None:
        """None if there are no spans."""
        if self.span_scores is None:
            return None
        return _defined(float(self.span_scores.f))

    def errors(self, gold: str | None = None, predicted: str | None = None, part: str = "all") -> Ints:
        """The tokens in one cell of the confusion matrix; with a side left out, that row's or column's errors."""
        mask = self.mask(part)
        if gold is None or predicted is None:
            mask = mask & ~self.right
        if gold is not None:
            mask = mask & (self.corpus.tags.ids == self.labels.index(gold))
        if predicted is not None:
            mask = mask & (self.predicted == self.labels.index(predicted))
        return np.flatnonzero(mask)

    def pairs_sheet(self, limit: int = 100) -> Sheet:
        """The commonest errors, by gold and predicted tag."""
        return Sheet(
            "The most confused pairs", ("gold", "tagged", "errors"), self.confusion.worst_pairs(limit)
        )

    def words_sheet(self, limit: int = 100) -> Sheet:
        """The words with the most errors."""
        words = self.corpus.words
        errors = np.bincount(words.ids[self.errors()], minlength=len(words.labels))
        scored = np.bincount(words.ids[self.mask("all")], minlength=len(words.labels))
        worst = [n for n in np.argsort(-errors, kind="stable")[:limit].tolist() if errors[n]]
        rows = [(words.labels[n], int(errors[n]), float(errors[n] / scored[n])) for n in worst]
        return Sheet("The most confused words", ("word", "errors", "error rate"), rows, ("error rate",))

    @cached_property
    def predictions(self) -> Column:
        """The predicted tags, with their names."""
        return Column(self.labels, self.predicted)

    def headlines(self) -> list[tuple[str, str]]:
        """The main figures for people, each with its name."""
        listed = [("Accuracy", f"{percent(self.accuracy, 2)} of {plural(self.tokens, 'token')}")]
        if self.known is not None:
            for part in SLICES[1:]:
                figure = f"{percent(self.accuracy_on(part), 2)} of {int(self.mask(part).sum()):,}"
                listed.append((f"{part.capitalize()} words", figure))
        if self.span_counts:
            listed.append(("Span F1", percent(self.span_f1, 2)))
        if self.untagged_tokens:
            listed.append(("Left out", f"{plural(self.untagged_tokens, 'token')} not tagged yet"))
        return listed

    def sheets(self, beta: float = 1.0) -> list[Sheet]:
        """The scores per tag, and per kind of span if there are spans."""
        sheets = [self.confusion.sheet(beta)]
        if self.span_counts:
            right, predicted, gold = np.array(list(self.span_counts.values()), float).T
            scores = Scores.of(right, predicted, gold, beta)
            sheets.append(scores.sheet("Scores per kind of span", "span", tuple(self.span_counts), beta))
        return sheets

    def summary(self) -> dict[str, Any]:
        """For JSON."""
        unknown_tokens = None
        if self.known is not None:
            unknown_tokens = int(self.mask("unknown").sum())
        summary: dict[str, Any] = {
            "sentences": len(self.corpus),
            "tokens": self.tokens,
            "untagged_tokens": self.untagged_tokens,
            "unknown_tokens": unknown_tokens,
            "accuracy": self.accuracy,
            **{f"{part}_accuracy": self.accuracy_on(part) for part in SLICES[1:]},
            "sentences_seen_in_training": self.seen_sentences,
            "warnings": list(self.warnings),
            "per_tag": self.per_tag,
        }
        if scores := self.span_scores:
            summary |= {
                "span_precision": float(scores.precision),
                "span_recall": float(scores.recall),
                "span_f1": self.span_f1,
            }
        return summary


def _defined(value: float) -> float | None:
    if np.isnan(value):
        return None
    return value


def foreign_share(gold: Corpus, tags: Collection[str]) -> float:
    """The share of the gold tokens whose tag is none of these."""
    foreign = sum(count for tag, count in gold.tag_counts.items() if tag not in tags)
    return foreign / max(gold.labelled_tokens, 1)


def evaluate(model: Tagger, corpus: Corpus) -> Evaluation:
    """Tags the corpus and scores the result. Tags merged on either side count as one on both."""
    corpus = part_for(corpus, "scoring")
    require_labels(corpus)
    gold = gold_for(model, corpus)
    predicted = model.predict(gold)
    names = _scored_names(model, gold, predicted)
    labels = (*names, NO_PATH)
    guesses = Column(labels, np.where(predicted < 0, len(names), predicted)).relabelled(labels)
    result = Evaluation.of(gold, guesses)

    warnings = list(result.warnings)
    if model.origin.induced:
        warnings = [
            "The states were learned without tags, so each stands for its commonest gold tag here (many-to-one)."
        ]
    elif names != model.tags:
        titles = "; ".join(edit.title for edit in later_edits(model, gold))
        warnings.append(f"The model's tags are scored after the corpus's edits: {titles}.")
    if dead := len(np.unique(gold.sentence_of(np.flatnonzero(predicted < 0)))):
        warnings.append(f"No path for {plural(dead, 'sentence')}; every word there counts as wrong.")
    return _against_training_text(replace(result, tag_names=names, warnings=tuple(warnings)), model)


def _scored_names(model: Tagger, gold: Corpus, predicted: Ints) -> tuple[str, ...]:
    if model.origin.induced:
        return StateMatch.of(model, gold, predicted).best_tags
    if conflict := edit_conflict(model, gold):
        raise StudioError(conflict)
    return tags_as_in(model, gold)


def _against_training_text(result: Evaluation, model: Tagger) -> Evaluation:
    """Adds which of the words and sentences the model has seen."""
    gold = result.corpus
    seen = np.zeros(len(gold), bool)
    if model.origin.fingerprints is not None:
        seen = np.isin(gold.fingerprints, model.origin.fingerprints)
    overlap = float(gold.labels_per_sentence[seen].sum() / gold.labelled_tokens)
    warnings = list(result.warnings)
    if overlap > _USUAL_OVERLAP:
        warnings.append(
            f"This is not held-out data: {percent(overlap, 0)} of it is in the model's training text."
        )

    words = gold.words.ids_in(model.vocabulary.index)[gold.words.ids]
    ambiguous = None
    if model.vocabulary.ambiguous is not None:
        ambiguous = (words >= 0) & model.vocabulary.ambiguous[words]
    return replace(
        result,
        known=words >= 0,
        ambiguous=ambiguous,
        seen_sentences=int(seen.sum()),
        is_training_data=overlap > _USUAL_OVERLAP,
        warnings=tuple(warnings),
    )
