"""What the program remembers between starts."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

_RECENT_FILES = 6


@dataclass(frozen=True)
class Wishes:
    """What the user sets under Preferences."""

    theme: str = "system"
    scheduler: str | None = None


class Preferences:
    def __init__(self, store: QSettings) -> None:
        self._store = store

    def wishes(self) -> Wishes:
        return Wishes(self.text("theme", Wishes.theme), self.text("scheduler") or None)

    def keep(self, wishes: Wishes) -> None:
        self.set("theme", wishes.theme)
        self.set("scheduler", wishes.scheduler or "")

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def set(self, key: str, value: object) -> None:
        self._store.setValue(key, value)

    def geometry(self) -> QByteArray:
        stored = self._store.value("geometry")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def folder(self, purpose: str) -> Path:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        return Path(self.text(f"folders/{purpose}", self.text("folders/open", documents)))

    def recent_files(self) -> list[Path]:
        return [Path(name) for name in self.text("recent").split("\n") if name]

    def remember_file(self, path: Path) -> None:
        files = list(dict.fromkeys([path, *self.recent_files()]))[:_RECENT_FILES]
        self.set("recent", "\n".join(map(str, files)))
        self.set("folders/open", str(path.parent))
