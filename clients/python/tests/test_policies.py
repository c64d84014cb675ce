import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from games import ARENA, FAULTY, TAG

import tickwire

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "training" / "train.py"

# A runner that makes for the middle, or for its prey. The weights are powers of two, so that
# Python and Go get the same sums.
WEIGHTS: list[list[float]] = [[-0.5, 0, 0, 2, 0, 0], [0, -0.5, 0, 0, 2, 0], [0, 0, 1, 0, 0, 0]]
PROGRAM = f"""
import numpy as np, tickwire
def policy(observation, random):
    print("thinking")
    return np.clip(np.float32({WEIGHTS}) @ observation, -1, 1)
tickwire.play(policy, repeat=3, env="runner-1")
"""


def run(*words: str) -> Any:
    return json.loads(subprocess.run([*words, "--json"], check=True, stdout=subprocess.PIPE).stdout)


class PolicyTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(" with a space")
        self.addCleanup(folder.cleanup)
        self.file = os.path.join(folder.name, "policy.json")

    def test_a_policy_scores_the_same_in_training_as_a_file_and_as_a_program(self) -> None:
        flags = ["--latency=50ms", "--field=6"]
        with tickwire.Env(tickwire.Game(TAG, bots=["jogger"], repeat=3, ticks=300, flags=flags)) as env:
            tickwire.save_policy(self.file, env.spaces, [tickwire.Layer(WEIGHTS, [0, 0, 0])], repeat=3)
            observation, info = env.reset(seed=7)
            while not info:
                observation, _, _, _, info = env.step(np.clip(np.array(WEIGHTS) @ observation, -1, 1))
        self.assertTrue(10 < info["score"] < 290, "it was It for a part of the match")

        match = [TAG, "match", "--net=sim", "--bots=2", "--seed=7", "--ticks=300", *flags]
        for bot in f"policy:{self.file}", "agent:" + shlex.join([sys.executable, "-c", PROGRAM]):
            result = run(*match, f"--bot=agent={bot}", "--bot=jogger")
            scores = {score["kind"]: score["score"] for score in result["scores"]}
            self.assertEqual(scores, {"agent": info["score"], "jogger": info["score"] - info["lead"]})

    def test_a_wrong_policy_is_not_saved(self) -> None:
        spaces, good = tickwire.Spaces("tag", "runner-1", 6, (), 3, 30), tickwire.Layer(WEIGHTS, [0, 0, 0])
        for layer, words in [
            (good._replace(weights=np.transpose(WEIGHTS)), "shape (6, 3)"),
            (good._replace(biases=[0, np.nan, 0]), "not finite"),
            (tickwire.Layer(WEIGHTS[:2], [0, 0]), "must have 3 outputs"),
            (tickwire.Layer(np.zeros((0, 6)), []), "layers[0] has no outputs"),
        ]:
            with self.assertRaisesRegex(ValueError, re.escape(words)):
                tickwire.save_policy(self.file, spaces, [layer], repeat=1)
        with self.assertRaisesRegex(ValueError, "repeat is 0"):
            tickwire.save_policy(self.file, spaces, [good], repeat=0)
        self.assertEqual(os.listdir(os.path.dirname(self.file)), [])

    def test_a_policy_that_the_game_would_refuse_as_too_large_replaces_no_file(self) -> None:
        Path(self.file).write_text("the last good one")
        spaces = tickwire.Spaces("x" * (64 << 20), "runner-1", 6, (), 3, 30)  # quicker to write than weights
        with self.assertRaisesRegex(ValueError, "at most 64 MiB"):
            tickwire.save_policy(self.file, spaces, [tickwire.Layer(WEIGHTS, [0, 0, 0])], repeat=1)
        self.assertEqual(Path(self.file).read_text(), "the last good one")

    def test_a_file_has_the_tick_rate_and_the_types_that_go_reads(self) -> None:
        with tickwire.Env(tickwire.Game(FAULTY, flags=["--tick-rate=20"])) as env:
            layer = tickwire.Layer(np.zeros((2, env.spaces.observations)), [0, 0])
            loose: dict[str, Any] = {"repeat": np.int64(3), "sample": 1}
            tickwire.save_policy(self.file, env.spaces, [layer], **loose)
        self.assertIn('"tick_rate": 20, "repeat": 3, "sample": true', Path(self.file).read_text())

    def test_the_example_learns_to_beat_rookie_and_its_policy_is_a_rival_in_training(self) -> None:
        command = [sys.executable, str(EXAMPLE), ARENA, "--updates=10", "--out", self.file]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        self.assertIn("learner is better", printed)
        with tickwire.VectorEnv(
            tickwire.Game(ARENA, bots=[f"old=policy:{self.file}"], repeat=900), 8
        ) as envs:
            envs.reset(seed=1)
            self.assertLess(envs.step([[8, 0, 0]] * 8)[1].sum(), 0, "it hurts tanks that do nothing")
