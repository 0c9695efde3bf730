"""Data sets and studies as JSON for scripts."""

import json

from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.question import Summary, plain
from trainsize_engine.study.record import Study


def as_json(summary: Summary) -> str:
    return json.dumps(plain(summary), indent=2, allow_nan=False)


def dataset_summary(dataset: Dataset) -> Summary:
    classes, target = dataset.classes, dataset.target
    return {
        "rows": dataset.table.rows,
        "target": target and target.name,
        "classes": dict(zip(classes.names, classes.counts, strict=True)) if classes else {},
        "subjects": dataset.subjects,
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": dataset.roles[column.name],
                "missing": column.missing,
                "distinct": column.distinct,
            }
            for column in dataset.table.columns
        ],
        "notes": [*filter(None, [dataset.target_fault]), *map(str, dataset.notes)],
    }


def study_summary(study: Study) -> Summary:
    runs = [
        run.answer.summary
        | {"status": study.status(run), "read_anew": run.is_read_anew, "versions": run.versions}
        for run in study.runs
    ]
    return {"runs": runs, "unread_runs": len(study.unread)}
