"""The kernel decorators and intrinsics. Only this module and `_lanes` use low-level numba."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable
from platformdirs import user_cache_path

_LIB = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (evostructure[\w.]*) import", re.MULTILINE)
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_GENES = types.uint8[::1]


def kernel(function: Callable | None = None, **options: Any) -> Any:
    """Compile a function on its first call, and keep the machine code on disk.

    numba's own cache misses an edit to a callee in another file. Here the cache folder is named
    after the source of the kernel's module and of all that it imports.
    """
    if function is None:
        return partial(kernel, **options)
    folder = _cache_folder(function.__module__)
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(function, cache=os.access(folder, os.W_OK), **_OPTIONS | options)
    finally:
        numba.config.CACHE_DIR = default
    # Pickle by name, as functions do. numba would send a copy, which has to be compiled again.
    compiled.__reduce_ex__ = lambda protocol: function.__qualname__
    return compiled


def helper(function: Callable | None = None, **options: Any) -> Any:
    """Mark a function that kernels call. It needs no Python wrapper, so it compiles sooner."""
    if function is None:
        return partial(helper, **options)
    return register_jitable(**_OPTIONS | options)(function)


@cache
def _cache_folder(module: str) -> Path:
    modules = [module]
    for name in modules:
        modules += sorted(set(_IMPORT.findall(_source(name))) - set(modules))
    digest = hashlib.sha256("".join(map(_source, modules)).encode()).hexdigest()
    folder = Path(numba.config.CACHE_DIR or user_cache_path(), "evostructure", digest[:16])
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _source(module: str) -> str:
    path = _LIB.joinpath(*module.split("."))
    files = [path.with_suffix(".py"), path / "__init__.py"]
    return "".join(file.read_text(encoding="utf-8") for file in files if file.exists())


def compiled_address(function: Any, data: Any) -> int:
    """Compile the kernel `function(genes, data)`, and return its address for `call_native`."""
    arguments = (_GENES, numba.typeof(data))
    function.compile(arguments)
    code = function.overloads[arguments]
    return code.library.get_pointer_to_function(code.fndesc.llvm_func_name)


def bind(function: Any) -> Any:
    """Wrap a user's jitted function for `call_native`. It sees a fresh int64 copy of the genes."""

    def bound(genes: Any, _: int) -> float:
        x = np.empty(len(genes), np.int64)
        for locus, allele in enumerate(genes):
            x[locus] = allele
        return np.float64(function(x))

    return numba.njit(bound, **_OPTIONS)


@intrinsic
def call_native(_: Any, address: Any, genes: Any, data: Any) -> Any:
    """Call the kernel at `address`. Callers stay cacheable, since its type is not in theirs."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention, kinds = context.call_conv, signature.args[1:]
        pointer = convention.get_function_type(types.float64, kinds).as_pointer()
        function = builder.inttoptr(arguments[0], pointer)
        status, value = convention.call_function(
            builder, function, types.float64, kinds, arguments[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    return types.float64(types.intp, _GENES, types.intp), emit


@intrinsic
def call_python(_: Any, address: Any, array: Any) -> Any:
    """Call the Python object whose `id` is `address` on the array's bytes; it returns a float.

    Its exceptions, and Ctrl-C, pass through the kernels with their tracebacks.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        view = context.make_array(array)(context, builder, arguments[1])
        lock = python.gil_ensure()
        raw = python.bytes_from_string_and_size(
            builder.bitcast(view.data, python.cstring), builder.mul(view.nitems, view.itemsize)
        )
        function = builder.inttoptr(arguments[0], python.pyobj)
        result = python.call_function_objargs(function, [raw])
        python.decref(raw)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        value = python.float_as_double(result)
        python.decref(result)
        python.gil_release(lock)
        return value

    return (types.float64(types.intp, array), emit) if array.layout == "C" else None


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word."""
    return types.int64(word), lambda context, builder, _, words: builder.ctpop(words[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a 64-bit word."""

    def emit(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], ir.IntType(1)(0))

    return types.int64(word), emit


@intrinsic
def _load_word(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(64).as_pointer())
        return builder.load(pointer, align=1)

    return (types.int64(array, types.intp), emit) if array == _GENES else None


@helper(_nrt=False, forceinline=True)
def eight(genes: np.ndarray, start: int) -> int:
    """Eight genes from `start` as one little-endian word, with zeros past the end."""
    if start + 8 <= len(genes):
        return _load_word(genes, start)
    if len(genes) >= 8:
        last = np.uint64(_load_word(genes, len(genes) - 8))
        return np.int64(last >> np.uint64(8 * (start + 8 - len(genes))))  # type: ignore[return-value]
    word = 0
    for locus in range(len(genes)):
        word |= genes[locus] << (8 * locus)
    return word


@intrinsic
def differing(_: Any, first: Any, second: Any, start: Any) -> Any:
    """A bit for each of the 64 genes from `start` in which two arrays differ. All must exist."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, blocks = ir.VectorType(ir.IntType(8), 64).as_pointer(), []
        for array in arguments[:2]:
            data = context.make_array(_GENES)(context, builder, array).data
            block = builder.bitcast(builder.gep(data, [arguments[2]]), pointer)
            blocks.append(builder.load(block, align=1))
        return builder.bitcast(builder.icmp_unsigned("!=", *blocks), ir.IntType(64))

    return (types.int64(first, second, types.intp), emit) if first == second == _GENES else None


class Pinned:
    """Arrays, or a tuple of them, that a kernel can `load` from `address` while this lives."""

    def __init__(self, value: Any) -> None:
        self.value, self._buffer = value, np.empty(128, np.int64)
        self.address = _pin(self._buffer, value)


@kernel
def _pin(buffer: np.ndarray, value: Any) -> int:
    return _store(buffer, value)


@intrinsic
def _store(_: Any, buffer: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(buffer)(context, builder, arguments[0]).data
        builder.store(arguments[1], builder.bitcast(data, arguments[1].type.as_pointer()))
        return builder.ptrtoint(data, context.get_value_type(types.intp))

    return types.intp(buffer, value), emit


@intrinsic
def load(_: Any, address: Any, kind: Any) -> Any:
    """The pinned value of numba type `kind`. It is borrowed: compile callers with `_nrt=False`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = context.get_value_type(signature.return_type).as_pointer()
        return builder.load(builder.inttoptr(arguments[0], pointer))

    return kind.instance_type(types.intp, kind), emit
