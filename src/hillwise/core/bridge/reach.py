"""Find all the code and data that a kernel's method reaches, and a digest of all that its machine code depends on."""

import dataclasses
import dis
import hashlib
import inspect
import pickle
import sys
import sysconfig
import typing
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hillwise.core.bridge.layout import MISSING, Array, Indexing, Kernel, Layout, Scalar, Struct, Tuple, data_layout

LIBRARIES = {"numpy", "numba", "scipy"}  # never followed, nor is the standard library: Numba knows these, or fails
STANDARD = (sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib", vars={"platbase": sys.base_exec_prefix}))
IN_EVERY_CLASS = {*dir(object), "__dict__", "__module__", "__annotations__"}
MOST_OBJECTS = 200  # ends a cycle of objects that hold each other
FLOAT = Scalar(float)
BAKED = (np.ndarray, np.generic, int, float, complex, str, bytes, type(None))


def is_library(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    top = str(home).partition(".")[0]
    if top in sys.stdlib_module_names:  # unless it is a user's own module of that name, such as calendar.py
        module = value if isinstance(value, ModuleType) else sys.modules.get(top)
        return (getattr(module, "__file__", None) or STANDARD[0]).startswith(STANDARD)
    return top in LIBRARIES or home == "hillwise.core.bridge.primitives"


def declared_in(kind: type, name: str) -> Any:
    """A class's attribute as it was written, before any descriptor has run."""
    for base in kind.__mro__:
        if name in base.__dict__:
            return base.__dict__[name]
    return MISSING


def plain(value: Any) -> Any:
    """The function under Numba's own decorator, where the user has applied one."""
    return value.py_func if type(value).__name__ == "CPUDispatcher" else value


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    """All names that `code` uses, the global ones, and a digest of its bytecode, which even a notebook has."""
    names, facts = set(code.co_names), [code.co_code, code.co_names, code.co_varnames, code.co_argcount]
    loaded = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner_names, inner_loaded, constant = _read(constant)
            names.update(inner_names)
            loaded.update(inner_loaded)
        facts.append(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)
    return tuple(sorted(names)), tuple(sorted(loaded)), hashlib.sha256(repr(facts).encode()).hexdigest()


def used_names(function: FunctionType) -> tuple[str, ...]:
    return _read(function.__code__)[0]


def captured(function: FunctionType) -> dict[str, Any]:
    """The globals that `function` may read."""
    return {name: function.__globals__[name] for name in _read(function.__code__)[1] if name in function.__globals__}


def cells(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # not assigned yet
            yield MISSING


def members(module: ModuleType, names: tuple[str, ...]) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
    """What a function that uses `names` may read from a module of helpers, each with the names left for it."""
    for name in names:
        if name in vars(module):
            yield name, vars(module)[name], tuple(other for other in names if other != name)


class Reach:
    """The layout of a kernel, cut down to the attribute names that the code reached from one method mentions."""

    def __init__(self, kernel: Kernel, method: str, strict: bool) -> None:
        self.strict, self.ours = strict, True
        self.names = {method}
        self.facts: list[Any] = [method]
        self.functions: dict[tuple[FunctionType, Indexing], int] = {}
        self.objects: list[tuple[Any, Struct, set[str]]] = []
        self.numbers: dict[Struct, int] = {}
        self.struct = self._add(kernel)
        # A method of one object may name the attributes of any other, so go round until no name is new.
        while waiting := [(*entry, new) for entry in self.objects if (new := self.names & entry[2])]:
            for owner, struct, unseen, new in waiting:
                unseen -= new
                for name in sorted(new):
                    self._attribute(owner, struct, name)
        self.digest = hashlib.sha256(repr(self.facts).encode()).hexdigest()
        self.objects.clear()  # a reach outlives the kernel

    def describes(self, kernel: Kernel) -> bool:
        """A quick test that another kernel has this same reach. Only our own code is known not to have changed."""
        return self.ours and _fits(self.struct, kernel)

    def _add(self, owner: Any) -> Struct:
        if isinstance(owner, Kernel) and _is_ours(type(owner)):
            indexing = Indexing.TRUSTED
        elif vars(type(owner)).get("check_indices", True):  # not inherited: a subclass's code is checked again
            indexing = Indexing.CHECKED
        else:
            indexing = Indexing.STRICT if self.strict else Indexing.TRUSTED
        struct = Struct(type(owner), indexing)
        self.numbers[struct] = len(self.numbers)
        self.facts.append((struct.kind.__name__, indexing.name))
        self.objects.append((owner, struct, set(dir(owner)) - IN_EVERY_CLASS))
        return struct

    def _attribute(self, owner: Any, struct: Struct, name: str) -> None:
        self.facts.append((self.numbers[struct], name))
        declared = declared_in(type(owner), name)
        own = name in getattr(owner, "__dict__", ())
        if isinstance(plain(declared), FunctionType) and not own:
            struct.methods[name] = plain(declared)
            self.facts.append("method")
            return self._follow(declared, (), struct.indexing)
        value = getattr(owner, name, MISSING)  # a problem never changes, so its properties are read once, here
        annotation = _annotations(struct.kind).get(name) if struct.mutable else None
        computed = isinstance(declared, property | cached_property) or inspect.ismemberdescriptor(declared)
        layout: Layout | None = None
        if annotation is float:
            layout = FLOAT
        elif typing.get_origin(annotation) is not typing.Final and (own or computed or annotation):
            layout = data_layout(value, struct.mutable)
            if layout is None and self._is_object(value):
                layout = self._add(value)
        if layout is None:
            struct.constants[name] = value
            return self._follow(value, (), struct.indexing)
        struct.fields[name] = layout
        self.facts.append("object" if isinstance(layout, Struct) else _spelled(layout))

    def _is_object(self, value: Any) -> bool:
        if isinstance(value, Kernel):
            return True
        holds = dataclasses.is_dataclass(value) or hasattr(value, "objective")
        return holds and not isinstance(value, type) and len(self.objects) < MOST_OBJECTS

    def _follow(self, value: Any, names: tuple[str, ...], indexing: Indexing) -> None:
        """Record a value that becomes part of the code."""
        value = plain(value)
        if isinstance(value, BAKED):
            self.facts.append(
                hashlib.sha256(pickle.dumps(value)).hexdigest() if isinstance(value, np.ndarray) else value
            )
        elif isinstance(value, tuple):
            self.facts.append((getattr(value, "_fields", None), len(value)))
            for item in value:
                self._follow(item, (), indexing)
        elif type(value).__module__.startswith("numba.") and (sources := _decorated(value)):
            self.facts.append((type(value).__name__, str(getattr(value, "types", None))))
            self._follow(sources, (), indexing)
        elif is_library(value):
            self.facts.append((getattr(value, "__module__", None), getattr(value, "__name__", type(value))))
        elif isinstance(value, ModuleType):
            for name, member, rest in members(value, names):
                self.facts.append(name)
                self._follow(member, rest, indexing)
        elif isinstance(value, FunctionType):
            self._function(value, indexing)
        else:  # a NamedTuple or Enum class, an Enum member, or something that Numba will refuse
            facts = [getattr(value, name, None) for name in ("__name__", "_fields", "__members__", "_value_")]
            self.facts.append((type(value).__name__, facts if isinstance(value, type) or facts[3] else None))

    def _function(self, function: FunctionType, indexing: Indexing) -> None:
        if (function, indexing) not in self.functions:
            self.functions[function, indexing] = len(self.functions)
            code, names = function.__code__, used_names(function)
            self.names.update(names)
            self.ours &= _is_ours(function)
            self.facts.append(_read(code)[2])
            if indexing is not Indexing.TRUSTED:  # errors name the line
                self.facts.append((code.co_filename, code.co_firstlineno, code.co_linetable))
            self.facts.append(list(used := captured(function)))
            defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
            for value in (*used.values(), *cells(function), defaults):
                self._follow(value, names, indexing)
        self.facts.append(self.functions[function, indexing])


def _decorated(value: Any) -> tuple[FunctionType, ...]:
    """The functions from which Numba made a ufunc, a C callback or a class."""
    if kind := getattr(value, "class_type", None):
        getters = (hooks["get"] for hooks in kind.jit_props.values())
        return tuple(map(plain, (*kind.jit_methods.values(), *kind.jit_static_methods.values(), *getters)))
    return (value.__wrapped__,) if hasattr(value, "__wrapped__") else ()


def _is_ours(code: Any) -> bool:
    return str(code.__module__).startswith("hillwise.")


def _fits(struct: Struct, owner: Any) -> bool:
    if type(owner) is not struct.kind:
        return False
    mutable = struct.mutable
    for name, layout in struct.fields.items():
        value = getattr(owner, name, MISSING)
        if isinstance(layout, Struct):
            fits = _fits(layout, value)
        elif mutable and layout == FLOAT:
            fits = True
        else:
            fits = data_layout(value, mutable) == layout
        if not fits:
            return False
    for name, known in struct.constants.items():
        value = getattr(owner, name, MISSING)
        if value is not known and not (type(value) is type(known) and isinstance(value, int | str) and value == known):
            return False
    return True


def _spelled(layout: Layout) -> Any:
    if isinstance(layout, Tuple):
        return layout.kind.__name__, getattr(layout.kind, "_fields", None), *map(_spelled, layout.parts)
    return (layout.dtype.str, layout.ndim, layout.writable) if isinstance(layout, Array) else layout.kind.__name__


@lru_cache(maxsize=256)
def _annotations(kind: Any) -> dict[str, Any]:
    return {field.name: field.type for field in dataclasses.fields(kind)}
