"""The heat map of a model's table, in which Tab goes from cell to cell while it can be edited."""

from hmmstudio.gui.widgets.matrix_view import MatrixView


class ModelMatrix(MatrixView):
    def focusNextPrevChild(self, forward: bool) -> bool:
        """Along the row and on to the next, as in a spreadsheet. From the last cell, Tab leaves the table."""
        figure = self.matrix
        if figure is None or not self.takes_typing or not isinstance(figure.selected, tuple):
            return super().focusNextPrevChild(forward)
        step = -1
        if forward:
            step = 1
        rows = figure.rows.tolist()
        columns = figure.columns.tolist()
        row, column = figure.selected
        if row not in rows or column not in columns:
            return super().focusNextPrevChild(forward)
        down, across = divmod(rows.index(row) * len(columns) + columns.index(column) + step, len(columns))
        if not 0 <= down < len(rows):
            return super().focusNextPrevChild(forward)
        if self.editor is not None:
            self.editor.returnPressed.emit()
        self.select((rows[down], columns[across]), announce=True)
        return True
