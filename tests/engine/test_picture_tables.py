import shutil
from pathlib import PurePosixPath

import pandas as pd
import pytest

from tests.pretrained import photograph, picture_folder, publishers_folder
from tests.tables import dataset_of
from trainsize_engine.core.errors import InputError
from trainsize_engine.pretrained.catalogue import PICTURES
from trainsize_engine.reading import limits
from trainsize_engine.reading.picture_folders import _from_paths


def classes_of(dataset):
    return dict(zip(dataset.classes.names, dataset.classes.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    ("layout", "subjects"),
    [
        ("{tint}/{tint}{number}.jpg", None),
        ("my study/{tint}/images/IMG_{number:04}.PNG", None),
        ("{tint}.{number}.webp", None),
        ("{tint}/{tint}_{number}.tif", None),
        ("{tint}/{subject}/{visit}.bmp", 18),
        ("{subject}/{tint}/{visit}.jpeg", 18),
        ("{tint}/{subject}_left_{visit}.jpg", 18),
    ],
)
def test_classes_and_subjects_come_from_folders_and_names(tmp_path, layout, subjects):
    folder = picture_folder(tmp_path / "p", 12, layout)
    for path in (folder, tmp_path / shutil.make_archive(tmp_path / "z", "zip", folder)):
        dataset = dataset_of(path)
        assert classes_of(dataset) == {"blue": 12, "green": 12, "red": 12}
        assert ([c.name for c in dataset.inputs], dataset.subjects) == (["picture"], subjects)


def test_numbered_class_folders_are_classes_and_unsorted_test_pictures_have_none():
    paths = [f"train/{digit}/{at}.png" for digit in range(12) for at in range(3)] + ["test/7.png"]
    found = _from_paths([*map(PurePosixPath, paths)])
    assert (found["class"][::3][:3], found["class"][-1], "subject" in found) == (
        ["0", "1", "2"],
        "",
        False,
    )


def test_unreadable_files_are_counted_and_named(tmp_path):
    folder = picture_folder(tmp_path / "p", 12)
    (folder / "red" / "cut.jpg").write_bytes((folder / "red" / "red1.jpg").read_bytes()[:900])
    (folder / "red" / "words.png").write_text("no picture")
    for name in ("red/phone.heic", "red/._red1.jpg", "Thumbs.db"):
        (folder / name).write_text("x")
    dataset = dataset_of(folder)
    said = " ".join(map(str, dataset.notes))
    assert dataset.table.rows == 36
    assert all(
        part in said
        for part in ("“red/cut.jpg”", "“red/words.png”", "Passed over 1 file", "phone.heic")
    )


def test_what_holds_no_pictures_or_too_many_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no JPEG"):
        dataset_of(tmp_path)
    monkeypatch.setattr(limits, "MAX_PICTURES", 10)
    with pytest.raises(InputError, match="limit of 10 pictures"):
        dataset_of(picture_folder(tmp_path / "p", 4))


def test_copies_and_near_copies_are_counted_and_stay_together(tmp_path):
    folder = picture_folder(tmp_path / "p", 12)
    shutil.copy(folder / "red" / "red1.jpg", folder / "blue" / "again.jpg")
    photograph(2, tint="red").resize((100, 75)).save(folder / "red" / "small.png")
    dataset = dataset_of(folder)
    group = dict(zip(dataset.inputs[0].cells.to_pylist(), dataset.groups, strict=True))
    assert (group["blue/again.jpg"], group["red/small.png"]) == (
        group["red/red1.jpg"],
        group["red/red2.jpg"],
    )
    assert any("Found 2 copies or near-copies" in note.text for note in dataset.notes)


@pytest.mark.parametrize("spelling", ["all/{}", "{}", "C:\\Users\\me\\all\\{}", "ALL/{}"])
def test_a_table_may_name_its_pictures(tmp_path, spelling):
    folder = picture_folder(tmp_path / "p", 12, "all/{subject}{visit}.jpg")
    names = [*sorted(path.name for path in folder.rglob("*.jpg")), "lost.jpg"]
    frame = pd.DataFrame({"image id": map(spelling.format, names), "label": [*"a" * 12, *"b" * 25]})
    frame.to_csv(folder / "labels.csv", index=False)
    for path in (
        folder / "labels.csv",
        folder,
        tmp_path / shutil.make_archive(tmp_path / "z", "zip", folder),
    ):
        dataset = dataset_of(path)
        assert ([c.kind for c in dataset.inputs], classes_of(dataset)) == (
            ["picture"],
            {"a": 12, "b": 24},
        )
        assert any("lost.jpg" in str(note) for note in dataset.notes)


def test_pictures_are_never_sized_on_pixels(cli, tmp_path, models_hub):
    folder = picture_folder(tmp_path / "p", 12)
    for command in ("size", "evaluate"):
        assert "--pretrained" in cli(command, folder, status=2)
    assert cli("inspect", folder, "--json")["rows"] == 36
    assert not models_hub.requests
    mine = publishers_folder(PICTURES, tmp_path / "mine")
    assert cli("size", folder, "--model-folder", mine, "--json")["recommended_rows"]
    assert not models_hub.requests


def test_train_and_test_folders_then_a_study_without_folder_or_model(cli, tmp_path, models_hub):
    folder, study = (
        picture_folder(tmp_path / "p", 20, "{part}/{tint}/{number}.jpg"),
        tmp_path / "s.trainsize",
    )
    found = cli("evaluate", folder, "--pretrained", "--save", study, "--json")
    assert (found["scheme"], found["tested_rows"]) == ("test-folder", 15)
    assert found["expected"]["value"] > 0.9
    new = picture_folder(tmp_path / "new", 2, "{subject}{visit}.png", first=50)
    cli("predict", study, new, "--out", tmp_path / "o.csv")
    out = pd.read_csv(tmp_path / "o.csv")
    assert (out["picture"][0], out["predicted"].tolist()[::2]) == (
        "P0250.png",
        ["red", "green", "blue"],
    )
    other = picture_folder(tmp_path / "other", 4, first=70)
    assert cli("evaluate", folder, "--test-file", other, "--json")["tested_rows"] == 12
    for gone in (folder, tmp_path / "cache"):
        shutil.rmtree(gone)
    assert cli("evaluate", study, "--json")["models"] == found["models"]
