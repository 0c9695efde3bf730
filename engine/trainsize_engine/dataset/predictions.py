"""Recognise predictions made elsewhere, as scikit-learn, tidymodels, WEKA and Orange write them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.dataset.classes import class_after_merging
from trainsize_engine.dataset.dataset import Choices, Classes, Doubt, Reply, Role
from trainsize_engine.dataset.screening import auc
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.table import Column, Kind, Table

_PREDICTION_NAME = re.compile(r"(?i)(?<![a-z])(pred|proba|model|classifier|tru(e|th)|actual|gold)")
_EXTRAS = re.compile(r"(?i)\W*(inst|error|correct|fold|id\d?|row|config|split|repeat|selected)\W*")
_MODEL_NAME = re.compile(
    r"(?i)\W*(wflow|workflow|config|model|classifier|learner|method|algorithm)(.?(id|name))?"
)
_YES = {"1", "yes", "true", "t", "y", "positive", "pos"}
_NO = {"0", "-1", "no", "false", "f", "n", "negative", "neg"}
_MOST_COLUMNS = 600


@dataclass(frozen=True, eq=False)
class Forecaster:
    """One model's output: (rows, classes) `probabilities`, or each row's place among `labels`."""

    name: str
    columns: tuple[str, ...]
    is_known: Flags
    probabilities: Floats | None = None
    calibrated: bool = True
    labels: tuple[str, ...] = ()
    codes: Ints | None = None
    note: str = ""
    copies: int = 1  # how many times the table lists each case


@dataclass
class Predictions:
    """`is_all` if the table holds nothing else to learn from, and is named as predictions are."""

    models: list[Forecaster] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    is_all: bool = False


def find_predictions(
    table: Table, target: Column, classes: Classes, roles: dict[str, Role], choices: Choices
) -> Predictions | None:
    """A quick look at whether a table is one of predictions."""
    others = [c for c in table.columns if c.name not in roles and not _EXTRAS.fullmatch(c.name)]
    is_named_so = any(_PREDICTION_NAME.search(column.name) for column in table.columns)
    is_bracketed = any(column.name.endswith(f"({classes.names[0]})") for column in others)
    if not (others and len(others) <= _MOST_COLUMNS and (is_named_so or is_bracketed)):
        return None
    found = read_models(others, target, classes, choices)
    return replace(found, is_all=bool(found.models) and not found.unused)


def read_models(
    columns: Sequence[Column],
    target: Column,
    classes: Classes,
    choices: Choices,
    forced: bool = False,
) -> Predictions:
    """Unless the columns are `forced`, those that do not look like predictions stay unused."""
    reader = _Reader(target, classes, choices)
    models = reader.families([column for column in columns if _holds_probabilities(column)])
    taken = {name for model in models for name in model.columns}
    rest = [c for c in columns if c.name not in taken and (forced or not _EXTRAS.fullmatch(c.name))]
    for column in rest:
        if model := reader.as_labels(column, forced):
            models.append(model)
    taken = {name for model in models for name in model.columns}
    for column in (column for column in rest if column.name not in taken):
        if model := reader.as_confidence(column, models) or reader.as_scores(column, forced):
            models.append(model)
    taken = {name for model in models for name in model.columns}
    place = {column.name: at for at, column in enumerate(columns)}
    return Predictions(
        sorted(_without_repeats(models, classes), key=lambda model: place[model.columns[0]]),
        unused=[c.name for c in rest if c.name not in taken and not names_models(c)],
        doubts=reader.doubts,
    )


def names_models(column: Column) -> bool:
    """Whether a column that holds no predictions says which model each row is from."""
    return column.kind is Kind.CATEGORY and bool(_MODEL_NAME.fullmatch(column.name))


class _Reader:
    def __init__(self, target: Column, classes: Classes, choices: Choices) -> None:
        self.classes, self.choices, self.doubts = classes, choices, list[Doubt]()
        self.known = {name: name for name in classes.names}
        if choices.merged and not choices.cut_into:
            self.known |= class_after_merging(target.level_names(), choices.merged)

    def class_named(self, text: str) -> int | None:
        """By its spelling, as WEKA's 2:bad, or as True for 1."""
        names, bare = self.classes.names, {_bare(n): own for n, own in self.known.items()}
        if (name := words.matching(text, self.known)) is not None:
            return names.index(self.known[name])
        if (name := words.matching(_bare(text), bare)) is not None:
            return names.index(bare[name])
        for own, other in ((_YES, _NO), (_NO, _YES)):
            said = [_bare(name).casefold() in own for name in names]
            is_yes_or_no = (
                len(names) == 2
                and _bare(names[said.index(False) if False in said else 0]).casefold() in other
            )
            if text.casefold() in own and is_yes_or_no and any(said):
                return said.index(True)
        return None

    def families(self, columns: list[Column]) -> list[Forecaster]:
        """Columns with a probability for each class: by their names, or else side by side."""
        count, by_stem = len(self.classes.names), defaultdict[str, dict[int, Column]](dict)
        for column in columns:
            for at, stem in self._classes_in(column.name, digits=True):
                by_stem[stem][at] = column
        found = [
            _family(stem, [own[at] for at in range(count)])
            for stem, own in by_stem.items()
            if len(own) == count and _add_up([*own.values()])
        ]
        rest = [c for c in columns if not any(c.name in model.columns for model in found)]
        while len(rest) >= count:
            if not _add_up(run := rest[:count]):
                del rest[0]
                continue
            del rest[:count]
            model = _family(re.sub(r"\d+$", "", run[0].name), run)
            assert model.probabilities is not None
            order = self._order(
                run[0].name, [c.name for c in run], model.probabilities.argmax(axis=1)
            )
            found.append(replace(model, probabilities=model.probabilities[:, np.argsort(order)]))
        return found

    def as_labels(self, column: Column, forced: bool) -> Forecaster | None:
        if not 0 < column.distinct <= MAX_CLASSES or column.kind is Kind.DATE:
            return None
        names, levels, codes = self.classes.names, column.level_names(), column.codes()
        found = [self.class_named(level) for level in levels]
        is_whole = all(re.fullmatch(r"-?\d+", level) for level in levels)
        is_coded = is_whole or {level.casefold() for level in levels} <= _YES | _NO
        if None in found and is_coded and len(levels) <= len(names) and not self._is_numbered():
            first = 1 if is_whole and "0" not in levels and levels[-1] == str(len(names)) else 0
            places = [
                int(level) - first if is_whole and level != "-1" else int(level.casefold() in _YES)
                for level in levels
            ]
            if not all(0 <= place < len(names) for place in places):
                return None
            spelled = dict(zip(places, levels, strict=True))
            shown = [spelled.get(place, str(place + first)) for place in range(len(names))]
            order = self._order(column.name, shown, np.array([*places, 0])[codes])
            found = [order[place] for place in places]
        is_near = (forced or len(names) > 2) and (is_whole or not column.is_numeric)
        if None in found and not (is_near and 2 * found.count(None) <= len(found) + forced):
            return None
        if found.count(None) == len(found) or (None in found and is_whole and len(names) == 2):
            return None
        labels = tuple(
            own if at is None else names[at] for own, at in zip(levels, found, strict=True)
        )
        return Forecaster(
            column.name, (column.name,), ~column.is_missing(), labels=labels, codes=codes
        )

    def as_confidence(self, column: Column, models: list[Forecaster]) -> Forecaster | None:
        """WEKA's probability of whichever class it predicted."""
        labelled = [model for model in models if model.codes is not None]
        if not (len(labelled) == 1 and _holds_probabilities(column)):
            return None
        (model,), values, names = labelled, column.values, self.classes.names
        is_named = re.fullmatch(r"(?i)prediction|confidence|conf|(prediction_)?score", column.name)
        if not is_named or np.nanmin(values) < 1 / len(names) - 0.001:
            return None
        models.remove(model)
        note = f"{words.quoted(column.name)} is read as the probability of the predicted class."
        both = replace(model, columns=(*model.columns, column.name), note=note)
        if len(names) > 2 or not {*model.labels} <= {*names}:
            return replace(both, note=f"{note} The other classes' are unknown, so it is not used.")
        is_second = np.array([*(label == names[1] for label in model.labels), False])[model.codes]
        second = np.where(is_second, np.maximum(values, 0.5 + 1e-9), 1 - values)
        known = model.is_known & ~column.is_missing()
        return Forecaster(model.name, both.columns, known, np.c_[1 - second, second], note=note)

    def as_scores(self, column: Column, forced: bool) -> Forecaster | None:
        names, is_probability = self.classes.names, _holds_probabilities(column)
        is_named_so = re.search(r"(?i)score|decision|logit|margin", column.name)
        if len(names) != 2 or column.kind is not Kind.NUMBER:
            return None
        if not (forced or (column.distinct > 2 and (is_probability or is_named_so))):
            return None
        if not (
            forced or is_probability or np.nanmin(column.values) < 0 < np.nanmax(column.values)
        ):
            return None
        # A number in a column's name more often counts the models than names a class.
        named = [at for at, _ in self._classes_in(column.name, digits=False)]
        usual = [at for at, name in enumerate(names) if name.casefold() in _YES]
        chosen = [self.classes.positive] if self.choices.positive else []
        stated = (named if len(named) == 1 else []) or usual or chosen
        meant = self._meant(column, stated[0] if stated else None)
        values = column.values
        own = values if is_probability else 0.5 + values / (2 + 2 * np.abs(values))
        kind = "the probability of" if is_probability else "a score, cut at 0, for"
        return Forecaster(
            column.name,
            (column.name,),
            ~column.is_missing(),
            np.c_[own, 1 - own] if meant == 0 else np.c_[1 - own, own],
            calibrated=is_probability,
            note=f"{words.quoted(column.name)} is read as {kind} {words.quoted(names[meant])}.",
        )

    def _meant(self, column: Column, stated: int | None) -> int:
        """The class that a score is for. Only where nothing states it may the scores decide."""
        names, truth = self.classes.names, self.classes.codes
        meant, rows = self.classes.positive if stated is None else stated, ~column.is_missing()
        rows &= truth >= 0
        score = auc(column.values[rows], truth[rows] == meant)
        fewest = np.bincount(truth[rows], minlength=2).min()
        if score < 0.5 - 2 / np.sqrt(6 * max(fewest, 1)) or column.name in self.choices.answers:
            evidence = (
                f"Read as a score for {words.quoted(names[meant])}, it ranks the rows with an AUC "
                f"of {score:.2f}, where 0.5 is guessing."
            )
            question = f"Which class do high values of {words.quoted(column.name)} stand for?"
            options = {name: words.shortened(name, 24) for name in names}
            usual = names[meant if stated is not None else 1 - meant]
            meant = self._ask(column.name, question, evidence, options, usual)
        return meant

    def _order(self, key: str, codes: Sequence[str], predicted: Ints) -> Sequence[int]:
        """The class of each code: in the classes' order, unless another clearly fits better."""
        names, truth = self.classes.names, self.classes.codes
        count, rows = len(names), truth >= 0
        pairs = np.bincount(predicted[rows] * count + truth[rows], minlength=count**2)
        hits, plain = pairs.reshape(count, count), tuple(range(count))
        orders = [*permutations(plain)] if count <= 6 else [plain, tuple(hits.argmax(axis=1))]
        right = {o: hits[plain, o].sum() / rows.sum() for o in orders if len({*o}) == count}
        best = max(right, key=right.__getitem__)
        usual = best if right[best] - right[plain] > 2 / np.sqrt(rows.sum()) else plain
        offered = orders if count <= 3 else [*dict.fromkeys([plain, usual])]

        def said(order: Sequence[int]) -> str:
            return "/".join(names[at] for at in (order[1:] if count == 2 else order))

        what = words.quoted(codes[1]) if count == 2 else words.listed(codes, count)
        place = self._ask(
            key,
            f"Which class is {what} in {words.quoted(key)}?"
            if count == 2
            else f"Which classes are {what}, in that order?",
            f"If it is {words.quoted(said(best))}, {right[best]:.0%} of the predictions are right.",
            {said(order): words.shortened(said(order), 36) for order in offered},
            said(usual),
        )
        return offered[place]

    def _ask(
        self, key: str, question: str, evidence: str, options: dict[str, str], usual: str
    ) -> int:
        answer = self.choices.answers.get(key)
        applied = [*options].index(words.find(answer or usual, options, "answer"))
        replies = tuple(
            Reply(text, Choices(answers={key: value})) for value, text in options.items()
        )
        self.doubts.append(
            Doubt("predicted class", (key,), question, evidence, replies, applied, bool(answer))
        )
        return applied

    def _classes_in(self, name: str, digits: bool) -> list[tuple[int, str]]:
        """The classes that a column's name mentions, each with the rest of the name."""
        found = []
        for at, own in enumerate(map(_bare, self.classes.names)):
            pattern = rf"(?i)(?<![^\W_]){re.escape(own)}(?![^\W_])"
            if digits and own.isdigit():
                pattern = rf"(?<!\d){own}(?!\d)"
            is_telling = digits or (len(own) > 1 and not own.isdigit())
            if is_telling and (places := [*re.finditer(pattern, name)]):
                found.append((at, name[: places[-1].start()] + name[places[-1].end() :]))
        return found

    def _is_numbered(self) -> bool:
        return all(re.fullmatch(r"-?\d+", name) for name in self.classes.names)


