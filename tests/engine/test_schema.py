"""A second file is read through the first one's schema, and never changes it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tests.tables import CASES, contents, dataset_of, mixed, table_of
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.dataset.growth import with_appended_rows
from trainsize_engine.dataset.joining import with_rows_of
from trainsize_engine.dataset.roles import arrange


def joined(folder, first, second, encodings=("utf-8", "utf-8"), **options):
    paths = folder / "first.csv", folder / "second.csv"
    for path, text, encoding in zip(paths, (first, second), encodings, strict=True):
        path.write_bytes(text.encode(encoding))
    return finish(with_rows_of(arrange(table_of(paths[0], **options)), paths[1]))


def added(dataset, rows):
    return [cells[-rows:] for _, _, cells in contents(dataset.table)]


def test_the_decimal_mark_reaches_the_test_file(cli):
    files = CASES / "comma_train.tsv", "--test-file", CASES / "comma_test.tsv"
    found = cli("evaluate", *files, "--decimal", ",", "--models", "logistic", "--json")
    assert found["models"]["logistic"]["metrics"]["accuracy"]["value"] == approx(0.985, abs=0.006)


@pytest.mark.parametrize(
    ("first", "second", "options", "expected"),
    [
        ("x\ty\n1,5\ta\n2,25\tb\n", "x\ty\n1,234\ta\n", {}, "1.234"),
        ("x\ty\n1,234\ta\n2,250\tb\n", "x,y\n2.5,a\n", {"decimal": ","}, "2.5"),
        ("x,y\n12/31/2024,a\n01/02/2024,b\n", "x,y\n03/04/2024,a\n", {}, "2024-03-04"),
        ("x,y\n01/02/2024,a\n", "x,y\n03/04/2024,a\n", {"day_first": False}, "2024-03-04"),
        ("x,y\n007,a\n7,b\n", "x,y\n7,a\n", {}, "7"),
        ("x,y\nRed,a\nblue,b\n", "x,y\nRED,a\nRED,a\nRED,b\n", {}, "Red"),
        ("x,y\nAA,a\nAa,b\naa,b\n", "x,y\naa,a\naa,a\nAa,b\n", {}, "Aa"),
        ("x,y\n,a\n,b\n", "x,y\nred,a\n", {}, "red"),
    ],
)
def test_what_the_second_file_cannot_prove_comes_from_the_first(
    tmp_path, first, second, options, expected
):
    dataset = joined(tmp_path, first, second, **options)
    assert added(dataset, 1)[0] == [expected]
    before = contents(table_of(first, **options))[0][2]
    assert contents(dataset.table)[0][2][: len(before)] == before


@pytest.mark.parametrize("second", ["cp1250", "utf-8"])
def test_the_encoding_reaches_a_file_that_does_not_prove_its_own(tmp_path, second):
    text = "town,y\nŁódź,a\nKraków,b\n"
    dataset = joined(tmp_path, text, text, ("cp1250", second), encoding="cp1250")
    assert dataset.table.columns[0].level_names() == ["Kraków", "Łódź"]


def test_what_is_new_or_unreadable_in_the_second_file_is_said(tmp_path):
    first = "x,colour,y\n1,red,a\n2,blue,b\n"
    notes = " ".join(map(str, joined(tmp_path, first, "x,colour,y\n1,pink,a\nfew,red,b\n").notes))
    assert "“x”, what is not a number counts as missing: row 2" in notes
    assert "“colour”, 1 row has a value that the first table lacks" in notes
    with pytest.raises(InputError, match=r"second.csv.*No value in “x”"):
        joined(tmp_path, first, "x,colour,y\nfew,red,a\n")


@given(st.integers(0, 99), st.integers(2, 4), st.floats(-3, 3))
def test_more_rows_never_move_the_cuts_or_the_positive_class(tmp_path_factory, seed, parts, shift):
    path, frame = tmp_path_factory.getbasetemp() / "cut.csv", mixed(80, seed)
    more = mixed(60, seed + 1).assign(x1=lambda rows: rows.x1 + shift)
    frame.to_csv(path, index=False)
    first = dataset_of(path, "x1", cut_into=parts)
    pd.concat([frame, more]).to_csv(path, index=False)
    grown = finish(with_appended_rows(first))
    more.to_csv(path, index=False)
    for after in (grown, finish(with_rows_of(first, path))):
        assert (after.classes.names, after.roles) == (first.classes.names, first.roles)
        assert after.classes.positive == first.classes.positive
        np.testing.assert_array_equal(after.classes.codes[:80], first.classes.codes)
