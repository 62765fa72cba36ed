"""Arrays that kernels never index from the end. Numba otherwise tests every signed index for being negative.

Where the work is mostly looking things up, as in translation, those tests are a large part of it.
"""

import operator
from typing import Any

from numba import types
from numba.extending import lower_builtin, models, register_model

from engine.kernels.lanes import intrinsic


class _Forward(types.Array):  # type: ignore[misc]
    def __init__(self, plain: Any) -> None:
        self.plain = plain
        super().__init__(plain.dtype, 1, plain.layout, not plain.mutable, f"forward {plain}", plain.aligned)


register_model(_Forward)(models.ArrayModel)


@intrinsic
def forward(_: Any, array: Any) -> Any:
    """The same one-dimensional array, for single indexes from 0 up. Only a bare kernel may call this."""
    return _Forward(array)(array), lambda context, builder, signature, arguments: arguments[0]


def _with_unsigned_index(function: Any, *value: Any) -> None:
    @lower_builtin(function, _Forward, types.Integer, *value)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, index, *rest = signature.args
        plain = context.get_function(function, signature.return_type(array.plain, types.uintp, *rest))
        unsigned = context.cast(builder, arguments[1], index, types.uintp)
        return plain(builder, [arguments[0], unsigned, *arguments[2:]])


_with_unsigned_index(operator.getitem)
_with_unsigned_index(operator.setitem, types.Any)
