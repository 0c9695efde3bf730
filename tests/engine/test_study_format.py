"""A study keeps what was said, whatever happens to the code or to one of its runs."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.test_studies import reopened, rewritten
from tests.keep_study import KEPT, SCHEMA, schema
from tests.studies import EVERY_KIND, plain
from tests.tables import mixed
from trainsize_engine.cards.plain import as_text
from trainsize_engine.cli.summaries import as_json, dataset_summary, study_summary
from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.export.report import build_report
from trainsize_engine.study import record
from trainsize_engine.study.converter import converter
from trainsize_engine.study.file import open_study, save_study

FIRST, SECOND = (KEPT / f"version-{version}.trainsize" for version in (1, 2))


def test_the_released_schema_still_holds():
    """Names and types stay, and what is added to a released class needs a default."""
    released, present = set(SCHEMA.read_text("utf-8").splitlines()), set(schema())
    assert {line for line in released - present if not line.endswith("required")} == set()
    classes = {line.partition(":")[0].rpartition(".")[0] for line in released}
    added = [line for line in present - released if line.endswith("required")]
    assert [line for line in added if line.rpartition(".")[0] in classes] == []


def test_renaming_a_class_and_its_fields_changes_no_file():
    @stored("size score")
    class Before:
        size: int
        score: float

    @stored("size score unit")
    class After:
        rows: int
        accuracy: float
        unit: str = "rows"

    assert converter.structure(converter.unstructure(Before(5, 0.5)), After) == After(5, 0.5)


def test_a_reopened_answer_never_changes(study, tmp_path, monkeypatch):
    finish(save_study(study, path := tmp_path / "s.trainsize"))
    said = plain(build_report(study).sections), study_summary(study)
    monkeypatch.setattr(words, "round_up", lambda rows, digits=2: 53)
    monkeypatch.setattr(record, "present_versions", lambda: {"trainsize": "99"})
    monkeypatch.setattr(Dataset, "fingerprint", "computed in a new way")
    copy = finish(open_study(path))
    assert (plain(build_report(copy).sections), study_summary(copy)) == said
    assert not any(run.is_reusable for run in copy.runs)
    assert copy.runs[1].question.answer(copy.runs[1].result).cards[0].title.startswith("53 rows")


def test_format_1_keeps_its_measurements_marks_and_settings(tmp_path):
    old = json.loads(zipfile.ZipFile(FIRST).read("study.json"))["study"]["runs"]
    study = finish(open_study(FIRST))
    curve = dict(old[0]["result"]["curves"]["by_model"]["items"])["logistic"]["test"]
    assert (
        study.runs[0].result.curves.by_model["logistic"].test.ravel().tolist()
        == curve["flat"]["values"]
    )
    assert [run.settings for run in study.runs[1:7]] == list(EVERY_KIND[1:7])
    assert {run.versions["trainsize"] for run in study.runs} == {"0.1.0"}
    assert plain(reopened(study, tmp_path / "again.trainsize")) == plain(study)

    def move_on(text):
        index = json.loads(text)
        runs = index["study"]["runs"]
        runs[0]["basis"]["fingerprint"], runs[1]["superseded"], runs[2]["stopped"] = (
            "old",
            True,
            True,
        )
        return json.dumps(index)

    marked = finish(open_study(rewritten(FIRST, tmp_path / "marked.trainsize", move_on)))
    marks = [marked.status(run).partition(":")[0] for run in marked.runs]
    assert marks == ["Out of date", "Out of date", "Stopped early", *[""] * 13]


@pytest.mark.parametrize(
    "said",
    [
        "Skipped 1 row of notes or totals below the table: “secret”.",
        "In “x”, what is not a number (“secret” and “b”) counts as missing: row 3.",
        "In “x”, “secret” can be read in two ways, and was read as 7.125. "
        "Which is the decimal mark?",
    ],
)
def test_cells_that_format_1_quoted_stay_out_of_reports(tmp_path, said):
    def quote(text):
        index = json.loads(text)
        index["study"]["dataset"]["notes"][0]["text"] = said
        return json.dumps(index)

    study = finish(open_study(rewritten(FIRST, tmp_path / "t.trainsize", quote)))
    assert "secret" in str(study.dataset.notes[0])
    assert not any(word in as_text(build_report(study).data) for word in ("secret", "7.125"))


@pytest.mark.parametrize(
    ("source", "member", "old", "new"),
    [
        (FIRST, "study.json", '"times": [2.0, 4.0]', '"times": [2.0, 400.0]'),
        (FIRST, "study.json", '{"$": "ForecastSettings"', '{"$": "Popen"'),
        (SECOND, "runs/4/index.json", '"question": "forecast"', '"question": "of tomorrow"'),
        (SECOND, "runs/4/index.json", '"times":', '"a newer setting": 1, "times":'),
        (SECOND, "runs/4/index.json", '{"question"', "{]"),
    ],
)
def test_an_unreadable_run_leaves_the_others_and_stays(tmp_path, cli, source, member, old, new):
    path = rewritten(source, tmp_path / "t.trainsize", lambda text: text.replace(old, new), member)
    study = finish(open_study(path))
    assert (len(study.runs), len(study.unread)) == (15, 1)
    assert "1 run of this study could not be read" in build_report(study).limits[-1]
    assert reopened(study, tmp_path / "again.trainsize").unread == study.unread
    assert new.encode().split(b":")[-1][:6] in study.unread[0]["index.json"]
    assert cli("report", path, "--json")["unread_runs"] == 1


def places(tree):
    items = tree.items() if isinstance(tree, dict) else enumerate(tree[:3])
    for key, item in list(items):
        yield tree, key
        if isinstance(item, dict | list):
            yield from places(item)


def damage(text, rng):
    tree = json.loads(text)
    found = list(places(tree))
    holder, key = found[rng.integers(len(found))]
    other, at = found[rng.integers(len(found))]
    values = [None, -1, 0, 10**12, 0.5, "x", "nan", True, [], {}, json.loads(json.dumps(other[at]))]
    if (choice := rng.integers(len(values) + 1)) == len(values):
        del holder[key]
    else:
        holder[key] = values[choice]
    return json.dumps(tree)


@given(st.sampled_from([FIRST, SECOND]), st.integers(0, 10**6))
def test_a_damaged_study_gives_a_study_or_a_sentence(tmp_path_factory, source, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "fuzzed.trainsize"
    members = [name for name in zipfile.ZipFile(source).namelist() if name.endswith(".json")]
    member = rng.choice(members[:2] if seed % 2 else members)
    rewritten(source, path, lambda text: damage(text, rng), str(member))
    if seed % 5 == 0:
        data = np.frombuffer(source.read_bytes(), np.uint8).copy()
        data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        path.write_bytes(data.tobytes())
    try:
        study = finish(open_study(path))
    except InputError as error:
        assert str(error).endswith(".")
        return
    report = build_report(study, with_rows=True)
    assert as_text([*report.data, *(card for section in report.sections for card in section.cards)])
    assert as_json(study_summary(study) | (dataset_summary(study.dataset) if study.dataset else {}))


def test_a_study_given_as_a_table_keeps_its_choices(cli, tmp_path):
    mixed(200).to_csv(tmp_path / "t.csv", index=False)
    choices = ("--target", "colour", "--ignore", "x1", "--merge", "red,blue", "--positive", "blue")
    saved = cli(
        "inspect",
        tmp_path / "t.csv",
        *choices,
        "--json",
        "--save",
        path := tmp_path / "s.trainsize",
    )

    def inspect(*options):
        found = cli("inspect", path, *options, "--json")
        ignored = [c["name"] for c in found["columns"] if c["role"] == "ignored"]
        return found["target"], list(found["classes"]), ignored

    assert cli("inspect", path, "--json") == saved
    assert inspect("--ignore", "X2") == ("colour", ["blue", "green"], ["x1", "x2"])
    assert inspect("--target", "Colour", "--use", "x1") == ("colour", ["blue", "green"], [])
    assert inspect("--target", "label") == ("label", ["class 0", "class 1"], ["x1"])
    assert inspect("--afresh") == ("label", ["class 0", "class 1"], [])
    assert inspect("--target", "x2", "--cut-at", "0") == ("x2", ["up to 0", "over 0"], ["x1"])
    assert "read already" in cli("inspect", path, "--decimal", ",", status=2)
    found = cli("evaluate", path, "--models", "majority", "--json")
    assert (found["target"], found["positive"]) == ("colour", "blue")


def test_a_report_quotes_no_cell(cli, tmp_path):
    frame = mixed(60).astype({"x1": object})
    frame.loc[5, "x1"] = "Secret stray"
    text = "Secret title\n\n" + frame.to_csv(index=False) + "\nSecret footer\n"
    (tmp_path / "t.csv").write_text(text)
    shown = cli("inspect", tmp_path / "t.csv", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert (shown.count("Secret"), page.count("Secret"), page.count("Skipped 1 row")) == (3, 0, 2)
