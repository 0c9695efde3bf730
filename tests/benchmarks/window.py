"""Time the real window, and the longest stall of its event loop during each piece of work.

uv run python -m tests.benchmarks.window [PART ...]
"""

import gc
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.memory import gigabytes, watching


class Bench:
    def __init__(self, window, folder):
        from PySide6.QtCore import Qt, QTimer

        self.window, self.folder, self.ticks = window, folder, []
        self.timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        self.timer.start()

    def until(self, condition):
        from PySide6.QtCore import QEventLoop

        loop = QEventLoop()
        link = self.timer.timeout.connect(lambda: condition() and loop.quit())
        loop.exec()
        self.timer.disconnect(link)
        return time.perf_counter() - self.ticks[0]

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def settle(self):
        window = self.window
        runners = [window.workspace.loader, *(tab.runner for tab in window.analyses)]
        return self.until(
            lambda: (
                not any(r.is_running for r in runners)
                and not (window.exporter.is_busy or window.workspace.is_embedding)
            )
        )

    @contextmanager
    def timing(self, name):
        self.ticks = [time.perf_counter()]
        yield
        seconds = self.settle()
        self.pause(0.4)
        stall = 1000 * np.diff(self.ticks).max()
        print(f"{name:<48}{seconds:7.2f} s, longest stall {stall:4.0f} ms", flush=True)

    def open(self, name, path):
        self.window.workspace.mark_saved(path, self.window.workspace.changes)
        gc.collect()  # what writing the file has left
        with self.timing(f"open {name}"):
            self.window.opener.open(path)

    def edit(self, tab, path, value):
        tab.form.field(path).set_value(value)
        tab.form.field(path).changed.emit()


def table(bench, name):
    from tests.tables import BENCHMARK_TABLES

    content, path = BENCHMARK_TABLES[name](), bench.folder / f"{name}.csv"
    if isinstance(content, Path):
        path = content
    else:
        content.to_csv(path, index=False)
    bench.open(name, path)


def main_job(bench, name="bank", path=None):
    from trainsize_engine.export.saving import export_report
    from trainsize_engine.study.file import save_study

    window, tab = bench.window, bench.window.sizing
    bench.open(name, path) if path else table(bench, name)

    def has_a_point():
        view = tab.cards.views.get("sweep")
        return view and view.card.chart and np.isfinite(view.card.chart.series[1].y).any()

    def has_a_headline():
        return tab.cards.views["headline"].card.title != "No answer yet"

    with bench.timing("how many rows"), watching(psutil.Process()) as readings:
        window.dataset_tab.panel.button.click()
        first, provisional = bench.until(has_a_point), bench.until(has_a_headline)
        bench.settle()
    print(f"  first point {first:.2f} s, provisional {provisional:.1f} s, {max(readings):.2f} GB:")
    print(f"  {tab.cards.views['headline'].card.title}")
    for path, value in (("curves.within", 0.02), ("sweep.tolerance", 0.01)):
        with bench.timing(f"a new {path}"):
            bench.edit(tab, path, value)
    with bench.timing("which is better"):
        window.dataset_tab.compare_button.click()
    with bench.timing("a new confidence level"):
        bench.edit(window.comparison, "inference.level.confidence", 0.9)
    for suffix in (".pdf", ".docx", ".html", ".xlsx", ".trainsize"):
        path, write = bench.folder / f"out{suffix}", export_report
        write = save_study if suffix == ".trainsize" else write
        with bench.timing(f"export {suffix}"):
            window.exporter.write(path, partial(write, window.studies.study(), path))
    bench.open("the study", path)


def million(bench):
    main_job(bench, "million")
    bench.window.tabs.setCurrentIndex(0)
    bar = bench.window.dataset_tab.rows.verticalScrollBar()
    bench.pause(0.3)
    with bench.timing("scroll through the rows in 100 steps"):
        for place in np.linspace(0, bar.maximum(), 100, dtype=int).tolist():
            bar.setValue(place)
            bench.until(lambda: True)


def untidy(bench):
    from tests.benchmarks.scale import write_untidy

    write_untidy(path := bench.folder / "untidy.csv", 50_000)
    main_job(bench, "50,000 untidy rows", path)


def files(bench):
    from tests.benchmarks.scale import write
    from tests.tables import mixed

    write(path := bench.folder / "wide.csv", 200, 20_000, 2, 8)
    bench.open("20,000 columns", path)
    with bench.timing("the first second of its sizing, and Stop"):
        bench.window.dataset_tab.panel.button.click()
        bench.window.sizing.start()
        bench.pause(1)
        bench.window.sizing.press()
    mixed(50_000).to_excel(path := bench.folder / "book.xlsx", index=False)
    bench.open("a workbook of 50,000 rows", path)


def stopping(bench):
    from trainsize_engine.models.entries import Entry

    table(bench, "bank")
    tab = bench.window.comparison
    bench.window.tabs.setCurrentIndex(2)
    bench.edit(tab, "models", (Entry("svm"),))
    tab.start()
    bench.pause(4)
    with bench.timing("Stop inside a long fit"):
        tab.press()
    bench.edit(tab, "models", tab.question.defaults.models)


