"""One offline HTML file that shows training runs side by side."""

from verirl.report.runs import render_runs

__all__ = ["render_runs"]
