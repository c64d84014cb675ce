"""The two ways for a trained policy to play in matches and tournaments."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import operator
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._spaces import Floats, Spaces

POLICY_FORMAT = 1
LINES_VERSION = 1
# The game refuses to hold an action for more ticks.
MAX_REPEAT = 1 << 10
# The game refuses a larger policy, so none is saved.
MAX_POLICY_FILE = 64 << 20


class Layer(NamedTuple):
    """activation(weights @ x + biases). The weights have a row for each output, as in torch.nn.Linear."""

    weights: ArrayLike
    biases: ArrayLike
    activation: Literal["linear", "relu", "tanh"] = "linear"


def check_repeat(repeat: int) -> int:
    """Returns a plain int, since JSON does not take numpy's."""
    if not 1 <= operator.index(repeat) <= MAX_REPEAT:
        raise ValueError(f"repeat is {repeat}: it must be from 1 to {MAX_REPEAT} ticks")
    return int(repeat)


def save_policy(
    path: str | os.PathLike[str],
    spaces: Spaces,
    layers: Sequence[Layer],
    *,
    repeat: int,
    sample: bool = False,
) -> None:
    """Writes dense layers to a file for --bot NAME=policy:FILE. No reader sees half of the file.

    The last layer has an output for each axis, or for each option of each choice. The bot takes the
    option with the greatest output or, with sample, draws one from their softmax.
    """
    repeat, sample = check_repeat(repeat), bool(sample)
    saved, width = [], spaces.observations
    for i, layer in enumerate(layers):
        weights, biases = np.asarray(layer.weights, np.float32), np.asarray(layer.biases, np.float32)
        if biases.ndim != 1 or weights.shape != (len(biases), width):
            raise ValueError(
                f"layers[{i}] has weights of the shape {weights.shape} and biases of {biases.shape},"
                f" not (outputs, {width}) and (outputs,)"
            )
        if len(biases) == 0:
            raise ValueError(f"layers[{i}] has no outputs")
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise ValueError(f"layers[{i}] has a number that is not finite")
        if layer.activation not in ("linear", "relu", "tanh"):
            raise ValueError(f"layers[{i}] has the activation {layer.activation!r}, not linear, relu or tanh")
        saved.append({"weights": weights.tolist(), "biases": biases.tolist(), "activation": layer.activation})
        width = len(biases)
    if not layers or width != spaces.axes + sum(spaces.choices):
        raise ValueError(f"the last layer must have {spaces.axes + sum(spaces.choices)} outputs")
    if sample and spaces.axes:
        raise ValueError("sample is only for choices, and this game has axes")
    policy = {"format": POLICY_FORMAT, **dataclasses.asdict(spaces), "repeat": repeat, "sample": sample}
    data = (json.dumps({**policy, "layers": saved}) + "\n").encode()
    if len(data) > MAX_POLICY_FILE:
        raise ValueError(
            f"the policy takes {len(data):,} bytes, and a game reads at most {MAX_POLICY_FILE >> 20} MiB:"
            " use smaller layers, or tickwire.play"
        )
    draft = Path(f"{os.fspath(path)}.{os.getpid()}.new")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def play(
    policy: Callable[[Floats, np.random.Generator], ArrayLike], *, repeat: int, env: str | None = None
) -> None:
    """Plays one match as the program of --bot NAME=agent:COMMAND.

    The policy is given an observation and a generator that the match's seed fixes, and returns an action.
    What it prints goes to standard error. With env, a game whose environment has another name is refused.
    """
    answers, repeat = sys.stdout, check_repeat(repeat)
    hello = json.loads(sys.stdin.readline())
    if hello.get("protocol") != LINES_VERSION or "observations" not in hello:
        raise ValueError("this program plays as --bot NAME=agent:COMMAND, for a game of the same release")
    spaces, random = Spaces._from_json(hello), np.random.default_rng(hello["seed"])
    if env not in (None, spaces.env):
        raise ValueError(f"the policy is for the environment {env!r}, and the game has {spaces.env!r}")
    print(json.dumps({"protocol": LINES_VERSION, "repeat": repeat}), file=answers, flush=True)
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin:
            action = spaces._check(policy(np.array(json.loads(line)["observation"], np.float32), random))
            print(json.dumps({"action": action.ravel().tolist()}), file=answers, flush=True)
