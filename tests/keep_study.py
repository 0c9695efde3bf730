"""Release the present study format: `python -m tests.keep_study`.

It writes the format's schema, and a sample study if the version has none.
"""

import json
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from tests.studies import awkward_frame, every_kind
from trainsize_engine.core.jobs import finish
from trainsize_engine.core.stored import stored_names, tagged_kinds
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.questions.registry import BY_TAG
from trainsize_engine.study.file import FORMAT_VERSION, save_study
from trainsize_engine.study.record import Run

KEPT = Path(__file__).parent / "saved"
SCHEMA = KEPT / "schema.txt"


def paths(kind, at):
    """Each stored place and what it may hold. No name from the code appears."""
    kind = getattr(kind, "__value__", kind)
    cls = get_origin(kind) or kind
    if is_dataclass(cls):
        hints, names = get_type_hints(cls), stored_names(cls)
        for each in fields(cls):
            if each.default is each.default_factory is MISSING:
                yield f"{at}.{names[each.name]} is required"
            yield from paths(hints[each.name], f"{at}.{names[each.name]}")
    elif tagged_kinds(cls):
        for tag, own in tagged_kinds(cls).items():
            yield from paths(own, f"{at}({tag})")
    elif isinstance(kind, type) and issubclass(kind, Enum):
        yield from (f"{at}: {each.value!r}" for each in kind)
    elif cls in (tuple, dict):
        yield from paths(get_args(kind)[cls is dict], at + ("[]" if cls is tuple else "{}"))
    elif cls is not np.ndarray and get_args(kind):
        yield from (line for member in get_args(kind) for line in paths(member, at))
    elif not isinstance(kind, TypeVar):
        yield f"{at}: {cls.__name__}"


def schema():
    parts = {"data": Dataset, "run": Run}
    for tag, question in sorted(BY_TAG.items()):
        parts[f"{tag}/settings"] = type(question.defaults)
        known = [name for name, kind in parts.items() if kind == question.result]
        parts |= {} if known else {f"{tag}/result": question.result}
    return list(dict.fromkeys(line for at, kind in parts.items() for line in paths(kind, at)))


if __name__ == "__main__":
    SCHEMA.write_text("\n".join(schema()) + "\n", "utf-8")
    path = KEPT / f"version-{FORMAT_VERSION}.trainsize"
    if not path.exists():
        with LocalWorkers() as workers:
            study = every_kind(awkward_frame(), workers)
        finish(save_study(study, path))
        headlines = [run.answer.cards[0].title for run in study.runs]
        path.with_suffix(".json").write_text(json.dumps(headlines, indent=0) + "\n")
