"""What stands under the lattice: the result in words, and the algorithm with its active line."""

import math
from itertools import zip_longest

from PySide6.QtWidgets import QGridLayout, QWidget

from hmmstudio.core import notation
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui import theme
from hmmstudio.gui.figures.drawing import isolated
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.controls import label
from hmmstudio.workspace.named_model import NamedModel

_MOST_LINES = 4
_SHARE = "share of the probability"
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


class Edits:
    """Keeps the decoding from before an edit of the model, to say what the edit did to the sentence."""

    def __init__(self) -> None:
        self.before: Decoding | None = None
        self._key = ""  # of the model whose lattice is on show

    def note(self, chosen: NamedModel, last: Result | None, result: Result) -> None:
        """`result` now takes the place of `last`."""
        if last is None or not result.is_same_sentence(last) or chosen.key != self._key:
            self.before = None
        elif chosen.editable and last.model is not result.model:
            self.before = last.decoding
        self._key = chosen.key


def outcome(decoding: Decoding, view: str, base: float | None, before: Decoding | None = None) -> str:
    """What this algorithm has found. `before` is the same sentence before the model's last edit."""
    if view == "viterbi" or decoding.path is None:
        parts = _best_path(decoding, base)
    elif view == "posterior":
        parts = _likeliest_tags(decoding)
    else:
        parts = [_total(decoding, decoding.base_for(view, base))]
    if before is not None:
        parts.append(_change(before.unpinned.trellis.total, decoding.unpinned.trellis.total))
    return "   ·   ".join(parts)


def _equation(name: str, log_value: float, base: float | None) -> str:
    return f"{_LOG_PREFIXES.get(base, '')}{name} = {notation.in_base(log_value, base)}"


def _best_path(decoding: Decoding, base: float | None) -> list[str]:
    parts = [f"Best path: {_equation(decoding.score_name, decoding.log_probability, base)}"]
    if decoding.log_likelihood is not None and decoding.path is not None:
        share = math.exp(decoding.trellis.best_score - decoding.unpinned.trellis.total)
        parts.append(f"{notation.percent(share)} of the probability of all paths")
    return parts


def _total(decoding: Decoding, base: float | None) -> str:
    total = decoding.trellis.total
    if decoding.pins:
        return f"All paths through your pins: {_equation('total', total, base)}"
    if not decoding.model.generative:
        return f"All paths together: {_equation('Z', total, base)}, the normaliser"
    if decoding.model.is_probability(decoding.words):
        return f"All paths together: {_equation('P(words)', total, base)}"
    return f"All paths together: {_equation('total score', total, base)}"


def _likeliest_tags(decoding: Decoding) -> list[str]:
    likeliest = decoding.posteriors.argmax(axis=1)
    tags = notation.shortened(" ".join(decoding.model.tags[tag] for tag in likeliest), 70)
    chances = decoding.posteriors.max(axis=1)
    t = int(chances.argmin())
    doubt = f"least sure of word {t + 1}, “{notation.shortened(decoding.words[t], 20)}”: {notation.percent(chances[t])}"
    return [isolated(f"Each word's likeliest tag: {tags}"), isolated(doubt)]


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
    return Sheet("Paths", ("path", score, _SHARE, "differs from the best in", "tags"), rows, (_SHARE,))
