"""Shows an explanation: the number, its formula, and the working. Every term that leads somewhere is a link."""

import html

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtWidgets import QFrame, QTextBrowser

from hmmstudio.core.models.explanation import Explanation, Link, Term, Working
from hmmstudio.core.notation import shortened, visible
from hmmstudio.gui import theme
from hmmstudio.gui.widgets.controls import with_role
from hmmstudio.gui.widgets.drawing import isolated

_SIGNS = {"product": "×", "sum": "+", "exp": "+", "ratio": "×"}
_SIGNS_IN_LOGS = {"product": "+", "sum": "⊕", "ratio": "+"}
HINT = "Click any number to see how it was worked out, and follow it back to the corpus."


def _text(text: str) -> str:
    return html.escape(isolated(visible(shortened(text, 600))))


class Inspector(QTextBrowser):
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
        self._explanation, self._base, self._targets, self.links = explanation, base, [], {}
        colours = theme.current()
        if explanation is None:
            return self.setHtml(f"<p style='color:{colours.muted}'>{HINT}</p>")
        size, result = self.font().pointSizeF(), explanation.result
        parts = [
            f"<div style='font-weight:600'>{_text(result.label)}</div>",
            f"<div style='font-size:{1.7 * size:.1f}pt; font-weight:600'>{result.text(base)}</div>",
            self._aside(explanation.formula, 2),
            *map(self._working, explanation.workings),
            *(self._aside(note, 14) for note in explanation.notes),
        ]
        if base is not None and any(
            each.operation == "sum" and each.terms[0].is_log for each in explanation.workings
        ):
            parts.append(self._aside("⊕ adds the probabilities, then takes the log again.", 14))
        parts += [
            f"<div style='margin-top:{14 if n == 0 else 6}px'>{self._link(text + ' →', link)}</div>"
            for n, (text, link) in enumerate(explanation.links)
        ]
        return self.setHtml("".join(parts))

    def _aside(self, text: str, gap: int) -> str:
        return (
            f"<div style='color:{theme.current().muted}; margin-top:{gap}px'>{_text(text)}</div>"
            if text
            else ""
        )

    def _link(self, text: str, link: Link | None) -> str:
        if link is None:
            return _text(text)
        self._targets.append(link)
        self.links.setdefault(text, link)
        look = f"color:{theme.current().second}; text-decoration:none"
        return f"<a href='term:{len(self._targets) - 1}' style='{look}'>{_text(text)}</a>"

    def _working(self, working: Working) -> str:
        in_logs = self._base is not None and any(term.is_log for term in working.terms)
        signs = [(_SIGNS_IN_LOGS if in_logs else _SIGNS).get(working.operation, "")] * len(working.terms)
        if signs:
            signs[0] = ""
        if working.operation == "ratio":
            signs[-1] = "−" if in_logs else "÷"
        rows = [
            self._row("▸" if term.marked else sign, term)
            for sign, term in zip(signs, working.terms, strict=True)
        ]
        if working.result is not None:
            name = {"max": "the largest", "exp": "exp of the sum"}.get(
                working.operation, working.result.label
            )
            rows.append(
                self._row(
                    "=", Term(name, working.result.value, None, working.result.is_log, True), ruled=True
                )
            )
        title = (
            f"<div style='font-weight:600; margin-top:14px'>{_text(working.title)}</div>"
            if working.title
            else ""
        )
        look = f"margin-top:{2 if title else 12}px; border-collapse:collapse"
        return f"{title}<table width='100%' cellspacing='0' cellpadding='2' style='{look}'>{''.join(rows)}</table>"

    def _row(self, sign: str, term: Term, ruled: bool = False) -> str:
        colours = theme.current()
        rule = f"border-top:1px solid {colours.faint};" if ruled else ""
        weight = "font-weight:600;" if term.marked else ""
        return (
            f"<tr><td width='14' style='{rule} color:{colours.muted}'>{sign}</td>"
            f"<td style='{rule}'>{self._link(term.label, term.link)}</td>"
            f"<td align='right' style='{rule}{weight} white-space:nowrap'>{term.text(self._base)}</td></tr>"
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and hasattr(self, "_base"):
            self.show_explanation(self._explanation, self._base)
