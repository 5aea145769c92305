"""Our changes to Numba's compilation of one function: constant fields, index checks, and no code until the end."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, codegen, compiler, compiler_machinery, ir, ir_utils, lowering, typed_passes
from numba.core.untyped_passes import InlineClosureLikes

from hillwise.core.bridge.layout import Indexing
from hillwise.core.bridge.structs import WORD, Object


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Rewrite(compiler_machinery.FunctionPass):
    """Fold constant attributes, so that branches on them are pruned, and send `@` and `np.dot` to our own product."""

    _name = "hillwise_rewrite"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, product = state.func_ir, state.func_id.func.product

        def owner(variable: Any) -> Any:
            made = ir_utils.guard(ir_utils.get_definition, code, variable)
            if isinstance(made, ir.Arg):
                return state.args[made.index]
            if isinstance(made, ir.Expr) and made.op == "getattr" and isinstance(parent := owner(made.value), Object):
                return parent.fields.get(made.attr)
            return made.value if isinstance(made, ir.Global | ir.FreeVar) else None

        for block in code.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                value, at = statement.value, statement.loc
                if isinstance(value, ir.Expr) and value.op == "getattr":
                    parent = owner(value.value)
                    if isinstance(parent, Object) and isinstance(parent.constants.get(value.attr), bool):
                        statement.value = ir.Const(parent.constants[value.attr], at)
                    elif parent is np and value.attr in ("dot", "matmul"):
                        statement.value = ir.Global("product", product(), at)
                elif isinstance(value, ir.Expr) and value.op == "binop" and value.fn is operator.matmul:
                    callee = block.scope.redefine("$product", at)
                    block.body.insert(0, ir.Assign(ir.Global("product", product(), at), callee, at))
                    statement.value = ir.Expr.call(callee, [value.lhs, value.rhs], (), at)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


class _Lower(lowering.Lower):
    """Index arrays with one unsigned comparison, or none, where Numba makes three. An error names the line."""

    def lower_inst(self, inst: Any) -> Any:
        try:
            return super().lower_inst(inst)
        except Exception as error:
            error.loc = getattr(error, "loc", None) or inst.loc  # type: ignore[attr-defined]
            raise

    def lower_getitem(self, result_type: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (pointer := self._item(array, index)) is None:
            return super().lower_getitem(result_type, expr, array, index, signature)
        dtype = self.typeof(array.name).dtype
        return self.context.cast(
            self.builder, self.context.unpack_value(self.builder, dtype, pointer), dtype, result_type
        )

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (pointer := self._item(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        dtype = self.typeof(array.name).dtype
        item = self.context.cast(self.builder, self.loadvar(value.name), self.typeof(value.name), dtype)
        return self.context.pack_value(self.builder, dtype, item, pointer)

    def _item(self, variable: Any, index: Any) -> Any:
        """Check whole-number indices. Returns the address of the item, if they pick a single number."""
        typ, index_type, builder = self.typeof(variable.name), self.typeof(index.name), self.builder
        several = isinstance(index_type, types.BaseTuple)
        kinds = list(index_type) if several else [index_type]
        if not (isinstance(typ, types.Array) and all(isinstance(kind, types.Integer) for kind in kinds)):
            return None
        array = self.context.make_array(typ)(self.context, builder, self.loadvar(variable.name))
        given = cgutils.unpack_tuple(builder, self.loadvar(index.name)) if several else [self.loadvar(index.name)]
        shape = cgutils.unpack_tuple(builder, array.shape)
        indices = [self._index(*axis) for axis in zip(given, kinds, shape, strict=False)]
        if len(indices) != typ.ndim or not isinstance(typ.dtype, types.Number | types.Boolean):
            return None
        return cgutils.get_item_pointer(self.context, builder, typ, array, indices)

    def _index(self, value: Any, kind: Any, extent: Any) -> Any:
        builder, indexing = self.builder, self.func_ir.func_id.func.indexing
        index = self.context.cast(builder, value, kind, types.intp)
        if isinstance(kind, types.IntegerLiteral) and kind.literal_value < 0:
            index, indexing = builder.add(index, extent), Indexing.STRICT
        if indexing is Indexing.TRUSTED:
            return index
        inside = builder.block
        with builder.if_then(builder.icmp_unsigned(">=", index, extent), likely=False):
            wrapped = builder.add(index, extent) if indexing is Indexing.CHECKED else WORD(-1)
            with builder.if_then(builder.icmp_unsigned(">=", wrapped, extent), likely=False):
                self.return_exception(IndexError, (f"index out of range at {self.loc.filename}:{self.loc.line}",))
            outside = builder.block
        merged = builder.phi(WORD)
        merged.add_incoming(index, inside)
        merged.add_incoming(wrapped, outside)
        return merged


class _Unfinished(codegen.JITCodeLibrary):
    """A function that will only be inlined. Numba would optimise it and emit code, then again in each caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "hillwise_lowering", _Lower

    def run_pass(self, state: Any) -> bool:
        state.library = _Unfinished(state.targetctx.codegen(), state.func_id.func_qualname)
        state.flags.no_compile = True
        super().run_pass(state)
        # A dispatcher wants a distinct built-in function as the key of each overload; it never calls this one.
        state["cr"] = state["cr"]._replace(cfunc=list[None]().clear)
        state.targetctx.insert_user_function(state["cr"].cfunc, state["cr"].fndesc, [state.library])
        return True


class Inlined(compiler.CompilerBase):
    """The pipeline of every function that a kernel reaches."""

    def define_pipelines(self) -> list:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [(_Lowering if p is typed_passes.NativeLowering else p, text) for p, text in manager.passes]
        manager.add_pass_after(_Rewrite, InlineClosureLikes)
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            function.failures.append((function, error))
            raise
