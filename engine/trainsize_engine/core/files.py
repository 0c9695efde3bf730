"""Say why a file cannot be read, write one whole or not at all, and never over an input."""

import errno
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.scratch import draft_beside

# The mask can be read only by setting it.
os.umask(_UMASK := os.umask(0o077))

_CAUSES = {
    errno.ENOSPC: "the disk is full. Free some space",
    errno.EFBIG: "the file would be too large for this disk. Choose another place",
    errno.ENOENT: "its folder does not exist. Choose another place",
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


def same_file(path: Path, other: Path) -> bool:
    """Whether `path` exists and is `other`, under any name or link."""
    # A study from elsewhere may name any server, and Windows would sign in there.
    if other.drive.startswith("\\\\") and other.drive.lower() != path.resolve().drive.lower():
        return False
    try:
        return path.samefile(other)
    except (OSError, ValueError):
        return False


def check_outputs(outputs: Sequence[Path], inputs: Collection[Path] = ()) -> None:
    """Refuse outputs that would replace an input, one another, or a protected file."""
    for at, path in enumerate(outputs):
        name, place = words.quoted(path.name), os.path.realpath(path)
        require(
            not any(same_file(path, source) for source in inputs),
            f"{name} is an input of this work, and would be lost. Choose another name.",
        )
        require(
            not any(
                same_file(path, other) or place.lower() == os.path.realpath(other).lower()
                for other in outputs[:at]
            ),
            f"{name} would be written twice. Give each output its own name.",
        )
        with suppress(OSError):  # it is new, or writing it will say what is wrong
            require(Path(place).parent.is_dir(), f"{name} was not saved: {_CAUSES[errno.ENOENT]}.")
            mode = path.stat().st_mode
            require(path.is_file(), f"{name} is a folder or a device. Choose another name.")
            require(
                mode & 0o222 and os.access(path, os.W_OK),
                f"{name} is read-only, so it was not replaced. Choose another name.",
            )


def stamp(path: Path) -> tuple[int, int] | None:
    """It changes when the file does, and is None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Write a private draft beside `path`, which takes its place when all is on the disk."""
    try:
        check_outputs([path])
        path = path.resolve()
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666 & ~_UMASK
        with draft_beside(path) as draft:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        if not private:
            with suppress(OSError):  # some disks have no modes
                path.chmod(mode)
    except OSError as error:
        cause = _CAUSES.get(
            error.errno or 0, "the place is read-only or the file is in use. Choose another place"
        )
        raise InputError(f"{words.quoted(path.name)} was not saved: {cause}.") from error


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("TRAINSIZE_CACHE")
    return Path(chosen) if chosen else user_cache_path("trainsize", appauthor=False)
