"""Start sooner. A small table's answer waits mostly for imports."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class _Refusal:
    names: tuple[str, ...]

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname in self.names:
            raise ModuleNotFoundError(name=fullname)


@contextmanager
def importing_without(*unneeded: str) -> Iterator[None]:
    """Hide slow libraries from those that would import them only because they are there.

    For the start of a process, before any other thread may need them.
    """
    sys.meta_path.insert(0, refusal := _Refusal(unneeded))
    was_collecting = gc.isenabled()
    gc.disable()  # imports make many objects, and no garbage
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
        sys.meta_path.remove(refusal)
