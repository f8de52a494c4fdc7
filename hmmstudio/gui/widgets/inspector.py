"""Shows an explanation: the number, its formula, and the working. Every term that leads somewhere is a link."""

import html
from dataclasses import replace

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtWidgets import QFrame, QTextBrowser

from hmmstudio.core.explanation import Explanation, Link, Term, Working
from hmmstudio.core.notation import shortened, visible
from hmmstudio.gui import theme
from hmmstudio.gui.figures.drawing import isolated
from hmmstudio.gui.widgets.controls import with_role
from hmmstudio.gui.widgets.typesetting import rich_text

_SIGNS = {"product": "×", "sum": "+", "exp": "+", "ratio": "×", "divisor": "÷"}
_SIGNS_IN_LOGS = {"product": "+", "sum": "⊕", "ratio": "+", "divisor": "−"}
_SCROLLBAR = 12
_RESULT_NAMES = {"max": "the largest", "exp": "exp of the sum"}
HINT = "Click any number to see how it was worked out, and follow it back to the corpus."


def _text(text: str) -> str:
    return html.escape(isolated(visible(shortened(text, 600))))


def _has_scores(working: Working) -> bool:
    return any(term.is_score for term in working.terms)


class Inspector(QTextBrowser):
    """`followed` carries the link that was clicked."""

    followed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        with_role(self, "plain").setAccessibleName("Inspector")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.document().setDocumentMargin(10)
        self.links: dict[str, Link] = {}  # by their text
        self._targets: list[Link] = []
        self._explanation: Explanation | None = None
        self._base: float | None = None
        self.anchorClicked.connect(self._follow)

    def _follow(self, url: QUrl) -> None:
        self.followed.emit(self._targets[int(url.path())])

    def show_explanation(self, explanation: Explanation | None, base: float | None = None) -> None:
        """With a base, probabilities are shown as logs. With no explanation, a hint is shown."""
        self._explanation = explanation
        self._base = base
        self._targets = []
        self.links = {}
        if explanation is None:
            self.setHtml(f"<p style='color:{theme.current().muted}'>{HINT}</p>")
            return
        size = 1.7 * self.font().pointSizeF()
        parts = [
            f"<div style='font-weight:600'>{_text(explanation.result.label)}</div>",
            f"<div style='font-size:{size:.1f}pt; font-weight:600'>{explanation.result.text(base)}</div>",
            self._formula(explanation.formula),
            *map(self._working, explanation.workings),
            *(self._aside(note, 14) for note in explanation.notes),
        ]
        adds_logs = any(each.operation == "sum" and each.terms[0].is_log for each in explanation.workings)
        if base is not None and adds_logs:
            parts.append(self._aside("⊕ adds the probabilities, then takes the log again.", 14))
        elif adds_logs and explanation.result.is_score:
            parts.append(self._aside("a ⊕ b is log(exp a + exp b).", 14))
        gap = 14
        for text, link in explanation.links:
            parts.append(f"<div style='margin-top:{gap}px'>{self._link(text + ' →', link)}</div>")
            gap = 6
        self.setHtml("".join(parts))

    def _formula(self, formula: str) -> str:
        """Ours, never the user's text. Each line of it is a line here."""
        colours = theme.current()
        room = self.viewport().width() - 2 * self.document().documentMargin() - _SCROLLBAR
        lines = [rich_text(line, self, colours.text, room) for line in formula.splitlines()]
        return "".join(f"<div style='color:{colours.muted}; margin-top:4px'>{line}</div>" for line in lines)

    def _aside(self, text: str, gap: int) -> str:
        if not text:
            return ""
        return f"<div style='color:{theme.current().muted}; margin-top:{gap}px'>{_text(text)}</div>"

    def _link(self, text: str, link: Link | None) -> str:
        if link is None:
            return _text(text)
        self._targets.append(link)
        self.links.setdefault(text, link)
        look = f"color:{theme.current().second}; text-decoration:none"
        return f"<a href='term:{len(self._targets) - 1}' style='{look}'>{_text(text)}</a>"

    def _working(self, working: Working) -> str:
        rows = [self._row(self._sign(working, n), term) for n, term in enumerate(working.terms)]
        if (result := working.result) is not None:
            last = replace(result, label=self._result_name(working, result), link=None, marked=True)
            rows.append(self._row("=", last, ruled=True))
        title = ""
        gap = 12
        if working.title:
            title = f"<div style='font-weight:600; margin-top:14px'>{_text(working.title)}</div>"
            gap = 2
        look = f"margin-top:{gap}px; border-collapse:collapse"
        return f"{title}<table width='100%' cellspacing='0' cellpadding='2' style='{look}'>{''.join(rows)}</table>"

    def _result_name(self, working: Working, result: Term) -> str:
        if self._base is None and result.is_score and working.operation == "exp":
            return result.label
        if (
            self._base is None
            and not result.is_score
            and working.operation == "ratio"
            and _has_scores(working)
        ):
            return f"exp of that: {result.label}"
        return _RESULT_NAMES.get(working.operation, result.label)

    def _sign(self, working: Working, n: int) -> str:
        """What stands before term n."""
        signs = _SIGNS
        if _has_scores(working) or (self._base is not None and any(term.is_log for term in working.terms)):
            signs = _SIGNS_IN_LOGS
        if working.terms[n].marked:
            return "▸"
        if working.operation == "ratio" and n == len(working.terms) - 1:
            return signs["divisor"]
        if n == 0:
            return ""
        return signs.get(working.operation, "")

    def _row(self, sign: str, term: Term, ruled: bool = False) -> str:
        colours = theme.current()
        rule = ""
        if ruled:
            rule = f"border-top:1px solid {colours.faint};"
        weight = ""
        if term.marked:
            weight = "font-weight:600;"
        return (
            f"<tr><td width='14' style='{rule} color:{colours.muted}'>{sign}</td>"
            f"<td style='{rule}'>{self._link(term.label, term.link)}</td>"
            f"<td align='right' style='{rule}{weight} white-space:nowrap'>{term.text(self._base)}</td></tr>"
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and hasattr(self, "_base"):
            self.show_explanation(self._explanation, self._base)
