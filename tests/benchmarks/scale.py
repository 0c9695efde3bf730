"""Time and peak memory of whole commands at ten times the rows, the columns and the classes.

uv run python -m tests.benchmarks.scale [rows] [columns] [classes] [levels]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

from tests.benchmarks.memory import watching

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
        for shape in (shape for name in sys.argv[1:] or SHAPES for shape in SHAPES[name]):
            write(path := Path(folder, "table.csv"), *shape)
            opening, _ = command("inspect", path)
            sizing, answer = command("size", path)
            print(
                "{:,} rows, {:,} numbers, {} classes, {:,} values:".format(*shape),
                f"inspect {opening}; size {sizing}; {answer['headline']}",
                flush=True,
            )
