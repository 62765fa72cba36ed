"""Short float32 vectors as plain values inside kernels: `load`, `store`, arithmetic and a few functions.

The networks' rows are a few dozen numbers long, and Numba's loop vectoriser spends longer entering and
leaving such a loop than inside it. Each lane here follows IEEE 754, with no fused or reordered operation,
so results do not depend on the processor's vector width. All of the low-level machinery is in this file.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
Vector = Any  # For annotations: such values exist only in compiled code.


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], extending.intrinsic(prefer_literal=True)(typer))


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes, self.llvm = lanes, ir.VectorType(ir.FloatType(), lanes)
        super().__init__(f"float32x{lanes}")


extending.register_model(_VectorType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.llvm)
)


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors of the result's type: a number is copied into every lane."""
    llvm, vectors = signature.return_type.llvm, []
    for kind, value in zip(signature.args, values, strict=True):
        if not isinstance(kind, _VectorType):
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(llvm(None), number, cgutils.int32_t(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, llvm.count)(None))
        vectors.append(value)
    return vectors


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        vectors = {kind for kind in (left, right) if not isinstance(kind, types.Number)}
        return vector if len(vectors) == 1 and isinstance(vector := vectors.pop(), _VectorType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_operands(context, builder, signature, values))

    extending.type_callable(operation)(lambda context: result)
    for kinds in (_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType):
        extending.lower_builtin(operation, *kinds)(lower)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: _VectorType) -> Any:
    """Where the lanes begin in a float32 array whose last axis is contiguous."""
    kind = signature.args[0]
    assert kind.dtype == types.float32
    array = context.make_array(kind)(context, builder, values[0])
    indices = cgutils.unpack_tuple(builder, values[1]) if kind.ndim > 1 else [values[1]]
    if context.enable_boundscheck:
        last = [*indices[:-1], builder.add(indices[-1], cgutils.intp_t(vector.lanes - 1))]
        cgutils.get_item_pointer(context, builder, kind, array, last, boundscheck=True)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, vector.llvm.as_pointer())


def loader(lanes: int) -> Callable[..., Vector]:
    """Make `load(array, index)`, which reads `lanes` numbers along the last axis."""
    vector = _VectorType(lanes)

    def load(typing: Any, array: Any, index: Any) -> Any:
        return vector(array, index), lambda context, builder, signature, values: builder.load(
            _address(context, builder, signature, values, vector), align=4, typ=vector.llvm
        )

    return _intrinsic(load)


load = loader(LANES)


@_intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=4)

    return types.void(array, index, vector), lower


@_intrinsic
def clip(typing: Any, vector: Any, low: Any, high: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, low, high = _operands(context, builder, signature, values)
        value = builder.select(builder.fcmp_ordered(">", value, low), value, low)
        return builder.select(builder.fcmp_ordered("<", value, high), value, high)

    return vector(vector, low, high), lower


@_intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        form, name = ir.FunctionType(vector.llvm, [vector.llvm]), f"llvm.sqrt.v{vector.lanes}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, form, name), values)

    return vector(vector), lower


@_intrinsic
def power_of_two(typing: Any, vector: Any) -> Any:
    """Two to the power of whole numbers from -126 to 127, written straight into the exponent's bits."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.VectorType(cgutils.int32_t, vector.lanes)
        biased = builder.add(builder.fptosi(values[0], whole), whole([127] * vector.lanes))
        return builder.bitcast(builder.shl(biased, whole([23] * vector.lanes)), vector.llvm)

    return vector(vector), lower


@_intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, by adding halves."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[0]
        while half := value.type.count // 2:
            lanes = ir.VectorType(cgutils.int32_t, half)
            halves = (lanes(list(range(start, start + half))) for start in (0, half))
            value = builder.fadd(*(builder.shuffle_vector(value, value, which) for which in halves))
        return builder.extract_element(value, cgutils.int32_t(0))

    return types.float32(vector), lower
