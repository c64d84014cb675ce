"""Train bots for a Tickwire game, through its real netcode. docs/training.md is the guide."""

import gymnasium

from ._env import Env, VectorEnv
from ._game import Game, GameError
from ._parallel import ParallelEnv
from ._policy import Layer, play, save_policy
from ._spaces import Spaces

__all__ = ["Env", "Game", "GameError", "Layer", "ParallelEnv", "Spaces", "VectorEnv", "play", "save_policy"]

gymnasium.register("tickwire/Game-v0", "tickwire:Env", vector_entry_point="tickwire:VectorEnv")
