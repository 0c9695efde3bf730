import stat
import subprocess
import sys
from pathlib import Path

import pypdf
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.conftest import card
from tests.studies import AWKWARD
from tests.tables import dataset_of, mixed
from trainsize_engine.core.jobs import finish
from trainsize_engine.questions.representative_size.run import sweep
from trainsize_engine.questions.representative_size.settings import SweepSettings
from trainsize_engine.study.record import OUT_OF_DATE, READ_ANEW


def test_closing_asks_first_and_the_saved_study_opens_without_its_file(start):
    user = start()
    user.size_quickly()
    headline = card(user.window.sizing).title
    assert not user.window.close()
    user.press("Cancel", user.window.studies.prompt)
    assert user.window.isVisible()
    user.window.close()
    path = user.will_save("work.trainsize")
    user.press("Save", user.window.studies.prompt)
    user.wait(lambda: not user.window.isVisible())

    (user.folder / "table.csv").unlink()
    later = start()
    later.press("work.trainsize")
    tab = later.window.sizing
    assert (tab.isVisible(), card(tab).title, tab.status_of(tab.question)) == (True, headline, "")
    assert tab.form.field("curves.models").value() == ("logistic", "naive-bayes")
    assert later.window.workspace.study_path == path
    saved = tab.run
    later.press("Run again")
    assert (later.window.workspace.runs, card(tab).title) == ([saved, tab.run], headline)


def test_every_kind_of_saved_run_can_be_shown(user):
    user.open(Path(__file__).parents[1] / "saved" / "version-1.trainsize")
    shown = 0
    for index, tab in enumerate(user.window.analyses, 1):
        user.window.tabs.setCurrentIndex(index)
        for question, run in list(tab.shown.items()):
            tab.ask(question)
            assert card(tab) is run.answer.cards[0]
            assert tab.status.text() == READ_ANEW
            shown += 1
    assert shown == len(user.window.workspace.runs) == 16
    assert not user.window.workspace.is_changed


def test_earlier_runs_can_be_drawn_over_and_reopened(user):
    user.size_quickly()
    tab = user.window.sizing
    first = tab.run
    user.type(tab.form.field("curves.seed"), "5")
    user.press("Run again")
    user.click("Earlier runs")
    user.click("Draw over")
    assert card(tab, "curves").chart.series[-1].label == "Earlier: Naive Bayes"
    user.click("Reopen")
    assert (tab.run, tab.form.field("curves.seed").value(), tab.status.text()) == (first, 0, "")
    assert len(card(tab, "curves").chart.series) == 2


def test_a_report_with_a_title_without_a_part_and_marked_out_of_date(user):
    user.size_quickly()
    user.choose(user.window.sizing.form.field("curves.metric"), "F-score")
    user.click("Export report…")
    dialog = user.window.studies.dialog
    user.qtbot.keyClicks(dialog.title, "Grant 7")
    dialog.parts[0, "sweep"].setCheckState(0, Qt.CheckState.Unchecked)
    path = user.will_save("report", "PDF document (*.pdf)")
    user.press("Export…", dialog)
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(path.with_suffix(".pdf")).pages)
    assert text.startswith("Grant 7")
    assert "Out of date" in text
    assert "How models improve" in text
    assert "Spread of χ²" not in text
    assert user.window.notice.text() == "Saved “report.pdf”"


def test_copies_are_tables_and_pictures_with_text_as_text(user):
    frame = mixed(300)
    user.open(frame.assign(label=frame.label.map({"class 0": AWKWARD[0], "class 1": AWKWARD[1]})))
    user.press("Which classifier is better?")
    tab, clipboard = user.window.comparison, QApplication.clipboard()
    user.choose(tab.form.field("metric"), "F-score")
    user.copy(tab.cards.views["matrix"], "Copy table")
    markup, text = clipboard.mimeData().html(), clipboard.text()
    assert markup.count("<tr>") == 4
    assert "&lt;b&gt;bold" in markup
    assert "\n'=1+1\t" in text
    assert OUT_OF_DATE in text
    user.press(tab.cards.views["matrix"].details.heading)
    user.copy(tab.cards.views["roc"], "Copy picture")
    assert clipboard.image().width() == 1950
    clipboard.clear()
    path = user.will_save("p.csv")
    user.press("Save predictions…")
    assert path.read_text("utf-8-sig").count("Out of date") == 600


def test_a_place_that_cannot_be_written_is_reported_and_the_work_stays_unsaved(user):
    user.size_quickly()
    user.will_save("gone/work.trainsize")
    user.window.studies.save()
    user.settle()
    assert "was not saved" in user.window.banner.text()
    assert user.window.isWindowModified()


KILLED_DURING_A_SWEEP = """
import sys
from PySide6.QtCore import QTimer
from trainsize_engine.questions.representative_size.run import SweepSettings
from trainsize_gui import launch, window, worker

iterate = worker.Worker._iterate

def hang_half_way(self, job):
    def slowed():
        for update in job:
            yield update
            while update.message == "Drawing samples" and update.fraction > 0.5:
                self.msleep(20)
                yield update
    return iterate(self, slowed())

def begin(self):
    if not self.workspace.dataset:
        return QTimer.singleShot(20, lambda: begin(self))
    settings = SweepSettings(samples=50)
    question = self.sizing.picker.question_for(settings)
    self.sizing.picker.form(question).show_settings(settings)
    def run(worker_self, job):
        is_analysis = worker_self._present.__name__ == "end"
        return (hang_half_way if is_analysis else iterate)(worker_self, job)
    worker.Worker._iterate = run
    def tell(outcome):  # on a busy machine, the first copy may come before the first point
        if any(run.result.main.simulated[0] > 0 for run in outcome.result.runs):
            print("kept", flush=True)
    self.studies.recovery.runner.ended.connect(tell)
    self.answer(question)

window.Window.warm_up = begin
window.Window.on_uncaught = lambda self, *error: print(error, flush=True)
launch.main()
"""


def test_after_a_kill_the_work_is_offered_back_and_the_sweep_ends_the_same(
    start, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    mixed(3000).to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-c", KILLED_DURING_A_SWEEP, tmp_path / "t.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            assert program.stdout.readline() == "kept\n"
            other = start()
            other.window.opener.offer_recovery()
            assert not other.window.opener.offer.text()  # its program still runs
        finally:
            program.kill()
    copies = list((tmp_path / "data").rglob("*.trainsize"))
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (*copies, copies[0].parent)}
    assert modes == {0o600, 0o700} or sys.platform == "win32"  # where the folder's rights pass down

    user = start()
    user.window.opener.offer_recovery()
    user.press("Recover it")
    tab = user.window.sizing
    assert 0 < sum(row[2] != "" for row in card(tab, "sweep").table.rows) < 40
    user.press("Continue")
    whole = finish(sweep(dataset_of(tmp_path / "t.csv"), SweepSettings(samples=50)))
    assert tab.run.result.main.simulated.tolist() == whole.main.simulated.tolist()
    user.window.close()
    user.press("Don't save")
    user.wait(lambda: not list((tmp_path / "data").rglob("*.trainsize")))
