"""`verirl report`."""

from pathlib import Path

from tyro.conf import Positional

from verirl.report import render_runs


def report(
    runs: Positional[list[Path]], out: Path = Path("report.html"), title: str | None = None
) -> None:
    """Write one offline HTML report that shows runs side by side.

    Args:
        runs: Folders that `verirl train --out` wrote. They may still be training.
        out: The file to write.
        title: The page's heading; by default the runs' names.
    """
    page = render_runs(runs, title=title)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")
    print(f"Wrote {out}")
