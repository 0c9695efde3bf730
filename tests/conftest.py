import ctypes
import os
import runpy
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from trainsize_gui.system import what_is_missing

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if missing := what_is_missing():
    pytest.exit(missing)
if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
    clock = Path(__file__).with_name("wine")
    runpy.run_path(str(clock / "sitecustomize.py"))
    os.environ["PYTHONPATH"] = f"{clock};{os.environ.get('PYTHONPATH', '')}"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def empty_cache(request, monkeypatch, tmp_path):
    """No test sees the models or the embeddings of whoever runs it."""
    if not request.node.get_closest_marker("real_models"):
        monkeypatch.setenv("TRAINSIZE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def models_hub(tmp_path):
    from tests.pretrained import stand_ins

    with stand_ins(tmp_path) as hub:
        yield hub


@pytest.fixture(scope="session")
def workers():
    from trainsize_engine.execution.local import LocalWorkers

    with LocalWorkers(2) as pool:
        yield pool


@pytest.fixture
def cli(capsys, monkeypatch, workers):
    """Run a command in this process. With --json it returns the parsed output."""
    import json
    from contextlib import nullcontext

    from trainsize_engine.cli import run
    from trainsize_engine.cli.main import main

    monkeypatch.setattr(run, "LocalWorkers", lambda count: nullcontext(workers))

    def call(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        out, error = capsys.readouterr()
        if status:
            assert not out
            assert error.count("\n") == 1
            return error
        return json.loads(out) if "--json" in arguments else out

    return call


@pytest.fixture(scope="session")
def study(workers, tmp_path_factory):
    from tests.studies import awkward_frame, every_kind

    path = tmp_path_factory.mktemp("study") / "my table's rows.csv"
    awkward_frame().to_csv(path, index=False)
    return every_kind(path, workers)


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="t.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
