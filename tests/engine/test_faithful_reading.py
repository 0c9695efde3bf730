"""No row or value changes without a word, whatever the size of the table."""

import csv
import io
import re
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from pytest import approx

from tests.tables import CASES, contents, dataset_of, mixed, shared, table_of
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.dataset.growth import with_appended_rows
from trainsize_engine.reading.kinds import read_column
from trainsize_engine.reading.readers import delimited
from trainsize_engine.reading.spellings import inert
from trainsize_engine.reading.table import Convention, Kind, ReadOptions


def cells(column):
    return column.texts().to_pylist()


def said(table):
    return " ".join(map(str, [*table.notes, *(n for c in table.columns for n in c.notes)]))


def test_an_unclosed_quote_loses_no_row():
    table = table_of(CASES / "unclosed_quote.csv")
    assert (table.rows, table.columns[0].cell(20)) == (500, '"big one')
    assert "From line 22 on, 1 cell has a quotation mark" in said(table)


def test_messages_with_stray_quotes():
    path = shared("data/sms.tsv")
    table = table_of(path)
    lines = path.read_text("utf-8").splitlines()
    assert table.rows == len(lines) == 5574
    assert cells(table.columns[0]) == [line.partition("\t")[0] for line in lines]


STRAYS = ['"big', 'end"', '"', '"a" b', 'a "b"', '5" disk']


@settings(max_examples=150)
@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.tuples(st.integers(0, 59), st.integers(0, 1), st.sampled_from(STRAYS)), max_size=6),
    st.tuples(*[st.integers(0, 2)] * 3),
)
def test_every_line_is_used_or_counted(separator, ending, strays, extras):
    rows = [
        [["ok", "bent"][at % 2], ["red", "blue", "grey"][at % 3], f"{at}.5"] for at in range(60)
    ]
    for row, column, text in {row: (row, *rest) for row, *rest in strays}.values():
        rows[row][column] = text
    titles, repeats, notes = extras
    header = [["state", "colour", "weight"]]
    lines = [["A title"]] * titles + header + rows[:30] + header * repeats + rows[30:]
    lines += [[]] + [[f"Note {'AB'[at]}"] for at in range(notes)]
    table = table_of(ending.join(map(separator.join, lines)) + ending)
    skipped = sum(map(int, re.findall(r"Skipped (\d+)", said(table))))
    assert (table.rows, skipped) == (60, sum(extras))
    assert [*map(list, zip(*map(cells, table.columns), strict=True))] == rows


@given(st.lists(st.text('ab ,;"\n', min_size=1, max_size=12), min_size=30, max_size=30))
def test_properly_quoted_text_comes_back_as_written(texts):
    out = io.StringIO()
    rows = [[at, f"x{text}x", at % 2] for at, text in enumerate(texts)]
    csv.writer(out).writerows([["n", "text", "class"], *rows])
    assert cells(table_of(out.getvalue()).columns[1]) == [row[1] for row in rows]


def test_a_stray_quote_in_a_watched_file_stops_nothing(tmp_path):
    lines = (CASES / "unclosed_quote.csv").read_text().splitlines(keepends=True)
    (path := tmp_path / "t.csv").write_text("".join(lines[:15]))
    first = dataset_of(path)
    path.write_text("".join(lines))
    assert finish(with_appended_rows(first)).table.rows == 500


SPELLINGS = [
    *("1", "2", "-3", "1.1", "1.10", "1.234", "0.5", ".5", "+4", "1e3", "1E-2", " 7", "8 ", "1,5"),
    *("007", " 007", "0", "123456789013", "-1000000000000000001", "1e39", "inf", "-inf"),
    *("", " ", "NA", "ND", "None", "nAn", "?", "-", "word", "2024-01-02", "12%"),
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(SPELLINGS), min_size=1, max_size=4),
    st.sampled_from([None, ".", ","]),
    st.sampled_from(",;"),
    st.sampled_from([None, Kind.CATEGORY]),
)
def test_how_cells_are_stored_never_changes_how_they_are_read(texts, decimal, separator, kind):
    plain = pa.chunked_array([texts[:1] * 3, texts], pa.string())
    first, second = (
        read_column("x", stored, ReadOptions(separator=separator), Convention(decimal), kind)
        for stored in (plain, plain.combine_chunks().dictionary_encode())
    )
    assert (first.kind, first.notes, first.convention) == (
        second.kind,
        second.notes,
        second.convention,
    )
    np.testing.assert_array_equal(first.values, second.values)
    assert cells(first) == cells(second) == plain.to_pylist()


