"""A model as entered for a comparison: its parameters and its preparation."""

from dataclasses import field, replace
from itertools import product
from math import prod

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import NUMBER
from trainsize_engine.core.stored import stored
from trainsize_engine.models.preparation import Balance, Preparation
from trainsize_engine.models.registry import MODELS, check_models

_MOST_GRID_POINTS = 500
_BALANCED = {
    Balance.OVERSAMPLE: "oversampled",
    Balance.UNDERSAMPLE: "undersampled",
    Balance.SMOTE: "SMOTE",
}


@stored("model values preparation")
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
        values = "".join(f":{name}={text}" for name, text in self._spelt_values())
        return "+".join([self.model + values, *(typed for typed, _ in self._steps())])

    @property
    def label(self) -> str:
        remarks = [f"{name.replace('_', ' ')} {text}" for name, text in self._spelt_values()]
        remarks += [shown for _, shown in self._steps()]
        return MODELS[self.model].label + (f" ({', '.join(remarks)})" if remarks else "")

    def _spelt_values(self) -> list[tuple[str, str]]:
        return [(name, "/".join(map(NUMBER.spell, own))) for name, own in self.values.items()]

    def _steps(self) -> list[tuple[str, str]]:
        """Each step of the preparation, as it is typed and as it is shown."""
        if (how := self.preparation) is None:
            return []
        steps = [(str(how.balance), _BALANCED[how.balance])] if how.balance else []
        if how.noise:
            steps.append((f"noise={NUMBER.spell(how.noise)}", f"noise {how.noise:g}"))
        if how.images:
            steps.append(("images", "more images"))
        if how.tune:
            steps.append(("tune", "tuned"))
        return steps or [("plain", "plain")]