def _bare(label: str) -> str:
    return re.sub(r"^\d+:(?=.)", "", label)


def _holds_probabilities(column: Column) -> bool:
    if column.kind is not Kind.NUMBER or not column.distinct:
        return False
    return bool(0 <= np.nanmin(column.values) <= np.nanmax(column.values) <= 1)


def _add_up(columns: Sequence[Column]) -> bool:
    totals = np.sum([column.values for column in columns], axis=0)
    known = totals[~np.isnan(totals)]
    return bool(len(known) and np.abs(known - 1).max() <= 0.005 * len(columns) + 0.001)


def _family(stem: str, columns: Sequence[Column]) -> Forecaster:
    probabilities = np.column_stack([column.values for column in columns])
    names = tuple(column.name for column in columns)
    return Forecaster(
        re.sub(r"^[\W_]+|[\W_]+$", "", stem) or "The model",
        names,
        ~np.isnan(probabilities).any(axis=1),
        probabilities,
        note=f"{words.names(names)} are read as one model's probabilities.",
    )


def _without_repeats(models: list[Forecaster], classes: Classes) -> list[Forecaster]:
    """A column of classes that only says which probability is the largest is no second model."""
    kept = [model for model in models if model.probabilities is not None]
    for model in (model for model in models if model.codes is not None):
        places = [classes.names.index(n) if n in classes.names else -1 for n in model.labels]
        said = np.array([*places, -1])[model.codes]
        for at, other in enumerate(kept):
            if (own := other.probabilities) is not None and -1 not in places:
                rows = np.flatnonzero(model.is_known & other.is_known)
                if len(rows) and (own[rows, said[rows]] >= own[rows].max(axis=1) - 0.002).all():
                    note = f"{other.note} {words.quoted(model.name)} has the same model's classes."
                    kept[at] = replace(other, columns=(*other.columns, model.name), note=note)
                    break
        else:
            kept.append(model)
    names = [model.name for model in kept]
    return [replace(m, name=m.columns[0]) if names.count(m.name) > 1 else m for m in kept]