@pytest.mark.parametrize("repeats", [10, 15_000])
def test_a_large_table_is_read_as_a_small_one(repeats, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1 << 16)
    written = {
        "account": ["123456789013", "123456789014", "5", "6"],
        "code": ["-1000000000000000001", "-1000000000000000002", "-1", "-2"],
        "dose": ["1.50", "ND", "2e3", "0.10"],
        "grade": ["None", "1", "2", "3"],
        "section": ["1.1", "1.10", "1.2", "1.1"],
    }
    frame = pd.DataFrame({name: texts * repeats for name, texts in written.items()})
    table = table_of(frame)
    assert {c.name: cells(c)[-4:] for c in table.columns} == written
    assert table.column("code").distinct == 4
    assert dataset_of(frame, "section").classes.names == ("1.1", "1.10", "1.2")
    assert dataset_of(frame, "grade").classes.names == ("1", "2", "3", "None")


def test_one_number_spelled_in_two_ways_is_one_class():
    frame = pd.DataFrame(
        {"x": range(40), "dose": ["0", "0.5", "0.50", "1", "1.0", "None"] * 6 + ["0"] * 4}
    )
    assert dataset_of(frame, "dose").classes.names == ("0", "0.5", "1")


def test_typed_columns_keep_their_digits_zones_and_categories(tmp_path):
    moments = [datetime(2024, 1, 1, 1, 2, 3, 456000), datetime(2024, 7, 1), None]
    columns = {
        "zoned": pa.array(moments, pa.timestamp("ns", "Europe/Berlin")),
        "local": pa.array(moments, pa.timestamp("us")),
        "account": [123456789013, 5, None],
        "code": [-1000000000000000001, -1000000000000000002, 1],
        "price": pa.array(["1.50", "2.00", None]).cast(pa.decimal128(5, 2)),
        "vowel": pa.array(["hid", "hId", "N/A"]).dictionary_encode(),
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    table = table_of(tmp_path / "t.parquet")
    assert [cells(column) for column in table.columns] == [
        ["2024-01-01 02:02:03.456+01:00", "2024-07-01 02:00:00+02:00", ""],
        ["2024-01-01 01:02:03.456", "2024-07-01", ""],
        ["123456789013", "5", ""],
        ["-1000000000000000001", "-1000000000000000002", "1"],
        ["1.50", "2.00", ""],
        ["hid", "hId", "N/A"],
    ]
    assert table.columns[0].level_names() == table.columns[1].level_names()
    assert [column.distinct for column in table.columns] == [2, 2, 2, 3, 2, 3]


@pytest.mark.parametrize(
    ("name", "column", "labels"),
    [("french_cp1252.csv", "v0", {"été", "élevé"}), ("ticks_utf8.csv", "v0", {"✓", "✗"})],
)
def test_valid_text_is_read_right(name, column, labels):
    assert labels <= set(table_of(CASES / name).column(column).level_names())


def test_a_guessed_encoding_is_asked_about_and_a_proven_one_is_not():
    (doubt,) = [note for note in table_of(CASES / "polish_cp1250.csv").notes if note.asks]
    assert (doubt.asks, "cp1250" in doubt.answers.values()) == ("encoding", True)
    settled = table_of(CASES / "polish_cp1250.csv", encoding="cp1250")
    assert "Łódź" in settled.column("ville").level_names()
    assert not [n for t in (settled, table_of(CASES / "ticks_utf8.csv")) for n in t.notes if n.asks]


@pytest.mark.parametrize("rows", [2, 1_200_000])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, rows, encoding):
    text = "n,name\n" + "1,Smith\n" * rows + "2,Müller\n3,Möller\n"
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert table_of(tmp_path / "t.csv").columns[1].level_names() == ["Möller", "Müller", "Smith"]


@pytest.mark.parametrize(
    "text",
    [
        "n,name\n1,Müller\n2,Möller\n",
        'n, name\n1, "Müller"\n2, "Möller"\n',
        "@relation r\n@attribute name string\n@data\nMüller\nMöller\n",
    ],
)
def test_bytes_outside_the_named_encoding_are_refused(tmp_path, text):
    (tmp_path / "t.txt").write_bytes(text.encode("cp1252"))
    with pytest.raises(InputError, match=r"Line \d is not in the encoding utf-8"):
        table_of(tmp_path / "t.txt", encoding="utf-8")


