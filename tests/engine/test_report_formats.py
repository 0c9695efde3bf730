"""Reports that are fit to hand in, and commands that work in every terminal."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter

import docx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables import mixed
from trainsize_engine.commands.shell import command_line, quoted_arguments

ODD = "=<b>a/b\x07 [c]*"
PROGRAM = "import sys; from trainsize_engine.cli.main import main; sys.exit(main())"


@pytest.fixture
def report(cli, saved, tmp_path):
    frame = mixed(400).rename(columns={"x1": ODD})
    cli("evaluate", saved(frame), "--save", study := tmp_path / "s.trainsize")

    def write(suffix):
        cli("report", study, "--report", path := tmp_path / f"report{suffix}")
        return path

    return write


def test_word_has_real_tables_and_figures_each_with_its_number(report):
    document = docx.Document(report(".docx"))
    captions = [
        "".join(p._p.xpath(".//w:t/text()"))
        for p in document.paragraphs
        if p.style.name == "Caption"
    ]
    continued = sum(text.endswith(", continued") for text in captions)
    for kind, count in (
        ("Figure", len(document.inline_shapes)),
        ("Table", len(document.tables) - continued),
    ):
        numbers = [
            int(found[1]) for text in captions if (found := re.match(rf"{kind} (\d+)\. \S", text))
        ]
        assert numbers == [*range(1, count + 1)] and count > 3
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert {"Logistic regression", ODD.replace("\x07", " ")} <= cells
    said = Counter(p.text for p in document.paragraphs if p.style.name == "Normal" and p.text)
    assert said.most_common(1)[0][1] == 1
    assert not any("automatic" in text or "Share to test on" in cells for text in said)
    assert not document.core_properties.author
    links, marks = (
        document.element.xpath(f"//w:{path}")
        for path in ("hyperlink/@w:anchor", "bookmarkStart/@w:name")
    )
    assert links == marks and len(links) > 3
    (command,) = (p.text for p in document.paragraphs if p.text.startswith("trainsize-cli"))
    assert max(map(len, re.split(" {2,}", command))) < 85


def test_the_web_page_has_contents_that_lead_to_every_heading(report):
    page = report(".html").read_text("utf-8")
    assert re.findall(r'href="#(\w+)"', page) == re.findall(r'<h[23] id="(\w+)"', page) != []
    assert page.count("<table>") == page.count("<caption>Table ") > 3
    assert page.count("<img") == page.count("<figcaption>Figure ") > 3


def test_the_workbook_has_a_sheet_for_each_topic_and_the_methods(report):
    book = openpyxl.load_workbook(report(".xlsx"))
    assert {"1 Answer", "1 Confusion matrix", "1 Which columns matter", "Limits"} <= {
        *book.sheetnames
    }
    assert any("10-fold" in str(cell.value) for cell in book["Methods"]["A"])
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]


@given(st.lists(st.text(st.characters(codec="utf-8")), max_size=4))
def test_a_posix_shell_gets_the_arguments_back(arguments):
    assert shlex.split(command_line(arguments, "linux")) == arguments
    parts = quoted_arguments(command_line(arguments, "linux"))
    assert [shlex.split(part) for part in parts] == [[argument] for argument in arguments]


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_usual_names_are_quoted_alike_everywhere(platform):
    line = command_line(["size", "my data (2).csv", "--ignore=a&b,it's", "--seed=1"], platform)
    assert line == 'size "my data (2).csv" "--ignore=a&b,it\'s" --seed=1'


def test_this_systems_shell_gets_the_arguments_back():
    arguments = ["a b.csv", "--use=x|y", 'say "no"', "it's", "C:\\my files\\", "50%"]
    program = [sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))"]
    done = subprocess.run(
        command_line(program + arguments), shell=True, capture_output=True, text=True
    )
    assert done.stdout.strip() == ascii(arguments)


def run_program(*arguments, **settings):
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, check=True, env=os.environ | settings
    ).stdout


def test_redirected_output_is_utf8_whatever_the_code_page(saved):
    output = run_program("size", saved(mixed(300)), "--no-target", PYTHONIOENCODING="cp1252")
    assert "χ²" in output.decode()


@pytest.mark.parametrize("command", ["size", "evaluate"])
def test_the_default_answer_does_without_openmp(command, saved, tmp_path):
    (folder := tmp_path / "broken").mkdir()
    (folder / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    path = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    output = run_program(command, saved(mixed(600)), PYTHONPATH=path).decode()
    assert re.match("Collect|About|At least|Use ", output) and "OpenMP" in output


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_dates_are_read_by_a_program_that_started_without_pandas(suffix, tmp_path):
    days = pd.date_range("2024-01-01", periods=60, tz="Europe/Paris", unit="ns")
    frame = mixed(60).assign(zoned=days, plain=days.tz_localize(None), wait=days - days[0])
    (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path := tmp_path / f"t{suffix}")
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, "inspect", path, "--json"], capture_output=True, check=True
    )
    kinds = {column["name"]: column["kind"] for column in json.loads(done.stdout)["columns"]}
    assert kinds["zoned"] == kinds["plain"] == "date"
