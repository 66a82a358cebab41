"""Puts the report of a study together."""

from base64 import b64encode

from verirl.report import study_charts
from verirl.report.page import render_page
from verirl.study import Analysis
from verirl.study.table import shown
from verirl.study.tables import study_tables


def render_study(analysis: Analysis) -> str:
    """The HTML of a study's report, with its tables inside as downloads."""
    return render_page(
        "study.html",
        title=analysis.plan.title,
        analysis=analysis,
        tables=study_tables(analysis),
        charts=study_charts.by_table(analysis),
        shown=shown,
        encoded=lambda text: b64encode(text.encode()).decode(),
    )


def write_study(analysis: Analysis) -> None:
    """Write report.html and tables/ into the study's folder."""
    folder = analysis.folder.path
    (folder / "report.html").write_text(render_study(analysis), encoding="utf-8")
    (folder / "tables").mkdir(exist_ok=True)
    for name, table in study_tables(analysis).items():
        for suffix, text in (("csv", table.csv()), ("md", table.markdown())):
            (folder / "tables" / f"{name}.{suffix}").write_text(text, encoding="utf-8", newline="")
