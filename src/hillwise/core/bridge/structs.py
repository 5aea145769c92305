"""Numba's view of an object: a pointer to its words, with its fields, constants and methods looked up by layout."""

from functools import cache
from typing import Any

from llvmlite import ir
from numba import from_dtype, typeof, types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, models, register_model
from numba.np.arrayobj import populate_array

from hillwise.core.bridge.layout import Array, Layout, Scalar, Struct, Tuple

WORD = ir.IntType(64)
SCALARS = {bool: types.boolean, int: types.int64, float: types.float64}


class Borrowed(types.Array):
    """An array that Python keeps alive. Counting references to such arrays would make a search 7 times slower."""

    def __init__(self, dtype: Any, ndim: int, writable: bool) -> None:
        name = f"{'' if writable else 'readonly '}array({dtype}, {ndim}d, C, borrowed)"
        super().__init__(dtype, ndim, "C", readonly=not writable, name=name)


@register_model(Borrowed)
class _BorrowedModel(models.ArrayModel):
    def traverse(self, builder: Any) -> list:
        return []

    def inner_models(self) -> list:
        return []


class Object(types.Type):
    def __init__(self, name: str, struct: Struct, fields: dict, constants: dict, methods: dict) -> None:
        self.struct, self.fields, self.constants, self.methods = struct, fields, constants, methods
        super().__init__(name)


@register_model(Object)
class _ObjectModel(models.PrimitiveModel):
    def __init__(self, manager: Any, typ: Object) -> None:
        super().__init__(manager, typ, WORD.as_pointer())


def data_type(layout: Layout) -> Any:
    if isinstance(layout, Scalar):
        return SCALARS[layout.kind]
    if isinstance(layout, Array):
        return Borrowed(from_dtype(layout.dtype), layout.ndim, layout.writable)
    assert isinstance(layout, Tuple)
    return types.BaseTuple.from_types([data_type(part) for part in layout.parts], layout.kind)


def borrow(context: Any, builder: Any, typ: Any, address: Any, shape: list) -> Any:
    """A contiguous array at `address`."""
    array = context.make_array(typ)(context, builder)
    strides = [WORD(context.get_abi_sizeof(context.get_data_type(typ.dtype)))]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    populate_array(array, builder.bitcast(address, array.data.type), shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


def _load(context: Any, builder: Any, layout: Layout, typ: Any, words: Any, at: int) -> Any:
    pointer = builder.gep(words, [WORD(at)], inbounds=True)
    if isinstance(layout, Struct):
        return pointer
    if isinstance(layout, Scalar):
        if layout.kind is float:
            return builder.load(builder.bitcast(pointer, ir.DoubleType().as_pointer()))
        return context.cast(builder, builder.load(pointer), types.int64, typ)
    if isinstance(layout, Array):
        shape = [builder.load(builder.gep(pointer, [WORD(1 + axis)])) for axis in range(layout.ndim)]
        address = builder.load(builder.bitcast(pointer, cgutils.voidptr_t.as_pointer()))
        return borrow(context, builder, typ, address, shape)
    parts = []
    for part, part_type in zip(layout.parts, typ, strict=True):
        parts.append(_load(context, builder, part, part_type, words, at))
        at += part.words
    return context.make_tuple(builder, typ, parts)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    """Names are looked up per object. Numba's `overload_method` is per name, so classes would collide."""

    key = Object

    def generic_resolve(self, typ: Object, name: str) -> Any:
        if name in typ.constants:
            try:
                return typeof(typ.constants[name])
            except ValueError:
                return None
        if name not in typ.methods:
            return typ.fields.get(name)
        method = typ.methods[name]

        class Method(templates.AbstractTemplate):
            key = _lower_method(method)

            def generic(self, args: tuple, kws: dict) -> Any:
                return typeof(method).get_call_type(self.context, (typ, *args), kws).as_method()

        return types.BoundFunction(Method, typ)


@cache
def _lower_method(method: Any) -> tuple:
    @lower_builtin((Object, method), Object, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: list) -> Any:
        result = method.overloads[signature.args]
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, args)

    return Object, method


@lower_getattr_generic(Object)
def _getattr(context: Any, builder: Any, typ: Object, words: Any, name: str) -> Any:
    if name in typ.constants:
        constant = typ.constants[name]
        value = context.get_constant_generic(builder, typeof(constant), constant)
        return imputils.impl_ret_borrowed(context, builder, typeof(constant), value)
    return _load(context, builder, typ.struct.fields[name], typ.fields[name], words, typ.struct.offsets[name])


@lower_setattr_generic(Object)
def _setattr(context: Any, builder: Any, signature: Any, args: list, name: str) -> None:
    typ, value_type = signature.args
    if not (typ.struct.mutable and isinstance(typ.struct.fields.get(name), Scalar)):
        raise NotImplementedError(f"compiled code cannot assign to self.{name}")
    stored = types.float64 if typ.fields[name] == types.float64 else types.int64
    value = context.cast(builder, args[1], value_type, stored)
    pointer = builder.gep(args[0], [WORD(typ.struct.offsets[name])], inbounds=True)
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()))
