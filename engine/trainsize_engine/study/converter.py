"""Turn stored classes into trees of JSON values and Arrow arrays, and back.

What is made follows from the annotations alone. Reading never imports, evaluates or unpickles
anything that a file names.
"""

import math
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from inspect import isabstract
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np
import pyarrow as pa
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from trainsize_engine.cards.card import Cell, Number
from trainsize_engine.core.stored import stored_names, tagged_kinds

# A key that this version does not know would be lost on saving, so it makes its part unreadable.
converter = Converter(forbid_extra_keys=True, detailed_validation=False)


def _with_stored_names(make: Callable[..., Any]) -> Callable[[Any], Any]:
    def hook(kind: Any) -> Any:
        names = stored_names(get_origin(kind) or kind)
        return make(kind, converter, **{own: override(rename=name) for own, name in names.items()})

    return hook


def _is_record(kind: Any) -> bool:
    return is_dataclass(get_origin(kind) or kind)


def _is_one_of(*allowed: Any) -> Callable[[Any], bool]:
    def check(kind: Any) -> bool:
        members = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
        resolved = (getattr(member, "__value__", member) for member in members)
        return NoneType not in members and all((get_origin(m) or m) in allowed for m in resolved)

    return check


def _strictly(*allowed: type) -> Callable[[Any, Any], Any]:
    def hook(value: Any, kind: Any) -> Any:
        if type(value) not in allowed:
            raise TypeError(f"not a {kind.__name__}")
        return kind(value)

    return hook


def _from_arrow(array: pa.Array | pa.ChunkedArray) -> Any:
    if pa.types.is_dictionary(array.type):
        return {"codes": array.indices, "texts": array.dictionary}
    return array


def _to_arrow(tree: Any, kind: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(tree, dict):
        codes, texts = (_to_arrow(tree[name], pa.Array) for name in ("codes", "texts"))
        return pa.DictionaryArray.from_arrays(codes, texts)
    return tree.combine_chunks() if kind is pa.Array or tree.num_chunks == 1 else tree


def _from_numpy(array: Any) -> Any:
    return {"shape": array.shape, "flat": pa.array(np.ascontiguousarray(array).reshape(-1))}


def _to_numpy(tree: Any, kind: Any) -> Any:
    array = tree["flat"].to_numpy().reshape(tree["shape"])
    if array.dtype.kind not in "biuf":
        raise TypeError("not numbers")
    return array


def _from_tagged(value: Any) -> Any:
    return {"is": value._stored_tag} | converter.unstructure(value)


def _to_tagged(tree: Any, base: Any) -> Any:
    own = {key: item for key, item in tree.items() if key != "is"}
    return converter.structure(own, tagged_kinds(base)[tree["is"]])


converter.register_structure_hook_factory(_is_record, _with_stored_names(make_dict_structure_fn))
converter.register_unstructure_hook_factory(
    _is_record, _with_stored_names(make_dict_unstructure_fn)
)
for _kind, _allowed in ((str, [str]), (bool, [bool]), (int, [int]), (float, [float, int, str])):
    converter.register_structure_hook(_kind, _strictly(*_allowed))
converter.register_unstructure_hook(float, lambda v: float(v) if math.isfinite(v) else str(v))
converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
converter.register_unstructure_hook(datetime, datetime.isoformat)
converter.register_structure_hook(
    Cell, lambda cell, _: cell if isinstance(cell, str) else converter.structure(cell, Number)
)
for _check, _write, _read in (
    (_is_one_of(np.ndarray), _from_numpy, _to_numpy),
    (isabstract, _from_tagged, _to_tagged),
    (_is_one_of(pa.Array, pa.ChunkedArray), _from_arrow, _to_arrow),
):
    converter.register_unstructure_hook_func(_check, _write)
    converter.register_structure_hook_func(_check, _read)
