"""Where training talks to the person at the terminal. Standard output stays free for data."""

from rich.console import Console

from verirl.cli.output import printable

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    console.print(printable(text), style=style)
