"""Where models are kept, and how they get there. Nothing else here touches the network."""

import errno
import hashlib
import os
import ssl
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import cache_folder, reading, replacing, stamp
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.pretrained.background import polled
from trainsize_engine.pretrained.catalogue import File, Pretrained

_HUB = "https://huggingface.co"
_SILENCE = 60  # seconds, after which a connection counts as lost
_TICK = 0.1


class NotFetched(InputError):  # noqa: N818
    """A download failed. What did arrive is kept for the next try, unless it was wrong."""


def home_of(model: Pretrained) -> Path:
    return cache_folder() / "models" / f"{model.name}-{model.revision[:12]}"


def is_here(model: Pretrained) -> bool:
    """Whether all its files are there, in their right sizes. Hashes are checked on loading."""
    return all(_size(home_of(model) / file.name) == file.size for file in model.files)


def checked_folder(model: Pretrained) -> Path:
    """The folder with the model's files, once their hashes are found to be the publisher's."""
    require(
        is_here(model),
        f"The {model.label} is not on this computer. Download it here, or on the command line "
        "with --pretrained.",
    )
    for file in model.files:
        with reading(path := home_of(model) / file.name):
            if _matches(path, file):
                continue
        with suppress(OSError):  # so that it is offered again
            path.unlink()
        raise InputError(f"The stored {model.label} is damaged. Download it again.")
    return home_of(model)


def adopt(model: Pretrained, folder: Path) -> Job[None]:
    """Copy the publisher's files from a folder, in place of a download."""
    advice = f"Take the files from {_HUB}/{model.repo}/tree/{model.revision}."
    missing = [file.name for file in model.files if _size(folder / file.name) is None]
    require(not missing, f"The model's folder lacks {words.names(missing)}. {advice}")
    with suppress(OSError):  # writing will say what is wrong
        home_of(model).mkdir(parents=True, exist_ok=True)
    for file in model.files:
        digest, source = hashlib.sha256(), folder / file.name
        with (
            reading(source),
            source.open("rb") as own,
            replacing(home_of(model) / file.name) as out,
        ):
            while own.tell() <= file.size and (block := own.read(1 << 23)):
                yield Update(own.tell() / max(model.size, own.tell()), f"Copying the {model.label}")
                digest.update(block)
                out.write(block)
            is_right = digest.hexdigest() == file.sha256
            require(is_right, f"{words.quoted(file.name)} is not that of {model.name}. {advice}")


def fetch(model: Pretrained) -> Job[None]:
    """Download what is not here yet. A file gets its name only when its hash is right."""
    from filelock import FileLock, Timeout

    if is_here(model):
        return
    yield _progress(model, 0)
    try:
        home_of(model).mkdir(parents=True, exist_ok=True)
        lock = FileLock(home_of(model) / "lock", thread_local=False)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=_TICK)
            except Timeout:
                yield Update(0, f"Waiting for another download of the {model.label}")
        try:
            done = 0
            for file in model.files:
                if _size(home_of(model) / file.name) != file.size:
                    yield from _fetch_file(model, file, done)
                done += file.size
        finally:
            lock.release()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _failure(model, f"the disk is full. It needs {model.megabytes} MB") from error
        cause = f"{cache_folder()} cannot be written. Set TRAINSIZE_CACHE to another folder"
        raise _failure(model, cause) from error


def _fetch_file(model: Pretrained, file: File, done: int) -> Job[None]:
    draft = home_of(model) / f"{file.name}.part"
    start, shown = _size(draft) or 0, 0.0
    if start < file.size:
        chunks = polled(_chunks(model, file, start), daemon=True)
        with draft.open("ab") as out, closing(chunks):
            for chunk in chunks:
                out.write(chunk or b"")
                if not chunk or time.monotonic() > shown + _TICK:
                    shown = time.monotonic()
                    yield _progress(model, done + out.tell())
    with closing(polled(_matches(draft, file) for _ in range(1))) as verdicts:
        while (right := next(verdicts)) is None:
            yield _progress(model, done + file.size)
    if right:
        draft.replace(draft.with_name(file.name))
        yield _progress(model, done + file.size)
        return
    draft.unlink()
    if not start:
        raise _failure(model, "what arrived is not the publisher's file. Try another network")
    yield from _fetch_file(model, file, done)  # the part from earlier may be what was wrong


def _chunks(model: Pretrained, file: File, start: int) -> Generator[bytes, None, None]:
    """The file's bytes from `start` on, and never more than it should have."""
    from http import HTTPStatus
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import HTTPSHandler, Request, build_opener

    from truststore import SSLContext

    hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    headers = {"User-Agent": "trainsize"} | ({"Range": f"bytes={start}-"} if start else {})
    broken = "the connection broke. Try again, and it will go on from where it stopped"
    cause = "its server cannot be reached. Check the network, then try again"
    try:
        address = f"{hub}/{model.repo}/resolve/{model.revision}/{file.name}"
        opener = build_opener(HTTPSHandler(context=SSLContext(ssl.PROTOCOL_TLS_CLIENT)))
        with opener.open(Request(address, headers=headers), timeout=_SILENCE) as answer:
            cause = broken
            at = start if answer.status == HTTPStatus.PARTIAL_CONTENT else 0
            while at < file.size and (chunk := answer.read1(min(2**20, file.size - at))):
                yield chunk[max(start - at, 0) :]
                at += len(chunk)
            if answer.length and at < file.size:
                raise _failure(model, broken)
    except HTTPError as error:
        raise _failure(model, f"its server refused ({error.code}). Try again later") from error
    except (OSError, HTTPException, ValueError) as error:
        raise _failure(model, cause) from error


def _progress(model: Pretrained, done: int) -> Update:
    message = f"Downloading the {model.label}: {done / 1e6:.0f} of {model.megabytes} MB"
    return Update(done / model.size, message)


def _failure(model: Pretrained, cause: str) -> NotFetched:
    return NotFetched(f"The {model.label} was not downloaded: {cause}.")


def _size(path: Path) -> int | None:
    found = stamp(path)
    return found[1] if found else None


def _matches(path: Path, file: File) -> bool:
    if _size(path) != file.size:
        return False
    with path.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() == file.sha256
