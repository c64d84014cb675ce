"""The games that the tests play. python_test.go builds them, and names their folder in TICKWIRE_GAMES."""

import os
import sys
import time
import unittest
from collections.abc import Sequence
from pathlib import Path

import tickwire

ARENA, TAG, FAULTY = (str(Path(os.environ["TICKWIRE_GAMES"], name)) for name in ("headless", "tag", "faulty"))
BAD_LINK = ["--latency=50ms", "--jitter=20ms", "--loss=10%"]

on_linux = unittest.skipUnless(sys.platform == "linux", "it looks for processes in /proc")


def arena(ticks: int = 60, flags: Sequence[str] = BAD_LINK) -> tickwire.Game:
    return tickwire.Game(ARENA, bots=["rookie"], repeat=4, ticks=ticks, flags=flags)


def processes_with(word: str) -> list[int]:
    """Returns the live processes that have this word in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
        except OSError:
            pass  # it has just ended
    return found


def await_no_process_with(word: str) -> list[int]:
    """Returns those that are left after far longer than a game takes to exit."""
    deadline = time.monotonic() + 30
    while (left := processes_with(word)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left
