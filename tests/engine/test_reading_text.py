import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import CASES, contents, mixed, shared, table_of
from trainsize_engine.core.errors import InputError
from trainsize_engine.reading import limits
from trainsize_engine.reading.readers import delimited
from trainsize_engine.reading.readers.blocks import Blocks

HEADER = ["weight", "town", "seen", "result"]
ROWS = [
    [
        f"{1000 + 37 * at}.5",
        ["Zürich", "New York", "Köln"][at % 3],
        f"2024-03-{13 + at}",
        "ny"[at % 2],
    ]
    for at in range(12)
]


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


CLEAN = text_of([HEADER, *ROWS])


def respelled(column, spell, **dialect):
    rows = [[spell(cell) if at == column else cell for at, cell in enumerate(row)] for row in ROWS]
    return text_of([HEADER, *rows], **dialect)


def day_month_year(layout):
    return respelled(2, lambda cell: layout.format(*reversed(cell.split("-"))))


SAVED = {
    "semicolons": text_of([HEADER, *ROWS], delimiter=";"),
    "tabs": text_of([HEADER, *ROWS], delimiter="\t"),
    "bars": text_of([HEADER, *ROWS], delimiter="|"),
    "spaces": text_of([HEADER, *ROWS], delimiter=" ").replace('" ', '"    '),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "all quoted and padded": text_of([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace(",", ", "),
    "padded": CLEAN.replace(",", " , "),
    "stray separators": CLEAN.replace("\n", ",,\n"),
    "one stray separator": CLEAN.rstrip() + ",\n",
    "title": "Weights in March\n\n" + CLEAN,
    "export details": "Exported by,the scale\nOn,2024-04-01\nUnit,gram\n\n" + CLEAN,
    "separator line": "sep=;\n" + text_of([HEADER, *ROWS], delimiter=";"),
    "group names": "Measured,Place,,\n" + CLEAN,
    "units": text_of([HEADER, ["(g)", "", "", ""], *ROWS]),
    "one bare unit": text_of([HEADER, ["g", "-", "-", ""], *ROWS]),
    "notes": CLEAN + "\nSource: the scale, read weekly\n",
    "total": CLEAN + "Total,,,12\n",
    "empty rows": CLEAN.replace("y\n", "y\n,,,\n  \n"),
    "at B4": "\n\n\n" + text_of([["", *row] for row in [HEADER, *ROWS]]),
    "two files joined": text_of([HEADER, *ROWS[:5], HEADER, *ROWS[5:]]),
    "decimal comma": respelled(0, lambda cell: cell.replace(".", ","), delimiter=";"),
    "thousands": respelled(0, lambda cell: f"{float(cell):,}"),
    "thousands points": respelled(0, lambda cell: f"{cell[0]}.{cell[1:4]},5", delimiter=";"),
    "thousands spaces": respelled(0, lambda cell: f"{cell[0]}\u00a0{cell[1:4]},5"),
    "currency": respelled(0, lambda cell: f"${float(cell):,.2f}"),
    "percent": respelled(0, lambda cell: f"{cell} %"),
    "unit": respelled(0, lambda cell: f"{cell} kg"),
    "letter case": CLEAN.replace("New York", "NEW YORK", 1),
    "day first": day_month_year("{0}/{1}/{2}"),
    "month first": day_month_year("{1}/{0}/{2}"),
    "dotted date": day_month_year("{0}.{1}.{2}"),
    "short year": day_month_year("{0}/{1}/24"),
    "month name": day_month_year("{0} Mar {2}"),
    "american date": day_month_year("March {0}, {2}"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    assert contents(table_of(text)) == contents(table_of(CLEAN))


def test_the_clean_file_is_read_right():
    weight, town, seen, _ = contents(table_of(CLEAN))
    assert weight[1:] == ("number", [row[0] for row in ROWS])
    assert town[1:] == ("category", [row[1] for row in ROWS])
    assert seen[1:] == ("date", [row[2] for row in ROWS])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    assert contents(table_of(tmp_path / "t.csv")) == contents(table_of(CLEAN))


def test_a_named_encoding(tmp_path):
    (tmp_path / "t.csv").write_bytes("x,город\n1,Омск\n2,Тула\n".encode("cp1251"))
    assert contents(table_of(tmp_path / "t.csv", encoding="cp1251"))[1][2] == ["Омск", "Тула"]


def test_a_table_without_a_header_keeps_its_first_row():
    table = table_of(text_of(ROWS))
    assert not table.has_header
    assert [c[1:] for c in contents(table)] == [c[1:] for c in contents(table_of(CLEAN))]


@pytest.mark.parametrize("names", ["0,1,2,3", "2019,2020,2021,kind", "a,,,kind"])
def test_headers_of_numbers_or_gaps(names):
    table = table_of(names + "\n" + "".join(f"{n % 5},{n}.5,7,{n % 2}\n" for n in range(30)))
    assert table.rows == 30


def test_rows_with_many_gaps_at_either_end_are_data():
    body = "".join(f"{n},{n % 3},{n % 4},{n % 5},{'ab'[n % 2]}\n" for n in range(10))
    assert table_of("v,w,x,y,z\n4,,,,\n" + body + ",,,,a\n7,,,,\n").rows == 13


def test_row_names_without_a_header_cell():
    table = table_of('"x" "y"\n' + "".join(f'"r{n}" {n}.5 {n % 2}\n' for n in range(9)))
    assert [c.name for c in table.columns] == ["Column 1", "x", "y"]


def test_none_and_na_are_values_among_words_and_gaps_among_numbers():
    region, pain = table_of(CASES / "none_and_na_are_categories.csv").columns
    assert (pain.level_names(), pain.missing) == (["Mild", "None", "Severe"], 0)
    assert (region.level_names(), region.missing) == (["AS", "EU", "NA"], 1)
    assert table_of("x,y\n1,a\nNA,b\nNone,a\n2,b\n").columns[0].missing == 2


def test_codes_keep_their_zeros():
    assert table_of("code,y\n007,a\n07,b\n7,a\n").columns[0].level_names() == ["007", "07", "7"]


def test_repeated_names():
    table = table_of(CASES / "duplicate_names.csv")
    assert [c.name for c in table.columns] == ["dose", "dose (2)", "dose_1", "dose.1", "result"]
    assert any("renamed" in note.text for note in table.notes)


def test_decimal_comma():
    assert table_of(CASES / "decimal_comma.csv").columns[0].values.tolist() == [0.25, 1.375, 2.5, 3]


def test_infinity_is_missing_and_its_rows_are_named():
    ratio, big, _ = table_of(CASES / "infinity_and_huge.csv").columns
    assert (ratio.missing, ratio.distinct, big.values.max()) == (2, 4, 1e39)
    assert "rows 2 and 4" in ratio.notes[0].text


def test_a_stray_word_among_measurements_is_named():
    column = table_of("x,y\n" + "".join(f"{n}.5,a\n" for n in range(20)) + "about 3,b\n").columns[0]
    assert (column.kind, column.missing) == ("number", 1)
    assert "about 3" in column.notes[0].example


@pytest.mark.parametrize(
    ("text", "asks", "answer", "value"),
    [
        ("x;y\n1,234;a\n950;b\n", "decimal", ".", "1234"),
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", "day_first", False, "2024-01-02"),
    ],
)
def test_what_can_be_read_two_ways_is_asked(text, asks, answer, value):
    assert [note.asks for note in table_of(text).columns[0].notes] == [asks]
    settled = table_of(text, **{asks: answer})
    assert not settled.columns[0].notes
    assert contents(settled)[0][2][0] == value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b\n", "no rows"),
        (bytes(range(256)) * 20, "binary"),
        (b"a,b,c\n" + b"1,x,2\n" * 9 + b"1,x,y,2\n" + b"1,x,2\n" * 9, "row 10 has more cells"),
        (b"a,b,c\n" + b"1,x,2\n" * 9 + b'1,"x,y,2\n' + b"1,x,2\n" * 9, "row 10 has more cells"),
    ],
)
def test_bad_files_get_a_sentence(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        table_of(tmp_path / "t.csv")


def test_a_missing_file_and_a_folder(tmp_path):
    for path, cause in ((tmp_path / "no.csv", "no file"), (tmp_path, "folder")):
        with pytest.raises(InputError, match=cause):
            table_of(path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="limit of 3"):
        table_of(CLEAN)


def test_reading_in_batches_gives_the_same_table(monkeypatch):
    frame = mixed(6000).assign(code=np.arange(6000) % 9, grade=np.arange(6000) % 4 + 0.5)
    frame = frame.astype({"code": object, "grade": object})
    frame.loc[5000, "code"], frame.loc[5500:, "grade"] = "007", "absent"
    text = "A title\n" + frame.to_csv(index=False).replace("absent\n", "absent,\n", 1) + "The end\n"
    whole = table_of(text)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)
    assert contents(table_of(text)) == contents(whole)
    assert whole.rows == 6000
    assert whole.column("code").distinct == 10


@given(st.binary(max_size=200) | st.text('ab1.,;"\t\n\r -', max_size=80).map(str.encode))
def test_any_bytes_give_a_table_or_a_sentence(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        table = table_of(path)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert {len(column.values) for column in table.columns} == {table.rows}


def test_the_csv_spectrum():
    for path in sorted(shared("formats/csv").glob("*.csv")):
        table = table_of(path)
        rows = [{c.name: c.cell(row) for c in table.columns} for row in range(table.rows)]
        assert rows == json.loads(path.with_suffix(".json").read_text("utf-8")), path.name


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(['"', '"', ",", "\n", "\r\n", "a", "b" * 150])), st.integers(1, 400)
)
def test_blocks_hold_the_rows_of_the_whole_text(pieces, size):
    def rows(size):
        blocks = Blocks("".join(pieces).encode(), size, ",", width=3)
        texts = [io.StringIO(bytes(block).decode(), newline="") for block in blocks]
        return [row for text in texts for row in csv.reader(text, strict=True) if row]

    assert rows(size) == rows(10**6)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_of_many_blocks_reads_like_one_block(ending, monkeypatch):
    frame = mixed(6000).assign(remark=['a, "b"\nc', "5 é", "plain"] * 2000)
    text = frame.to_csv(index=False, lineterminator=ending)
    whole = contents(table_of(text))
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)
    assert len(whole[0][2]) == 6000
    assert contents(table_of(text)) == whole


def test_a_minus_after_the_number_is_its_sign():
    table = table_of("sum,class\n1.50-,a\n20,b\n300-,a\n")
    assert table.columns[0].values.tolist() == [-1.5, 20, -300]
