"""What a column's name says about it."""

import re
from collections.abc import Sequence
from functools import lru_cache

_EVENTS = {
    *("death", "dead", "died", "die", "mortality", "alive", "survived", "survive", "survival"),
    *("event", "cens", "censor", "censored", "delta", "fustat", "relapse", "relapsed", "recur"),
    *("recurrence", "progression", "fail", "failed", "failure", "arrest", "deceased"),
}
# How surely a name marks the column to predict: alone, and as one word of several.
_TARGETS = (
    ({"target", "class", "label", "outcome", "y", "classlabel", "truth", "actual"}, 9, 0),
    ({"target", "label", "outcome", "truth", "actual", "diagnosis", "dx"}, 8, 5),
    ({"response", "result", "species", "churn", "churned", "default", "defaulted", "fraud"}, 7, 3),
    ({"readmitted", "readmission", "attrition", "exited", "spam", "case", "malignant"}, 7, 3),
    (_EVENTS, 6, 4),
    (
        {"disease", "approved", "approve", "accepted", "admit", "admitted", "passed", "success"},
        5,
        2.5,
    ),
    ({"converted", "purchased", "purchase", "subscribed", "dropout", "remission"}, 5, 2.5),
    ({"status", "decision", "choice", "left", "stroke", "diabetes", "cancer", "chd"}, 4, 1),
    ({"type", "category", "group", "condition", "quality", "risk", "variety"}, 2, 0),
)
_TRAITS = {
    *("sex", "gender", "male", "female", "race", "ethnicity", "age", "marital", "married"),
    *("job", "occupation", "education", "educ", "region", "country", "state", "city", "site"),
    *("centre", "center", "language", "treatment", "trt", "arm", "batch", "fold", "visit"),
    *("black", "white", "hispanic", "smoker", "smoking", "consent", "comment", "comments"),
    *("contact", "email", "newsletter"),
}
_TIMES = {"year", "yr", "quarter", "qtr", "month", "week", "day", "date", "time", "period", "wave"}
_IDS = {"id", "uid", "uuid", "guid", "key", "idx", "rownames", "rowid", "mrn"}
_NUMBERINGS = {"no", "nr", "nbr", "num", "number", "index", "row", "code", "name", "unnamed"}
_SUBJECTS = {
    *("subject", "subj", "patient", "participant", "person", "individual", "respondent"),
    *("mouse", "animal", "donor", "speaker", "writer", "user", "customer", "client", "student"),
    *("household", "family", "pid", "mrn", "usubj", "pt", "pat", "rat", "chick", "volunteer"),
}
# These name a subject only with a word for a number: a hospital's number, but not a hospital.
_REGISTERS = {"hospital", "hosp", "nhs", "chart", "medical", "record", "study", "case", "member"}
_TEXTS = re.compile(
    r"\b(text|message|comment|review|note|description|sentence|title|headline|query|question|tweet"
    r"|body|abstract|summary|feedback|complaint|remark|utterance|narrative|report|content|sms)s?\b"
)
_IDENTIFIERS = {
    *("name", "names", "surname", "author", "address", "street", "url", "path", "file", "filename"),
    *("phone", "id", "code", "doctor", "physician"),
}
_CAPITAL, _WORD = re.compile(r"(?<=[a-z])(?=[A-Z])"), re.compile(r"[^\W_]+")
_RUN_TOGETHER = re.compile(rf"\b({'|'.join(_SUBJECTS | _REGISTERS)})(id|no|num)\b")
_TIME_TO_OUTCOME = re.compile(
    r"\b(fu ?time|fu (days?|weeks?|months?|years?|yrs)|(days|months|years) fu\b"
    r"|follow ?up|fup|len ?fol|surv\w* ?(time|days?|months?|years?)|tte"
    r"|(time|days?|months?|years?) ?(to|until|survived)\b|(os|dfs|pfs|rfs|efs) ?(time|days|months)"
    r"|[sdrfep]time\b)"
)
_ANY_TIME = re.compile(
    r"(time|t|days?|weeks?|months?|years|duration|stop|exit|os|dfs|pfs|rfs|surv|survival|fu)"
    r"( (in )?(days?|weeks?|months?|years?|yrs|fu|event|observed|followed|at risk|on study|\d))?"
    r"|.*(last (seen|contact|visit)|end date|date of (death|exit))"
)


@lru_cache(maxsize=64)
def words_of(name: str) -> tuple[str, ...]:
    spaced = _RUN_TOGETHER.sub(r"\1 \2", _CAPITAL.sub(" ", name).casefold())
    return tuple(_WORD.findall(spaced))


def target_weight(name: str) -> float:
    """From 9 for names that surely mark a target, to below 0 for those of a person's traits."""
    parts = words_of(name)
    if {"pred", "predicted", "prediction"} & {*parts}:
        return -3
    bare = "".join(parts[1:] if parts[:1] in (("is",), ("true",), ("has",)) else parts)
    weight = max(
        alone if bare in known or parts == ("y", "true") else within * bool(known & {*parts})
        for known, alone, within in _TARGETS
    )
    return -3 if weight < 2 and (_TRAITS | _TIMES) & {*parts} else weight


def is_id_name(name: str) -> bool:
    parts = words_of(name)
    known = _NUMBERINGS | _SUBJECTS | {"record", "case", "sample", "serial", "0"}
    return bool(parts) and (
        parts[-1] in _IDS or parts[0] in _IDS or set(parts) <= known or is_subject_name(name)
    )


def is_subject_name(name: str) -> bool:
    parts, numbers = set(words_of(name)), _IDS | _NUMBERINGS - {"name"}
    if parts <= _REGISTERS | numbers:
        return bool(parts & _REGISTERS and parts & numbers) or parts in ({"id"}, {"mrn"})
    is_initials = parts in ({"pt"}, {"pat"})  # also a clotting time
    return bool(parts & _SUBJECTS) and parts <= _SUBJECTS | _IDS | _NUMBERINGS and not is_initials


def has_id_word(name: str) -> bool:
    return bool(_IDS & {*words_of(name)})


def is_occasion_name(name: str) -> bool:
    occasions = {"years", "days", "weeks", "age", "visit", "session", "trial", "occasion", "round"}
    return bool((_TIMES | occasions) & {*words_of(name)}) and not has_id_word(name)


def is_birth_name(name: str) -> bool:
    return bool(re.search(r"birth|\bborn|\bdob\b|geburt|naissance", " ".join(words_of(name))))


def is_time_to_outcome(name: str, target: str, classes: Sequence[str]) -> bool:
    """A name such as “follow-up days”, or a plain “time” beside an event such as a death."""
    spaced = " ".join(words_of(name))
    if not _ANY_TIME.fullmatch(spaced):
        return bool(_TIME_TO_OUTCOME.search(spaced))
    said = {*words_of(target), *(word for own in classes[:5] for word in words_of(own))}
    is_event = said & _EVENTS or {"status", "outcome"} & {*words_of(target)}
    return bool(is_event or _TIME_TO_OUTCOME.search(spaced))


def names_text(name: str) -> bool:
    return bool(_TEXTS.search(" ".join(words_of(name))))


def names_identifier(name: str) -> bool:
    """Whether it says that a column of words holds names, addresses or codes."""
    return bool(_IDENTIFIERS & {*words_of(name)}) and not names_text(name)
