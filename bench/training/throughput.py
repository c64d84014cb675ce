"""Compares the agent-steps a second of Python's batch, of bots in Go and of a bot on JSON lines.

go build ./cmd/headless && python bench/training/throughput.py ./headless

Each contender plays one seat of 64 arena matches against rookie, on all cores, and acts in every tick.
The times include starting the processes and the matches. The contenders take turns, since a machine's
speed drifts.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tickwire

MATCHES, TICKS = 64, 900
JSON_BOT = Path(__file__).resolve().parents[2] / "examples" / "python" / "bot.py"


def batch(game: str) -> int:
    """Plays random actions, so that no learner's time is counted. It returns the steps."""
    with tickwire.VectorEnv(tickwire.Game(game, bots=["rookie"], ticks=TICKS), MATCHES) as envs:
        actions = np.random.default_rng(1).integers(envs.spaces.choices, size=(TICKS, MATCHES, 3))
        envs.reset(seed=1)
        for step, action in enumerate(actions, 1):
            if envs.step(action)[3].all():
                return step * MATCHES
    raise RuntimeError("the matches did not end together")


def tournament(game: str, bot: str) -> int:
    flags = [f"--bot={bot}", "--bot=rookie", f"--matches={MATCHES}", f"--ticks={TICKS}", "--json"]
    subprocess.run([game, "tournament", *flags], check=True, stdout=subprocess.DEVNULL)
    return MATCHES * TICKS


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the speed of training.")
    parser.add_argument("game", help="the arena's binary")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    contenders: dict[str, Callable[[], int]] = {
        "Python": lambda: batch(args.game),
        "Go": lambda: tournament(args.game, "ace"),
        "JSON lines": lambda: tournament(args.game, "py=" + shlex.join([sys.executable, str(JSON_BOT)])),
    }
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(args.rounds):
        for name, play in contenders.items():
            start, before = time.perf_counter(), sum(os.times()[:4])
            steps = play()
            seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - before
            rates[name].append(steps / seconds)
            print(
                f"{name:10} {steps / seconds:9,.0f} steps/s {cpu / steps * 1e6:6.1f} µs of CPU a step",
                flush=True,
            )
    for name in ("Go", "JSON lines"):
        ratios = [ours / theirs for ours, theirs in zip(rates["Python"], rates[name])]
        print(
            f"Python / {name}: {statistics.median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main()
