"""Puts the report of a study together."""

from base64 import b64encode

from verirl.report import study_charts
from verirl.report.page import render_page
from verirl.study import Analysis
from verirl.study.table import Table, shown
from verirl.study.tables import study_tables


def write_study(analysis: Analysis) -> dict[str, Table]:
    """Write report.html and tables/ into the study's folder, and return the tables."""
    folder, tables = analysis.folder.path, study_tables(analysis)
    page = render_page(
        "study.html",
        title=analysis.plan.title,
        analysis=analysis,
        tables=tables,
        charts=study_charts.by_table(analysis),
        shown=shown,
        encoded=lambda text: b64encode(text.encode()).decode(),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    (folder / "tables").mkdir(exist_ok=True)
    for name, table in tables.items():
        for suffix, text in (("csv", table.csv()), ("md", table.markdown())):
            (folder / "tables" / f"{name}.{suffix}").write_text(text, encoding="utf-8", newline="")
    return tables
