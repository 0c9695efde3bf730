"""Time and peak memory of whole commands at ten times the rows, the columns and the classes.

uv run python -m tests.benchmarks.scale [rows] [columns] [classes] [levels] [untidy]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv

from tests.benchmarks.memory import watching
from tests.tables import mixed

# Rows, columns of numbers, classes, and the values of one category.
SHAPES = {
    "rows": [(1_000_000, 18, 2, 8), (10_000_000, 18, 2, 8)],
    "columns": [(500, 2000, 2, 8), (500, 20_000, 2, 8)],
    "classes": [(20_000, 10, 10, 8), (20_000, 10, 100, 8)],
    "levels": [(500_000, 10, 2, 10_000), (500_000, 10, 2, 100_000)],
}


def write(path, rows, numbers, classes, levels):
    rng = np.random.default_rng(0)
    weights, effects = rng.normal(size=(6, classes)), rng.normal(size=(levels, classes))
    with path.open("wb") as file:
        for start in range(0, rows, 500_000):
            size = min(500_000, rows - start)
            x, shop = rng.normal(size=(numbers, size)).round(4), rng.integers(levels, size=size)
            utility = x[:6].T @ weights + 0.3 * effects[shop] + rng.gumbel(size=(size, classes))
            columns = {f"x{at}": column for at, column in enumerate(x)}
            columns["shop"] = np.char.add("shop ", shop.astype(str))
            columns["label"] = np.char.add("class ", utility.argmax(axis=1).astype(str))
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not start))


def write_untidy(path, rows):
    """A title, semicolons, subjects, dates, limits, gap codes, several choices, and a leak."""
    rng, frame = np.random.default_rng(0), mixed(rows, numbers=8, bent=True)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=rows), "D")
    amounts = rng.lognormal(size=rows).round(2)
    frame = frame.assign(
        patient=[f"P{at}" for at in rng.integers(rows // 3, size=rows)],
        seen=days.strftime("%d/%m/%Y"),
        crp=np.where(amounts < 0.3, "<0,3", np.char.replace(amounts.astype(str), ".", ",")),
        weight=np.where(rng.random(rows) < 0.05, -99, rng.integers(50, 110, rows)),
        signs=rng.choice(["cough", "fever", "cough, fever", "pain", "fever, pain"], rows),
        bill=np.where(frame["label"] == "class 1", amounts, np.nan),
    )
    path.write_text("Clinic export\n\n" + frame.to_csv(sep=";", decimal=",", index=False))


def untidy(folder):
    """From opening to predicting, with a report of the saved study."""
    path, study = Path(folder, "untidy.csv"), Path(folder, "untidy.trainsize")
    for rows in (500, 5000, 50_000, 500_000):
        write_untidy(path, rows)
        steps = (
            ("inspect", path),
            ("size", path, "--target", "label"),
            ("evaluate", path, "--target", "label", "--save", study),
            ("report", study, "--report", study.with_suffix(".pdf")),
            ("predict", study, path, "--out", path.with_stem("predicted")),
        )
        print(f"{rows:,} untidy rows:", *(f"{s[0]} {command(*s)[0]};" for s in steps), flush=True)


def command(*arguments):
    start = time.perf_counter()
    program = Path(sys.executable).with_name("trainsize-cli")
    process = psutil.Popen(
        [program, *arguments, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with watching(process) as readings:
        output = json.loads(process.communicate()[0])
    return f"{time.perf_counter() - start:.1f} s, {max(readings):.2f} GB", output


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if "untidy" in (parts := sys.argv[1:] or [*SHAPES, "untidy"]):
            untidy(folder)
        for shape in (shape for name in parts for shape in SHAPES.get(name, ())):
            write(path := Path(folder, "table.csv"), *shape)
            opening, _ = command("inspect", path)
            sizing, answer = command("size", path)
            print(
                "{:,} rows, {:,} numbers, {} classes, {:,} values:".format(*shape),
                f"inspect {opening}; size {sizing}; {answer['headline']}",
                flush=True,
            )
