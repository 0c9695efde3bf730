"""Say why a file cannot be read, and write one whole or not at all."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require

_CAUSES = {
    errno.ENOSPC: "the disk is full. Free some space",
    errno.EFBIG: "the file would be too large for this disk. Choose another place",
    errno.ENOENT: "its folder does not exist. Choose another place",
    errno.EISDIR: "a folder has that name. Choose another name",
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusals to read a file into sentences."""
    name = words.quoted(path.name)
    try:
        require(not path.is_dir(), f"{name} is a folder. Choose a file in it.")
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {name} there. Check its name and folder.") from error
    except OSError as error:
        raise InputError(
            f"{name} cannot be read. Close it in other programs, and check that you may open it."
        ) from error


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only when all is on the disk."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.trainsize-draft")
    try:
        mode = 0o600 if private else path.stat().st_mode & 0o777 if path.exists() else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        cause = _CAUSES.get(
            error.errno or 0, "the place is read-only or the file is in use. Choose another place"
        )
        raise InputError(f"{words.quoted(path.name)} was not saved: {cause}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
