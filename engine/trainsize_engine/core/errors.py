"""The one kind of error that users see."""

import errno
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Offer:
    """Settings, by their paths, that would put an error right."""

    label: str
    values: dict[str, Any]


class InputError(Exception):
    """Something the user can put right, said in a sentence that names the cause.

    `field` names the setting at fault, so that the window can show the sentence beside it.
    """

    def __init__(self, message: str, field: str | None = None, offer: Offer | None = None) -> None:
        super().__init__(message)
        self.field, self.offer = field, offer


def require(condition: object, message: str, field: str | None = None) -> None:
    if not condition:
        raise InputError(message, field)


def explain(error: BaseException) -> str:
    """A sentence for any failure, expected or not."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use a smaller table."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then try again."
    if type(error).__module__.startswith("pyarrow"):  # its messages can quote cells
        return "The table holds data that cannot be processed. Export it as CSV, and open that."
    detail = str(error).strip().partition("\n")[0]
    return f"Something unexpected went wrong ({type(error).__name__}: {detail})."
