"""The charts of a study's report. Each has a row for an arm: its seeds, mean and interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from verirl.report.charts import Chart, Series, Trace, plain
from verirl.stats import Effect
from verirl.study import Analysis
from verirl.study.tables import quantity

_GREY, _BAND = "#8b95a3", "rgba(15, 157, 118, 0.13)"


class Row(NamedTuple):
    label: str
    series: Series
    by_seed: Sequence[float]
    effect: Effect | None = None
    problems_only: Effect | None = None


@dataclass
class Forest(Chart):
    rows: list[Row] = field(default_factory=list)
    zero: bool = False
    band: tuple[float | None, float | None] | None = None

    def specification(self) -> dict[str, Any]:
        specification = super().specification()
        specification["data"] = [t for y, row in enumerate(self.rows) for t in _traces(y, row)]
        layout = specification["layout"]
        layout["yaxis"] = {
            "tickvals": list(range(len(self.rows))),
            "ticktext": [plain(row.label) for row in self.rows],
            "range": [len(self.rows) - 0.4, -0.6],
        }
        upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        line = {"type": "line", "line": {"color": _GREY, "width": 1}, **upright}
        layout["shapes"] = [line | {"x0": 0, "x1": 0}] if self.zero else []
        layout["xaxis"]["range"] = view = self._view()
        if self.band:
            low, high = (view[i] if end is None else end for i, end in enumerate(self.band))
            shade = {"type": "rect", "fillcolor": _BAND, "line": {"width": 0}, **upright}
            layout["shapes"].append(shade | {"x0": low, "x1": high})
        return specification

    def _view(self) -> list[float]:
        """Wide enough for all the rows and the band's ends. An open band runs to its edge."""
        points = [end for end in self.band or () if end is not None]
        points += [0.0] if self.zero else []
        for row in self.rows:
            points += row.by_seed
            for effect in filter(None, (row.effect, row.problems_only)):
                points += [effect.low, effect.high]
        room = 0.08 * (max(points) - min(points)) or 1.0
        return [min(points) - room, max(points) + room]


def _traces(y: float, row: Row) -> list[Trace]:
    def trace(x: Sequence[float], at: float, what: str, **style: Any) -> Trace:
        hover = f"%{{x:.3~g}}<extra>{what}</extra>"
        return row.series.trace(x, [at] * len(x), hovertemplate=hover, **style)

    colour, traces = row.series.colour, []
    if narrow := row.problems_only:
        style = {"mode": "lines", "line": {"color": _GREY, "width": 1.5, "dash": "dot"}}
        traces.append(trace([narrow.low, narrow.high], y + 0.25, "problems only", **style))
    if effect := row.effect:
        traces.append(trace([effect.low, effect.high], y, f"interval over {effect.over}"))
        mean = {"symbol": "diamond", "size": 10, "color": colour}
        traces.append(trace([effect.estimate], y, "mean", marker=mean))
    seeds = {"symbol": "circle-open", "size": 7, "color": colour}
    # Staggered, so that equal seeds do not hide each other.
    heights = np.linspace(*((-0.4, -0.18) if effect else (-0.2, 0.2)), len(row.by_seed)) + y
    rings = trace(row.by_seed, y, "a seed", mode="markers", marker=seeds) | {"y": heights.tolist()}
    return [*traces, rings]


def by_table(analysis: Analysis) -> dict[str, list[Forest]]:
    """The charts that stand above each table."""
    series = {name: Series(number, name) for number, name in enumerate(analysis.plan.arms)}
    return {
        "confirmation": _confirmations(analysis, series),
        "effects": _effects(analysis, series),
        "predictions": _predictions(analysis, series),
        "arms": _arms(analysis, series),
    }


def _confirmations(analysis: Analysis, series: dict[str, Series]) -> list[Forest]:
    charts = []
    selection = {(one.arm, one.endpoint): one.effect for one in analysis.comparisons}
    for one, found in analysis.confirmations.items():
        if found:
            effects = {"selection seeds": selection[one.arm, one.endpoint], **found.contrasts}
            rows = [Row(name, series[one.arm], x.by_seed, x) for name, x in effects.items() if x]
            title = f"{one.arm}: {found.verdict}"
            charts.append(Forest(title, [], x_title=one.endpoint, rows=rows, zero=True))
    return charts


def _effects(analysis: Analysis, series: dict[str, Series]) -> list[Forest]:
    rows = defaultdict(list)
    for one in analysis.comparisons:
        if one.effect and analysis.plan.endpoints[one.endpoint].primary:
            label = f"{one.arm} − {analysis.plan.arms[one.arm].control}"
            row = Row(label, series[one.arm], one.effect.by_seed, one.effect, one.problems_only)
            rows[one.endpoint].append(row)
    charts = []
    for endpoint, listed in rows.items():
        note = "Rings are seeds; the bar is the 95% interval"
        note += "; the dotted one is over problems only" if listed[0].problems_only else ""
        charts.append(Forest(endpoint, [], note, "difference", rows=listed, zero=True))
    return charts


def _predictions(analysis: Analysis, series: dict[str, Series]) -> list[Forest]:
    charts = []
    for name, prediction in analysis.plan.predictions.items():
        rows = [
            Row(f"{one.arm}: {one.check.status}", series[one.arm], one.effect.by_seed, one.effect)
            for one in analysis.predictions
            if one.name == name and one.effect
        ]
        if rows:
            band = prediction.low, prediction.high
            note = f"{quantity(prediction)}; judged by {prediction.by}"
            charts.append(Forest(name, [], note, "", rows=rows, band=band))
    return charts


def _arms(analysis: Analysis, series: dict[str, Series]) -> list[Forest]:
    charts = []
    for endpoint in analysis.plan.endpoints:
        found = {arm: analysis.paired([arm], endpoint) for arm in analysis.plan.arms}
        rows = [
            Row(arm, series[arm], values[0].mean(axis=1).tolist())
            for arm, (seeds, values) in found.items()
            if seeds
        ]
        if rows:
            charts.append(Forest(endpoint, [], "Each ring is a seed", "", rows=rows))
    return charts
