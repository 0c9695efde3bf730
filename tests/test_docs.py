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


def inner_parts(found):
    return [*found.get("runs", []), *found.get("models", {}).values()]


def test_every_command_runs_and_gives_the_documented_keys(cli, tmp_path, monkeypatch):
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
        arguments = shlex.split(command)
        assert cli(*arguments).strip(), command
        Path("sample (remaining rows).csv").unlink(missing_ok=True)
        found = cli(*arguments, "--json")
        present = {*found, *(key for inner in inner_parts(found) for key in inner)}
        wanted = {"headline", "sentences"} if arguments[0] != "inspect" else set()
        for words, keys in documented_keys():
            if words[0] == arguments[0] and set(words) <= set(arguments):
                wanted |= set(keys)
        if len(found.get("models", "many")) == 1:
            wanted -= {"verdict", "best", "tests", "differences"}
        assert not wanted - present, command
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


def documented_keys():
    """The manual's table of JSON keys, without the values that it lists in brackets."""
    table = (ROOT / "docs" / "command-line.md").read_text("utf-8").partition("## JSON")[2]
    for commands, keys in re.findall(r"(?m)^\| (`.*?) \| (.*) \|$", table):
        for command in re.findall("`(.*?)`", commands):
            yield command.split(), re.findall("`(.*?)`", re.sub(r"\(.*?\)", "", keys))
