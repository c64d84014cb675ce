import functools
import unittest
import warnings
from typing import Any

import gymnasium
import numpy as np
from games import ARENA, BAD_LINK, FAULTY, TAG, arena
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import tickwire


def plain(value: Any) -> Any:
    """Turns arrays into lists, however deep they lie."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (np.ndarray, tuple)) else value


class GymnasiumTest(unittest.TestCase):
    def test_check_env_passes_without_a_warning(self) -> None:
        tag = tickwire.Game(TAG, bots=["jogger"], flags=BAD_LINK)
        for game in arena(), tag, tickwire.Game(FAULTY):
            with self.subTest(game.command), warnings.catch_warnings():
                warnings.simplefilter("error")
                with gymnasium.make("tickwire/Game-v0", game=game, render_mode=None) as env:
                    check_env(env.unwrapped)

    def test_a_wrong_argument_is_named(self) -> None:
        for flags in ["--ticks", "300"], ["--repeat=2"], ["--matches=2"], ["--agents=2"], ["--connect=x"]:
            self.assertRaisesRegex(ValueError, "which this package sets", tickwire.Game, TAG, flags=flags)
        self.assertRaisesRegex(TypeError, "takes a tickwire.Game", tickwire.Env, TAG)
        self.assertRaisesRegex(ValueError, "render_mode", tickwire.Env, arena(), render_mode="human")

    def test_an_episode_ends_with_its_score_and_then_needs_a_reset(self) -> None:
        with tickwire.Env(tickwire.Game(TAG, bots=["jogger", "jogger"], ticks=90, repeat=7)) as env:
            self.assertRaises(ResetNeeded, env.step, [0, 0, 0])
            env.reset(seed=5)  # the agent is tagged after a while
            total, truncated = 0.0, False
            while not truncated:
                _, reward, terminated, truncated, info = env.step([1, 0, 0])
                self.assertFalse(terminated)
                total += reward
            self.assertGreater(total, 1)
            self.assertAlmostEqual(total * 30, info["score"], delta=3)  # the first ticks precede any action
            self.assertRaises(ResetNeeded, env.step, [0, 0, 0])

    def test_the_vector_env_equals_gymnasiums_own_in_each_autoreset_mode(self) -> None:
        # The faulty game ends its matches at random times.
        for game in arena(), tickwire.Game(FAULTY, ticks=20, repeat=2, flags=["--fault=end"]):
            for mode in AutoresetMode:
                with self.subTest(f"{game.command} {mode}"), tickwire.VectorEnv(game, 3, mode) as ours:
                    theirs = SyncVectorEnv([functools.partial(tickwire.Env, game)] * 3, autoreset_mode=mode)
                    self.addCleanup(theirs.close)
                    self.compare(ours, theirs, mode)

    def compare(self, ours: tickwire.VectorEnv, theirs: SyncVectorEnv, mode: AutoresetMode) -> None:
        self.assertEqual(ours.action_space, theirs.action_space)
        self.assertEqual(ours.observation_space, theirs.observation_space)
        self.assertEqual(plain(ours.reset(seed=5)), plain(theirs.reset(seed=5)))
        self.assertEqual(ours.np_random.random(), np.random.default_rng(5).random())
        self.assertEqual(plain(ours.reset(seed=np.array([4, 2, 9]))), plain(theirs.reset(seed=[4, 2, 9])))
        ours.action_space.seed(1)
        ends = 0
        for _ in range(50):
            actions = ours.action_space.sample()
            got = ours.step(actions)
            self.assertEqual(plain(got), plain(theirs.step(actions)))
            self.assertEqual(got[1].dtype, np.float64)
            over = got[2] | got[3]
            ends += int(over.sum())
            if mode == AutoresetMode.DISABLED and over.any():
                again = ours.reset(options={"reset_mask": over})
                self.assertEqual(plain(again), plain(theirs.reset(options={"reset_mask": over})))
        self.assertGreater(ends, 5)

    def test_a_seed_repeats_every_observation_on_any_number_of_cores(self) -> None:
        def play(seed: int, jobs: int) -> Any:
            game = arena(flags=[*BAD_LINK, "--outage=200ms", "--drift=1%", f"--jobs={jobs}"])
            with tickwire.VectorEnv(game, 6) as envs:
                envs.action_space.seed(1)
                first = envs.reset(seed=seed)
                return plain((first, *(envs.step(envs.action_space.sample()) for _ in range(40))))

        self.assertEqual(play(1, jobs=1), play(1, jobs=3))
        self.assertNotEqual(play(1, jobs=1), play(2, jobs=1))


class ParallelTest(unittest.TestCase):
    def test_it_keeps_pettingzoos_rules(self) -> None:
        duel = tickwire.Game(ARENA, repeat=4, ticks=60, flags=BAD_LINK)
        for game, counts in (duel, {3}), (tickwire.Game(FAULTY, ticks=30, flags=["--fault=kick"]), {3, 2}):
            with self.subTest(game.command), tickwire.ParallelEnv(game, 3) as env:
                first = self.play(env, counts)
                self.assertEqual(first, self.play(env, counts))

    def play(self, env: tickwire.ParallelEnv, counts: set[int]) -> list[Any]:
        observations, infos = env.reset(seed=4, options={"unknown": 1})
        self.assertEqual(env.agents, env.possible_agents)
        self.assertEqual((list(observations), list(infos)), (env.agents, env.agents))
        for agent in env.agents:
            self.assertIs(env.observation_space(agent), env.observation_space(agent))
            self.assertIs(env.action_space(agent), env.action_space(agent))
            env.action_space(agent).seed(1)
        story = []
        while live := list(env.agents):
            got = env.step({agent: env.action_space(agent).sample() for agent in live})
            self.assertEqual([list(part) for part in got], [live] * 5)
            self.assertTrue(all(got[0][agent] in env.observation_space(agent) for agent in live))
            self.assertEqual(env.agents, [agent for agent in live if not got[2][agent] and not got[3][agent]])
            story.append(plain(got))
        self.assertEqual({len(step[0]) for step in story}, counts)
        return story
