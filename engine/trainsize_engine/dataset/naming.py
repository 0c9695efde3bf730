"""What a column's name says about it."""

import re

_TARGETS = (
    {"target", "class", "label", "outcome", "y", "classlabel"},
    {"truth", "actual", "response", "result", "diagnosis", "species", "survived", "churn"},
    {"status", "readmitted", "died", "death", "fraud", "disease", "attrition", "exited"},
)
_IDS = {"id", "uid", "uuid", "guid", "key", "idx", "rownames", "rowid", "mrn"}
_NUMBERINGS = {"no", "nr", "nbr", "num", "number", "index", "row", "code", "name", "unnamed"}
_SUBJECTS = {
    *("subject", "subj", "patient", "participant", "person", "individual", "respondent"),
    *("mouse", "animal", "donor", "speaker", "writer", "user", "customer", "client", "student"),
    *("household", "family", "pid", "mrn"),
}


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    spaced = re.sub(rf"\b({'|'.join(_SUBJECTS)})(id|no)\b", r"\1 \2", spaced)
    return re.findall(r"[^\W_]+", spaced)


def target_rank(name: str) -> int | None:
    """0 for the names that most surely mark a target; None for names that do not."""
    parts = _words(name)
    for rank, known in enumerate(_TARGETS):
        if "".join(parts) in known or (parts[:1] in (["is"], ["true"]) and parts[-1] in known):
            return rank
    # Not "class" or "status": a passenger class or a marital status is an input.
    return len(_TARGETS) if {"target", "label", "outcome"} & set(parts) else None


def is_id_name(name: str) -> bool:
    parts = _words(name)
    return bool(parts) and (
        parts[-1] in _IDS
        or parts[0] in _IDS
        or set(parts) <= _NUMBERINGS | _SUBJECTS | {"record", "case", "sample", "serial", "0"}
    )


def is_subject_name(name: str) -> bool:
    parts = set(_words(name))
    return bool(parts & _SUBJECTS) and parts <= _SUBJECTS | _IDS | _NUMBERINGS
