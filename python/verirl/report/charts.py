"""Charts as plain Plotly specifications. assets/charts.js gives them their common look."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

Trace = dict[str, Any]

# The first six stay apart under the common kinds of colour blindness.
_COLOURS = (
    *("#2563c9", "#d9541e", "#0f9d76", "#a855b5", "#d99a00", "#4aa8d8"),
    *("#8a5a3c", "#5f6b7a", "#d6457c", "#6c8f1f", "#4b3fa8", "#14707a"),
)


@dataclass(frozen=True)
class Series:
    """One thing that is compared, such as a run. It has one colour in the whole page."""

    number: int
    name: str

    @property
    def colour(self) -> str:
        return _COLOURS[self.number % len(_COLOURS)]

    def trace(self, x: Sequence[float], y: Sequence[float | None], **style: Any) -> Trace:
        """A line through the points; `style` sets or replaces Plotly's scatter attributes."""
        return {
            "x": x,
            "y": y,
            "name": plain(self.name),
            "legendgroup": str(self.number),
            "mode": "lines" if len(x) > 1 else "markers",
            "line": {"color": self.colour, "width": 2 if len(x) < 60 else 1.4},
            "marker": {"color": self.colour, "size": 8},
            "hovertemplate": "%{y:.3~g} at step %{x}<extra>%{fullData.name}</extra>",
            **style,
        }


@dataclass
class Chart:
    title: str
    traces: list[Trace]
    note: str = ""
    x_title: str = "step"
    y_title: str = ""
    legend: bool = False
    from_zero: bool = False

    def specification(self) -> dict[str, Any]:
        y_range = "tozero" if self.from_zero else "normal"
        return {
            "data": self.traces,
            "layout": {
                "showlegend": self.legend,
                "xaxis": {"title": {"text": plain(self.x_title)}},
                "yaxis": {"title": {"text": plain(self.y_title)}, "rangemode": y_range},
            },
        }


@dataclass
class Section:
    title: str
    note: str = ""
    charts: list[Chart] = field(default_factory=list)


def plain(text: str) -> str:
    """Plotly reads tags and links in its labels, so that text must be escaped."""
    return escape(text, quote=False)
