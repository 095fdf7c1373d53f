"""How the fast code is compiled."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def jit(function: Callable[..., Any]) -> Any:
    """Compile without the GIL, so that pages stay live, and without allocation.

    `_nrt=False` drops reference counting, which would otherwise cost more than the arithmetic.
    The fast-math flags allow vector sums but leave NaN and infinity alone.
    """
    flags = {"reassoc", "contract", "arcp", "nsz"}
    options: Any = {"nogil": True, "_nrt": False, "fastmath": flags, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so compile in every process
        return numba.njit(**options)(function)


@intrinsic
def prefetch(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start loading `matrix[row, column]`. Training mostly waits for memory, not for sums."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        item = cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        read, keep_near, data = (cgutils.int32_t(value) for value in (0, 3, 1))
        builder.call(hint, [builder.bitcast(item, cgutils.voidptr_t), read, keep_near, data])
        return context.get_dummy_value()

    return types.void(matrix, types.intp, types.intp), generate
