import numpy as np
import pandas as pd
import pytest

from tests.tables import CASES, dataset_of, mixed, shared
from trainsize_engine.core.errors import InputError
from trainsize_engine.dataset.dataset import Choices, Role
from trainsize_engine.dataset.roles import arrange, with_role, without_target
from trainsize_engine.features.problem import check_learnable
from trainsize_engine.reading.table import Kind

ROWS = 300
RNG = np.random.default_rng(0)


def named(dataset, role):
    return [column.name for column in dataset.with_role(role)]


def test_ids_and_constants_are_left_out_in_any_order_of_rows():
    frame = mixed(ROWS).assign(
        n=np.arange(ROWS),
        record_id=RNG.choice(10**8, ROWS, replace=False),
        remark=[f"note {n} of many" for n in range(ROWS)],
        site="A",
        income=RNG.choice(10**6, ROWS, replace=False),
    )
    for table in (frame, frame.sort_values("label")):
        dataset = dataset_of(table)
        assert named(dataset, Role.IGNORED) == ["n", "record_id", "site"]
        assert "remark" in named(dataset, Role.FEATURE)
        assert dataset.target.name == "label"


def test_the_user_can_overrule_every_proposal():
    dataset = dataset_of(mixed(ROWS).assign(n=np.arange(ROWS)))
    choices = with_role(with_role(Choices(), "n", Role.FEATURE), "colour", Role.TARGET)
    changed = arrange(dataset.table, choices)
    assert changed.roles["n"] is changed.roles["label"] is Role.FEATURE
    assert changed.classes.names == ("blue", "green", "red")
    assert arrange(dataset.table, without_target(choices)).target is None
    as_category = arrange(dataset.table, Choices(kinds={"n": Kind.CATEGORY}))
    assert as_category.table.column("n").labels is not None
    with pytest.raises(InputError, match="as a number"):
        arrange(dataset.table, Choices(kinds={"colour": Kind.NUMBER}))


def test_a_restated_target_is_left_out_but_a_good_predictor_is_not():
    frame = mixed(ROWS)
    code = (frame.label == "class 1").astype(int)
    frame = frame.assign(
        code=code,
        left_on=np.where(code, RNG.integers(1, 99, ROWS), np.nan),
        nearly=np.where(np.arange(ROWS) % 50, code, 1 - code),
        marker=code + RNG.normal(0, 0.1, ROWS),
    )
    assert named(dataset_of(frame), Role.IGNORED) == ["code", "left_on"]


def test_columns_that_together_give_the_target_away_are_named():
    a, b = RNG.integers(2, size=(2, ROWS))
    frame = pd.DataFrame({"x": RNG.normal(size=ROWS), "a": a, "b": b, "class": 2 * a + b})
    dataset = dataset_of(frame)
    assert named(dataset, Role.IGNORED) == ["a", "b"]
    assert "together with “b”" in dataset.reasons["a"]


@pytest.mark.parametrize(
    ("name", "spell"),
    [("patient", "{0}"), ("PatientID", "P{0}"), ("sample", "{0}_{1}"), ("name", "r_S{0}-v{1}")],
)
def test_subjects_are_found(name, spell):
    ids = [spell.format(300 + row // 6, row % 6) for row in range(ROWS)]
    dataset = dataset_of(mixed(ROWS).assign(**{name: ids}))
    assert (named(dataset, Role.GROUP), dataset.subjects) == ([name], 50)


def test_codes_and_serial_numbers_are_not_subjects():
    frame = mixed(ROWS).assign(
        type_id=np.arange(ROWS) % 6,
        patient_age=RNG.integers(20, 80, ROWS),
        serial=[f"site{n % 12}_{n}" for n in range(ROWS)],
    )
    assert dataset_of(frame).subjects is None


def test_copies_of_rich_rows_stay_together_and_natural_repeats_do_not():
    frame = mixed(ROWS)
    doubled = dataset_of(pd.concat([frame, frame[:40]]))
    assert doubled.copies == 40
    assert (doubled.groups[:40] == doubled.groups[ROWS:]).all()
    assert dataset_of(frame[["colour", "shop", "label"]]).groups is None


def test_rows_without_a_target_are_counted():
    dataset = dataset_of(CASES / "missing_target.csv", target="some_missing")
    assert len(dataset.used_rows) == 4
    assert any("Left out 2 rows" in note.text for note in dataset.notes)


@pytest.mark.parametrize(
    ("content", "target", "cause"),
    [
        (CASES / "missing_target.csv", "all_missing", "is empty"),
        (CASES / "missing_target.csv", "one_class", "only one class"),
        ("x,label\n1,a\n", None, "only one row"),
        (mixed(ROWS).assign(label="same"), None, "only one class"),
        (
            mixed(ROWS).assign(label=[f"c{n}" for n in range(ROWS)]),
            None,
            "different value in every",
        ),
        (mixed(ROWS).round(1), "x1", "Cut it into classes"),
        (mixed(ROWS)[["label"]].assign(id=range(ROWS), same=1), None, "No usable column"),
    ],
)
def test_what_cannot_be_learnt_is_refused(content, target, cause):
    with pytest.raises(InputError, match=cause):
        check_learnable(dataset_of(content, target))


def test_a_measurement_can_be_cut_and_classes_merged():
    cut = dataset_of(mixed(ROWS), "x1", cut_into=3).classes
    assert cut.counts.tolist() == [100, 100, 100]
    merged = dataset_of(mixed(ROWS), "colour", merged={"red": "blue"}, positive="blue").classes
    assert (merged.names, merged.positive) == (("blue", "green"), 0)


@pytest.mark.parametrize(
    ("name", "rows", "target", "classes", "subjects"),
    [
        ("bank-full.csv", 45_211, "y", 2, None),
        ("adult.data", 32_561, "Column 15", 2, None),
        ("agaricus-lepiota.data", 8124, "Column 1", 2, None),
        ("nursery.data", 12_960, "Column 9", 5, None),
        ("car.data", 1728, "Column 7", 4, None),
        ("parkinsons.csv", 195, "status", 2, 32),
    ],
)
def test_public_tables(name, rows, target, classes, subjects):
    dataset = dataset_of(shared(f"data/{name}"))
    found = dataset.table.rows, dataset.target.name, len(dataset.classes.names), dataset.subjects
    assert found == (rows, target, classes, subjects)
