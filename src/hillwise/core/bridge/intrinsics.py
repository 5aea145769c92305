"""The compiled forms of `primitives.py`, and of the matrix product."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed
from numba.extending import lower_builtin, type_callable

from hillwise.core.bridge import primitives
from hillwise.core.bridge.structs import WORD, Borrowed, borrow


def _implements(primitive: Callable, result: Callable) -> Callable:
    """Register a builder, which is given (context, builder, argument types, arguments), and its result's type."""

    def register(build: Callable) -> Callable:
        type_callable(primitive)(lambda _: result)
        lower_builtin(primitive, types.VarArg(types.Any))(
            lambda c, b, signature, args: build(c, b, signature.args, args)
        )
        return build

    return register


def _words(context: Any, builder: Any, kinds: tuple, args: list) -> list:
    return [context.cast(builder, value, kind, types.int64) for kind, value in zip(kinds, args, strict=True)]


def _row(context: Any, builder: Any, kinds: tuple, args: list) -> tuple[Any, Any]:
    """The address and length of a row, given a 2-D array and an index."""
    words = context.make_array(kinds[0])(context, builder, args[0])
    width = builder.extract_value(words.shape, 1)
    return builder.gep(words.data, [builder.mul(context.cast(builder, args[1], kinds[1], types.int64), width)]), width


@_implements(primitives.view, lambda like, words, row: like)
def _view(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    like, address = kinds[0], _row(context, builder, kinds[1:], args[1:])[0]
    if isinstance(like, types.Array):
        return borrow(context, builder, like, address, [context.make_array(like)(context, builder, args[0]).nitems])
    parts = []
    for name, kind, part in zip(like.fields, like, cgutils.unpack_tuple(builder, args[0], len(like)), strict=True):
        if not name.startswith(primitives.SCRATCH):
            old = context.make_array(kind)(context, builder, part)
            part = borrow(context, builder, kind, address, [old.nitems])
            size = builder.lshr(builder.add(builder.mul(old.nitems, old.itemsize), WORD(7)), WORD(3))
            address = builder.gep(address, [size])
        parts.append(part)
    return context.make_tuple(builder, like, parts)


@_implements(primitives.copy, lambda target, source: types.none if target.dtype == source.dtype else None)
def _copy(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    target, source = (context.make_array(kind)(context, builder, arg) for kind, arg in zip(kinds, args, strict=True))
    cgutils.raw_memmove(builder, target.data, source.data, target.nitems, target.itemsize)
    return context.get_dummy_value()


@_implements(primitives.copy_row, lambda target, i, source, j: types.none)
def _copy_row(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    target, width = _row(context, builder, kinds[:2], args[:2])
    cgutils.raw_memmove(builder, target, _row(context, builder, kinds[2:], args[2:])[0], width, 8, align=8)
    return context.get_dummy_value()


@_implements(primitives.guarded, lambda x: Borrowed(x.dtype, 1, writable=False))
def _guarded(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    return impl_ret_borrowed(context, builder, Borrowed(kinds[0].dtype, 1, writable=False), args[0])


def _store_type(target: Any, figures: Any) -> Any:
    parts = figures if isinstance(figures, types.BaseTuple) else [getattr(figures, "dtype", figures)]
    if getattr(figures, "ndim", 1) != 1 or not all(isinstance(p, types.Number | types.Boolean) for p in parts):
        raise TypingError(f"a violation must be a number, or a tuple or array of numbers, not {figures}")
    return types.none


@_implements(primitives.store, _store_type)
def _store(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    if isinstance(kinds[1], types.Array):
        return context.compile_internal(builder, _store_array, types.none(*kinds), args)
    several = isinstance(kinds[1], types.BaseTuple)
    parts = zip(kinds[1], cgutils.unpack_tuple(builder, args[1]), strict=True) if several else [(kinds[1], args[1])]
    data = context.make_array(kinds[0])(context, builder, args[0]).data
    for at, (kind, value) in enumerate(parts):
        builder.store(context.cast(builder, value, kind, types.float64), builder.gep(data, [WORD(at)]))
    return context.get_dummy_value()


def _store_array(target: np.ndarray, figures: np.ndarray) -> None:
    if len(figures) > len(target):
        raise ValueError("a violation must give the same number of figures for every solution")
    for at in range(len(figures)):
        target[at] = figures[at]


@_implements(primitives.count_bits, lambda word: types.int64)
def _count_bits(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    return builder.ctpop(*_words(context, builder, kinds, args))


@_implements(primitives.lowest_bit, lambda word: types.int64)
def _lowest_bit(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    return builder.cttz(*_words(context, builder, kinds, args), ir.IntType(1)(0))


@_implements(primitives.bit, lambda position: types.int64)
def _bit(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    return builder.shl(WORD(1), builder.and_(*_words(context, builder, kinds, args), WORD(63)))


@_implements(primitives.without_lowest_bit, lambda word: types.int64)
def _without_lowest_bit(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    (word,) = _words(context, builder, kinds, args)
    return builder.and_(word, builder.sub(word, WORD(1)))


@_implements(primitives.scramble, lambda code, word: types.int64)
def _scramble(context: Any, builder: Any, kinds: tuple, args: list) -> Any:
    mixed = builder.mul(builder.xor(*_words(context, builder, kinds, args)), WORD(0x9E37_79B9_7F4A_7C15 - 2**64))
    return builder.and_(builder.xor(mixed, builder.lshr(mixed, WORD(32))), WORD(2**63 - 1))


def product(a: np.ndarray, b: np.ndarray) -> Any:
    """`a @ b` for vectors and matrices. Numba's own takes only two arrays of the same floating-point type."""
    if a.shape[-1] != b.shape[0]:
        raise ValueError("the shapes of a matrix product do not match")
    if a.ndim == 1 and b.ndim == 1:
        total = a.dtype.type(0) * b.dtype.type(0)
        for i in range(len(a)):
            total += a[i] * b[i]
        return total
    if a.ndim == 1:
        totals = a.dtype.type(0) * np.zeros(b.shape[1], b.dtype)
        for i in range(len(a)):
            for j in range(b.shape[1] if a[i] != 0 else 0):
                totals[j] += a[i] * b[i, j]
        return totals
    if b.ndim == 1:
        return (a * b).sum(axis=1)
    return (np.expand_dims(a, 2) * b).sum(axis=1)
