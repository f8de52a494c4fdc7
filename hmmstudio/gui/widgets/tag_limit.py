"""A drop-down that keeps a large matrix to its commonest tags. For a small one it is hidden."""

from collections.abc import Sequence

from hmmstudio.gui.widgets.controls import Choice
from hmmstudio.gui.widgets.matrix_view import MatrixView

_LIMITS = (10, 20, 40)
_FEW_TAGS = 25


class TagLimit(Choice):
    """Its value is how many tags are shown, or None for all."""

    def __init__(self, matrix: MatrixView) -> None:
        super().__init__("Tags shown")
        self._matrix = matrix
        self._tags: Sequence[str] = ()
        self.chosen.connect(self._apply)
        matrix.hidden_tag_wanted.connect(self._show_all)
        self.hide()

    def offer(self, commonest: Sequence[str]) -> None:
        """All of the matrix's tags, the commonest first."""
        self._tags = commonest
        is_large = len(commonest) > _FEW_TAGS
        choices: dict[int | None, str] = {None: f"All {len(commonest)} tags"}
        if is_large:
            choices |= {limit: f"{limit} commonest tags" for limit in _LIMITS if limit < len(commonest)}
        self.set_choices(choices, self.value)
        self.setVisible(is_large)
        self._apply()

    def _show_all(self) -> None:
        self.set_value(None)
        self._apply()

    def _apply(self) -> None:
        self._matrix.hide_tags(frozenset(self._tags[self.value or len(self._tags) :]))
