"""Keeps a long-running process small. glibc holds on to memory that has been freed."""

import ctypes
import platform

_M_ARENA_MAX = -8  # from <malloc.h>
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """Otherwise each thread gets a heap of its own, which adds 15 MB or more here."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    """Give what has been freed back to the system."""
    if _glibc:
        _glibc.malloc_trim(0)
