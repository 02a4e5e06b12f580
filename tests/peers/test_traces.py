"""Traces and Jacobians against PyTorch's autograd."""

import pytest
from numpy.testing import assert_allclose

from nnengine import Run
from nnengine.views.backprop import backprop
from nnengine.views.trace import trace

torch = pytest.importorskip("torch")
F = torch.nn.functional

ACTIVATIONS = {
    "tanh": lambda z, _: torch.tanh(z),
    "sigmoid": lambda z, _: torch.sigmoid(z),
    "relu": lambda z, _: F.relu(z),
    "leaky_relu": lambda z, _: F.leaky_relu(z),
    "prelu": lambda z, alpha: F.prelu(z[None], alpha)[0],
    "maxout": lambda z, _: z.reshape(-1, 3).amax(1),
    "gelu": lambda z, _: F.gelu(z),
    "z*sigmoid(z)": lambda z, _: F.silu(z),
}
TASKS = {
    "circle": (1, lambda z: F.binary_cross_entropy_with_logits(z, torch.ones_like(z))),
    "blobs": (2, lambda z: F.cross_entropy(z, torch.tensor(2))),
    "reg_gauss": (0.3, lambda z: ((z - 0.3) ** 2).sum() / 2),
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("data", TASKS)
def test_a_trace_and_its_jacobians_are_autograds(activation, data):
    (target, loss_of), g = TASKS[data], ACTIVATIONS[activation]
    hidden = [{"units": units, "activation": activation, "pieces": 3} for units in (5, 3)]
    run = Run(data={"name": data}, layers=hidden, init={"bias": 0.2}).train(steps=5)
    example = {"input": [0.7, -1.2], "target": target}
    layers = [
        {k: torch.tensor(v, requires_grad=True) for k, v in each.items()} for each in run.weights()["layers"]
    ]

    a = torch.tensor(example["input"], dtype=torch.float64)
    for layer in layers:
        layer["z"] = layer["W"] @ a + layer["b"]
        layer["z"].retain_grad()
        if layer is not layers[-1]:
            layer["a"] = a = g(layer["z"], layer.get("alpha"))
            a.retain_grad()
    loss = loss_of(layers[-1]["z"])
    loss.backward()

    found = trace(run, **example)
    assert found.loss == pytest.approx(loss.item(), rel=1e-12)
    for ours, theirs in zip(found.layers, layers, strict=True):
        for name, tensor in theirs.items():
            assert_allclose(getattr(ours, f"d{name}"), tensor.grad, atol=1e-12, err_msg=name)
            if name in ("z", "a"):
                assert_allclose(getattr(ours, name), tensor.detach(), atol=1e-12)

    work, (first, second, _) = backprop(run, layer=0, **example), layers
    jacobian = torch.autograd.functional.jacobian
    assert_allclose(work.jacobian, jacobian(lambda z: g(z, first.get("alpha")), first["z"]), atol=1e-12)
    assert_allclose(work.onward, jacobian(lambda a: second["W"] @ a + second["b"], first["a"]), atol=1e-12)
