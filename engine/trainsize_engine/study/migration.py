"""Rewrite the JSON of format 1 as the trees of format 2.

Format 1 wrapped each value in an object that named a class under "$". It kept no answers.
"""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

Tree = dict[str, Any]
Fetch = Callable[[Tree], Any]

_QUESTIONS = {
    "SizingSettings": "rows-needed",
    "SweepSettings": "representative-size",
    "CollectingSettings": "collecting",
    "PopulationSettings": "simulated-population",
    "ForecastSettings": "forecast",
    "AccuracyPlan": "plan-accuracy",
    "DiagnosticPlan": "plan-diagnostic",
    "DifferencePlan": "plan-difference",
    "ModelPlan": "plan-model",
    "SharesPlan": "plan-shares",
    "ComparisonSettings": "comparison",
    "PredictionsSettings": "given-predictions",
    "ScoresSettings": "given-scores",
    "ErrorCounts": "given-errors",
    "MatrixCounts": "given-matrix",
    "DisagreementCounts": "given-disagreements",
}
# Notes quoted cells within their text, which is the first and last group of each pattern.
_QUOTING_NOTES = (
    r"(Skipped .*? the (?:table|header)): (“.*”)(\.)",
    r"(In .*, what is not a \w+) \((“.*”)\)( counts .*)",
    r"(In .* were merged), such as (“.*”)(\.)",
    r"(Dates in “.*”), such as (“.*”),( can be read .*)",
    r"(In “.*”,) (“.*” can be read in two ways, and was read as \S+)\.( Which .*)",
)


def migrated(node: Any, fetch: Fetch) -> Any:
    """`fetch` gives the array for a reference."""
    if isinstance(node, list):
        return [migrated(item, fetch) for item in node]
    if not isinstance(node, dict):
        return node
    tree = {key: migrated(item, fetch) for key, item in node.items() if key != "$"}
    match node["$"]:
        case _ if list(tree) == ["value"]:
            return tree["value"]
        case "map":
            return dict(tree["items"])
        case "array":
            return fetch(tree)
        case "Note":
            found = (re.fullmatch(pattern, tree["text"]) for pattern in _QUOTING_NOTES)
            if match := next(filter(None, found), None):
                text = (match[1] + match[3]).replace(", Which is", ", which is")
                return tree | {"text": text, "example": match[2]}
        case "SizingSettings":
            return tree | {"goal": tree["goal"] or {}, "pilot": tree["goal"] is not None}
        case "Sizing":
            del tree["outlook"]
        case "ScoresSettings":
            return tree | {"rows_are": "data-sets"}
        case "Predicted":
            del tree["label"], tree["colour"]
            tree["probabilities"] = tree.pop("shares")
        case "Evaluation":
            settings = tree["settings"]
            own = settings if "splitting" in settings else None
            return tree | {"inference": settings["inference"], "settings": own}
        case "Run":
            question = _QUESTIONS[node["settings"]["$"]]
            answer: Tree = {"cards": [], "summary": {}}
            return tree | {"question": question, "answer": answer, "is_read_anew": True}
    return tree


def fingerprint(dataset: Tree) -> str:
    """What the runs of format 1 carry if they were made on this migrated data set."""
    table, classes = dataset["table"], dataset["classes"]
    if classes:
        codes = classes["codes"]["flat"].to_numpy()
        counts = np.bincount(codes[codes >= 0], minlength=len(classes["names"]))
        classes = classes["names"], counts.tolist(), classes["positive"]
    state = (
        table["checksum"],
        list(table["options"].values()),
        [(c["name"], c["kind"], dataset["roles"][c["name"]]) for c in table["columns"]],
        classes,
        sorted(dataset["choices"]["merged"].items()),
        dataset["copies"],
    )
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()
