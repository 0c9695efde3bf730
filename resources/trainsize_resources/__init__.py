"""Files that ship with the program."""

from pathlib import Path


def resource(name: str) -> Path:
    return Path(__file__).parent / name


def manual_folder() -> Path:
    """A built package holds a copy of docs/, and a checkout the folder itself."""
    return resource("manual") if resource("manual").exists() else Path(__file__).parents[2] / "docs"
