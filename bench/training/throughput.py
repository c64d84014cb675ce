"""Compares the agent-steps a second of Python's batch with those of Go and of JSON lines.

python bench/training/throughput.py

Each contender plays one seat of arena matches against rookie, on all cores, and acts in every tick.
The times include starting the processes and the matches. The contenders take turns, since a machine's
speed drifts.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tickwire

MATCHES, TICKS = 64, 900
ROOT = Path(__file__).resolve().parents[2]


def batch(game: str) -> int:
    """Plays random actions, so that no learner's time is counted. It returns the steps."""
    with tickwire.VectorEnv(tickwire.Game(game, bots=["rookie"], ticks=TICKS), MATCHES) as envs:
        actions = np.random.default_rng(1).integers(envs.spaces.choices, size=(TICKS, MATCHES, 3))
        envs.reset(seed=1)
        for step, action in enumerate(actions, 1):
            if envs.step(action)[3].all():
                return step * MATCHES
    raise RuntimeError("the matches did not end together")


def go_batch(tests: str) -> int:
    """The same batch and random actions, with no Python."""
    steps = TICKS - 2  # the first ticks precede any action
    flags = ["-test.run=^$", f"-test.bench=Batch/{MATCHES}", f"-test.benchtime={steps}x"]
    subprocess.run([tests, *flags], check=True, stdout=subprocess.DEVNULL)
    return MATCHES * steps


def tournament(game: str, bot: str, matches: int) -> int:
    """Each core plays one match to its end, and then the next."""
    flags = [f"--bot={bot}", "--bot=rookie", f"--matches={matches}", f"--ticks={TICKS}", "--json"]
    subprocess.run([game, "tournament", *flags], check=True, stdout=subprocess.DEVNULL)
    return matches * TICKS


def measure(contenders: dict[str, Callable[[], int]], rounds: int) -> None:
    rates: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, play in contenders.items():
            start, before = time.perf_counter(), sum(os.times()[:4])
            steps = play()
            seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - before
            rates[name].append((steps / seconds, steps / cpu))
            print(
                f"{name:10} {steps / seconds:7,.0f} steps/s {cpu / steps * 1e6:4.0f} µs of CPU a step",
                flush=True,
            )
    ours = np.array(rates.pop("Python"))
    for name, theirs in rates.items():
        by_clock, by_cpu = np.median(ours / theirs, axis=0)
        print(f"Python has {by_clock:.2f} times the speed of {name}, or {by_cpu:.2f} by CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the speed of training.")
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    program = "py=" + shlex.join([sys.executable, str(ROOT / "examples" / "python" / "bot.py")])
    with tempfile.TemporaryDirectory() as folder:
        game, tests = os.path.join(folder, "headless.exe"), os.path.join(folder, "arena.exe")
        subprocess.run(["go", "build", "-o", game, "./cmd/headless"], check=True, cwd=ROOT)
        subprocess.run(["go", "test", "-c", "-o", tests, "./internal/arena"], check=True, cwd=ROOT)
        contenders: dict[str, Callable[[], int]] = {
            "Python": lambda: batch(game),
            "Go batch": lambda: go_batch(tests),
            "Go bots": lambda: tournament(game, "ace", MATCHES),
            # These matches take long, and their number does not change their rate.
            "JSON lines": lambda: tournament(game, program, MATCHES // 8),
        }
        measure(contenders, rounds)


if __name__ == "__main__":
    main()
