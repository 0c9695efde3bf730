"""The memory of a process and its children, with shared pages counted once."""

import threading
from contextlib import contextmanager, suppress

import psutil


def gigabytes(process):
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            info = each.memory_full_info()
            total += getattr(info, "pss", info.rss)
    return total / 1e9


@contextmanager
def watching(process):
    """Yields a list that fills with readings."""
    readings, done = [0], threading.Event()

    def watch():
        while not done.wait(0.25):
            readings.append(gigabytes(process))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield readings
    finally:
        done.set()
        thread.join()
