"""Read entries as they are typed on the command line, such as knn:neighbours=1/5+smote."""

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import NUMBER, Notation
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Balance, Preparation

_STEPS = (*Balance, "noise", "images", "tune", "plain")


def _parse_entry(text: str) -> Entry:
    head, *steps = text.strip().split("+")
    model, *assignments = head.split(":")
    pairs = (assignment.partition("=") for assignment in assignments)
    values = {name: tuple(map(NUMBER.parse, numbers.split("/"))) for name, _, numbers in pairs}
    given = {name: value for name, _, value in (step.partition("=") for step in steps)}
    known = words.listed(_STEPS, 9, "or")
    for name in given:
        require(name in _STEPS, f"{words.quoted(name)} is not one of {known}.")
    how = Preparation(
        balance=next((Balance(name) for name in reversed(given) if name in list(Balance)), None),
        noise=NUMBER.parse(given["noise"]) if "noise" in given else 0.0,
        images="images" in given,
        tune="tune" in given,
    )
    return Entry(model, values, how if steps else None)


ENTRIES = Notation(
    lambda text: tuple(_parse_entry(piece) for piece in text.split(",") if piece.strip()),
    lambda entries: ",".join(entry.key for entry in entries),
)
