"""What the pages of Evaluate share: a score of the chosen model on the held-out data."""

from hmmstudio.gui.panels.panel import Panel, Shown
from hmmstudio.workspace.scores import Scored


class ScoredPage(Panel[Shown]):
    scored: Scored | None = None
    why_none = ""

    def show_scored(self, scored: Scored | None, why_none: str = "") -> None:
        self.scored = scored
        self.why_none = why_none
        self.invalidate()

    def refresh(self) -> None:
        if self.scored is None:
            self.clear(self.why_none)
        else:
            self.present(self.scored)

    def present(self, scored: Scored) -> None:
        raise NotImplementedError
