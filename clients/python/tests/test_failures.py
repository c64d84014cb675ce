import contextlib
import gc
import io
import os
import re
import secrets
import signal
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from games import ARENA, FAULTY, TAG, await_no_process_with, on_linux, processes_with

import tickwire

# It plays until the game hangs in a step. The game says so on standard error.
HANGING_LEARNER = """
import os, signal, tickwire
signal.signal(signal.SIGINT, signal.default_int_handler)
env = tickwire.Env(tickwire.Game(os.environ["GAME"], flags=["--fault=hang", os.environ["MARK"]]))
env.reset()
while True:
    env.step(0)
"""


@on_linux
class FailureTest(unittest.TestCase):
    def setUp(self) -> None:
        # A harmless flag, by which this test's processes can be found.
        self.mark = f"--bot-timeout={10**6 + secrets.randbelow(10**7)}ms"
        self.stderr = io.StringIO()
        redirect = contextlib.redirect_stderr(self.stderr)
        redirect.__enter__()
        self.addCleanup(redirect.__exit__, None, None, None)

    def game(self, command: str | list[str], *flags: str, timeout: float = 60) -> tickwire.Game:
        return tickwire.Game(command, flags=[*flags, self.mark], timeout=timeout)

    def assert_fails(self, env: Any, action: Any, kind: type[Exception], words: str) -> None:
        env.reset(seed=1)
        self.assertTrue(processes_with(self.mark))
        with self.assertRaisesRegex(kind, re.escape(words)):
            for _ in range(100):
                env.step(action)
        self.assertEqual(await_no_process_with(self.mark), [])

    def test_a_wrong_action_names_its_fault_and_a_reset_goes_on(self) -> None:
        tank, runner = tickwire.Env(self.game(ARENA)), self.game(TAG)
        for action, words in [
            ([0, 0], "shape (2,), not (3,)"),
            ([[0], 0, 0], "not an array"),
            (["a", "b", "c"], "not numbers"),
            ([0, 13, 0], "action[1] is 13: it must be a whole number from 0 to 12"),
            ([-1, 0, 0], "action[0] is -1"),
            ([0, 0, 0.5], "action[2] is 0.5"),
            ([np.nan, 0, 0], "action[0] is nan"),
        ]:
            self.assert_fails(tank, action, ValueError, words)
        self.assert_fails(tickwire.Env(self.game(FAULTY)), 2, ValueError, "action is 2: it must be a whole")
        self.assert_fails(tickwire.Env(runner), [0, 1.5, 0], ValueError, "is 1.5: it must be from -1 to 1")
        self.assert_fails(tickwire.VectorEnv(runner, 2), [0, 0, 0], ValueError, "shape (3,), not (2, 3)")
        self.assert_fails(tickwire.VectorEnv(runner, 2), [[0] * 3, [np.nan] * 3], ValueError, "[1, 0] is nan")
        pair, still = tickwire.ParallelEnv(runner, 2), [0, 0, 0]
        self.assert_fails(pair, {"agent_0": still}, ValueError, "agent_1 has no action")
        self.assert_fails(pair, {"agent_9": still}, ValueError, "no agent 'agent_9'")
        self.assert_fails(pair, {"agent_0": still, "agent_1": [2, 0, 0]}, ValueError, "['agent_1'][0] is 2")

    def test_a_game_that_fails_names_the_cause(self) -> None:
        for fault, words in ("exit", "exit status 3"), ("panic", "the rules are broken"):
            self.assert_fails(
                tickwire.Env(self.game(FAULTY, f"--fault={fault}")), 0, tickwire.GameError, words
            )

    def test_a_game_that_hangs_is_killed_even_behind_a_wrapper(self) -> None:
        wrapped = self.game(["sh", "-c", '"$0" "$@"; exit', FAULTY], "--fault=hang", timeout=2)
        self.assert_fails(tickwire.Env(wrapped), 0, tickwire.GameError, "did not answer within 2 s")

    def test_a_game_that_was_killed_is_reported(self) -> None:
        env = tickwire.VectorEnv(self.game(FAULTY), 2)
        env.reset()
        (pid,) = processes_with(self.mark)
        os.kill(pid, signal.SIGKILL)
        self.assertRaisesRegex(tickwire.GameError, "killed by signal 9", env.step, [0, 0])

    def test_a_game_that_does_not_start_names_the_cause(self) -> None:
        sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]  # it is given the mark too
        for game, words in [
            (self.game("/no/such/game"), "could not be started"),
            (self.game(ARENA, "--latency=50"), "--latency takes a time"),
            (self.game(ARENA, "--bot=nobody"), "--bot takes ace"),
            (self.game("true"), "did not start its train command: it ended with exit status 0"),
            (
                self.game(["sh", "-c", '"$0" "$@"; exit', *sleeper], timeout=0.2),
                "did not connect within 0.2 s",
            ),
        ]:
            self.assertRaisesRegex(tickwire.GameError, words, tickwire.Env, game)
            self.assertEqual(await_no_process_with(self.mark), [])

    def test_a_vector_that_does_not_start_has_no_second_error_when_it_is_collected(self) -> None:
        unraisable: list[object] = []
        with mock.patch.object(sys, "unraisablehook", unraisable.append):
            self.assertRaises(tickwire.GameError, tickwire.VectorEnv, self.game("/no/such/game"), 2)
            gc.collect()
        self.assertEqual(unraisable, [])

    def test_a_path_in_the_present_folder_is_not_looked_for_on_the_path(self) -> None:
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(Path(FAULTY).parent)
        commands: list[Any] = [Path("./faulty"), [Path("./faulty")]]
        for command in commands:
            with tickwire.Env(tickwire.Game(command)) as env:
                self.assertEqual(env.spaces.choices, (2,))

    def test_no_flag_or_bot_is_lost(self) -> None:
        loose: Any = ["--tick-rate", 20]
        with tickwire.Env(tickwire.Game(FAULTY, flags=loose)) as env:
            self.assertEqual(env.spaces.tick_rate, 20)
        for name in "flags", "bots":
            once: dict[str, Any] = {name: map(str, loose)}
            self.assertRaisesRegex(TypeError, f"{name} takes a list", tickwire.Game, FAULTY, **once)

    def test_what_a_game_prints_goes_to_standard_error(self) -> None:
        with tickwire.Env(self.game(FAULTY)) as quiet, tickwire.Env(
            self.game(FAULTY, "--fault=print")
        ) as loud:
            self.assertEqual(quiet.reset(seed=1)[0], loud.reset(seed=1)[0])
            for _ in range(20):
                self.assertEqual(quiet.step(1), loud.step(1))
        self.assertIn("chatter", self.stderr.getvalue())

    def test_an_env_that_is_dropped_ends_its_process(self) -> None:
        tickwire.Env(self.game(FAULTY)).reset()
        self.assertEqual(processes_with(self.mark), [])

    def test_even_a_hung_game_ends_with_python(self) -> None:
        for how in signal.SIGINT, signal.SIGKILL:
            environment = {**os.environ, "GAME": FAULTY, "MARK": self.mark}
            command = [sys.executable, "-uc", HANGING_LEARNER]
            with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as learner:
                assert learner.stderr is not None
                self.assertEqual(learner.stderr.readline(), "hanging\n")
                learner.send_signal(how)
                learner.stderr.read()
            self.assertEqual(learner.returncode, -how)
            self.assertEqual(await_no_process_with(self.mark), [])
