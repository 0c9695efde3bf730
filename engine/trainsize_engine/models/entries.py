"""A model as entered for a comparison: its parameters and its preparation."""

from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import NUMBER, Spelling
from trainsize_engine.models.preparation import Balance, Preparation
from trainsize_engine.models.registry import MODELS, check_models

_MOST_GRID_POINTS = 500
_BALANCED = {
    Balance.OVERSAMPLE: "oversampled",
    Balance.UNDERSAMPLE: "undersampled",
    Balance.SMOTE: "SMOTE",
}


@dataclass(frozen=True)
class Entry:
    """A parameter with several `values` is searched. `preparation` overrides the common one."""

    model: str
    values: dict[str, tuple[float, ...]] = field(default_factory=dict)
    preparation: Preparation | None = None

    def __post_init__(self) -> None:
        check_models([self.model])
        parameters = {parameter.name: parameter for parameter in MODELS[self.model].parameters}
        for name, values in self.values.items():
            require(
                name in parameters,
                f"{self.model} has no parameter {words.quoted(name)}; it has "
                f"{words.listed(parameters) or 'none'}.",
            )
            for value in values:
                parameters[name].check(value)
        require(
            prod(map(len, self.values.values())) <= _MOST_GRID_POINTS,
            f"A search can try at most {_MOST_GRID_POINTS} combinations. Give fewer values.",
        )

    def with_default(self, preparation: Preparation) -> "Entry":
        return replace(self, preparation=self.preparation or preparation)

    def grid(self) -> list[dict[str, float]]:
        tunes = self.preparation is not None and self.preparation.tune
        axes = {p.name: p.grid for p in MODELS[self.model].parameters if tunes and p.grid}
        axes |= self.values
        return [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]

    @property
    def key(self) -> str:
        """As typed on the command line, such as knn:neighbours=1/5+smote."""
        values = [f":{name}={'/'.join(map(NUMBER.spell, v))}" for name, v in self.values.items()]
        how, steps = self.preparation, []
        if how is not None:
            noise = f"noise={NUMBER.spell(how.noise)}" if how.noise else None
            steps = [*filter(None, (how.balance, noise, "images" * how.images, "tune" * how.tune))]
            steps = steps or ["plain"]
        return "+".join([self.model + "".join(values), *steps])

    @property
    def label(self) -> str:
        remarks = [
            f"{n.replace('_', ' ')} {'/'.join(map(NUMBER.spell, v))}"
            for n, v in self.values.items()
        ]
        if how := self.preparation:
            steps = [how.balance and _BALANCED[how.balance], how.noise and f"noise {how.noise:g}"]
            steps += ["more images" * how.images, "tuned" * how.tune]
            remarks += [str(step) for step in steps if step] or ["plain"]
        return MODELS[self.model].label + (f" ({', '.join(remarks)})" if remarks else "")


def _parse_entry(text: str) -> Entry:
    head, *steps = text.strip().split("+")
    model, *assignments = head.split(":")
    pairs = (assignment.partition("=") for assignment in assignments)
    values = {name: tuple(map(NUMBER.parse, numbers.split("/"))) for name, _, numbers in pairs}
    how = Preparation()
    for name, _, value in (step.partition("=") for step in steps):
        known = [*Balance, "noise", "images", "tune", "plain"]
        require(
            name in known, f"{words.quoted(name)} is not one of {words.listed(known, 9, 'or')}."
        )
        how = replace(
            how,
            balance=Balance(name) if name in list(Balance) else how.balance,
            noise=NUMBER.parse(value) if name == "noise" else how.noise,
            images=how.images or name == "images",
            tune=how.tune or name == "tune",
        )
    return Entry(model, values, how if steps else None)


ENTRIES = Spelling(
    lambda text: tuple(_parse_entry(piece) for piece in text.split(",") if piece.strip()),
    lambda entries: ",".join(entry.key for entry in entries),
)
