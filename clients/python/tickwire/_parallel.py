"""PettingZoo's parallel API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from numpy.typing import ArrayLike

from ._batch import Batch, match_seed
from ._game import Game
from ._spaces import Floats

Observations = dict[str, Floats]
Infos = dict[str, dict[str, float]]


class ParallelEnv:
    """Several agents in one match, each a client of its own. They are named agent_0, agent_1 and so on."""

    render_mode = None

    def __init__(self, game: Game, agents: int) -> None:
        self._batch = Batch(game, 1, agents)
        self._random = seeding.np_random()[0]
        self.spaces = self._batch.spaces
        self.metadata = {"name": f"tickwire_{self.spaces.game}", "render_modes": []}
        self.possible_agents = [f"agent_{i}" for i in range(agents)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self.spaces._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self.spaces._action_space() for agent in self.possible_agents}
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}

    def observation_space(self, agent: str) -> Space[Floats]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    @property
    def num_agents(self) -> int:
        return len(self.agents)

    @property
    def max_num_agents(self) -> int:
        return len(self.possible_agents)

    @property
    def unwrapped(self) -> ParallelEnv:
        return self

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        with self._batch:
            if seed is not None:
                self._random = seeding.np_random(seed)[0]
            got = self._batch.reset({0: match_seed(seed, self._random)})
        self.agents = list(self.possible_agents)
        return dict(zip(self.agents, got.observations)), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes an action for each of agents, and ignores those for agents that have finished."""
        with self._batch:
            if not self.agents:
                raise ResetNeeded("no agent is playing: call reset")
            if unknown := [agent for agent in actions if agent not in self._seats]:
                raise ValueError(f"there is no agent {unknown[0]!r}: the agents are {self.possible_agents}")
            live = {agent: self._seats[agent] for agent in self.agents}
            checked = np.zeros((self.max_num_agents, *self.spaces._action_shape), "<f4")
            for agent, seat in live.items():
                if agent not in actions:
                    raise ValueError(f"{agent} has no action")
                checked[seat] = self.spaces._check(actions[agent], name=f"actions[{agent!r}]")
            got = self._batch.step(checked)
        self.agents = [agent for agent, i in live.items() if not (got.terminated[i] or got.truncated[i])]
        return (
            {agent: got.observations[i] for agent, i in live.items()},
            {agent: float(got.rewards[i]) for agent, i in live.items()},
            {agent: bool(got.terminated[i]) for agent, i in live.items()},
            {agent: bool(got.truncated[i]) for agent, i in live.items()},
            {agent: got.info(i) for agent, i in live.items()},
        )

    def close(self) -> None:
        self._batch.close()

    def __enter__(self) -> ParallelEnv:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
