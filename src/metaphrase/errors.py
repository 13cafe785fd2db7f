"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Something that the user can put right. It is shown as a message, with no traceback."""


def suggestion(given: str, choices: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to a wrong one."""
    nearest = get_close_matches(given, list(choices), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""
