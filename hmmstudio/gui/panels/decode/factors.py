"""A and B next to the lattice, for practice."""

from PySide6.QtWidgets import QWidget

from hmmstudio.core.table import Table
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.matrix_view import MatrixView


class Factors(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.views = [MatrixView("Transitions"), MatrixView("Emissions")]
        self._cards = [card(view) for view in self.views]
        self._layout = row(*self._cards)
        self.setLayout(self._layout)

    def show_tables(self, tables: list[Table], base: float | None) -> None:
        """In the lattice's base. With no tables, it hides."""
        self.setVisible(bool(tables))
        for number, shown in enumerate(self._cards):
            shown.setVisible(number < len(tables))
        for view, shown, table in zip(self.views, self._cards, tables, strict=False):
            self._layout.setStretchFactor(shown, len(table.column_labels) + 2)
            if base is not None:
                table = table.as_logs(base)
            view.show_table(table)
