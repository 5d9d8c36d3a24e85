"""Lends this interpreter to kduel's player, which is a C++ library, and answers what that asks."""

from __future__ import annotations

import ctypes
import gc
import importlib.util
import itertools
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from kduel import _arrays
from kduel._case import Case
from kduel._imports import RevisionError, SourceLoader, Tree
from kduel._workload import Axis, Plain, SkipError, workloads

_Ask = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_Call = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_int, ctypes.c_int)
_Compare = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_int)
_Drop = ctypes.CFUNCTYPE(None, ctypes.c_int)
_encode = json.JSONEncoder(allow_nan=False, ensure_ascii=False).encode
_SOCKET = 3  # as protocol/channel.hpp has it


class _Interpreter(ctypes.Structure):
    """As player/python/interpreter.hpp has it."""

    _fields_ = (("ask", _Ask), ("call", _Call), ("returns_as_before", _Compare), ("drop_returned", _Drop))


class _Player:
    def __init__(self, side: dict[str, Any]) -> None:
        self._side = side
        self._tree = Tree(side)
        self._cases: dict[int, Case] = {}
        self._numbers = itertools.count()
        self._failure: BaseException | None = None
        self._reply = ctypes.c_char_p()

    def load(self) -> None:
        """Before any request, so that the players of a case import side by side."""
        side, source = self._side, self._side["source"]
        sys.path[:] = [str(Path(source).parent), *side["includes"], *map(self._tree.own, sys.path[1:])]
        sys.argv[:] = [source]
        sys.meta_path.insert(0, self._tree)
        SourceLoader.cache = Path(side["bytecode"])
        # The file may be named like a module that it imports, as softmax.py or numbers.py.
        name = "kduel_workload"
        spec = importlib.util.spec_from_file_location(name, source, loader=SourceLoader(name, source))
        assert spec and spec.loader
        try:
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
            self._tree.require_own_code()
        except BaseException as failure:
            self._failure = failure
        gc.freeze()  # or each full collection would go through a framework's million objects

    def ask(self, text: bytes) -> int | None:
        request = json.loads(text.decode())
        try:
            name, number = request.pop("ask"), request.pop("case", None)
            reply = {"answer": getattr(self if number is None else self._cases[number], name)(**request)}
            encoded = _encode(reply)
        except BaseException as failure:
            encoded = json.dumps({"failure": self._report(failure), "is_skip": isinstance(failure, SkipError)})
        self._reply = ctypes.c_char_p(encoded.encode(errors="replace"))
        return ctypes.c_void_p.from_buffer(self._reply).value

    def call(self, number: int, stage: int) -> bool:
        """The timed path. It leaves a failure to `raise_failure`."""
        case = self._cases[number]
        gc.disable()  # a collection would fall on whichever side happened to be running
        try:
            case.returned = case.steps[stage]()
        except BaseException as failure:
            self._failure = failure
        gc.enable()
        return self._failure is None

    def returns_as_before(self, number: int) -> bool:
        try:
            return self._cases[number].returns_as_before()
        except Exception:  # `show_returned` meets it again, and can say so
            return False

    def drop_returned(self, number: int) -> None:
        self._cases[number].drop_returned()

    def raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def list_workloads(self) -> list[dict[str, Any]]:
        self.raise_failure()
        return [
            {"name": workload.name, "axes": [_type_of(name, axis) for name, axis in workload._axes.items()]}
            for workload in workloads
        ]

    def open_case(self, workload: str, axes: dict[str, Plain]) -> int:
        number = next(self._numbers)
        self._cases[number] = Case(next(one for one in workloads if one.name == workload), axes)
        return number

    def close_case(self, number: int) -> None:
        if self._cases.pop(number).steps:
            _arrays.forget_shapes()
            _arrays.release_memory()

    def require_own_code(self) -> None:
        self._tree.require_own_code()

    def _report(self, failure: BaseException) -> str:
        """Prints the user's part of the traceback, and returns one line for the result."""
        if isinstance(failure, (SkipError, RevisionError)):
            return str(failure)
        told = traceback.TracebackException.from_exception(failure)
        ours = (str(Path(__file__).parent) + os.sep, "<frozen importlib")
        told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(ours)]
        if told.stack or isinstance(failure, SyntaxError):
            print(f"kduel: in {self._side['origin']}:\n{''.join(told.format())}", end="", file=sys.stderr)
        first_line = str(failure).strip().partition("\n")[0]
        words = f"{type(failure).__name__}: {first_line}".removesuffix(": ")
        for frame in reversed(told.stack):
            if not self._tree.is_installed(Path(os.path.realpath(frame.filename))):
                return f"{words} ({Path(frame.filename).name}:{frame.lineno}, in {frame.name})"
        return words


def _type_of(name: str, axis: Axis) -> dict[str, Any]:
    return {"name": name, "kind": axis.kind, "defaults": axis.defaults, "choices": list(axis.objects)}


def play(side_text: str) -> int:
    side = json.loads(side_text)
    os.set_inheritable(_SOCKET, False)
    library = ctypes.CDLL(side["library"])
    player = _Player(side)
    player.load()
    calls = _Ask(player.ask), _Call(player.call), _Compare(player.returns_as_before), _Drop(player.drop_returned)
    return int(library.kduel_serve_python(ctypes.byref(_Interpreter(*calls))))
