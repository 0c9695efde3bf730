"""Save and open `.trainsize` files, as docs/study-format.md describes them."""

import json
import zipfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import reading, replacing
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.questions.analysis import Settings
from trainsize_engine.questions.comparison.settings import ComparisonSettings
from trainsize_engine.reading.limits import check_bytes, check_shape
from trainsize_engine.study.encoding import Encoder, decode
from trainsize_engine.study.record import Study

SUFFIX = ".trainsize"
FORMAT_VERSION = 1
_FORMAT, _INDEX = "trainsize-study", "study.json"
_VALUES_PER_GROUP = 4_000_000


def is_study(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def chosen_test_file(settings: Settings) -> str | None:
    return settings.splitting.test_file if isinstance(settings, ComparisonSettings) else None


def input_files(study: Study) -> list[Path]:
    """The files that a study was made from, as far as it knows."""
    table = study.dataset.table.path if study.dataset else None
    return [
        Path(name) for name in (table, *(chosen_test_file(r.settings) for r in study.runs)) if name
    ]


def save_study(study: Study, path: Path, private: bool = False) -> Job[None]:
    """If this fails or is stopped, an earlier file of that name stays whole."""
    from pyarrow import parquet

    yield Update(0, "Saving")
    encoder = Encoder()
    index = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "written_by": version("trainsize"),
        "study": encoder.encode(study),
    }
    by_length: dict[int, dict[str, pa.Array]] = defaultdict(dict)
    for at, array in enumerate(encoder.arrays):
        by_length[len(array)][str(at)] = array
    with replacing(path, private) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index, allow_nan=False), zipfile.ZIP_DEFLATED)
        for length, columns in by_length.items():
            table, step = pa.table(columns), max(_VALUES_PER_GROUP // len(columns), 10_000)
            with (
                archive.open(f"arrays/{length}.parquet", "w", force_zip64=True) as member,
                parquet.ParquetWriter(
                    member,
                    table.schema,
                    compression="zstd",
                    use_dictionary=False,
                    write_statistics=False,
                ) as writer,
            ):
                for start in range(0, length, step):
                    yield Update(start / length, "Saving")
                    writer.write_table(table[start : start + step], step)


def open_study(path: Path) -> Job[Study]:
    from pyarrow import parquet

    name = words.quoted(path.name)
    with reading(path), path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            check_bytes(sum(member.file_size for member in archive.infolist()))
            index = json.loads(archive.read(_INDEX))
            _check_version(index, name)
            tables = {}
            members = [member for member in archive.namelist() if member != _INDEX]
            for done, member in enumerate(members):
                yield Update(done / len(members), "Opening the study")
                stored = parquet.ParquetFile(pa.BufferReader(archive.read(member)))
                check_shape(1, 1, stored.metadata.num_rows * stored.metadata.num_columns // 2)
                table = stored.read()
                tables[len(table)] = dict(zip(table.column_names, table.columns, strict=True))
                del stored, table

            def fetch(length: int, column: str) -> pa.Array:
                if isinstance(array := tables[length][column], pa.ChunkedArray):
                    array = tables[length][column] = array.combine_chunks()
                return array

            study = decode(index["study"], fetch)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise damaged_study(path) from error
    if not isinstance(study, Study):
        raise damaged_study(path)
    return study


def damaged_study(path: Path) -> InputError:
    return InputError(
        f"{words.quoted(path.name)} is damaged, or is not a TrainSize study. Open another "
        "copy of it."
    )


def _check_version(index: dict[str, Any], name: str) -> None:
    if index["format"] != _FORMAT:
        raise KeyError("format")
    require(
        index["version"] <= FORMAT_VERSION,
        f"{name} was saved by a newer TrainSize (study format {index['version']}). Update the "
        "program to open it.",
    )