def test_declared_categories_stay_apart(tmp_path):
    assert dataset_of(CASES / "declared_classes.arff").classes.names == ("hEd", "hId", "hed", "hid")
    frame = pd.DataFrame({"answer": [1, 2, 3, 1]})
    for write, name in ((pyreadstat.write_sav, "t.sav"), (pyreadstat.write_dta, "t.dta")):
        labels = {"answer": {1: "Yes", 2: "YES", 3: "N/A"}}
        write(frame, tmp_path / name, variable_value_labels=labels)
        assert contents(table_of(tmp_path / name))[0][2] == ["Yes", "YES", "N/A", "Yes"]


@pytest.mark.parametrize(
    ("labels", "distinct"),
    [("hid hId hed hEd", 4), ("AA Aa aa BB", 4), ("yes Yes YES no No", 2), ("M m F f", 2)],
)
def test_codes_stay_apart_and_typing_is_merged(labels, distinct):
    frame = pd.DataFrame({"x": range(60), "label": (labels.split() * 20)[:60]})
    assert table_of(frame).columns[1].distinct == distinct


def test_durations_past_a_day():
    assert table_of(CASES / "long_durations.sav").column("dur").values[:3] == approx([1, 25, 50])
    mix = table_of(CASES / "long_durations.xlsx", sheet="s").column("mix")
    assert mix.values == approx([0.4, 0.8, 1.2, 1.6])


def test_an_impossible_date_is_missing_and_named():
    table = table_of(CASES / "one_bad_date.sav")
    assert contents(table)[0][1:] == ("date", ["2020-01-01", "1582-10-14", None])
    assert "impossible date is missing: row 3" in said(table)


def test_merging_finds_classes_as_other_options_do(cli, tmp_path):
    frame = mixed(90).assign(label=["mild", "ill", "well"] * 30)
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    for merge in ("MILD,ill", "mild,ILL"):
        assert cli("inspect", path, "--merge", merge, "--json")["classes"] == {
            "ill": 60,
            "well": 30,
        }
    chained = cli("inspect", path, "--merge", "mild,ill", "--merge", "ill,sick", "--json")
    assert chained["classes"] == {"sick": 60, "well": 30}
    assert "no class “meek”" in cli("inspect", path, "--merge", "meek,ill", status=2)
    assert "no numbers to cut" in cli("inspect", path, "--cut-into", 2, status=2)
    ambiguous = ("inspect", CASES / "declared_classes.arff", "--positive", "HID")
    assert "no class “HID”" in cli(*ambiguous, status=2)


def test_signed_labels_are_no_formulas():
    for label in ("+ve", "-ve", "+/-", "-/-", "++", "+ve control", "-3.5"):
        assert inert(label) == label
    for formula in ("=ve", "+SUM(A1)", "-A1", "+1+1", "@ve", "-cmd|' /C calc'!A0", "+a!b"):
        assert inert(formula) == f"'{formula}"


def test_an_error_of_the_parser_gets_a_sentence(monkeypatch):
    for fault in (pa.ArrowInvalid, pa.ArrowCapacityError):

        def fail(*arguments, fault=fault):
            raise fault("row 7: secret")

        monkeypatch.setattr(delimited.arrow_csv, "read_csv", fail)
        with pytest.raises(InputError, match=r"^(?!.*secret).*CSV\.$"):
            table_of("a,b\n1,2\n")


@pytest.mark.parametrize("version", [114, 117])
def test_an_old_stata_file_names_no_encoding_either(tmp_path, version):
    path = tmp_path / "t.dta"
    pd.DataFrame({"town": ["Köln", "Zürich"]}).to_stata(path, write_index=False, version=version)
    table = table_of(path)
    assert table.column("town").level_names() == ["Köln", "Zürich"]
    assert [note.asks for note in table.notes if note.asks] == ["encoding"]
    path.write_bytes(path.read_bytes().replace("Köl".encode("cp1252"), "ťaž".encode("cp1250")))
    with pytest.raises(InputError, match="spells this word right"):
        table_of(path)
    assert "ťažn" in table_of(path, encoding="cp1250").column("town").level_names()


@pytest.mark.parametrize("town", ["Bonn", "Köln"])
def test_stray_control_characters_make_no_text_binary(town):
    rows = f"{town},a short remark,1\n" * 200 + f"{town},it\x1a\x1a\x1as,2\n" * 60
    assert table_of(f"town,remark,n\n{rows}").column("town").level_names() == [town]
