"""The docs' commands run, and their links lead somewhere."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from tests.tables import mixed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text("utf-8") for page in PAGES)


def test_every_command_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    mixed(1500).to_csv("data.csv", index=False)
    Path("curve.csv").write_text("size,score\n100,0.7\n200,0.75\n400,0.78\n")
    pd.DataFrame(rng.choice(["x", "y"], (80, 3)), columns=["truth", "a", "b"]).to_csv(
        "predictions.csv"
    )
    pd.DataFrame(rng.random((12, 2)), columns=["a", "b"]).to_csv("scores.csv")
    commands = re.findall(r"(?m)^    trainsize-cli (.*)", TEXT)
    assert len(commands) > 15
    for command in commands:
        assert cli(*shlex.split(command)).strip(), command
    assert all(Path(name).exists() for name in ("sample.csv", "report.html"))


def test_links_and_named_files_exist():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https://)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
    for path in re.findall(r"\b(?:tests|resources)/[\w/]+\.\w+", TEXT):
        assert (ROOT / path).exists(), path
    for module in set(re.findall(r"python -m (tests[\w.]+)", TEXT)):
        assert import_module(module).__doc__
    contents = (ROOT / "docs" / "README.md").read_text("utf-8")
    assert all(page.name in contents for page in PAGES if page.name != "README.md")
