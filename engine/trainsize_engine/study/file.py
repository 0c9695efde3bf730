"""Save and open `.trainsize` files, as docs/study-format.md describes them.

cattrs and Parquet are slow to import, so they wait until they are needed.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import reading, replacing
from trainsize_engine.core.jobs import Job, Update, finish, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.registry import BY_TAG
from trainsize_engine.reading.limits import check_bytes
from trainsize_engine.study import migration
from trainsize_engine.study.record import AnyRun, Run, Study

SUFFIX = ".trainsize"
FORMAT_VERSION = 2
_FORMAT, _INDEX = "trainsize-study", "study.json"


def is_study(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_study(study: Study, path: Path, private: bool = False) -> Job[None]:
    """If this fails or is stopped, an earlier file of that name stays whole."""
    yield Update(0, "Saving")
    from trainsize_engine.study.converter import converter
    from trainsize_engine.study.parts import write_part

    index = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "written_by": version("trainsize"),
        "title": study.title,
        "notes": study.notes,
        "fingerprint": study.dataset and study.dataset.fingerprint,
        "runs": len(study.runs) + len(study.unread),
    }
    with replacing(path, private) as file, ZipFile(file, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index))
        if study.dataset:
            yield from part(
                write_part(archive, "data", converter.unstructure(study.dataset)), 0, 0.9
            )
        for at, run in enumerate(study.runs):
            tag = run.question.tag
            tree = {"question": tag} | converter.unstructure(run, run_type(tag))
            yield from part(write_part(archive, f"runs/{at}", tree), 0.9, 1)
        for at, members in enumerate(study.unread, len(study.runs)):
            for name, data in members.items():
                archive.writestr(f"runs/{at}/{name}", data)


def open_study(path: Path) -> Job[Study]:
    name = words.quoted(path.name)
    with reading(path), path.open("rb") as file:
        try:
            archive = ZipFile(file)
            check_bytes(sum(member.file_size for member in archive.infolist()))
            index = json.loads(archive.read(_INDEX))
            require(
                index["format"] != _FORMAT or index["version"] <= FORMAT_VERSION,
                f"{name} was saved by a newer TrainSize (study format {index['version']}). Update "
                "the program to open it.",
            )
            formats = {(_FORMAT, 1): _open_format_1, (_FORMAT, FORMAT_VERSION): _open_present}
            return (yield from formats[index["format"], index["version"]](archive, index))
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(
                f"{name} is damaged, or is not a study that this TrainSize can read. Open another "
                "copy of it."
            ) from error


def run_type(tag: str) -> Any:
    generic: Any = Run
    return generic[type(BY_TAG[tag].defaults), BY_TAG[tag].result]


def _open_present(archive: ZipFile, index: Any) -> Job[Study]:
    from trainsize_engine.study.parts import read_part

    yield Update(0, "Opening the study")
    data = read_part(archive, "data") if index["fingerprint"] else None
    if not 0 <= index["runs"] <= 100 * len(archive.namelist()):
        raise ValueError("more runs than the file can hold")
    return (
        yield from _assemble(
            index,
            data,
            index["runs"],
            read=lambda at: read_part(archive, f"runs/{at}"),
            keep=lambda at: _members(archive, f"runs/{at}/"),
        )
    )


def _open_format_1(archive: ZipFile, index: Any) -> Job[Study]:
    from trainsize_engine.study.parts import INDEX, array_reader, write_part

    yield Update(0, "Opening the study")
    study, fetch = index["study"], array_reader(archive, "arrays")
    data = migration.migrated(study["dataset"], fetch)

    def read(at: int) -> Any:
        versions = {"trainsize": index["written_by"]}
        return migration.migrated(study["runs"][at], fetch) | {"versions": versions}

    def keep(at: int) -> dict[str, bytes]:
        with suppress(Exception), ZipFile(BytesIO(), "w") as scratch:
            finish(write_part(scratch, "run", read(at)))
            return _members(scratch, "run/")
        return {INDEX: json.dumps(study["runs"][at]).encode()} | _members(archive, "arrays/")

    about = study | {"fingerprint": data and migration.fingerprint(data)}
    return (yield from _assemble(about, data, len(study["runs"]), read, keep))


def _assemble(
    about: Any,
    data: Any,
    count: int,
    read: Callable[[int], Any],
    keep: Callable[[int], dict[str, bytes]],
) -> Job[Study]:
    """A run that cannot be read is kept as its bytes."""
    from trainsize_engine.study.converter import converter

    dataset = None if data is None else converter.structure(data, Dataset).checked()
    runs, unread = [], []
    for at in range(count):
        yield Update(0.5 + at / count / 2, "Opening the study")
        try:
            tree = read(at)
            run: AnyRun = converter.structure(tree, run_type(tree.pop("question")))
            if not run.answer.cards:
                require(run.is_read_anew, "The answer is missing.")
                run = replace(run, answer=run.question.answer(run.result))
        except MemoryError:
            raise
        except Exception:
            unread.append(keep(at))
            continue
        # A run that was up to date stays so, however fingerprints are computed today.
        if dataset and run.basis and run.basis.fingerprint == about["fingerprint"]:
            run = replace(run, basis=replace(run.basis, fingerprint=dataset.fingerprint))
        runs.append(run)
    title, notes = (converter.structure(about[key], str) for key in ("title", "notes"))
    return Study(dataset, tuple(runs), title, notes, tuple(unread))


def _members(archive: ZipFile, folder: str) -> dict[str, bytes]:
    """All that the archive's checksums still vouch for."""
    found = {}
    for name in (name for name in archive.namelist() if name.startswith(folder)):
        with suppress(Exception):
            found[name.removeprefix(folder)] = archive.read(name)
    return found
