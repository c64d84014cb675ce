"""Trains a tank for the arena over a link with delay, and rates it in a tournament.

go build ./cmd/headless && python examples/training/train.py ./headless
"""

import os

# The matrices are small, and idle BLAS threads would spin on the cores that the matches need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse  # noqa: E402
import subprocess  # noqa: E402
import sys  # noqa: E402
import time  # noqa: E402

import numpy as np  # noqa: E402
from ppo import Learner, Rollout  # noqa: E402

import tickwire  # noqa: E402

MATCHES = 64
REPEAT = 4
ROLLOUT_STEPS = 64
LEARNING_RATE = 0.003
UPDATES_A_LINE = 10


def train(envs: tickwire.VectorEnv, updates: int, seed: int, out: str) -> None:
    learner = Learner(envs.spaces.observations, envs.spaces.choices, seed)
    observation, _ = envs.reset(seed=seed * MATCHES)
    over = np.zeros(MATCHES, np.bool_)
    start = time.monotonic()
    leads: list[float] = []
    print("seconds      steps  matches  mean lead   won")
    for update in range(1, updates + 1):
        observations, steps = [observation], []
        for _ in range(ROLLOUT_STEPS):
            action = learner.act(observation)
            observation, reward, terminated, truncated, info = envs.step(action)
            observations.append(observation)
            steps.append((action, reward, terminated, ~over))
            over = terminated | truncated
            if "lead" in info:
                leads.extend(info["lead"][info["_lead"]])
        rollout = Rollout(np.stack(observations), *map(np.stack, zip(*steps)))
        learner.learn(rollout, LEARNING_RATE * (1 - (update - 1) / updates))

        if update % UPDATES_A_LINE == 0 or update == updates:
            tickwire.save_policy(out, envs.spaces, learner.layers(), repeat=REPEAT, sample=True)
            line = f"{time.monotonic() - start:7.0f} {update * ROLLOUT_STEPS * MATCHES:10,} {len(leads):8}"
            if leads:
                line += f" {np.mean(leads):+10.2f} {np.mean(np.array(leads) > 0):5.0%}"
            print(line, flush=True)
            leads.clear()


def main() -> int:
    parser = argparse.ArgumentParser(description="Train a tank for the arena, and rate it in a tournament.")
    parser.add_argument("game", help="the game's binary")
    parser.add_argument("--rival", default="rookie", help="a value of --bot (default %(default)s)")
    parser.add_argument("--latency", default="50ms", help="the delay each way (default %(default)s)")
    parser.add_argument("--updates", type=int, default=50, help="how long to train (default %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="fixes the whole run (default %(default)s)")
    parser.add_argument("--out", default="policy.json", help="the policy's file (default %(default)s)")
    args = parser.parse_args()
    if args.updates < 1 or args.seed < 0:
        parser.error("--updates must be at least 1, and --seed at least 0")

    link = ["--latency", args.latency]
    game = tickwire.Game(args.game, bots=[args.rival], repeat=REPEAT, flags=link)
    try:
        with tickwire.VectorEnv(game, MATCHES) as envs:
            train(envs, args.updates, args.seed, args.out)
        print(f"\nsaved {args.out}\n", flush=True)
        bots = ["--bot", f"learner=policy:{args.out}", "--bot", args.rival]
        return subprocess.call([args.game, "tournament", *bots, *link, "--sprt", "0,50", "--matches", "2000"])
    except (tickwire.GameError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
