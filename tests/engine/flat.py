"""Weights as one vector, for comparing them."""

import numpy as np

PLANE = np.random.default_rng(1).uniform(-5, 5, (200, 2))


def flat(weights):
    layers = weights["layers"] if isinstance(weights, dict) else weights
    return np.concatenate([np.ravel(part) for layer in layers for part in layer.values()])


def same_weights(one, other):
    return np.array_equal(flat(one.weights()), flat(other.weights()))
