"""Turn a study's frozen objects into JSON and arrays, and back.

Only the classes that a Study's annotations lead to can be made, and only from their fields.
Reading never imports, evaluates or unpickles anything.
"""

import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa

from trainsize_engine.study.record import Study

_TYPE = "$"
_INLINE = 64  # shorter arrays stand in the JSON


@cache
def known_types() -> dict[str, type]:
    found: dict[str, type] = {}
    waiting: list[Any] = [Study]
    while waiting:
        hint = waiting.pop()
        waiting += get_args(hint)
        if isinstance(hint, type) and (is_dataclass(hint) or issubclass(hint, Enum)):
            if hint.__name__ not in found and is_dataclass(hint):
                waiting += get_type_hints(hint).values()
            assert found.setdefault(hint.__name__, hint) is hint
    return found


class Encoder:
    """`arrays` collects the long arrays, each once."""

    def __init__(self) -> None:
        self.arrays: list[pa.Array] = []
        self._places: dict[tuple[Any, ...], int] = {}

    def encode(self, value: Any) -> Any:
        name = type(value).__name__
        if isinstance(value, Enum):
            return {_TYPE: name, "value": value.value}
        if isinstance(value, float) and not math.isfinite(value):
            return {_TYPE: "float", "value": str(value)}
        if isinstance(value, np.generic):
            return self.encode(value.item())
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple):
            return [*map(self.encode, value)]
        if isinstance(value, dict):
            return {_TYPE: "map", "items": self.encode(tuple(value.items()))}
        if isinstance(value, datetime):
            return {_TYPE: "time", "value": value.isoformat()}
        if isinstance(value, np.ndarray):
            flat = self.encode(pa.array(np.ascontiguousarray(value).reshape(-1)))
            return {_TYPE: "numbers", "shape": value.shape, "flat": flat}
        if isinstance(value, pa.ChunkedArray):
            return self.encode(value.combine_chunks())
        if isinstance(value, pa.DictionaryArray):
            codes, texts = map(self.encode, (value.indices, value.dictionary))
            return {_TYPE: "coded", "codes": codes, "texts": texts}
        if isinstance(value, pa.Array):
            return {_TYPE: "array", "type": str(value.type), **self._contents(value)}
        assert is_dataclass(value) and known_types()[name] is type(value)
        return {_TYPE: name} | {f.name: self.encode(getattr(value, f.name)) for f in fields(value)}

    def _contents(self, array: pa.Array) -> dict[str, Any]:
        if len(array) <= _INLINE:
            return {"values": self.encode(tuple(array.to_pylist()))}
        memory = array.type, array.offset, len(array), array.buffers()[1].address
        if memory not in self._places:
            self._places[memory] = len(self.arrays)
            self.arrays.append(array)
        return {"length": len(array), "column": str(self._places[memory])}


def decode(value: Any, stored: Callable[[int, str], pa.Array]) -> Any:
    """`stored` fetches a long array by its length and its column's name."""
    if isinstance(value, list):
        return tuple(decode(item, stored) for item in value)
    if not isinstance(value, dict):
        return value
    parts = {key: decode(item, stored) for key, item in value.items() if key != _TYPE}
    match value[_TYPE]:
        case "float":
            return float(parts["value"])
        case "map":
            return dict(parts["items"])
        case "time":
            return datetime.fromisoformat(parts["value"])
        case "numbers":
            return parts["flat"].to_numpy(zero_copy_only=False).reshape(parts["shape"])
        case "coded":
            return pa.DictionaryArray.from_arrays(parts["codes"], parts["texts"])
        case "array" if "values" in parts:
            return pa.array(parts["values"], pa.type_for_alias(parts["type"]))
        case "array":
            return stored(parts["length"], parts["column"])
        case name:
            return known_types()[name](**parts)
