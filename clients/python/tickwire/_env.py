"""Gymnasium's environments."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._batch import Arrays, Batch, Flags, match_seed
from ._game import Game
from ._spaces import Floats

Info = dict[str, Any]


class Env(gymnasium.Env[Floats, Any]):
    """One agent in one match. The last step's info has its "score", and its "lead" over the best rival."""

    def __init__(self, game: Game, render_mode: None = None) -> None:
        refuse_rendering(render_mode)
        self._batch = Batch(game, 1, 1)
        self._over = False
        self.spaces = self._batch.spaces
        self.observation_space = self.spaces._observation_space()
        self.action_space = self.spaces._action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        with self._batch:
            super().reset(seed=seed)
            self._over = False
            return self._batch.reset({0: match_seed(seed, self.np_random)}).observations[0], {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        with self._batch:
            if self._over:
                raise ResetNeeded("the match is over: call reset")
            got = self._batch.step(self.spaces._check(action))
        terminated, truncated = bool(got.terminated[0]), bool(got.truncated[0])
        self._over = terminated or truncated
        return got.observations[0], float(got.rewards[0]), terminated, truncated, got.info(0)

    def close(self) -> None:
        self._batch.close()


class VectorEnv(gymnasium.vector.VectorEnv[Floats, Any, NDArray[Any]]):
    """Many of Env in one process, on all cores. It gives what SyncVectorEnv would, in each autoreset mode."""

    def __init__(
        self,
        game: Game,
        num_envs: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
    ) -> None:
        refuse_rendering(render_mode)
        self._mode = AutoresetMode(autoreset_mode)
        self._batch = Batch(game, num_envs, 1)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._over: Flags = np.zeros(num_envs, np.bool_)
        self.spaces, self.num_envs = self._batch.spaces, num_envs
        self.metadata = {"autoreset_mode": self._mode}
        self.single_observation_space = self.spaces._observation_space()
        self.single_action_space = self.spaces._action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | NDArray[np.integer[Any]] | None = None,
        options: Info | None = None,
    ) -> tuple[Floats, Info]:
        """Resets every match, or those of options["reset_mask"]. Match i gets seed + i, or seed[i]."""
        with self._batch:
            count = self.num_envs
            if seed is None or isinstance(seed, (int, np.integer)):
                super().reset(seed=None if seed is None else int(seed))
                seed = [None if seed is None else int(seed) + i for i in range(count)]
            seeds = [None if each is None else operator.index(each) for each in seed]
            if len(seeds) != count:
                raise ValueError(f"there are {len(seeds)} seeds for {count} matches")
            mask = np.asarray((options or {}).get("reset_mask", np.ones(count, np.bool_)))
            if mask.shape != (count,) or mask.dtype != np.bool_:
                raise ValueError(f"reset_mask is {mask.dtype} of the shape {mask.shape}, not {count} of bool")
            self.closed = False
            return self._reset(mask, seeds).observations, {}

    def _reset(self, mask: Flags, seeds: Sequence[int | None] | None = None) -> Arrays:
        chosen = {}
        for i in np.flatnonzero(mask).tolist():
            seed = seeds[i] if seeds else None
            if seed is not None:
                self._randoms[i] = seeding.np_random(seed)[0]
            chosen[i] = match_seed(seed, self._randoms[i])
        self._over = self._over & ~mask
        return self._batch.reset(chosen)

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        with self._batch:
            checked = self.spaces._check(actions, (self.num_envs,), "actions")
            was_over = self._over
            if self._mode == AutoresetMode.DISABLED and was_over.any():
                raise ResetNeeded(f"the matches {np.flatnonzero(was_over)} are over: reset them")
            got = self._batch.step(checked)
            if was_over.any():  # the game has left those as they were
                got = self._reset(was_over)
            self._over = got.terminated | got.truncated
            observations, info = got.observations, {}
            if self._over.any():
                info = final_info(got)
                if self._mode == AutoresetMode.SAME_STEP:
                    info = same_step_info(got, info, self._over)
                    observations = self._reset(self._over).observations
            return observations, got.rewards.astype(np.float64), got.terminated, got.truncated, info

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_batch"):  # Gymnasium also closes an environment whose game did not start
            self._batch.close()

    def __enter__(self) -> VectorEnv:
        return self

    def __exit__(self, *exception: object) -> None:
        self._batch.close()


def refuse_rendering(render_mode: object) -> None:
    if render_mode is not None:
        raise ValueError(f"render_mode is {render_mode!r}: a game is headless, so it must be None")


def final_info(got: Arrays) -> Info:
    if not got.scored.any():
        return {}
    return {"score": got.scores, "_score": got.scored, "lead": got.leads, "_lead": got.scored}


def same_step_info(got: Arrays, info: Info, over: Flags) -> Info:
    observations = np.full(len(over), None, object)
    for i in np.flatnonzero(over):
        observations[i] = got.observations[i]
    return {"final_obs": observations, "_final_obs": over, "final_info": info, "_final_info": over}
