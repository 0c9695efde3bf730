"""The entry point of `trainsize-cli`. Worker processes import this too, so it stays light."""

import io
import multiprocessing
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from trainsize_engine.core.errors import InputError, explain
from trainsize_engine.core.imports import importing_without


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a file its old code page
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        output = _run(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    with suppress(BrokenPipeError):
        print(output, flush=True)
    return 0


def _run(arguments: Sequence[str] | None) -> str:
    from trainsize_engine.execution.local import LocalWorkers

    is_training = arguments is None and sys.argv[1:2] in (["size"], ["evaluate"])
    with LocalWorkers() if is_training else nullcontext() as started:
        if started:
            started.executor()  # they start while the rest is imported
        with importing_without("pandas"):
            import pyarrow as pa

            from trainsize_engine.cli.parser import make_parser
            from trainsize_engine.cli.run import run

            pa.array([0])  # its first array looks for pandas
        return run(make_parser().parse_args(arguments), started)
