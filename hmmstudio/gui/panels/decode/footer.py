"""What stands under the lattice: the result in words, and the algorithm with its active line."""

import math
from itertools import zip_longest

from PySide6.QtWidgets import QGridLayout, QWidget

from hmmstudio.core import notation
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui import theme
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.controls import label

_MOST_LINES = 4
_LOG_PREFIXES: dict[float | None, str] = {base: f"{name} " for name, base in notation.LOG_BASES.items()}


class Algorithm(QWidget):
    """A line for each phase of the algorithm: its name and its formula."""

    def __init__(self) -> None:
        super().__init__()
        self.active: str | None = None
        self._lines = [(label(), label()) for _ in range(_MOST_LINES)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.setColumnStretch(1, 1)
        for number, (name, formula) in enumerate(self._lines):
            formula.setMinimumWidth(40)
            grid.addWidget(name, number, 0)
            grid.addWidget(formula, number, 1)

    def show_lines(self, formulas: dict[str, str], active: str | None) -> None:
        self.active = active
        colours = theme.current()
        for (name, formula), phase in zip_longest(self._lines, formulas):
            for each in (name, formula):
                each.setVisible(phase is not None)
            if phase is None:
                continue
            marker = "   "
            look = f"color: {colours.muted}"
            if phase == active:
                marker = "▸ "
                look = f"background: {colours.soft}; color: {colours.text}"
            name.setText(marker + phase.capitalize())
            formula.setText(formulas[phase])
            for each in (name, formula):
                each.setStyleSheet(f"{look}; padding: 1px 8px")


def outcome(decoding: Decoding, base: float | None, before: Decoding | None = None) -> str:
    """`before` is the same sentence before the model's last edit."""
    log = _LOG_PREFIXES.get(base, "")
    parts = [f"{log}{decoding.score_name} = {notation.in_base(decoding.log_probability, base)}"]
    total = decoding.unpinned.trellis.total
    if decoding.log_likelihood is not None and decoding.path is not None:
        name = "total"
        if decoding.model.is_probability(decoding.words):
            name = "P(words)"
        parts.append(f"{notation.percent(math.exp(decoding.trellis.best_score - total))} of all paths")
        parts.append(f"{log}{name} = {notation.in_base(total, base)}")
    if before is not None:
        parts.append(_change(before.unpinned.trellis.total, total))
    return "   ·   ".join(parts)


def _change(before: float, after: float) -> str:
    """Both are log likelihoods."""
    if before == after or abs(after - before) < 1e-12:
        return "the edit left the sentence as likely as it was"
    if math.isinf(before):
        return "▲ the edit made the sentence possible"
    if math.isinf(after):
        return "▼ the edit made the sentence impossible"
    factor = notation.probability(abs(after - before))
    if after > before:
        return f"▲ the edit made the sentence {factor}× more likely"
    return f"▼ the edit made the sentence {factor}× less likely"


def paths_sheet(result: Result, base: float | None) -> Sheet:
    decoding = result.decoding
    base = decoding.base_for("viterbi", base)
    rows: list[list[Cell]] = []
    for name, path in result.listed.items():
        tokens = zip(decoding.words, path.tags, decoding.tags or path.tags, strict=True)
        changes = " ".join(f"{word}/{tag}" for word, tag, best in tokens if tag != best)
        rows.append(
            [
                name,
                notation.in_base(path.score, base),
                path.share,
                changes or "–",
                " ".join(path.tags),
            ]
        )
    score = f"{_LOG_PREFIXES.get(base, '')}score"
    return Sheet("Paths", ("path", score, "share", "differs from the best in", "tags"), rows, ("share",))
