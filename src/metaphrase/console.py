"""Messages and progress bars, on standard error so that results can be piped."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


def progress_bar(hidden: bool = False) -> Progress:
    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    is_off = hidden or not console.is_terminal
    return Progress(
        *columns, console=console, transient=True, refresh_per_second=2, redirect_stdout=False, disable=is_off
    )
