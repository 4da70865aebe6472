"""Draw the charts of `content.charts` for paper."""

from matplotlib.axes import Axes

from commute.outputs.content.charts import BarChart, Chart, DotChart
from commute.outputs.office.canvas import LINE, WIDTH, Canvas, length_of
from commute.outputs.office.look import RULE, SOFT, legible

_ROW = 15  # points, for each name of a chart of dots
_LONGEST_NAME = 36


def height_of(chart: Chart) -> float:
    """Give the height of a chart's body."""
    return 150 if isinstance(chart, BarChart) else _ROW * len(chart.rows) + 42


def draw_chart(canvas: Canvas, chart: Chart) -> None:
    """Draw a chart, with its keys above it."""
    if isinstance(chart, BarChart):
        _bars(canvas, chart)
    else:
        _dots(canvas, chart)


def _axes(canvas: Canvas, chart: Chart, left: float) -> Axes:
    canvas.keys_across(chart.keys, left, canvas.height - LINE)
    axes = canvas.axes(left, 18, WIDTH - left - 12, canvas.height - (42 if chart.keys else 28))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=SOFT, grid_color=RULE, grid_linewidth=0.5)
    axes.set_axisbelow(True)
    return axes


def _bars(canvas: Canvas, chart: BarChart) -> None:
    axes, bars = _axes(canvas, chart, 36), chart.bars
    colours = [bar.colour for bar in bars]
    drawn = axes.bar(range(len(bars)), [bar.value for bar in bars], color=colours)
    axes.bar_label(drawn, [bar.label for bar in bars], padding=2)
    named = {place - chart.on_edges / 2: bar.tick for place, bar in enumerate(bars) if bar.tick}
    axes.set_xticks(list(named), named.values())
    axes.set_yticks([tick.value for tick in chart.ticks], [tick.text for tick in chart.ticks])
    axes.set(xlim=(-0.5, len(bars) - 0.5), ylim=(0, chart.ticks[-1].value))
    axes.grid(axis="y")


def _dots(canvas: Canvas, chart: DotChart) -> None:
    names = [
        legible(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
        for name, _ in chart.rows
    ]
    axes = _axes(canvas, chart, min(14 + max(map(length_of, names)), 0.6 * WIDTH))
    axes.axvspan(*chart.band, color="#f5efd9", lw=0, zorder=0)
    for row, (_, dots) in enumerate(chart.rows):
        for dot in dots:
            y, colour = row + 0.34 * dot.series - 0.17, chart.keys[dot.series].colour
            axes.plot([dot.low, dot.high], [y, y], c=colour, lw=0.8)
            axes.plot(dot.value, y, "o", c=colour, ms=3.4, clip_on=False)
            if dot.is_cut:
                axes.plot(dot.high, y, ">", c=colour, ms=3.4, clip_on=False)
    axes.set_xticks([tick.value for tick in chart.ticks], [tick.text for tick in chart.ticks])
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, chart.ticks[-1].value), ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x")
