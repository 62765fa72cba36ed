"""The low-level machinery: vectors of bytes for kernels, one lane for each case that a program plays.

`load` gives a vector, which has + - & | ~ == != < > with other vectors and with integers. Sums wrap
round, < and > are signed, and a comparison gives a mask: 255 where it holds and 0 elsewhere. It is all
portable LLVM, which picks the processor's own instructions. None of it can be called from Python.
"""

import itertools
import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Lanes = Any
Rows = NDArray[np.void]
PIECE = 64 if get_host_cpu_features().get("avx512bw") else 32  # A vector is held in pieces of this width.
CACHE_LINE = 64
BYTE, SHORT = ir.IntType(8), ir.IntType(16)
intrinsic: Callable[[Any], Any] = numba.extending.intrinsic


def make_rows(shape: tuple[int, ...], width: int) -> Rows:
    """Zeroed, aligned vectors of `width` lanes. `rows["lanes"]` shows them as bytes.

    The width is part of the array's type, so a kernel is compiled once for each width that it meets.
    """
    row = _row_type(width)
    size = math.prod(shape) * row.itemsize
    space = np.zeros(size + CACHE_LINE, np.uint8)
    start = -space.ctypes.data % CACHE_LINE
    return space[start : start + size].view(row).reshape(shape)


@cache
def _row_type(width: int) -> np.dtype[np.void]:
    """Made once, since Numba would look afresh at each new one, and keep it for ever."""
    pitch = -(-width // CACHE_LINE) * CACHE_LINE
    return np.dtype({"names": ["lanes"], "formats": [(np.uint8, width)], "itemsize": pitch})


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.pieces = [ir.VectorType(BYTE, min(PIECE, width - first)) for first in range(0, width, PIECE)]
        self.width = width
        super().__init__(f"Vector({width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.LiteralStructType(vector.pieces))


def _vector_in(rows: Any) -> Vector:
    return Vector(rows.dtype.typeof("lanes").shape[0])


def _splat(builder: Any, number: Any, piece: Any) -> Any:
    first = builder.insert_element(piece(None), builder.trunc(number, piece.element), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), piece.count)(None))


def _opaque(builder: Any, number: Any) -> Any:
    """The same number, through empty assembly that the optimiser can neither move nor see into."""
    return builder.asm(ir.FunctionType(number.type, [number.type]), "", "=r,0", [number], side_effect=True)


