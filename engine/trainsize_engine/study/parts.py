"""A part of a study file: one folder, with a tree as JSON and its long arrays as Parquet."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.reading.limits import check_shape

INDEX = "index.json"
_INLINE = 64  # shorter arrays stand in the JSON
_VALUES_PER_GROUP = 4_000_000


def write_part(archive: ZipFile, folder: str, tree: Any) -> Job[None]:
    by_length: dict[int, dict[str, Any]] = defaultdict(dict)
    places: dict[object, str] = {}

    def refer(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        reference = {"$": "array", "type": str(array.type)}
        if len(array) <= _INLINE:
            values = array.to_pylist()
            spelled = [str(v) if isinstance(v, float) and not np.isfinite(v) else v for v in values]
            return reference | {"values": spelled}
        # A typed file's cells are its values too, and are written once.
        memory = isinstance(array, pa.Array) and (array.offset, array.buffers()[1].address)
        column = places.setdefault((array.type, len(array), memory or id(array)), str(len(places)))
        by_length[len(array)][column] = array
        return reference | {"length": len(array), "column": column}

    text = json.dumps(tree, default=refer, allow_nan=False)
    archive.writestr(f"{folder}/{INDEX}", text, ZIP_DEFLATED)
    for length, columns in by_length.items():
        table, step = pa.table(columns), max(_VALUES_PER_GROUP // len(columns), 10_000)
        with (
            archive.open(f"{folder}/{length}.parquet", "w", force_zip64=True) as member,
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


def read_part(archive: ZipFile, folder: str) -> Any:
    fetch = array_reader(archive, folder)
    return json.loads(
        archive.read(f"{folder}/{INDEX}"),
        object_hook=lambda node: fetch(node) if node.get("$") == "array" else node,
        parse_constant=str,
    )


def array_reader(archive: ZipFile, folder: str) -> Callable[[dict[str, Any]], pa.ChunkedArray]:
    """A function from an array's reference to the array."""
    tables: dict[int, dict[str, pa.ChunkedArray]] = {}

    def fetch(reference: dict[str, Any]) -> pa.ChunkedArray:
        if "values" in reference:
            kind, values = pa.type_for_alias(reference["type"]), reference["values"]
            return pa.chunked_array(
                [[*map(float, values)] if pa.types.is_floating(kind) else values], kind
            )
        if (length := reference["length"]) not in tables:
            file = parquet.ParquetFile(pa.BufferReader(archive.read(f"{folder}/{length}.parquet")))
            check_shape(1, 1, file.metadata.num_rows * file.metadata.num_columns // 2)
            table = file.read()
            table.validate(full=True)
            tables[length] = dict(zip(table.column_names, table.columns, strict=True))
        return tables[length][reference["column"]]

    return fetch
