"""Write a data frame in each format that TrainSize reads, spelled as the generator likes."""

import re
import struct
import zipfile
from datetime import date

import pandas as pd
import pyreadstat
import xlwt


def write_text(frame, path, rng):
    separator = rng.choice([*",;\t|"])
    text = frame.to_csv(
        index=False,
        sep=separator,
        decimal=rng.choice([*".,"]) if separator != "," else ".",
        na_rep=rng.choice(["", "?", "N/A", "#N/A", "NULL"]),
        quoting=int(rng.integers(2)),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    text = "A title\n\n" * rng.integers(2) + text + "\nA note\n" * rng.integers(2)
    path.write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def write_arff(frame, path, rng):
    def spell(value):
        return "?" if pd.isna(value) else "'" + re.sub(r"(['\\])", r"\\\1", str(value)) + "'"

    lines = ["% made up", "@RELATION r"]
    for name, column in frame.items():
        is_date = isinstance(column.iloc[0], date)
        nominal = "{" + ", ".join(map(spell, column.dropna().unique())) + "}"
        kind = 'date "yyyy-MM-dd"' if is_date else "REAL" if column.dtype == float else nominal
        lines.append(f"@attribute {name}\t{kind}")
    lines.append("@data")
    for row in frame.itertuples(index=False):
        sparse = ", ".join(f"{at} {spell(value)}" for at, value in enumerate(row) if value != 0)
        lines.append(f"{{{sparse}}}" if rng.integers(2) else ",".join(map(spell, row)))
    path.write_text("\n".join(lines), "utf-8")


def write_zip(frame, path, rng):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/data.csv", frame.to_csv(index=False))
        archive.writestr("__MACOSX/._data.csv", b"\0" * 9999)
        archive.writestr("about.txt", "Made up.")


def write_sheet(frame, path, rng):
    frame.to_excel(path, index=False, startrow=rng.integers(4), startcol=rng.integers(3))


def filled_cells(frame):
    for at, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
        yield at, [(column, value) for column, value in enumerate(row) if not pd.isna(value)]


def write_xls(frame, path, rng):
    book, as_date = xlwt.Workbook(), xlwt.easyxf(num_format_str="DD.MM.YYYY")
    sheet = book.add_sheet("Data")
    for row, cells in filled_cells(frame):
        for column, value in cells:
            sheet.write(row, column, value, *([as_date] if isinstance(value, date) else []))
    book.save(str(path))


def write_xlsb(frame, path, rng):
    """The fewest records of [MS-XLSB] that make a workbook. Dates are text."""

    def seven_bits(number):
        return bytes([number] if number < 128 else [number & 127 | 128, number >> 7])

    def record(kind, body=b""):
        return seven_bits(kind) + seven_bits(len(body)) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, len(frame), 0, frame.shape[1] - 1))
    sheet += record(145)
    for row, cells in filled_cells(frame):
        sheet += record(0, struct.pack("<I13x", row))
        for column, value in cells:
            is_number = isinstance(value, float | int)
            body = struct.pack("<d", value) if is_number else wide(str(value))
            sheet += record(5 if is_number else 6, struct.pack("<I4x", column) + body)
    entry = record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("Data"))
    schemas = "http://schemas.openxmlformats.org"

    def link(kind, target):
        return (
            f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="rId1" '
            f'Type="{schemas}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
            "</Relationships>"
        )

    with zipfile.ZipFile(path, "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", link("worksheet", "worksheets/sheet1.bin"))
        book.writestr(
            "xl/workbook.bin", record(131) + record(143) + entry + record(144) + record(132)
        )
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))


WRITERS = {
    "csv": write_text,
    "xlsx": write_sheet,
    "xlsm": write_sheet,
    "xlsb": write_xlsb,
    "xls": write_xls,
    "ods": write_sheet,
    "arff": write_arff,
    "parquet": lambda frame, path, rng: frame.to_parquet(path),
    "sav": lambda frame, path, rng: pyreadstat.write_sav(frame, path),
    "zsav": lambda frame, path, rng: pyreadstat.write_sav(frame, path, compress=True),
    "dta": lambda frame, path, rng: pyreadstat.write_dta(frame, path),
    "old.dta": lambda frame, path, rng: pyreadstat.write_dta(frame, path, version=10),
    "csv.gz": lambda frame, path, rng: frame.to_csv(path, index=False),
    "zip": write_zip,
}
