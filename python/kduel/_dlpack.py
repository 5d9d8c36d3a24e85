"""Offers GPU memory to a framework by the DLPack protocol."""

from __future__ import annotations

import ctypes

_CUDA = 2
_UNSIGNED = 1
_CAPSULE_NAME = b"dltensor"


class _ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)

# kduel owns the memory, so there is no deleter. A framework still looks for one when its last array goes, which can be
# while the interpreter ends. So a record is never freed.
_keep_for_good = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))
_records: dict[tuple[int, int, int], _ManagedTensor] = {}
_keep_for_good(_records)


class DeviceBytes:
    """Bytes on a GPU, on which no work is pending."""

    def __init__(self, address: int, size: int, device: int) -> None:
        shape, strides = (ctypes.pointer(ctypes.c_int64(number)) for number in (size, 1))
        record = _ManagedTensor(address, _CUDA, device, 1, _UNSIGNED, 8, 1, shape, strides)
        self._record = _records.setdefault((address, size, device), record)

    def __dlpack__(self, **_options: object) -> object:
        return _new_capsule(ctypes.addressof(self._record), _CAPSULE_NAME, None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._record.device_id
