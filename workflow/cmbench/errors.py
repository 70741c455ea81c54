"""The one exception family, for mistakes that the user can fix."""

from collections.abc import Sequence

_MOST_SHOWN = 50


class UserError(Exception):
    """Shown as a plain message, never as a traceback."""


def refuse(problems: Sequence[str]) -> None:
    """Raise every problem at once, a line each, if there is any."""
    if problems:
        more = [f"... and {len(problems) - _MOST_SHOWN} more"] if len(problems) > _MOST_SHOWN else []
        raise UserError("\n".join([*problems[:_MOST_SHOWN], *more]))
