"""Compile one method of a kernel, with all that it reaches, into a function of the kernel's words."""

import copy
import warnings
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.core.errors import NumbaWarning
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from hillwise.core.bridge import intrinsics
from hillwise.core.bridge.layout import Indexing, Scalar, Struct, kernel_fields
from hillwise.core.bridge.pipeline import Inlined
from hillwise.core.bridge.reach import captured, cells, is_library, members, plain, used_names
from hillwise.core.bridge.refusals import reason
from hillwise.core.bridge.structs import WORD, Object, data_type

_compiled: list[Any] = []  # machine code refers to the constants and environments that these hold


class _Helper(CPUDispatcher):
    def get_call_template(self, args: tuple, kws: dict) -> Any:
        """Compile once for all whole numbers, not once for each literal."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Freezer:
    """Makes compilable copies of functions, which refer to copies of the helpers and constants that they use."""

    def __init__(self, key: str) -> None:
        self.key, self.objects = key, 0
        self.functions: dict[tuple[FunctionType, Indexing], _Helper] = {}
        self.failures: list[tuple[Any, Exception]] = []

    def object_type(self, struct: Struct) -> Object:
        self.objects += 1
        name = f"{struct.kind.__name__}_{self.objects}_{self.key}"
        fields = {n: self.object_type(p) if isinstance(p, Struct) else data_type(p) for n, p in struct.fields.items()}
        constants = {n: self.freeze(value, (), struct.indexing) for n, value in struct.constants.items()}
        methods = {n: self.function(method, struct.indexing) for n, method in struct.methods.items()}
        return Object(name, struct, fields, constants, methods)

    def freeze(self, value: Any, names: tuple[str, ...], indexing: Indexing) -> Any:
        value = plain(value)
        if isinstance(value, np.ndarray):
            return copy.copy(value)
        if is_library(value):
            return value
        if isinstance(value, ModuleType):
            module = ModuleType(value.__name__)
            vars(module).update(
                {name: self.freeze(member, rest, indexing) for name, member, rest in members(value, names)}
            )
            return module
        return self.function(value, indexing) if isinstance(value, FunctionType) else value

    def function(self, function: FunctionType, indexing: Indexing) -> _Helper:
        if (function, indexing) not in self.functions:
            scope, names = {"__name__": __name__}, used_names(function)
            closure = tuple(CellType() for _ in function.__closure__ or ())
            clone = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, closure)
            clone.__kwdefaults__, clone.__qualname__ = function.__kwdefaults__, f"{function.__name__}_{self.key}"
            vars(clone).update(indexing=indexing, failures=self.failures, product=self.product)
            options = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
            options |= {"boundscheck": indexing is not Indexing.TRUSTED}
            self.functions[function, indexing] = _Helper(
                clone, targetoptions={**options, "error_model": "numpy"}, pipeline_class=Inlined
            )
            scope.update({name: self.freeze(value, names, indexing) for name, value in captured(function).items()})
            for cell, value in zip(closure, cells(function), strict=True):
                cell.cell_contents = self.freeze(value, names, indexing)
        return self.functions[function, indexing]

    def product(self) -> _Helper:
        return self.function(intrinsics.product, Indexing.TRUSTED)  # type: ignore[arg-type]


def compile_kernel(struct: Struct, method: str, key: str) -> Any:
    """Numba's compile result, or one line on why there is none."""
    freezer = _Freezer(key)
    typ = freezer.object_type(struct)
    run, changing = typ.methods[method], [at for _, part, at in kernel_fields(struct) if isinstance(part, Scalar)]

    # The words are copied to the stack, where LLVM turns them into registers once all methods are inlined.
    @intrinsic
    def enter(_: Any, words: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: list) -> Any:
            stack = cgutils.alloca_once(builder, WORD, size=struct.words + 1)
            source = context.make_array(words)(context, builder, args[0]).data
            cgutils.raw_memcpy(builder, stack, source, WORD(struct.words), 8, align=8)
            return stack

        return typ(words), build

    @intrinsic
    def leave(_: Any, words: Any, kernel: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: list) -> Any:
            target = context.make_array(words)(context, builder, args[0]).data
            for at in changing:
                builder.store(builder.load(builder.gep(args[1], [WORD(at)])), builder.gep(target, [WORD(at)]))
            return context.get_dummy_value()

        return types.none(words, kernel), build

    def entry(words: np.ndarray) -> None:
        kernel = enter(words)
        run(kernel)
        leave(words, kernel)

    entry.__qualname__ = f"entry_{key}"
    try:
        with warnings.catch_warnings(action="ignore", category=NumbaWarning):
            dispatcher = njit("void(int64[::1])", nogil=True, no_cfunc_wrapper=True, error_model="numpy")(entry)
    except Exception as error:  # Numba refuses with errors of many classes
        return reason(*(freezer.failures or [(entry, error)])[0])
    (result,) = dispatcher.overloads.values()
    for environment in result._find_referenced_environments():
        result.library.codegen.set_env(environment.env_name, environment)
    _compiled.append((dispatcher, freezer))
    return result
