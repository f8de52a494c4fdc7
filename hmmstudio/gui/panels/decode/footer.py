"""What stands under the lattice: the result in words, and the algorithm with its active line."""

import math

from PySide6.QtWidgets import QGridLayout, QWidget

from hmmstudio.core import notation
from hmmstudio.core.models.decoding import Decoding
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui import theme
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.controls import label

_MOST_LINES = 4


class Algorithm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.active: str | None = None
        self._lines = [(label(), label()) for _ in range(_MOST_LINES)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.setColumnStretch(1, 1)
        for n, (phase, formula) in enumerate(self._lines):
            formula.setMinimumWidth(40)
            grid.addWidget(phase, n, 0)
            grid.addWidget(formula, n, 1)

    def show_lines(self, lines: dict[str, str], active: str | None) -> None:
        self.active, colours, listed = active, theme.current(), list(lines.items())
        for n, labels in enumerate(self._lines):
            phase, formula = listed[n] if n < len(listed) else ("", "")
            look = (
                f"background: {colours.soft}; color: {colours.text}"
                if phase == active
                else f"color: {colours.muted}"
            )
            for each, text in zip(
                labels, (("▸ " if phase == active else "   ") + phase.capitalize(), formula), strict=True
            ):
                each.setText(text)
                each.setStyleSheet(f"{look}; padding: 1px 8px")
                each.setVisible(bool(phase))


def outcome(decoding: Decoding, base: float | None, before: Decoding | None = None) -> str:
    """`before` is the same sentence before the model's last edit."""
    prefix = next((f"{name} " for name, each in notation.LOG_BASES.items() if each == base), "")
    parts = [f"{prefix}{decoding.score_name} = {notation.in_base(decoding.log_probability, base)}"]
    whole = decoding.unpinned.trellis.total
    if decoding.log_likelihood is not None and decoding.path is not None:
        name = "P(words)" if decoding.model.is_probability(decoding.words) else "total"
        parts.append(f"{notation.percent(math.exp(decoding.trellis.best_score - whole))} of all paths")
        parts.append(f"{prefix}{name} = {notation.in_base(whole, base)}")
    if before is not None:
        parts.append(_change(before.unpinned.trellis.total, whole))
    return "   ·   ".join(parts)


def _change(before: float, after: float) -> str:
    if before == after or abs(after - before) < 1e-12:
        return "the edit left the sentence as likely as it was"
    arrow, degree, possible = ("▲", "more", "possible") if after > before else ("▼", "less", "impossible")
    if math.isinf(before) or math.isinf(after):
        return f"{arrow} the edit made the sentence {possible}"
    return f"{arrow} the edit made the sentence {notation.probability(abs(after - before))}× {degree} likely"


def paths_sheet(result: Result, base: float | None) -> Sheet:
    best = result.decoding.tags
    rows: list[list[Cell]] = []
    for name, path in result.listed.items():
        changes = [
            f"{word}/{tag}"
            for word, tag, ours in zip(result.decoding.words, path.tags, best or path.tags, strict=True)
            if tag != ours
        ]
        rows.append(
            [
                name,
                notation.in_base(path.score, base),
                path.share,
                " ".join(changes) or "–",
                " ".join(path.tags),
            ]
        )
    return Sheet("Paths", ("path", "score", "share", "differs from the best in", "tags"), rows, ("share",))
