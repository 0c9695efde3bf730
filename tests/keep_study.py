"""Write the sample study of the present format version: `python -m tests.keep_study`."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path

from tests.studies import awkward_frame, every_kind
from trainsize_engine.core.jobs import finish
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.questions.cards import cards_of
from trainsize_engine.study.encoding import known_types
from trainsize_engine.study.file import FORMAT_VERSION, save_study

KEPT = Path(__file__).parent / "saved"


def stored_types():
    return {
        name: [f.name for f in fields(kind)]
        if is_dataclass(kind)
        else [each.value for each in kind]
        for name, kind in sorted(known_types().items())
    }


if __name__ == "__main__":
    path = KEPT / f"version-{FORMAT_VERSION}.trainsize"
    if path.exists():
        raise SystemExit(f"{path.name} is released, and must stay as it is.")
    with LocalWorkers() as workers:
        study = every_kind(awkward_frame(), workers)
    finish(save_study(study, path))
    headlines = [cards_of(run.result)[0].title for run in study.runs]
    path.with_suffix(".json").write_text(json.dumps(headlines, indent=0) + "\n")
    lines = ",\n".join(f'  "{name}": {json.dumps(parts)}' for name, parts in stored_types().items())
    (KEPT / "types.json").write_text(f"{{\n{lines}\n}}\n")
