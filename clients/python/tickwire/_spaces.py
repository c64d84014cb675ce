"""What an agent observes and can do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Spaces:
    """A game's train.Env, and the tick rate. It has either choices or axes."""

    game: str
    env: str
    observations: int
    choices: tuple[int, ...]
    axes: int
    tick_rate: int

    @staticmethod
    def _from_json(fields: Mapping[str, Any]) -> Spaces:
        choices = tuple(fields["choices"])
        return Spaces(
            fields["game"],
            fields["env"],
            fields["observations"],
            choices,
            fields["axes"],
            fields["tick_rate"],
        )

    def _observation_space(self) -> spaces.Box:
        """Returns a new space of finite numbers."""
        most = float(np.finfo(np.float32).max)
        return spaces.Box(-most, most, (self.observations,), np.float32)

    def _action_space(self) -> Space[Any]:
        """Returns a new Box for axes, Discrete for one choice, or MultiDiscrete for several."""
        if self.axes:
            return spaces.Box(-1, 1, (self.axes,), np.float32)
        if len(self.choices) == 1:
            return spaces.Discrete(self.choices[0])
        return spaces.MultiDiscrete(list(self.choices))

    @property
    def _action_shape(self) -> tuple[int, ...]:
        return () if len(self.choices) == 1 else (self.axes + len(self.choices),)

    def _check(self, actions: ArrayLike, batch: tuple[int, ...] = (), name: str = "action") -> Floats:
        """Returns actions as the game takes them, or raises a ValueError that says what is wrong."""
        try:
            array = np.asarray(actions)
        except ValueError as error:
            raise ValueError(f"{name} is not an array: {error}") from None
        if array.shape != batch + self._action_shape:
            raise ValueError(f"{name} has the shape {array.shape}, not {batch + self._action_shape}")
        if array.dtype.kind not in "biuf":
            raise ValueError(f"{name} holds {array.dtype}, not numbers")
        if self.axes:
            valid = (array >= -1) & (array <= 1)
        else:
            valid = (array >= 0) & (array < np.reshape(self.choices, self._action_shape))
            if array.dtype.kind == "f":
                valid &= array == np.floor(array)
        if not valid.all():
            at = tuple(int(i) for i in np.argwhere(~valid)[0])
            options = self.choices[at[-1] if self._action_shape else 0] if self.choices else 0
            wanted = "from -1 to 1" if self.axes else f"a whole number from 0 to {options - 1}"
            raise ValueError(f"{name}{list(at) or ''} is {array[at]}: it must be {wanted}")
        return array.astype("<f4")
