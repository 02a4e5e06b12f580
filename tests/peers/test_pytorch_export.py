import numpy as np
import pytest

from nnengine import exported
from tests.exported import CASES, module_of, trained

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("case", CASES)
def test_the_module_predicts_and_scores_like_the_engine(case):
    run, rows = trained(case)
    script, expected, train = module_of(exported(run, "pytorch")), run.predict(rows), run.setup.dataset.train
    np.testing.assert_allclose(script["predict"](rows), expected, rtol=0, atol=1e-9)
    network = script["Network"]()
    logits = network.logits(torch.tensor(run.setup.dataset.inputs[train]))
    (loss := script["loss"](logits, torch.tensor(run.setup.Y[train]))).backward()
    assert loss.item() == pytest.approx(run.metrics().train_loss, abs=1e-9)
    top = list(network.children())[-1]
    np.testing.assert_allclose(top.weight.grad, run.gradients()["layers"][-1]["W"], atol=1e-9)
    in_float32 = network.float()(torch.tensor(run.as_inputs(rows), dtype=torch.float32)).detach()
    np.testing.assert_allclose(in_float32, expected, rtol=0, atol=1e-5)
