"""Fifty updates of each optimiser, beside PyTorch's autograd and its own optimisers."""

import numpy as np
import pytest

from nnengine import Run
from tests.engine.flat import flat

torch = pytest.importorskip("torch")
F = torch.nn.functional

OPTIMIZERS = {
    "sgd": lambda parameters: torch.optim.SGD(parameters, 0.01),
    "momentum": lambda parameters: torch.optim.SGD(parameters, 0.01, momentum=0.9),
    "rmsprop": lambda parameters: torch.optim.RMSprop(parameters, 0.01, alpha=0.9),
    "adam": lambda parameters: torch.optim.Adam(parameters, 0.01),
}
ACTIVATIONS = {
    **{
        name: getattr(F, name)
        for name in ("tanh", "sigmoid", "relu", "leaky_relu", "elu", "gelu", "silu", "softplus")
    },
    "prelu": F.prelu,
    "maxout": lambda z: z.reshape(len(z), -1, 2).amax(dim=2),
    "linear": lambda z: z,
    "sine": torch.sin,
    "abs": torch.abs,
    "gaussian": lambda z: torch.exp(-z * z),
    "z*sigmoid(2*z)": lambda z: z * torch.sigmoid(2 * z),
}
HEADS = {
    ("sigmoid", "cross_entropy"): lambda z, y: F.binary_cross_entropy_with_logits(z[:, 0], y),
    ("softmax", "cross_entropy"): lambda z, y: F.cross_entropy(z, y.long()),
    ("linear", "squared"): lambda z, y: F.mse_loss(z[:, 0], y) / 2,
    ("linear", "absolute"): lambda z, y: F.l1_loss(z[:, 0], y),
    ("linear", "huber"): lambda z, y: F.huber_loss(z[:, 0], y),
    ("linear", "hinge"): lambda z, y: F.relu(1 - (2 * y - 1) * z[:, 0]).mean(),
    ("sigmoid", "squared"): lambda z, y: F.mse_loss(z[:, 0].sigmoid(), y) / 2,
    ("tanh", "squared"): lambda z, y: F.mse_loss(z[:, 0].tanh(), 2 * y - 1) / 2,
}
CASES = [(name, ("sigmoid", "cross_entropy")) for name in ACTIVATIONS] + [("tanh", head) for head in HEADS]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(("activation", "head"), CASES, ids=str)
def test_fifty_updates_agree_with_pytorch(activation, head, optimizer):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(47, 3)), rng.integers(0, 4 if head[0] == "softmax" else 2, 47)
    run = Run(
        data={"inputs": X, "targets": y, "task": "classification", "test_fraction": 0, "standardize": False},
        layers=[{"units": 6, "activation": activation}, {"units": 5, "activation": activation}],
        output={"activation": head[0], "loss": head[1]},
        init={"bias": 0.1},
        training={"optimizer": optimizer, "learning_rate": 0.01, "shuffle": False, "l2": 0.01},
    )
    layers = [
        {k: torch.tensor(v, requires_grad=True) for k, v in layer.items()}
        for layer in run.weights()["layers"]
    ]
    theirs = OPTIMIZERS[optimizer]([part for layer in layers for part in layer.values()])
    for step in range(50):
        rows = slice(step % 5 * 10, step % 5 * 10 + 10)
        a = torch.tensor(X[rows])
        for layer in layers:
            z = a @ layer["W"].T + layer["b"]
            if layer is not layers[-1]:
                a = ACTIVATIONS[activation](z, *([layer["alpha"]] if "alpha" in layer else []))
        theirs.zero_grad()
        penalty = sum(0.01 * (layer["W"] ** 2).sum() / 2 for layer in layers)
        (HEADS[head](z, torch.tensor(y[rows], dtype=torch.float64)) + penalty).backward()
        theirs.step()
    expected = [{name: part.detach().numpy() for name, part in layer.items()} for layer in layers]
    # RMSProp and Adam divide by 1e-8 where a gradient cancels to rounding error.
    np.testing.assert_allclose(flat(run.train(steps=50).weights()), flat(expected), atol=1e-8)
