"""Private temporary files. Their names hold the process, so the next start can clear up a kill."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from trainsize_engine.core.errors import InputError

DRAFT_SUFFIX = ".trainsize-draft"
_PREFIX = "trainsize-scratch-"


@contextmanager
def writing_scratch() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            "The folder for temporary files is full or cannot be written. Free some space on its "
            "disk, then try again."
        ) from error


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    with writing_scratch():
        return tempfile.TemporaryDirectory(
            prefix=f"{_PREFIX}{os.getpid()}-", ignore_cleanup_errors=True
        )


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A name for a file that is deleted afterwards, or at the next start."""
    draft = path.with_name(f".{os.urandom(4).hex()}{DRAFT_SUFFIX}")
    with ExitStack() as stack:
        with suppress(InputError, OSError):  # a full temporary folder must not prevent saving
            Path(stack.enter_context(scratch_folder()), "draft").write_bytes(bytes(draft))
        try:
            yield draft
        finally:
            with suppress(OSError):
                draft.unlink()


def clear_leftovers() -> None:
    """Delete the scratch folders and drafts of this user's processes that have ended."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            owner = re.fullmatch(rf"{_PREFIX}(\d{{1,9}})-\w+", folder.name)
            if owner and not psutil.pid_exists(int(owner[1])):
                with suppress(OSError):
                    _clear(folder)


def _clear(folder: Path) -> None:
    if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
        return
    if (folder / "draft").exists():
        draft = Path(os.fsdecode((folder / "draft").read_bytes()))
        if draft.suffix == DRAFT_SUFFIX:
            draft.unlink(missing_ok=True)
    shutil.rmtree(folder)
