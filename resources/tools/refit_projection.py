"""Fit the networks that give a small table its number, and check them on unseen tables.

    uv run --group refit python resources/tools/refit_projection.py TABLES WORK measure fit follow

TABLES holds the files that pilots/tasks.txt names. `measure` trains models for about an hour of one
core, into the folder WORK, and goes on where it stopped; empty WORK when the default models change.
`fit` replaces trainsize_resources/projection.json, and reports. `follow` simulates a user.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from pilots import fitting
from pilots.checking import report
from pilots.following import report_following
from pilots.measuring import measure, parts_of, path_of
from pilots.populations import Task, tasks
from pilots.samples import samples
from quantile_network import as_lists
from trainsize_resources import resource


def measure_missing(task: Task, parts: list[str], work: Path) -> None:
    paths = {part: path_of(work, task, part) for part in parts}
    if missing := [part for part, path in paths.items() if not path.exists()]:
        frame = task.load()
        for part in missing:
            measure(task, frame, part, paths[part])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="+", choices=["measure", "fit", "follow"])
    asked = parser.parse_args()
    every = list(tasks(asked.tables))
    if "measure" in asked.steps:
        asked.work.mkdir(exist_ok=True)
        for place, task in enumerate(every):
            measure_missing(task, parts_of(place), asked.work)
    found = list(samples(every, asked.work))
    lessons = fitting.lessons_of(found)
    unseen, widening = fitting.cross_fit(lessons, found)
    if "fit" in asked.steps:
        networks = fitting.fit(lessons, np.ones(len(found), bool))
        stored = {"widening": round(widening, 3), "networks": as_lists(networks)}
        text = json.dumps(stored, separators=(",", ":")) + "\n"
        resource("projection.json").write_text(text, "utf-8")
        print(report(found, unseen))
    if "follow" in asked.steps:
        print(report_following(found, unseen))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
