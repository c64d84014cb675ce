"""The arrays that are exchanged with a game's train command."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from types import TracebackType
from typing import NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ._game import Game, GameError, Process
from ._spaces import Floats, Spaces

STEP, RESET = struct.pack("<I", 1), struct.pack("<I", 2)

Flags = NDArray[np.bool_]


class Arrays(NamedTuple):
    """An answer. Each array has a row for each agent, match by match."""

    scores: NDArray[np.float64]
    leads: NDArray[np.float64]
    observations: Floats
    rewards: Floats
    terminated: Flags
    truncated: Flags
    scored: Flags

    def info(self, agent: int) -> dict[str, float]:
        if not self.scored[agent]:
            return {}
        return {"score": float(self.scores[agent]), "lead": float(self.leads[agent])}


class Batch:
    """The matches of one process.

    Use it in a with block: any exception there, even Ctrl-C, ends the process, since an exchange may
    have been cut short. A reset of every match starts another.
    """

    def __init__(self, game: Game, matches: int, agents: int) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"an environment takes a tickwire.Game, such as Game('./headless'), not {game!r}")
        self._game, self._matches, self._agents = game, matches, agents
        self._process: Process | None = Process(game, matches, agents)
        self.spaces = Spaces._from_json(self._process.hello)
        self._playing = False

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None:
            self.close()

    def reset(self, seeds: Mapping[int, int]) -> Arrays:
        """Starts the matches at these indexes afresh, each with its seed."""
        if len(seeds) < self._matches:
            self.require_reset()
        if self._process is None:
            self._process = Process(self._game, self._matches, self._agents)
            if (now := Spaces._from_json(self._process.hello)) != self.spaces:
                raise GameError(f"the game has changed from {self.spaces} to {now}")
        values, chosen = np.zeros(self._matches, "<u8"), np.zeros(self._matches, np.bool_)
        for match, seed in seeds.items():
            values[match], chosen[match] = seed % 2**64, True
        self._playing = True
        return self._ask(RESET + values.tobytes() + chosen.tobytes())

    def step(self, actions: Floats) -> Arrays:
        """Steps the matches that are not over."""
        self.require_reset()
        return self._ask(STEP + actions.tobytes())

    def require_reset(self) -> None:
        if not self._playing:
            raise ResetNeeded("reset every match first, and again after an error or close")

    def _ask(self, request: bytes) -> Arrays:
        assert self._process is not None
        count, width = self._matches * self._agents, self.spaces.observations
        answer = self._process.ask(request, count * (16 + 4 * width + 4 + 3))
        scores = np.ndarray((count, 2), "<f8", answer)
        observations = np.ndarray((count, width), "<f4", answer, 16 * count)
        rewards = np.ndarray(count, "<f4", answer, (16 + 4 * width) * count)
        flags = np.ndarray((count, 3), np.bool_, answer, (20 + 4 * width) * count).T.copy()
        return Arrays(scores[:, 0], scores[:, 1], observations, rewards, flags[0], flags[1], flags[2])

    def close(self) -> None:
        process, self._process, self._playing = self._process, None, False
        if process is not None:
            process.close()


def match_seed(seed: int | None, random: np.random.Generator) -> int:
    """Returns the seed that was asked for, so that "match --seed" has the same world, or draws one."""
    return int(random.integers(2**48)) if seed is None else seed
