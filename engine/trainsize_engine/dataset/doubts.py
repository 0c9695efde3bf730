"""Word everything that needs the user's say as one list, and apply the replies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from trainsize_engine.core import words
from trainsize_engine.core.settings import declared
from trainsize_engine.dataset.dataset import EVERY_COLUMN, LATER_ROWS, Choices, Doubt, Reply, Role
from trainsize_engine.dataset.drift import Drift
from trainsize_engine.dataset.leaks import Leak
from trainsize_engine.dataset.target import Proposal
from trainsize_engine.reading.missing_codes import AMBIGUOUS
from trainsize_engine.reading.spellings import matches
from trainsize_engine.reading.table import Column, Kind, ReadOptions, Suspect, Table

ABOUT_LEARNING = ("target", "leak", "time", "strong", LATER_ROWS)
_ASKED_OPTIONS = {
    "encoding": "Which text encoding does the file have?",
    "turned": "Is each case a row or a column?",
    "decimal": "Which is the decimal mark?",
    "day_first": "Do dates start with the day or the month?",
}
_MOST_APART = 4  # more of one kind are asked about together


def about_reading(table: Table) -> Iterator[Doubt]:
    notes = [*table.notes, *(note for column in table.columns for note in column.notes)]
    for each in declared(table.options):
        note = next((note for note in notes if note.asks == each.name), None)
        value = each.value_in(table.options)
        if each.name not in _ASKED_OPTIONS or (note is None and value is None):
            continue
        offered = each.choices or {v: text for text, v in (note.answers if note else {}).items()}
        offered = {**offered} if value in (None, *offered) else {value: str(value)}
        applied = value if value is not None else note and note.assumed
        yield Doubt(
            each.name,
            (),
            _ASKED_OPTIONS[each.name],
            note.text if note else "",
            tuple(
                Reply(text, options=ReadOptions(**{each.name: v})) for v, text in offered.items()
            ),
            applied=next((at for at, v in enumerate(offered) if applied in (v, str(v))), 0),
            is_answered=value is not None,
            example=note.example if note else "",
        )


def about_target(proposal: Proposal, target: Column | None, is_answered: bool) -> Iterator[Doubt]:
    names = [column.name for column in (proposal.column, *proposal.rivals)]
    if len(names) > 1 and target:
        names += [] if target.name in names else [target.name]
        yield Doubt(
            "target",
            tuple(names),
            "Which column do you want to predict?",
            "Several columns could hold the classes. Any other can be chosen too.",
            tuple(Reply(words.shortened(n, 24), Choices(roles={n: Role.TARGET})) for n in names),
            names.index(target.name),
            is_answered,
        )


def about_codes(columns: Sequence[Column], choices: Choices) -> Iterator[Doubt]:
    """One doubt for each column and code. A code that many columns have is asked about once."""
    uses = Counter(suspect.code for column in columns for suspect in column.suspects)
    by_code: dict[tuple[str, bool, str], dict[str, Suspect]] = defaultdict(dict)
    for column in columns:
        for suspect in column.suspects:
            own = column.name if uses[suspect.code] <= _MOST_APART else ""
            by_code[suspect.code, suspect.is_missing, own][column.name] = suspect
    for (code, is_missing, _), found in by_code.items():
        where = words.listed(
            (f"{words.quoted(name)} ({words.count(s.rows, 'row')})" for name, s in found.items()), 4
        )
        is_word = code.lower() in AMBIGUOUS
        codes: dict[str, tuple[str, ...]] = dict.fromkeys(found, (code,))
        said = [choices.missing.get(EVERY_COLUMN, ())]
        yield Doubt(
            "undetected" if is_word else "missing code",
            tuple(found),
            f"Does {words.quoted(code)} mean “no value”, or too little to detect?"
            if is_word
            else f"Does {code} mean “no value”?",
            f"It stands among the amounts in {where}."
            if is_word
            else f"It stands far from the other values in {where}.",
            (
                Reply("No value", Choices(missing=codes)),
                Reply("Too little, so 0" if is_word else "A real value", Choices(real=codes)),
            ),
            applied=0 if is_missing else 1,
            is_answered=all(
                any(
                    code in own
                    for own in (*said, choices.missing.get(n, ()), choices.real.get(n, ()))
                )
                for n in found
            ),
        )


def about_choices(columns: Sequence[Column], choices: Choices) -> Iterator[Doubt]:
    """Where cells such as 3,4 could also be numbers."""
    names = [
        column.name
        for column in columns
        if column.kind is Kind.CHOICES
        and column.labels is not None
        and matches(column.labels, r"^\d+(,\d+)?$").all()
    ]
    if names:
        yield Doubt(
            "choices",
            tuple(names),
            f"Are cells such as 1,2 in {words.names(names)} lists of choices, or numbers?",
            "The same few numbers recur in them, always rising, as ticked boxes do.",
            tuple(
                Reply(text, Choices(kinds=dict.fromkeys(names, kind)))
                for text, kind in (("Choices", Kind.CHOICES), ("Numbers", Kind.NUMBER))
            ),
            is_answered=all(name in choices.kinds for name in names),
        )


def about_subjects(name: str, evidence: str, role: Role, is_answered: bool) -> Doubt:
    return Doubt(
        "subjects",
        (name,),
        f"Does {words.quoted(name)} name people, animals or things that have several rows?",
        f"{evidence} Testing on a subject that a model has met would flatter it.",
        (
            Reply("Yes, keep their rows together", Choices(roles={name: Role.GROUP})),
            Reply("No, it is an input", Choices(roles={name: Role.FEATURE})),
            Reply("No, leave it out", Choices(roles={name: Role.IGNORED})),
        ),
        [Role.GROUP, Role.FEATURE, Role.IGNORED].index(role),
        is_answered,
    )


def about_leaks(leaks: list[Leak], roles: dict[str, Role], chosen: set[str]) -> Iterator[Doubt]:
    """`chosen` are the columns whose roles the user set."""
    alike: dict[object, list[Leak]] = defaultdict(list)
    for leak in leaks:
        name = leak.column
        alike[
            (leak.reason, roles[name], name in chosen) if len(leaks) > _MOST_APART else name
        ].append(leak)
    for first, *more in alike.values():
        names = tuple(leak.column for leak in (first, *more))
        it, example = ("them", f"Take {words.quoted(names[0])}. ") if more else ("it", "")
        yield Doubt(
            first.topic,
            names,
            f"Would you know {words.names(names, 4)} when you make the prediction?",
            f"{example}{first.evidence} What is known only afterwards makes scores look too good.",
            (
                Reply(f"Yes, use {it}", Choices(roles=dict.fromkeys(names, Role.FEATURE))),
                Reply(f"No, leave {it} out", Choices(roles=dict.fromkeys(names, Role.IGNORED))),
            ),
            applied=0 if roles[names[0]] is Role.FEATURE else 1,
            is_answered=names[0] in chosen,
        )


def about_drift(drift: Drift, choices: Choices) -> Doubt:
    return Doubt(
        LATER_ROWS,
        (drift.column,),
        "Will the classifier be used on rows that come later?",
        f"By {words.quoted(drift.column)}, the latest rows are harder to predict than shuffled "
        f"ones (a rough AUC of {drift.later:.2f} against {drift.shuffled:.2f}).",
        (
            Reply("Yes, test on the latest", Choices(answers={LATER_ROWS: "yes"})),
            Reply("No, shuffle the rows", Choices(answers={LATER_ROWS: "no"})),
        ),
        applied=1 if choices.answers.get(LATER_ROWS) == "no" else 0,
        is_answered=LATER_ROWS in choices.answers,
    )


def options_after(reply: Reply, options: ReadOptions) -> ReadOptions:
    given = {name: value for name, value in vars(reply.options).items() if name in _ASKED_OPTIONS}
    return replace(options, **{name: value for name, value in given.items() if value is not None})


def with_codes(choices: Choices, name: str, codes: Sequence[str], is_missing: bool) -> Choices:
    """The choices once a column's codes are declared as gaps, or as real values."""

    def changed(known: dict[str, tuple[str, ...]], is_added: bool) -> dict[str, tuple[str, ...]]:
        own = (*(c for c in known.get(name, ()) if c not in codes), *(codes if is_added else ()))
        return {column: kept for column, kept in (known | {name: own}).items() if kept}

    missing, real = (
        changed(choices.missing, is_missing),
        changed(choices.real, bool(name) and not is_missing),
    )
    return replace(choices, missing=missing, real=real)
