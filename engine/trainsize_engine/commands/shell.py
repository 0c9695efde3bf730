"""Arguments as one line for a terminal."""

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(arguments: Iterable[str], platform: str = sys.platform) -> str:
    """Double quotes suit cmd.exe, PowerShell and sh alike. Only rare signs depend on the system."""

    def quoted(argument: str) -> str:
        if re.fullmatch(r"[\w+=:./-]+", argument):
            return argument
        if platform == "win32":
            doubled = re.sub(r'(\\*)("|$)', r"\1\1\2\2", argument)
            return f'"{doubled}"'
        return shlex.quote(argument) if re.search(r'[$`"\\!]', argument) else f'"{argument}"'

    return " ".join(map(quoted, arguments))


def quoted_arguments(line: str) -> tuple[str, ...]:
    """The parts of a `command_line`, still in their quotes. A page may break only between them."""
    return tuple(re.findall(r"""(?:[^ "']|"[^"]*"|'[^']*')+""", line))
