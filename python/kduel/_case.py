"""The user's functions for one case, as the keeper or one side calls them."""

from __future__ import annotations

import base64
import functools
import inspect
import io
import pickle
from collections.abc import Iterator
from typing import Any

from kduel import _arrays
from kduel._arrays import Form
from kduel._workload import Function, Plain, SkipError, Stage, Workload, notes, parameters_of, spelling_of

_Parameter = inspect.Parameter


class _ArrayFinder(pickle.Pickler):
    """Pickles arguments of any structure, with a number in place of each array."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)  # the other side may be an older Python
        self.arrays: list[Any] = []
        self._numbers: dict[int, int] = {}  # by id

    def persistent_id(self, value: object) -> int | None:
        if _arrays.framework_of(value) is None:
            return None
        number = self._numbers.setdefault(id(value), len(self.arrays))
        if number == len(self.arrays):
            self.arrays.append(value)
        return number


class _ArrayFiller(pickle.Unpickler):
    def __init__(self, pickled: str, arrays: list[Any]) -> None:
        super().__init__(io.BytesIO(base64.b64decode(pickled)))
        self._arrays = arrays

    def persistent_load(self, number: int) -> Any:
        return self._arrays[number]


def _as_arguments(returned: object) -> tuple[Any, ...]:
    return returned if isinstance(returned, tuple) else () if returned is None else (returned,)


def _leaves_of(returned: object) -> Iterator[object]:
    if isinstance(returned, dict):
        returned = [returned[key] for key in sorted(returned)]
    if isinstance(returned, (tuple, list)):
        for item in returned:
            yield from _leaves_of(item)
    elif returned is not None:
        yield returned


class Case:
    """Each public method answers the request of its name."""

    def __init__(self, workload: Workload, axes: dict[str, Plain]) -> None:
        self._workload = workload
        self._axes = {name: self._axis_value(name, spelled) for name, spelled in axes.items()}
        self._made: list[Any] = []  # by `inputs`, until kduel has copied them
        self._in_place: list[Any] = []
        self._inputs: tuple[Any, ...] = ()
        self._held: list[Any] = []
        self._shown: list[object] | None = None
        self.steps: dict[int, Function] = {}
        self.returned: object = None

    def describe(self) -> dict[str, Any]:
        workload = self._workload
        if "inputs" not in workload._functions:
            raise ValueError(f'"{workload.name}" has no function marked inputs')
        for condition, reason in workload._skips:
            if self._call_with_axes(condition):
                raise SkipError(reason)
        flops = workload._functions.get("flops")
        return {
            "variants": {name: variant.stages() for name, variant in workload._variants.items()},
            "has_reference": "reference" in workload._functions,
            "flops": float(self._call_with_axes(flops)) if flops else 0,
            "may_use_gpu": any(name != "numpy" for name in _arrays.frameworks()),
            "input_axes": list(self._axes_for(workload._functions["inputs"])),
            "in_place": workload._in_place,
            "rules": workload._rules,
        }

    def make_inputs(self, seed: int) -> dict[str, Any]:
        seeded = None
        while seeded != _arrays.frameworks():  # the function may import one
            seeded = _arrays.frameworks()
            _arrays.seed(seed)
            try:
                arguments = _as_arguments(self._call_with_axes(self._workload._functions["inputs"]))
            except SkipError:
                raise RuntimeError("`inputs` cannot skip; leave a case out with the workload's skip_if") from None
        file = io.BytesIO()
        finder = _ArrayFinder(file)
        forms: list[Form] = []
        for name, argument in zip(self._argument_names(len(arguments)), arguments):
            finder.dump(argument)
            for number, array in enumerate(finder.arrays[len(forms) :]):
                forms.append({**_arrays.form_of(array), "name": name if array is argument else f"{name}[{number}]"})
        self._made = finder.arrays
        return {"arrays": forms, "arguments": f"{len(arguments)} {base64.b64encode(file.getvalue()).decode()}"}

    def take_inputs(self, arrays: list[Form], arguments: str) -> None:
        shared = [_arrays.array_at(form) for form in arrays]
        self._shown = None
        self._in_place = [array for array, form in zip(shared, arrays) if form["in_place"]]
        count, _, pickled = arguments.partition(" ")
        filler = _ArrayFiller(pickled, shared)
        self._inputs = tuple(filler.load() for _ in range(int(count)))

    def choose_reference(self) -> None:
        self.steps = {Stage.LAUNCH: self._bound(self._workload._functions["reference"], self._inputs)}

    def set_up(self, variant: str) -> None:
        chosen = self._workload._variants[variant]
        arguments = self._inputs
        if chosen.setup and (changed := self._bound(chosen.setup, arguments)()) is not None:
            arguments = _as_arguments(changed)
        self.steps = {Stage.LAUNCH: self._bound(chosen.launch, arguments)}
        if chosen.before_each:
            before_each = self._bound(chosen.before_each, arguments)

            def without_result() -> None:  # which would be freed while the launch is timed
                before_each()

            self.steps[Stage.BEFORE_EACH] = without_result
        if chosen.collect:
            collect = self._bound(chosen.collect, ())
            self.steps[Stage.COLLECT] = lambda: collect(self.returned)

    def returns_as_before(self) -> bool:
        return not notes and [_arrays.identity_of(leaf) for leaf in self._leaves()] == self._shown

    def show_returned(self) -> dict[str, Any]:
        self._held = [_arrays.as_array(leaf) for leaf in self._leaves()]
        noted = {name: spelling_of(value) for name, value in notes.items()}
        notes.clear()
        forms = [_arrays.form_of(array) for array in self._held]
        self._shown = [_arrays.identity_of(array) for array in self._held]
        return {"arrays": forms, "notes": noted}

    def drop_returned(self) -> None:
        self.returned = None
        self._held = []

    def accepts(self, check: int, given: Form, right: Form) -> bool:
        arguments = (_arrays.array_at(given), _arrays.array_at(right), *self._inputs)
        return bool(self._bound(self._workload._checks[check], arguments)())

    def release(self) -> None:
        self._made = []
        self.drop_returned()
        _arrays.release_memory()

    def _leaves(self) -> list[object]:
        return [leaf for leaf in _leaves_of(self.returned) if all(leaf is not own for own in self._in_place)]

    def _axis_value(self, name: str, spelled: Plain) -> object:
        axis = self._workload._axes[name]
        return float(spelled) if axis.kind == "real" else axis.objects.get(spelled, spelled)

    def _argument_names(self, count: int) -> list[str]:
        """As the first function that names them all has them."""
        workload = self._workload
        takers = [variant.setup or variant.launch for variant in workload._variants.values()]
        for function in filter(None, [workload._functions.get("reference"), *takers]):
            names = [p.name for p in parameters_of(function).values() if p.kind <= _Parameter.POSITIONAL_OR_KEYWORD]
            if len(names) >= count:
                return names[:count]
        return [f"argument_{number}" for number in range(count)]

    def _axes_for(self, function: Function) -> dict[str, object]:
        parameters = parameters_of(function)
        takes_all = any(one.kind == _Parameter.VAR_KEYWORD for one in parameters.values())
        return {name: value for name, value in self._axes.items() if takes_all or name in parameters}

    def _call_with_axes(self, function: Function) -> Any:
        return function(**self._axes_for(function))

    def _bound(self, function: Function, arguments: tuple[Any, ...]) -> Function:
        wanted = {one.name for one in parameters_of(function).values() if one.kind == _Parameter.KEYWORD_ONLY}
        return functools.partial(function, *arguments, **{n: v for n, v in self._axes.items() if n in wanted})
