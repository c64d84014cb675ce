"""Proximal policy optimisation for a MultiDiscrete action, in numpy alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tickwire

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]

HIDDEN = 64
DISCOUNT, TRACE_DECAY = 0.97, 0.9
CLIP, ENTROPY_BONUS = 0.2, 0.01
EPOCHS, MINIBATCHES = 4, 4


class Network:
    """Two tanh layers and a linear one, trained by Adam."""

    def __init__(self, inputs: int, outputs: int, random: np.random.Generator) -> None:
        sizes = [inputs, HIDDEN, HIDDEN, outputs]
        self.weights = [
            (random.standard_normal((after, before)) / before**0.5).astype(np.float32)
            for before, after in zip(sizes, sizes[1:])
        ]
        self.weights[-1] *= 0.01  # every action starts equally likely
        self.biases = [np.zeros(size, np.float32) for size in sizes[1:]]
        self.moments = [np.zeros((2, *p.shape), np.float32) for p in self.weights + self.biases]
        self.updates = 0

    def forward(self, inputs: Floats) -> list[Floats]:
        """Returns the inputs, and then what each layer makes of them."""
        values = [inputs]
        for weights, biases in zip(self.weights[:-1], self.biases):
            values.append(np.tanh(values[-1] @ weights.T + biases))
        return [*values, values[-1] @ self.weights[-1].T + self.biases[-1]]

    def descend(self, values: list[Floats], gradient: Floats, rate: float) -> None:
        """Takes a step, given forward's values and the gradient of the loss at the outputs."""
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for weights, inputs in zip(self.weights[::-1], values[-2::-1]):
            of_weights.insert(0, gradient.T @ inputs)
            of_biases.insert(0, gradient.sum(axis=0))
            gradient = (gradient @ weights) * (1 - inputs**2)
        self.updates += 1
        rate *= (1 - 0.999**self.updates) ** 0.5 / (1 - 0.9**self.updates)
        parameters = zip(self.weights + self.biases, of_weights + of_biases, self.moments)
        for parameter, slope, (mean, square) in parameters:
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)


class Rollout(NamedTuple):
    """Some steps of all the matches. Each array is indexed by step, and then by match."""

    observations: Floats  # with one more step, to which the last action led
    actions: Ints
    rewards: Floats
    terminated: NDArray[np.bool_]
    # False where a step only reset its match, and so ignored its action.
    played: NDArray[np.bool_]


class Learner:
    def __init__(self, observations: int, choices: Sequence[int], seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.actor = Network(observations, sum(choices), self.random)
        self.critic = Network(observations, 1, self.random)
        self.choices = choices
        self.starts = np.cumsum([0, *choices[:-1]])

    def act(self, observations: Floats) -> Ints:
        logits = self.actor.forward(observations)[-1]
        noisy = logits + self.random.gumbel(size=logits.shape)
        return np.stack([part.argmax(axis=1) for part in np.split(noisy, self.starts[1:], axis=1)], axis=1)

    def layers(self) -> list[tickwire.Layer]:
        *hidden, last = zip(self.actor.weights, self.actor.biases)
        return [
            *(tickwire.Layer(weights, biases, "tanh") for weights, biases in hidden),
            tickwire.Layer(*last),
        ]

    def learn(self, rollout: Rollout, rate: float) -> None:
        values = self.critic.forward(rollout.observations)[-1][..., 0]
        advantages = estimate_advantages(rollout, values)[rollout.played]
        returns = advantages + values[:-1][rollout.played]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        observations = rollout.observations[:-1][rollout.played]
        taken = np.zeros((len(observations), sum(self.choices)), np.float32)
        np.put_along_axis(taken, rollout.actions[rollout.played] + self.starts, 1, axis=1)
        before = (self.log_softmax(self.actor.forward(observations)[-1]) * taken).sum(axis=1)

        for _ in range(EPOCHS):
            for rows in np.array_split(self.random.permutation(len(observations)), MINIBATCHES):
                layers = self.actor.forward(observations[rows])
                gradient = self.policy_gradient(layers[-1], taken[rows], before[rows], advantages[rows])
                self.actor.descend(layers, gradient / len(rows), rate)
                layers = self.critic.forward(observations[rows])
                self.critic.descend(layers, (layers[-1] - returns[rows, None]) / len(rows), rate)

    def policy_gradient(self, logits: Floats, taken: Floats, before: Floats, advantages: Floats) -> Floats:
        """Returns the gradient, at the logits, of the clipped loss less the bonus for entropy."""
        logs = self.log_softmax(logits)
        chances = np.exp(logs)
        ratio = np.exp((logs * taken).sum(axis=1) - before)
        unclipped = np.where(advantages > 0, ratio < 1 + CLIP, ratio > 1 - CLIP)
        gradient: Floats = (advantages * ratio * unclipped)[:, None] * (chances - taken)
        gradient += ENTROPY_BONUS * chances * (logs - self.sum_each_choice(chances * logs))
        return gradient

    def log_softmax(self, logits: Floats) -> Floats:
        shifted: Floats = logits - logits.max(axis=1, keepdims=True)
        return shifted - np.log(self.sum_each_choice(np.exp(shifted)))

    def sum_each_choice(self, values: Floats) -> Floats:
        """Gives each option the sum over the options of its choice."""
        return np.repeat(np.add.reduceat(values, self.starts, axis=1), self.choices, axis=1)


def estimate_advantages(rollout: Rollout, values: Floats) -> Floats:
    """Generalised advantage estimation. A step that only reset a match keeps two matches apart."""
    errors = rollout.rewards + DISCOUNT * values[1:] * ~rollout.terminated - values[:-1]
    advantages = np.zeros_like(values)
    for step in reversed(range(len(errors))):
        advantages[step] = (errors[step] + DISCOUNT * TRACE_DECAY * advantages[step + 1]) * rollout.played[
            step
        ]
    return advantages[:-1]
