import errno
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.keep_study import KEPT
from tests.studies import AWKWARD, EVERY_KIND, plain
from tests.tables import dataset_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.export.report import build_report
from trainsize_engine.export.rows import save_sample
from trainsize_engine.questions.planning.calculators import ValidationPlan
from trainsize_engine.study.file import FORMAT_VERSION, open_study, save_study
from trainsize_engine.study.record import READ_ANEW, Study


def reopened(study, path):
    finish(save_study(study, path))
    return finish(open_study(path))


@settings(max_examples=15)
@given(st.data())
def test_any_study_saved_and_opened_is_itself_and_gives_the_same_report(
    study, tmp_path_factory, data
):
    chosen = data.draw(st.lists(st.sampled_from(study.runs), max_size=5))
    runs = tuple(replace(run, stopped=data.draw(st.booleans())) for run in chosen)
    other = dataset_of(mixed(data.draw(st.integers(5, 200))))
    dataset = data.draw(st.sampled_from([study.dataset, other, None]))
    original = Study(dataset, runs, data.draw(st.text()), data.draw(st.text()))
    copy = reopened(original, tmp_path_factory.getbasetemp() / "any.trainsize")
    assert plain(copy) == plain(original)
    assert plain(build_report(copy)) == plain(build_report(original))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_study_of_every_released_format_opens_whole(version):
    study = finish(open_study(KEPT / f"version-{version}.trainsize"))
    kinds = [type(kind) for kind in EVERY_KIND if not isinstance(kind, ValidationPlan)]
    assert [type(run.settings) for run in study.runs] == kinds
    assert (study.dataset.table.rows, study.dataset.subjects) == (400, 200)
    assert set(study.dataset.classes.names) == set(AWKWARD)
    sections = build_report(study).sections
    assert not any(map(study.status, study.runs))
    assert {section.status for section in sections} == {READ_ANEW if version == 1 else ""}
    # Format 1 kept no answers, and its comparisons' headlines are today's verdicts.
    verdicts = [
        next((card for card in each.cards if card.key == "verdict" and version == 1), each.cards[0])
        for each in sections
    ]
    titles = json.loads((KEPT / f"version-{version}.json").read_text())
    assert [card.title for card in verdicts] == titles


def rewritten(source, path, change, members=".json"):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, change(data.decode()) if name.endswith(members) else data)
    return path


def test_newer_foreign_and_damaged_studies_get_a_message(tmp_path):
    source, path = KEPT / "version-1.trainsize", tmp_path / "t.trainsize"
    assert {Path(name).suffix for name in zipfile.ZipFile(source).namelist()} == {
        ".json",
        ".parquet",
    }
    for change, cause in (
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer TrainSize"),
        (lambda text: text.replace('"distinct"', '"Popen"'), "damaged"),
        (lambda text: text[:-9], "damaged"),
    ):
        with pytest.raises(InputError, match=cause):
            finish(open_study(rewritten(source, path, change)))
    data = source.read_bytes()
    for broken in (
        b"",
        b"a,b\n1,2\n",
        data[: len(data) // 2],
        data[:9000] + b"x" * 50 + data[9050:],
    ):
        path.write_bytes(broken)
        with pytest.raises(InputError, match="damaged"):
            finish(open_study(path))


@pytest.mark.parametrize(
    ("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")]
)
def test_a_failed_save_leaves_the_earlier_file_whole(study, tmp_path, monkeypatch, code, cause):
    def fail(descriptor):
        raise OSError(code, "refused")

    path = tmp_path / "t.trainsize"
    finish(save_study(Study(title="earlier"), path))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=cause):
        finish(save_study(study, path))
    assert finish(open_study(path)).title == "earlier"
    assert list(tmp_path.iterdir()) == [path]


KILLED_WHILE_SAVING = """
import sys
from pathlib import Path
from trainsize_engine.core.jobs import finish
from trainsize_engine.study.file import open_study, save_study

for step, _ in enumerate(save_study(finish(open_study(Path(sys.argv[1]))), Path(sys.argv[2]))):
    if step == 3:
        print("half way", flush=True)
        sys.stdin.read()
"""


def test_a_kill_during_a_save_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "t.trainsize"
    finish(save_study(Study(title="earlier"), path))
    command = [sys.executable, "-c", KILLED_WHILE_SAVING, KEPT / "version-1.trainsize", path]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as saver:
        assert saver.stdout.readline() == "half way\n"
        saver.kill()
    assert finish(open_study(path)).title == "earlier"


def test_a_sample_is_stratified_keeps_subjects_whole_and_spells_values_as_the_file_did(tmp_path):
    people = mixed(300, rare=0.2, gaps=0).assign(
        patient=[f"{n:04}" for n in range(300)], dose="1.50", remark="=1+1"
    )
    frame = pd.concat([people] * 3).assign(x0=stream(0).integers(99, size=900))
    dataset = dataset_of(frame)
    finish(save_sample(dataset, 200, tmp_path / "s.csv"))
    sample, rest = (
        pd.read_csv(tmp_path / name, dtype=str) for name in ("s.csv", "s (remaining rows).csv")
    )
    assert (len(sample), len(rest)) == (201, 699)
    assert not set(sample.patient) & set(rest.patient)
    assert np.mean(sample.label == "class 1") == pytest.approx(0.2, abs=0.02)
    expected = frame.astype(str).assign(remark="'=1+1")
    assert sorted(map(tuple, pd.concat([sample, rest]).values)) == sorted(
        map(tuple, expected.values)
    )


def test_saved_predictions_give_the_reported_scores(cli, tmp_path):
    mixed(300).to_csv(tmp_path / "t.csv", index=False)
    found = cli(
        "evaluate",
        tmp_path / "t.csv",
        "--models",
        "logistic",
        "--folds",
        5,
        "--json",
        "--save-predictions",
        tmp_path / "p.csv",
    )
    saved = pd.read_csv(tmp_path / "p.csv")
    assert saved.row.tolist() == [*range(1, 301)]
    assert saved.truth.tolist() == mixed(300).label.tolist()
    assert (
        np.mean(saved.truth == saved["Logistic regression"])
        == found["models"]["logistic"]["metrics"]["accuracy"]["value"]
    )
