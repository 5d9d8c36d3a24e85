"""Says where an array's elements lie, and makes arrays over kduel's memory. It imports no framework first."""

from __future__ import annotations

import ctypes
import functools
import importlib
import random
import sys
from typing import Any

from kduel._dlpack import DeviceBytes

Form = dict[str, Any]

_FRAMEWORKS = ("numpy", "torch", "cupy")

# An allocator keeps what was freed, which is quick, but other players need the same memory.
_MOST_BYTES_KEPT = 1 << 30


def frameworks() -> list[str]:
    """Those that the workload has imported."""
    return [name for name in _FRAMEWORKS if name in sys.modules]


def seed(number: int) -> None:
    number &= 0xFFFFFFFF
    random.seed(number)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)
    if (cupy := sys.modules.get("cupy")) and cupy.is_available():
        cupy.random.seed(number)


def release_memory() -> None:
    torch = sys.modules.get("torch")
    statistics = torch.cuda.memory_stats_as_nested_dict() if torch else None  # far quicker than memory_reserved
    if torch and statistics and statistics["reserved_bytes"]["all"]["current"] > _MOST_BYTES_KEPT:
        torch.cuda.empty_cache()
    if (cupy := sys.modules.get("cupy")) and cupy.get_default_memory_pool().total_bytes() > _MOST_BYTES_KEPT:
        cupy.get_default_memory_pool().free_all_blocks()


def forget_shapes() -> None:
    """Otherwise torch.compile would make slower code for later cases, and at last none."""
    if "torch._dynamo" in sys.modules:
        sys.modules["torch"].compiler.reset()


def framework_of(value: object) -> str | None:
    for name, kind in (("torch", "Tensor"), ("numpy", "ndarray"), ("cupy", "ndarray")):
        if name in sys.modules and isinstance(value, getattr(sys.modules[name], kind)):
            return name
    return None


def as_array(value: Any) -> Any:
    """A returned value, in a form whose memory holds just its elements."""
    framework = framework_of(value)
    if framework == "torch":
        return value.resolve_conj().resolve_neg()
    if framework:
        return value
    if "numpy" in sys.modules and isinstance(value, (int, float, complex, sys.modules["numpy"].generic)):
        return sys.modules["numpy"].array(value)
    raise TypeError(f"it returned a {type(value).__name__}, and not an array of NumPy, PyTorch or CuPy")


def identity_of(value: Any) -> object:
    """Equal only for arrays that have one form, and much quicker to find. None for any other value."""
    framework = framework_of(value)
    if framework == "torch":
        return value.data_ptr(), value.shape, value.stride(), value.dtype, value.is_conj(), value.is_neg()
    if framework == "numpy":
        return type(value), value.ctypes.data, value.shape, value.strides, value.dtype, value.flags.writeable
    return (value.data.ptr, value.shape, value.strides, value.dtype) if framework else None


def form_of(array: Any) -> Form:
    """Strides are in bytes. `recipe` is what `array_at` needs besides."""
    framework = framework_of(array)
    if framework == "torch":
        return _form_of_tensor(array)
    on_host = framework == "numpy"
    if not array.dtype.isnative or hasattr(array, "mask"):
        raise TypeError("kduel cannot take a masked array, or one of another byte order")
    name = _name_of(array.dtype)
    return {
        "address": array.ctypes.data if on_host else array.data.ptr,
        "where": "host" if on_host else "device",
        "type": name,
        "shape": array.shape,
        "strides": array.strides,
        "is_writable": not on_host or array.flags.writeable,
        "recipe": f"{framework} {name} plain",
    }


@functools.cache
def _name_of(dtype: Any) -> str:
    return str(dtype.name)  # which NumPy works out anew each time


def _form_of_tensor(tensor: Any) -> Form:
    torch = sys.modules["torch"]
    if tensor.layout != torch.strided or not (tensor.is_cuda or tensor.is_cpu) or tensor.is_conj() or tensor.is_neg():
        raise TypeError("kduel takes only dense tensors on the CPU or a CUDA device, with no pending conj or neg")
    name = str(tensor.dtype).removeprefix("torch.")
    size = tensor.element_size()
    role = "parameter" if isinstance(tensor, torch.nn.Parameter) else "plain"
    return {
        "address": tensor.data_ptr(),
        "where": "device" if tensor.is_cuda else "host",
        "type": name,
        "shape": tuple(tensor.shape),
        "strides": [stride * size for stride in tensor.stride()],
        "is_writable": True,
        "recipe": f"torch {name} {role}{'+grad' if tensor.requires_grad else ''}",
    }


def array_at(form: Form) -> Any:
    """A writable array over the `bytes` at `address`, whose first element is `offset` bytes in."""
    name, type_name, role = form["recipe"].split()
    framework = importlib.import_module(name)
    shape, strides, offset = tuple(form["shape"]), tuple(form["strides"]), form["offset"]
    on_host = form["where"] == "host"
    size = max(form["bytes"], 0 if 0 not in shape else 16)  # the frameworks refuse memory of no length
    if name == "numpy":
        memory = (ctypes.c_char * size).from_address(form["address"])
        return framework.ndarray(shape, type_name, memory, offset, strides)
    if on_host:
        raw = framework.frombuffer((ctypes.c_char * size).from_address(form["address"]), dtype=framework.uint8)
    else:
        device = framework.cuda.current_device() if name == "torch" else framework.cuda.runtime.getDevice()
        raw = framework.from_dlpack(DeviceBytes(form["address"], size, device))
    if name == "cupy":
        return framework.ndarray(shape, type_name, raw.data + offset, strides)
    elements = raw.view(getattr(framework, type_name))
    each = elements.element_size()
    tensor = elements.as_strided(shape, [stride // each for stride in strides], offset // each).detach()
    needs_grad = role.endswith("+grad")
    return (
        framework.nn.Parameter(tensor, needs_grad)
        if role.startswith("parameter")
        else tensor.requires_grad_(needs_grad)
    )
