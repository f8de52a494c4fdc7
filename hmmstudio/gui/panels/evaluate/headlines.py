"""The large figures at the top of Evaluate."""

from itertools import zip_longest
from typing import NamedTuple

from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.evaluation.from_text import TextEvaluation
from hmmstudio.core.evaluation.scoring import SLICES
from hmmstudio.core.notation import percent
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.layouts import column, holder
from hmmstudio.workspace.scores import Scored

_MOST = 5


class Headline(NamedTuple):
    share: float | None
    caption: str


def headlines_of(scored: Scored) -> list[Headline]:
    evaluation = scored.evaluation
    if isinstance(evaluation, TextEvaluation):
        return headlines_from_text(evaluation)
    caption = "accuracy"
    if scored.named is not None and not evaluation.is_training_data:
        caption = "held-out accuracy"
    if evaluation.untagged_tokens:
        caption += f", without {evaluation.untagged_tokens:,} untagged"
    headlines = [Headline(evaluation.accuracy, caption)]
    if evaluation.known is not None:
        for part in SLICES[1:]:
            headlines.append(
                Headline(evaluation.accuracy_on(part), f"{int(evaluation.mask(part).sum()):,} {part}")
            )
    if evaluation.span_counts:
        headlines.append(Headline(evaluation.span_f1, "span F1"))
    return headlines


def headlines_from_text(evaluation: TextEvaluation) -> list[Headline]:
    return [Headline(matches.f1, f"{name} F1") for name, matches in evaluation.matches.items()]


def headline_of_lesson(confusion: Confusion) -> Headline:
    return Headline(confusion.accuracy, "accuracy of the lesson's tagger")


class Headlines:
    def __init__(self) -> None:
        self.figures = [label(role="figure") for _ in range(_MOST)]
        self.captions = [label(role="caption") for _ in range(_MOST)]
        self.widgets = [
            holder(column(*pair, spacing=0)) for pair in zip(self.figures, self.captions, strict=True)
        ]
        for each in self.widgets:
            each.setContentsMargins(0, 0, 12, 0)

    def show(self, headlines: list[Headline]) -> None:
        for widget, figure, caption, headline in zip_longest(
            self.widgets, self.figures, self.captions, headlines
        ):
            figure.clear()
            caption.clear()
            if headline is not None:
                figure.setText(percent(headline.share, 2))
                caption.setText(headline.caption)
            # The first stays though it is empty, so that the bar keeps its height.
            widget.setVisible(headline is not None or widget is self.widgets[0])
