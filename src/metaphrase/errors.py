"""The error that users see."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class UserError(Exception):
    """Something that the user can put right. It is shown as a message, with no traceback."""


def suggestion(given: str, choices: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to a wrong one."""
    nearest = get_close_matches(given.lower(), list(choices), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def require_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f"This needs {module}. Install metaphrase again with its [{extra}] extra.") from error


@contextmanager
def clear_exit() -> Iterator[None]:
    """End a command with a message, where the cause is not a fault of the program."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a character of a path
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again, flushing at exit
        sys.exit(1)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
