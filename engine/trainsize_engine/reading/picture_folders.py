"""A folder of pictures as a table. Its subfolders and file names give classes and subjects."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job
from trainsize_engine.reading.kinds import read_column
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.picture_files import Place, is_picture_name, picture_column
from trainsize_engine.reading.table import Convention, Kind, Note, ReadOptions, Table

TEST = "test"
NO_CLASSES = Note("No classes were found. Put the pictures of each class in a subfolder.")
_PARTS = {
    "train": r"(seg_)?train(ing)?([ _-]?(set|data|images))?",
    TEST: r"(seg_)?test(ing)?([ _-]?(set|data|images))?",
    "validation": r"(val|valid|validation|dev)([ _-]?(set|data|images))?",
}
_OTHER_PICTURES = (".heic", ".heif", ".gif", ".dcm", ".avif", ".svg", ".cr2", ".nef", ".dng")
_FEWEST_SUBJECTS = 10


def read_pictures(path: Path, files: dict[str, Place]) -> Job[Table]:
    names = [name for name in files if is_picture_name(name)]
    others = [name for name in files if not is_picture_name(name)]
    require(
        names,
        f"{words.quoted(path.name)} holds no JPEG, PNG, TIFF, BMP or WebP picture. Choose a folder "
        "with a subfolder of pictures for each class, or choose a table.",
    )
    pictures, store = yield from picture_column("picture", names, [files[name] for name in names])
    if not len(kept := np.flatnonzero(pictures.values >= 0)):
        raise InputError(str(pictures.notes[0]))
    pictures = replace(
        pictures, values=pictures.values[kept], cells=pictures.cells.take(kept), missing=0
    )
    found = _from_paths([PurePosixPath(cell) for cell in pictures.cells.to_pylist()])
    exact = Convention(is_exact=True, merge_case=True)
    columns = [
        read_column(name, pa.array(cells), ReadOptions(), exact, Kind.CATEGORY)
        for name, cells in found.items()
    ]
    notes = []
    if others:
        others.sort(key=lambda name: not name.lower().endswith(_OTHER_PICTURES))
        text = (
            f"Passed over {words.count(len(others), 'file')} in other formats than JPEG, PNG, "
            "TIFF, BMP and WebP."
        )
        notes.append(Note(text, example=words.names(others, 5)))
    if "class" not in found:
        notes.append(NO_CLASSES)
    listing = "\n".join(
        map(
            repr,
            zip(
                pictures.cells.to_pylist(),
                store.checksums.take(pictures.values).to_pylist(),
                strict=True,
            ),
        )
    )
    return Table(
        path.name,
        (pictures, *columns),
        notes=tuple(notes),
        path=str(path),
        checksum=hashlib.sha256(listing.encode()).hexdigest(),
        marks={name: name for name in found},
        pictures=store,
    )


def _from_paths(paths: Sequence[PurePosixPath]) -> dict[str, list[str]]:
    """The columns “class”, “subject” and “part”, as far as the paths tell them."""
    folders, found = [list(path.parts[:-1]) for path in paths], {}
    parts = [next(filter(None, map(_part, own)), "") for own in folders]
    if len(set(parts) - {""}) > 1 or all(parts):
        has_classes = any(not _part(name) for own in folders for name in own[-1:])
        if has_classes or "train" in parts:
            folders = [[name for name in own if not _part(name)] for own in folders]
            if {"train"} < set(parts) - {""}:
                tested = TEST if TEST in parts else "validation"
                found["part"] = [TEST if part == tested else "train" for part in parts]
    depth = max(map(len, folders))
    levels = [[own[at] if at < len(own) else "" for own in folders] for at in range(depth)]
    levels = [level for level in levels if len({name.casefold() for name in level} - {""}) > 1]
    stems = [path.stem for path in paths]
    classes = _class_level(levels) if levels else _class_prefixes(stems)
    if classes:
        found = {"class": classes} | found
    inner = [
        level for level in levels if level is not classes and _count(level) >= _FEWEST_SUBJECTS
    ]
    if subjects := next(iter(inner), None) or _subject_prefixes(stems, _count(classes or [])):
        found["subject"] = subjects
    return found


def _part(folder: str) -> str:
    return next((part for part, own in _PARTS.items() if re.fullmatch(own, folder.lower())), "")


def _count(names: Sequence[str]) -> int:
    return len(set(names) - {""})


def _class_level(levels: list[list[str]]) -> list[str]:
    """The first level of folders, unless those are many and each holds the same few again."""
    first = levels[0]
    recurring = (
        level
        for level in levels[1:2]
        if _count(first) >= _FEWEST_SUBJECTS
        and 2 * _count(level) < _count(first)
        and _is_numbered(first)
    )
    return next(recurring, first)


def _is_numbered(names: Sequence[str]) -> bool:
    return all(re.search(r"\d", name) for name in set(names) - {""})


def _class_prefixes(stems: Sequence[str]) -> list[str] | None:
    """As in cat.12 and dog_7."""
    prefixes = [re.sub(r"[\W_]*\d.*", "", stem) for stem in stems]
    sizes = Counter(prefix.casefold() for prefix in prefixes)
    are_classes = 2 <= len(sizes) <= min(MAX_CLASSES, len(stems) / 5) and min(sizes.values()) > 1
    is_camera = sizes.keys() & {"", "img", "dsc", "dscn", "image", "pxl", "photo", "screenshot"}
    return prefixes if are_classes and not is_camera else None


def _subject_prefixes(stems: Sequence[str], classes: int) -> list[str] | None:
    """The start of a name up to its first number, as in P12_left_2, if that recurs."""
    for pattern in (r"(.*?\d+)[_\-. ].", r"(.*[^\W_])[_\-. ]\w{0,7}\d{1,3}$"):
        found = [re.match(pattern, stem) for stem in stems]
        prefixes = [own[1] if own else "" for own in found]
        named = len(stems) - prefixes.count("")
        if (
            named >= 0.4 * len(stems)
            and max(_FEWEST_SUBJECTS, 2 * classes) <= _count(prefixes) <= named / 1.2
        ):
            return prefixes
    return None
