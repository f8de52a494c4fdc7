"""Line charts, stacked on one horizontal axis. pyqtgraph loads when the first one is drawn."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.notation import shortened, visible
from hmmstudio.gui import theme
from hmmstudio.gui.figures.drawing import CENTRE, Figure, Type, pen
from hmmstudio.gui.theme import Theme
from hmmstudio.gui.widgets.layouts import column

_MOST_POINTS = 400  # of a longer line, this many first points are drawn, and as many of the others


@dataclass(frozen=True)
class Line:
    """`x` and `y` are (points,). A value that is not finite leaves a gap."""

    name: str  # empty to leave it out of the legend
    x: Floats
    y: Floats
    colour: int | None = None  # of the theme's series; None is the accent
    dashed: bool = False
    star: int | None = None  # a point to mark


@dataclass(frozen=True)
class Chart:
    """Lines that share a vertical axis."""

    axis: str
    lines: Sequence[Line]
    floor: float | None = None  # lower values run off the chart
    ceiling: float | None = None  # with a floor: the top of the axis, if not the highest value


@dataclass(frozen=True)
class Charts:
    """Charts, top first, that share a horizontal axis."""

    axis: str
    charts: Sequence[Chart]
    cursor: float | None = None
    span: tuple[float, float] | None = None
    whole_numbers: bool = True
    ticks: Sequence[str] = ()  # names for 0, 1, 2 and so on


class _Drawn(NamedTuple):
    """The pyqtgraph items of one line."""

    curve: Any
    marks: Any


def _drawn_points(count: int) -> Ints:
    """So that a line of thousands of points is drawn as quickly as a short one."""
    spread = np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.int64)
    return np.union1d(np.arange(min(count, _MOST_POINTS)), spread)


def _set_points(drawn: _Drawn, line: Line, has_names: bool) -> None:
    finite = np.isfinite(line.y)
    y = np.where(finite, line.y, np.nan)
    if finite.any():
        points = _drawn_points(len(y))
        drawn.curve.setData(line.x[points], y[points], connect="finite")
    else:
        drawn.curve.clear()
    if line.star is not None:
        drawn.marks.setData(line.x[[line.star]], y[[line.star]], symbol="star", size=15)
    else:
        dotted = finite & (len(y) == 1 or has_names)
        drawn.marks.setData(line.x[dotted], y[dotted], symbol="o", size=8)


class _Plots:
    """Items are reused from one drawing to the next, which is what keeps a growing curve cheap."""

    def __init__(self, colours: Theme, count: int) -> None:
        import pyqtgraph

        self._graph = pyqtgraph
        self.colours = colours
        self._type = Type(0.85)
        self.widget = pyqtgraph.GraphicsLayoutWidget()
        self.widget.setBackground(colours.surface)
        self.widget.ci.setContentsMargins(2, 0, 10, 2)
        self.widget.ci.layout.setRowSpacing(0, self._type.size)  # or the legend touches the first chart
        self.legend = pyqtgraph.LegendItem(
            labelTextColor=colours.muted, labelTextSize=f"{self._type.size}px", colCount=2, verSpacing=-6
        )
        self.widget.addItem(self.legend, 0, 0)
        self.plots = [self._plot(n, n == count - 1) for n in range(count)]
        self._items: list[list[_Drawn]] = [[] for _ in self.plots]
        self._looks: list[object] = [None] * count
        self._cursors = [plot.addLine(x=0, pen=self._graph.mkPen(colours.muted)) for plot in self.plots]

    def _plot(self, n: int, is_last: bool) -> Any:
        plot = self.widget.addPlot(n + 1, 0, enableMenu=False)  # its export entry fails on recent Qt
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        share = 2
        if n == 0:
            share = 3
        self.widget.ci.layout.setRowStretchFactor(n + 1, share)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(self.colours.faint)
            axis.setTextPen(self.colours.muted)
            axis.setStyle(
                tickFont=self._type.font, maxTickLevel=0, tickLength=3, showValues=side == "left" or is_last
            )
            axis.enableAutoSIPrefix(False)
        plot.getAxis("bottom").setTickDensity(1.4)
        plot.getAxis("left").setWidth(5.6 * self._type.size)
        return plot

    def draw(self, charts: Charts) -> None:
        for n, (plot, chart) in enumerate(zip(self.plots, charts.charts, strict=True)):
            look = chart.axis, charts.axis, [(line.name, line.colour, line.dashed) for line in chart.lines]
            if look != self._looks[n]:
                self._looks[n] = look
                self._restyle(n, chart, charts.axis)
            for line, drawn in zip(chart.lines, self._items[n], strict=True):
                _set_points(drawn, line, has_names=bool(charts.ticks))
            if chart.floor is None:
                plot.enableAutoRange(axis="y")
            else:
                ys = np.concatenate([line.y for line in chart.lines])
                plot.setYRange(chart.floor, chart.ceiling or ys[np.isfinite(ys)].max(), padding=0.04)
            self._set_horizontal_axis(plot, charts)
            self._cursors[n].setVisible(charts.cursor is not None)
            self._cursors[n].setValue(charts.cursor or 0)

    def _set_horizontal_axis(self, plot: Any, charts: Charts) -> None:
        xs = np.concatenate([np.zeros(0), *(line.x for chart in charts.charts for line in chart.lines)])
        low, high = charts.span or (xs.min(initial=0), xs.max(initial=1))
        plot.setXRange(low, high, padding=0.02)
        axis = plot.getAxis("bottom")
        if charts.whole_numbers and high - low <= 8:
            axis.setTickSpacing(1, 1)
        else:
            axis.setTickSpacing()
        if charts.ticks:
            axis.setTicks([list(enumerate(map(visible, charts.ticks)))])
        else:
            axis.setTicks(None)

    def _restyle(self, n: int, chart: Chart, x_axis: str) -> None:
        plot = self.plots[n]
        for drawn in self._items[n]:
            plot.removeItem(drawn.curve)
            plot.removeItem(drawn.marks)
        if n == 0:
            self.legend.clear()
        style = {"color": self.colours.muted, "font-size": f"{self._type.size}px"}
        plot.setLabel("left", html.escape(visible(chart.axis)), **style)
        if x_axis and plot is self.plots[-1]:
            plot.setLabel("bottom", html.escape(visible(x_axis)), **style)
        self._items[n] = [self._new_items(line) for line in chart.lines]
        for line, drawn in zip(chart.lines, self._items[n], strict=True):
            plot.addItem(drawn.curve)
            plot.addItem(drawn.marks)
            if line.name and n == 0 and len(chart.lines) > 1:
                self.legend.addItem(drawn.curve, html.escape(visible(shortened(line.name, 40))))
        self.legend.setMaximumHeight(1.9 * self._type.size * ((len(self.legend.items) + 1) // 2))

    def _new_items(self, line: Line) -> _Drawn:
        colour = self.colours.accent
        if line.colour is not None:
            colour = self.colours.series[line.colour % len(self.colours.series)]
        stroke = pen(colour, 1.2)
        if line.name or line.colour is None:
            stroke.setWidthF(2)
        if line.dashed:
            stroke.setStyle(Qt.PenStyle.DashLine)
        stroke.setCosmetic(True)
        curve = self._graph.PlotCurveItem(pen=stroke, antialias=True)
        return _Drawn(curve, self._graph.ScatterPlotItem(pen=None, brush=colour))


class Curves(QWidget):
    """Charts on screen."""

    clicked = Signal(float)  # where on the horizontal axis

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.charts: Charts | None = None
        self._plots: _Plots | None = None
        self._message = ""
        self._layout = column()
        self.setLayout(self._layout)

    def minimumSizeHint(self) -> QSize:
        return QSize(140, 110)

    def sizeHint(self) -> QSize:
        return QSize(300, 200)

    def show_charts(self, charts: Charts) -> None:
        """Cheap enough to call at every iteration."""
        if self._plots is None or len(self._plots.plots) != len(charts.charts):
            self._discard()
            self._plots = _Plots(theme.current(), len(charts.charts))
            self._plots.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._plots.widget.scene().sigMouseClicked.connect(self._click)
            self._layout.addWidget(self._plots.widget)
        self.charts = charts
        self._plots.draw(charts)

    def show_message(self, message: str) -> None:
        """In place of the charts."""
        self._discard()
        self.charts = None
        self._message = message
        self.update()

    def _discard(self) -> None:
        if self._plots is not None:
            self._plots.widget.hide()
            self._plots.widget.deleteLater()
            self._plots = None

    def _click(self, event: Any) -> None:
        if self._plots is not None:
            self.clicked.emit(self._plots.plots[0].vb.mapSceneToView(event.scenePos()).x())

    def paintEvent(self, event: QEvent) -> None:
        if self._plots is None:
            with QPainter(self) as painter:
                painter.setPen(QColor(theme.current().muted))
                painter.drawText(
                    self.rect().adjusted(24, 8, -24, -8), CENTRE | Qt.TextFlag.TextWordWrap, self._message
                )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and getattr(
            self, "charts", None
        ):
            self._discard()
            self.show_charts(self.charts)  # type: ignore[arg-type]


class ChartsFigure(Figure):
    """For export. It is made of Qt items, so it must be painted on the window's thread."""

    def __init__(self, title: str, charts: Charts, keep_cursor: bool = False) -> None:
        self.title = title
        self._charts = charts
        if not keep_cursor:
            self._charts = replace(charts, cursor=None)
        self._size = QSizeF(640, 180 + 200 * len(charts.charts))

    def fit(self, room: QSizeF | None) -> None:
        self._size = room or self._size

    def size(self) -> QSizeF:
        return self._size

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        plots = _Plots(theme, len(self._charts.charts))
        plots.widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plots.widget.resize(self._size.toSize())
        plots.draw(self._charts)
        plots.widget.show()
        plots.widget.grab()  # lays the items out
        scene = plots.widget.scene()
        for item in scene.items():
            if hasattr(item, "setExportMode"):
                item.setExportMode(True, {"antialias": True, "painter": painter, "resolutionScale": 1.0})
        scene.render(painter, QRectF(QPointF(0, 0), self._size), QRectF(QPointF(0, 0), self._size))
        plots.widget.close()
        plots.widget.deleteLater()
