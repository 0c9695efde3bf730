"""Copies of the data are private, and go with their owner or at the next start."""

import errno
import os
import subprocess
import sys
import tempfile
import time
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

from tests.tables import mixed
from trainsize_engine.execution.local import LocalWorkers

SAVING = """
import sys
from pathlib import Path
from trainsize_engine.core.files import replacing

with replacing(Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""
TRAINING = """
import sys
from trainsize_engine.execution.local import LocalWorkers

workers = LocalWorkers(1)
workers.executor().submit(int).result()
with workers.share([1]):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def started(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    program = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert program.stdout.readline() == "\n"
    return program


def empties(folder):
    deadline = time.monotonic() + 30
    while any(folder.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(folder.iterdir())


def test_a_draft_is_private_and_goes_at_the_first_start_after_a_kill(cli, tmp_path, temporary):
    with started(SAVING, tmp_path / "s.trainsize") as saver:
        (draft,) = tmp_path.glob(".*")
        assert os.name == "nt" or draft.stat().st_mode & 0o777 == 0o600
        cli("plan", "shares")
        assert draft.exists()
        saver.kill()
    cli("plan", "shares")
    assert list(tmp_path.rglob("*")) == [temporary]


def test_workers_delete_the_data_of_a_killed_program(temporary):
    with started(TRAINING) as program:
        (folder,) = temporary.iterdir()
        assert os.name == "nt" or folder.stat().st_mode & 0o777 == 0o700
        program.kill()
    assert empties(temporary)


def test_data_that_cannot_be_deleted_while_mapped_goes_soon_after_its_run(temporary, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError  # as Windows does

    monkeypatch.setattr(Path, "unlink", refuse)
    with LocalWorkers(1) as workers:
        with workers.share(np.arange(9)) as shared:
            assert [pair for done in workers.run(getitem, shared, [4]) for pair in done] == [(4, 4)]
        assert empties(next(temporary.iterdir()))


def test_a_full_temporary_folder_is_named_and_does_not_prevent_saving(cli, tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    mixed(100).to_csv(tmp_path / "t.csv", index=False)
    monkeypatch.setattr("trainsize_engine.cli.run.LocalWorkers", LocalWorkers)
    monkeypatch.setattr(tempfile, "mkdtemp", full)
    assert "temporary files is full" in cli("evaluate", tmp_path / "t.csv", status=2)
    cli("plan", "shares", "--save", tmp_path / "s.trainsize")
    assert "510 rows" in cli("report", tmp_path / "s.trainsize")
