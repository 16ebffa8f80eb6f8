"""As much of OSPRay 3's C interface as the benchmark needs.

Load it before numpy or Pillow, which bring a libstdc++ that may be too old for it.
"""

import ctypes
import os
import sys
from array import array
from ctypes import c_char_p, c_float, c_int, c_int64, c_uint32, c_void_p
from typing import Any

LIBRARY = "libospray.so.3"

# From OSPEnums.h.
UCHAR, UINT, FLOAT, VEC3F, BOX1F = 2500, 4500, 6000, 6002, 10000
OBJECT = 0x8000000
DATA, INSTANCE, LIGHT, VOLUMETRIC_MODEL = OBJECT + 100, OBJECT + 108, OBJECT + 109, OBJECT + 115
TRANSFER_FUNCTION = OBJECT + 113
RGBA8, COLOR_CHANNEL, TASK_FINISHED = 1, 1, 100000

Parameter = tuple[int, Any]  # an OSPDataType, and a ctypes value of that type


def floats(*values: float) -> Parameter:
    return FLOAT + len(values) - 1, (c_float * len(values))(*values)


def unsigned(value: int) -> Parameter:
    return UINT, c_uint32(value)


def stop_on_error(_: int, code: int, details: bytes) -> None:
    print(f"OSPRay's error {code}: {details.decode()}", file=sys.stderr, flush=True)
    os._exit(1)  # an exception cannot pass through C


ERROR_CALLBACK = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_char_p)(stop_on_error)


class Ospray:
    def __init__(self) -> None:
        """Raises OSError if the library is missing or cannot start."""
        prefix = os.environ.get("OSPRAY_PREFIX")
        self.library = ctypes.CDLL(f"{prefix}/lib/{LIBRARY}" if prefix else LIBRARY)
        self.shared: list[array[Any]] = []  # OSPRay reads these in place
        if status := self.library.ospInit(None, None):
            raise OSError(f"ospInit gave error {status}")
        self.device = self.call("GetCurrentDevice")
        self.call("DeviceSetErrorCallback", self.device, ERROR_CALLBACK, None)
        self.call("DeviceCommit", self.device)

    def call(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self.library, f"osp{name}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def version(self) -> str:
        parts = (self.library.ospDeviceGetProperty(self.device, c_int(i)) for i in (1, 2, 3))
        return ".".join(map(str, parts))

    def commit(self, handle: c_void_p, **parameters: Parameter) -> c_void_p:
        for name, (kind, value) in parameters.items():
            self.call("SetParam", handle, name.encode(), kind, ctypes.byref(value))
        self.call("Commit", handle)
        return handle

    def new(self, kind: str, argument: object = None, **parameters: Parameter) -> c_void_p:
        return self.commit(self.call(f"New{kind}", argument), **parameters)

    def data(self, kind: int, values: "array[Any]", counts: list[int] | None = None) -> Parameter:
        self.shared.append(values)
        sizes = [c_int64(n) for count in counts or [len(values), 1, 1] for n in (count, 0)]
        address = c_void_p(values.buffer_info()[0])
        return DATA, self.commit(self.call("NewSharedData", address, kind, *sizes, None, None))

    def objects(self, kind: int, *handles: c_void_p) -> Parameter:
        return self.data(kind, array("Q", [handle.value or 0 for handle in handles]))
