"""Write an ONNX graph step by step, with matrix products in 8-bit integers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

from trainsize_engine.core.arrays import Floats, Ints

_RUNTIME = "com.microsoft"
_RUNTIME_OPERATORS = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_TINY = np.float32(1e-12)
_LOWEST_GELU = np.float32(-0.17)
_ROTATION = (hadamard(16) / 4).astype(np.float32)


@dataclass(frozen=True)
class Rounded:
    """Rows as bytes: a value is (byte − zero) × its row's step + offset."""

    levels: str
    steps: str
    zero: int = 0
    offset: float = 0
    rotated: bool = False


class Graph:
    """Values go by name, and are matrices with a row for each token.

    Each row is rounded on its own scale, so no row's result depends on the rest of its batch.
    """

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a step, and return the name of its result. Inputs are names or constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"value{len(self._nodes)}"
        domain = _RUNTIME if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def rounded(self, rows: str) -> Rounded:
        steps = self._steps(self.add("Abs", rows), 127)
        zeros = self.add("Expand", np.uint8(128), self.add("Shape", steps))
        return Rounded(self.add("QuantizeLinear", rows, steps, zeros, axis=0), steps, zero=128)

    def rounded_evenly(self, rows: str) -> Rounded:
        """A few columns of normalised rows are huge, and would make the steps coarse for all.

        A rotation spreads them over their neighbours (Ashkboos and others, 2024, QuaRot).
        """
        turned = self.add("MatMul", self.add("Reshape", rows, [-1, len(_ROTATION)]), _ROTATION)
        rounded = self.rounded(self.add("Reshape", turned, self.add("Shape", rows)))
        return replace(rounded, rotated=True)

    def rounded_gelu(self, rows: str, bias: Floats) -> Rounded:
        """GELU is hardly ever negative, so counting from its lowest value gains a bit."""
        raised = self.add("Sub", self.add("BiasGelu", rows, bias), _LOWEST_GELU)
        steps = self._steps(raised, 255)
        levels = self.add("QuantizeLinear", raised, steps, axis=0)
        return Rounded(levels, steps, offset=float(_LOWEST_GELU))

    def product(self, rows: Rounded, weight: Floats, bias: Floats | None = None) -> str:
        """rows × weightᵀ + bias. Rows with an offset need a bias, which takes it up."""
        if rows.rotated:
            weight = (weight.reshape(-1, len(_ROTATION)) @ _ROTATION).reshape(weight.shape)
        levels, steps = rounded_weights(weight)
        whole = self.add(
            "MatMulIntegerToFloat", rows.levels, levels.T, np.float32(1), steps, np.uint8(rows.zero)
        )
        scaled = self.add("Mul", whole, self.add("Unsqueeze", rows.steps, [1]))
        if bias is None:
            return scaled
        return self.add("Add", scaled, bias + rows.offset * steps * levels.sum(1, np.float32))

    def serialised(self, source: str, result: str) -> bytes:
        ends = [
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, None)] for n in (source, result)
        ]
        graph = helper.make_graph(self._nodes, "embedding", ends[0], ends[1], self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=versions)
        return bytes(model.SerializeToString())

    def _steps(self, sizes: str, levels: int) -> str:
        largest = self.add("Max", self.add("ReduceMax", sizes, [1], keepdims=0), _TINY)
        return self.add("Div", largest, np.float32(levels))

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def rounded_weights(weight: Floats) -> tuple[Ints, Floats]:
    """Signed bytes, and the step of each output's row.

    AVX2 adds the products of two neighbouring weights in 16 bits. With inputs up to 255 that
    overflows unless the two sum to 128 at most, so the step is as fine as that allows.
    """
    pairs = np.abs(weight[:, 0::2] + weight[:, 1::2]).max(1)
    steps = np.maximum(np.maximum(pairs, np.abs(weight).max(1)) / 127, _TINY)
    return np.rint(weight / steps[:, None]).astype(np.int8), steps
