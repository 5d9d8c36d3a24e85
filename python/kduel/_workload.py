"""What a user's file declares. Nothing here runs any of it."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar, Union, overload

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
Plain = Union[bool, int, float, str]
Output = Union[int, str]

workloads: list[Workload] = []
notes: dict[str, Plain] = {}


class SkipError(Exception):
    """Raised by `skip`."""


def skip(reason: str) -> NoReturn:
    """In a variant or its set-up, says that it cannot run this case."""
    raise SkipError(reason)


def note(name: str, value: Plain) -> None:
    """In a variant or its set-up, records a fact in the result, such as the path that was chosen."""
    notes[name] = value


def spelling_of(value: object) -> Plain:
    """How an axis value is written in sweeps and results."""
    if isinstance(value, (bool, int, float, str)):
        return value
    if hasattr(value, "__index__") and not isinstance(value, type):
        return int(value.__index__())
    return str(getattr(value, "__name__", value))


class Axis:
    """What an axis takes follows from its default values."""

    def __init__(self, name: str, given: object) -> None:
        values = list(given) if isinstance(given, Iterable) and not isinstance(given, (str, type)) else [given]
        if not values:
            raise ValueError(f'axis "{name}" has no value')
        self.defaults = [spelling_of(value) for value in values]
        kinds = {type(spelled) for spelled in self.defaults}
        if kinds in ({bool}, {int}):
            self.kind = "boolean" if bool in kinds else "integer"
        else:
            self.kind = "real" if all(kind is int or issubclass(kind, float) for kind in kinds) else "string"
        self.objects: dict[Plain, object] = {}  # by their spellings, where they are not all strings
        if self.kind == "string" and not all(isinstance(value, str) for value in values):
            self.defaults = [str(spelled) for spelled in self.defaults]
            self.objects = dict(zip(self.defaults, values))


class Stage(enum.IntEnum):
    """As abi::variant_stage numbers them."""

    LAUNCH = 0
    BEFORE_EACH = 2
    COLLECT = 3


@dataclass
class Variant:
    launch: Function
    setup: Function | None
    before_each: Function | None
    collect: Function | None

    def stages(self) -> list[Stage]:
        steps = {Stage.LAUNCH: self.launch, Stage.BEFORE_EACH: self.before_each, Stage.COLLECT: self.collect}
        return [stage for stage, step in steps.items() if step is not None]


class Workload:
    """A problem, and the variants that solve it. Each keyword is an axis, with its default values."""

    def __init__(self, name: str, /, **axes: object) -> None:
        self.name: str = name
        if any(other.name == name for other in workloads):
            raise ValueError(f'two workloads are named "{name}"')
        self._axes = {axis: Axis(axis, given) for axis, given in axes.items()}
        self._functions: dict[str, Function] = {}
        self._variants: dict[str, Variant] = {}
        self._skips: list[tuple[Function, str]] = []
        self._in_place: list[str] = []
        self._rules: list[dict[str, Any]] = []
        self._checks: list[Function] = []
        workloads.append(self)

    def inputs(self, function: F) -> F:
        """Marks the function that takes axes by name, and returns the arguments of every variant."""
        return self._mark("inputs", function)

    def reference(self, function: F) -> F:
        """Marks the function that gives the right answer. Without one, the old side is taken to be right."""
        return self._mark("reference", function)

    def flops(self, function: F) -> F:
        """Marks the function that takes axes by name, and returns the floating-point operations of one call."""
        return self._mark("flops", function)

    @overload
    def variant(self, function: F, *, name: str | None = None) -> F: ...

    @overload
    def variant(
        self,
        *,
        name: str | None = None,
        setup: Function | None = None,
        before_each: Function | None = None,
        collect: Function | None = None,
    ) -> Callable[[F], F]: ...

    def variant(
        self,
        function: Function | None = None,
        *,
        name: str | None = None,
        setup: Function | None = None,
        before_each: Function | None = None,
        collect: Function | None = None,
    ) -> Function:
        """Marks a function to be checked and timed.

        `setup` takes each set of inputs, untimed, and returns the variant's arguments. `before_each` takes those
        before every call. `collect` takes what a call returned, and returns the outputs.
        """

        def mark(launch: F) -> F:
            chosen = name or getattr(launch, "__name__", "")
            if not chosen or chosen in self._variants:
                raise ValueError(f'a variant needs a name of its own, unlike "{chosen}": give name="..."')
            self._variants[chosen] = Variant(launch, setup, before_each, collect)
            return launch

        return mark if function is None else mark(function)

    def skip_if(self, condition: Function, reason: str) -> None:
        """Leaves out the cases for which `condition`, which takes axes by name, is true."""
        self._skips.append((condition, reason))

    def in_place(self, *arguments: str) -> None:
        """Names arguments that are outputs too. They are restored, untimed, before each call."""
        self._in_place += arguments

    def within(
        self, *, relative: float = 0, absolute: float = 0, outliers: float = 0, output: Output | None = None
    ) -> None:
        """Gives a tolerance to one output, or to every floating-point one."""
        allowed = {"relative": float(relative), "absolute": float(absolute), "outliers": float(outliers)}
        self._rules.append({"rule": "within", "output": output, "allowed": allowed})

    def like_old_side(self, *, output: Output | None = None) -> None:
        """Allows one output, or every floating-point one, twice the largest error of the old side."""
        self._rules.append({"rule": "like_old_side", "output": output})

    def any_order(self, first: Output = 0, *others: Output) -> None:
        """Lets the rows of an output come in any order. Those of `others` move with them."""
        self._rules.append({"rule": "any_order", "output": first})
        self._rules += [{"rule": "rows_of", "output": other, "first": first} for other in others]

    def accept(self, check: Function, *, output: Output = 0) -> Function:
        """Where an output differs from the right answer, lets `check(given, right, *inputs)` decide."""
        self._rules.append({"rule": "accept", "output": output, "check": len(self._checks)})
        self._checks.append(check)
        return check

    def _mark(self, role: str, function: F) -> F:
        if role in self._functions:
            raise ValueError(f'"{self.name}" has two functions marked {role}')
        self._functions[role] = function
        return function


_parameters: dict[int, tuple[Function, Mapping[str, inspect.Parameter]]] = {}  # by id, since not all can be hashed


def parameters_of(function: Function) -> Mapping[str, inspect.Parameter]:
    """Empty for a built-in function that does not say. Finding them takes longer than many a variant does."""
    if id(function) not in _parameters:
        try:
            _parameters[id(function)] = function, inspect.signature(function).parameters
        except ValueError:
            _parameters[id(function)] = function, {}
    return _parameters[id(function)][1]
