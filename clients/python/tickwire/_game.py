"""A game's process, and the connection to it."""

from __future__ import annotations

import contextlib
import hmac
import json
import math
import os
import secrets
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NoReturn

MAGIC, VERSION = b"TWTR", 1
# A hello is a few hundred bytes. A longer one than this is not from a game.
MAX_HELLO = 1 << 16
# So much of the end of the game's output goes into an error.
MAX_TAIL = 8 << 10
# The seconds that a game has to exit once its connection is closed. Then it is killed.
EXIT_GRACE = 1.0
# The flags that this package sets, each with what a caller gives instead.
OWN_FLAGS = {
    "--repeat": "use Game's repeat",
    "--ticks": "use Game's ticks",
    "--matches": "use VectorEnv's num_envs",
    "--agents": "use ParallelEnv's agents",
    "--connect": "leave it out",
}


class GameError(RuntimeError):
    """The game's process could not start, failed, died or hung. It is gone when this is raised."""


@dataclass(frozen=True)
class Game:
    """What to play.

    command: the game's binary, or the words that start it, such as ["go", "run", "./cmd/headless"].
    bots: one value of --bot for each other seat, such as "rookie" or "old=policy:old.json".
    repeat: for how many ticks an action is held.
    ticks: the length of a match.
    flags: further flags of the train command: the link's, the game's settings and --jobs.
    timeout: the seconds that the game may take to start, or over one step or reset.
    """

    command: str | os.PathLike[str] | Sequence[str]
    _: KW_ONLY
    bots: Sequence[str] = ()
    repeat: int = 1
    ticks: int = 900
    flags: Sequence[str] = ()
    timeout: float = 60.0

    def __post_init__(self) -> None:
        # An iterator would be used up before the game starts, or starts again.
        for field, words in ("bots", self.bots), ("flags", self.flags):
            if isinstance(words, (str, Iterator)):
                raise TypeError(f"{field} takes a list of strings, not one string or an iterator")
        for flag in self.flags:
            if (name := str(flag).partition("=")[0]) in OWN_FLAGS:
                raise ValueError(f"flags has {name}, which this package sets: {OWN_FLAGS[name]}")
        if not 0 < self.timeout < math.inf:
            raise ValueError(f"timeout is {self.timeout}: it must be a number of seconds above 0")

    def _argv(self) -> list[str]:
        program, *words = [self.command] if isinstance(self.command, (str, os.PathLike)) else self.command
        if not isinstance(program, str):  # Path("./game") drops its dot, and "game" is looked for on PATH
            program = os.path.join(os.curdir, program)
        own = [f"--repeat={self.repeat}", f"--ticks={self.ticks}", *(f"--bot={bot}" for bot in self.bots)]
        return [program, *map(str, words), "train", *map(str, self.flags), *own]


class Output(threading.Thread):
    """Passes what a game prints on to standard error, and keeps the end of it."""

    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        super().__init__(daemon=True)
        self.pipe, self.tail = child.stdout, b""

    def run(self) -> None:
        assert self.pipe is not None
        with self.pipe:
            while chunk := self.pipe.read(MAX_TAIL):
                self.tail = (self.tail + chunk)[-MAX_TAIL:]
                with contextlib.suppress(OSError, ValueError, AttributeError):  # there may be no stderr
                    sys.stderr.write(chunk.decode(errors="replace"))


class Process:
    """A running train command. The arrays travel on loopback TCP, so the game may print what it likes.

    The game exits when the connection closes, which the system sees to if Python is killed.
    """

    def __init__(self, game: Game, matches: int, agents: int) -> None:
        self._timeout, token = game.timeout, secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            argv = [*game._argv(), f"--matches={matches}", f"--agents={agents}"]
            self._name = argv[0]
            try:
                self._child = subprocess.Popen(
                    [*argv, f"--connect=127.0.0.1:{listener.getsockname()[1]}"],
                    bufsize=0,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    env={**os.environ, "TICKWIRE_TOKEN_TRAIN": token},
                    start_new_session=True,  # so that a wrapper such as "go run" is killed with the game
                )
            except OSError as error:
                raise GameError(f"{self._name} could not be started: {error}") from error
            self._connections: list[socket.socket] = []
            self._end = weakref.finalize(self, end, self._child, self._connections, os.getpid())
            self._output = Output(self._child)
            try:
                self._output.start()
                self._accept(listener)
                self.hello = self._read_hello(token)
            except BaseException:
                self.close()
                raise

    def _accept(self, listener: socket.socket) -> None:
        listener.settimeout(0.05)
        deadline = time.monotonic() + self._timeout
        while not self._connections:
            try:
                self._connections.append(listener.accept()[0])
            except TimeoutError:
                if self._child.poll() is not None:
                    self._fail_ended("did not start its train command: it ")
                if time.monotonic() > deadline:
                    self._fail(f"did not connect within {self._timeout:g} s")
        self._connections[0].settimeout(self._timeout)
        self._connections[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _read_hello(self, token: str) -> dict[str, Any]:
        magic, version, length = struct.unpack("<4sII", self.ask(b"", 12))
        if magic == MAGIC and version != VERSION:
            self._fail(f"speaks version {version}, and this package {VERSION}: take both from one release")
        if magic == MAGIC and length <= MAX_HELLO:
            with contextlib.suppress(ValueError, KeyError, TypeError):
                hello: dict[str, Any] = json.loads(self.ask(b"", length))
                if hmac.compare_digest(hello["token"], token):
                    return hello
        self._fail("was to connect, but something else did")

    def ask(self, request: bytes, size: int) -> bytearray:
        """Sends a request, and returns an answer of so many bytes."""
        answer, connection = bytearray(size), self._connections[0]
        rest = memoryview(answer)
        try:
            connection.sendall(request)
            while rest and (count := connection.recv_into(rest)):
                rest = rest[count:]
        except TimeoutError:
            self._fail(f"hangs: it did not answer within {self._timeout:g} s")
        except OSError:
            self._fail_ended()
        if rest:
            self._fail_ended()
        return answer

    def _fail_ended(self, prefix: str = "") -> NoReturn:
        self.close()
        status = self._child.returncode
        how = f"was killed by signal {-status}" if status < 0 else f"ended with exit status {status}"
        self._fail(prefix + how)

    def _fail(self, what: str) -> NoReturn:
        self.close()
        self._output.join(EXIT_GRACE)
        tail = self._output.tail.decode(errors="replace").strip()
        raise GameError(f"{self._name} {what}" + (f"; its output ended with:\n{tail}" if tail else ""))

    def close(self) -> None:
        self._end()


def end(child: subprocess.Popen[bytes], connections: list[socket.socket], owner: int) -> None:
    """Ends a game's process, and those that it started."""
    if os.getpid() != owner:  # a fork must leave its parent's game alone
        return
    try:
        for connection in connections:
            with connection, contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(EXIT_GRACE)
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