def _pieces(builder: Any, vector: Vector, kind: Any, value: Any) -> list[Any]:
    if isinstance(kind, Vector):
        return [builder.extract_value(value, index) for index in range(len(vector.pieces))]
    return [_splat(builder, value, piece) for piece in vector.pieces]


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Where each piece of rows[row] is, for a call whose first two arguments are those."""
    kind = signature.args[0]
    rows = context.make_array(kind)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = cgutils.get_item_pointer(
        context, builder, kind, rows, [row], boundscheck=context.enable_boundscheck
    )
    pieces = _vector_in(kind).pieces
    return [
        cgutils.pointer_add(builder, start, i * PIECE, piece.as_pointer()) for i, piece in enumerate(pieces)
    ]


@intrinsic
def load(_: Any, rows: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return cgutils.make_anonymous_struct(builder, [builder.load(at, align=16) for at in addresses])

    return _vector_in(rows)(rows, row), emit


@intrinsic
def store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pieces = _pieces(builder, _vector_in(rows), value, arguments[2])
        for piece, at in zip(pieces, _addresses(context, builder, signature, arguments), strict=True):
            builder.store(piece, at, align=16)

    return types.none(rows, row, value), emit


@intrinsic
def width_of(_: Any, rows: Any) -> Any:
    """How many lanes they have, as a constant, so that a loop over their pieces can be unrolled."""
    return types.intp(rows), lambda *_: cgutils.intp_t(_vector_in(rows).width)


@intrinsic
def piece_of(_: Any, rows: Any, first: Any) -> Any:
    """The same rows, cut to their PIECE lanes from `first`. Work on many vectors then fits the registers."""
    row = np.dtype({"names": ["lanes"], "formats": [(np.uint8, PIECE)], "itemsize": rows.dtype.size})
    narrowed = rows.copy(dtype=numba.from_dtype(row))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(narrowed)(context, builder, arguments[0])
        array.data = cgutils.pointer_add(builder, array.data, arguments[1])
        return array._getvalue()

    return narrowed(rows, types.intp), emit


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = cgutils.false_bit
        for piece in _pieces(builder, mask, mask, arguments[0]):
            signs = builder.icmp_signed("<", piece, piece.type(None))
            bits = builder.bitcast(signs, ir.IntType(piece.type.count))
            found = builder.or_(found, cgutils.is_not_null(builder, bits))
        return found

    return types.boolean(mask), emit


def _lanewise(function: Any, arity: int, emit: Callable[..., Any]) -> Any:
    """Teach kernels to apply `function` to vectors, or to vectors and integers."""

    def result(*kinds: Any) -> Vector | None:
        return next((kind for kind in kinds if isinstance(kind, Vector)), None)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = signature.return_type
        operands = [_pieces(builder, vector, *each) for each in zip(signature.args, arguments, strict=True)]
        return cgutils.make_anonymous_struct(
            builder, [emit(builder, *xs) for xs in zip(*operands, strict=True)]
        )

    typers = {1: lambda a: result(a), 2: lambda a, b: result(a, b), 3: lambda a, b, c: result(a, b, c)}
    type_callable(function)(lambda _: typers[arity])
    for others in itertools.product((Vector, types.Integer), repeat=arity - 1):
        lower_builtin(function, Vector, *others)(lower)
    return function


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.sext(builder.icmp_signed(sign, a, b), a.type)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.icmp_unsigned(sign, a, b), a, b)


def _select(builder: Any, mask: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("<", mask, mask.type(None)), then, otherwise)


_lanewise(operator.add, 2, ir.IRBuilder.add)
_lanewise(operator.sub, 2, ir.IRBuilder.sub)
_lanewise(operator.and_, 2, ir.IRBuilder.and_)
_lanewise(operator.or_, 2, ir.IRBuilder.or_)
_lanewise(operator.invert, 1, lambda builder, a: builder.xor(a, a.type(-1)))
_lanewise(operator.neg, 1, lambda builder, a: builder.sub(a.type(None), a))
_lanewise(operator.eq, 2, _comparison("=="))
_lanewise(operator.ne, 2, _comparison("!="))
_lanewise(operator.lt, 2, _comparison("<"))
_lanewise(operator.gt, 2, _comparison(">"))
minimum = _lanewise(lambda a, b: None, 2, _choice("<"))  # Unsigned, as is `maximum`.
maximum = _lanewise(lambda a, b: None, 2, _choice(">"))
select = _lanewise(lambda mask, then, otherwise: None, 3, _select)


def _halves(builder: Any, low: Any, high: Any) -> list[Any]:
    """The 16-bit numbers with these low and high bytes: those of the even lanes, and those of the odd."""
    shorts = ir.VectorType(SHORT, low.type.count // 2)
    low, high = builder.bitcast(low, shorts), builder.bitcast(high, shorts)
    even = builder.or_(builder.and_(low, shorts(0x00FF)), builder.shl(high, shorts(8)))
    odd = builder.or_(builder.lshr(low, shorts(8)), builder.and_(high, shorts(0xFF00)))
    return [even, odd]


def _hash(builder: Any, numbers: Any) -> Any:
    numbers = builder.mul(numbers, numbers.type(0x88B5))
    numbers = builder.xor(numbers, builder.lshr(numbers, numbers.type(7)))
    return builder.mul(numbers, numbers.type(0xDB2D))


def _stir(builder: Any, parity: int, operands: list[Any], salt: Any) -> Any:
    first, second = (_halves(builder, *pair)[parity] for pair in (operands[:2], operands[2:]))
    mixed = _hash(builder, builder.xor(first, _splat(builder, salt, first.type)))
    return builder.bitcast(_hash(builder, builder.add(mixed, second)), operands[0].type)


@intrinsic
def stir(_: Any, key: Any, salt: Any) -> Any:
    """Hash each lane's key, given as four vectors of bytes, with a salt. Two vectors hold the 16-bit results.

    The arithmetic has 16 bits because that is the widest that vectors multiply quickly.
    """
    vector = key.dtype

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key = [_pieces(builder, vector, vector, each) for each in cgutils.unpack_tuple(builder, arguments[0])]
        halves = [
            [_stir(builder, parity, [*xs], arguments[1]) for xs in zip(*key, strict=True)]
            for parity in (0, 1)
        ]
        return cgutils.pack_array(builder, [cgutils.make_anonymous_struct(builder, half) for half in halves])

    return types.UniTuple(vector, 2)(key, types.int64), emit


@intrinsic
def scramble(_: Any, even: Any, odd: Any, salt: Any, limit: Any) -> Any:
    """Hash the results of `stir` with a random 32-bit salt, to a value below `limit` in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Were the limit widened outside the caller's loop, LLVM would multiply in 32 bits.
        results, bound = [], _opaque(builder, arguments[3])
        for pair in zip(*(_pieces(builder, even, even, half) for half in arguments[:2]), strict=True):
            count = pair[0].type.count // 2
            shorts, longs = ir.VectorType(SHORT, count), ir.VectorType(ir.IntType(32), count)
            odd_factor = builder.or_(builder.lshr(arguments[2], arguments[2].type(16)), arguments[2].type(1))
            salt, limit, factor = (
                _splat(builder, number, shorts) for number in (arguments[2], bound, odd_factor)
            )
            values = []
            for piece in pair:
                mixed = builder.mul(builder.xor(builder.bitcast(piece, shorts), salt), factor)
                scaled = builder.mul(builder.zext(mixed, longs), builder.zext(limit, longs))
                values.append(
                    builder.bitcast(builder.trunc(builder.lshr(scaled, longs(16)), shorts), piece.type)
                )
            low_bytes = [2 * (lane // 2 + lane % 2 * count) for lane in range(2 * count)]
            results.append(
                builder.shuffle_vector(*values, ir.VectorType(ir.IntType(32), 2 * count)(low_bytes))
            )
        return cgutils.make_anonymous_struct(builder, results)

    return even(even, odd, types.int64, types.int64), emit