def long_sweep(bench):
    from trainsize_engine.questions.representative_size import QUESTIONS

    table(bench, "bank")
    tab = bench.window.sizing
    bench.window.tabs.setCurrentIndex(1)
    tab.ask(QUESTIONS[-1])
    bench.edit(tab, "outlier_thresholds", (0.001,))
    bench.edit(tab, "sizes", tuple(range(1, 10_001)))
    with bench.timing("a sweep of 10,000 points"):
        tab.press()
    first, *_, last = np.array_split(1000 * np.diff(bench.ticks[5:]), 5)
    print(f"  longest stall in its first fifth {first.max():.0f} ms, its last {last.max():.0f} ms")
    bench.edit(tab, "sizes", None)


def many_runs(bench):
    table(bench, "small")
    tab, readings = bench.window.sizing, []
    bench.window.dataset_tab.panel.button.click()
    bench.settle()
    bench.edit(tab, "curves.repeats", 2)
    for seed in range(1, 51):
        bench.edit(tab, "curves.seed", seed)
        tab.press()
        bench.settle()
        readings.append(gigabytes(psutil.Process()))
    print("memory after 10, 30 and 50 runs:", *(f"{gb:.3f} GB" for gb in readings[9::20]))


def contents(bench, name, path):
    """It needs the pretrained model, and embeds whatever is not in the cache."""
    window = bench.window
    with watching(psutil.Process()) as readings:
        window.workspace.mark_saved(path, window.workspace.changes)
        window.opener.open(path)
        with bench.timing(f"open {name}, and embed for a second"):
            bench.until(lambda: window.embedding.runner.is_running)
            bench.pause(1)
            window.embedding.runner.stop()
            stopped = time.perf_counter()
            bench.settle()
            print(f"  Stop took {time.perf_counter() - stopped:.2f} s")
        with bench.timing("embed"):
            window.embedding.ask_again()
        with bench.timing("how many rows"):
            window.dataset_tab.panel.button.click()
        print(f"  {max(readings):.2f} GB so far", flush=True)
        window.visit(window.comparison.question)
        with bench.timing("which is better"):
            window.comparison.start()  # without the question whether to go on with slow models
    titles = (tab.cards.views["headline"].card.title for tab in window.analyses)
    print(f"  {max(readings):.2f} GB:", *titles, sep="\n  ", flush=True)


def write_texts(path):
    """Each joins two of Banking77's that have one class."""
    import pandas as pd

    from tests.tables import SHARED

    bank = pd.read_csv(SHARED / "data" / "banking77.csv").groupby("category")
    first, second = (bank.sample(1299, replace=True, random_state=seed) for seed in (0, 1))
    joined = first.assign(text=first["text"].to_numpy() + " " + second["text"].to_numpy())
    joined.to_csv(path, index=False)


def texts(bench):
    # Apart, so that the memory it takes to make them is not counted as the window's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as maker:
        maker.submit(write_texts, path := bench.folder / "texts.csv").result()
    contents(bench, "100,000 texts", path)


def photographs(bench):
    """TrashNet's, each whole and with its edge cut off, in all eight positions."""
    import zipfile

    from PIL import Image, ImageOps

    from tests.tables import SHARED

    with zipfile.ZipFile(SHARED / "data" / "trashnet.zip") as packed:
        names = (n for n in packed.namelist() if n.endswith(".jpg") and "__MACOSX" not in n)
        for number, name in enumerate(names):
            (folder := bench.folder / "photographs" / Path(name).parent.name).mkdir(
                parents=True, exist_ok=True
            )
            picture = Image.open(packed.open(name))
            for at, part in enumerate([picture, ImageOps.crop(picture, 40)]):
                for turn, own in enumerate([part, *map(part.transpose, Image.Transpose)]):
                    own.save(folder / f"{100_000 * at + 8 * number + turn}.jpg")
    contents(bench, "20,000 photographs", bench.folder / "photographs")


PARTS = (main_job, million, untidy, files, stopping, long_sweep, many_runs)
SLOW_PARTS = (texts, photographs)


def main():
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from trainsize_engine.execution.local import LocalWorkers
    from trainsize_gui.application import prepare
    from trainsize_gui.preferences import Preferences
    from trainsize_gui.window import Window

    prepare(app := QApplication([]))
    with tempfile.TemporaryDirectory() as folder, LocalWorkers() as workers:
        os.environ["TRAINSIZE_DATA"] = folder
        store = QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat)
        window = Window(Preferences(store), workers)
        window.show()
        bench = Bench(window, Path(folder))
        with bench.timing("warm up"):
            window.warm_up()
            bench.pause(3)
        for part in (*PARTS, *SLOW_PARTS):
            if part.__name__ in sys.argv[1:] or (not sys.argv[1:] and part in PARTS):
                part(bench)
        window.stop_work()
        window.studies.recovery.forget()
    app.shutdown()


if __name__ == "__main__":
    main()
