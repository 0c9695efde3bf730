"""Hand freed memory back to the system."""

import ctypes
import sys
from contextlib import suppress


def give_back() -> None:
    """Arrow keeps what it frees, and glibc arrays of up to 32 MB. Both add up to hundreds."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)
