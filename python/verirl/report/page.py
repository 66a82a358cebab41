"""The shell of every report: templates, styles and scripts in one file that needs no network."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs


def render_page(template: str, *, scripts: Sequence[str] = (), **context: Any) -> str:
    """Fill a template that extends page.html. `scripts` names further files in assets/.

    Values are escaped, and the page's policy lets only these scripts run and nothing load.
    """
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    sources = [get_plotlyjs(), *map(_asset, ("charts.js", *scripts))]
    page = environment.get_template(template).render(
        style=_asset("style.css"),
        scripts=sources,
        script_hashes=[b64encode(sha256(source.encode()).digest()).decode() for source in sources],
        **context,
    )
    return page.encode(errors="replace").decode()  # A lone surrogate could not be saved.


def figure(value: float | None) -> str:
    """A measure as a table shows it."""
    if value is None:
        return "–"
    return f"{value:.2f}" if abs(value) < 10 else f"{value:,.0f}"


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
