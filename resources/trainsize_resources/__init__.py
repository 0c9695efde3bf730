"""Files that ship with the program."""

from pathlib import Path


def resource(name: str) -> Path:
    return Path(__file__).parent / name
