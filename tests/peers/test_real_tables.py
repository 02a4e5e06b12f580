import numpy as np
import pytest

from nnengine import Run, read_table

neural_network = pytest.importorskip("sklearn.neural_network")
preprocessing = pytest.importorskip("sklearn.preprocessing")

INPUTS = {
    "iris.csv": ["col3", "col4"],
    "penguins.csv": ["bill_length_mm", "flipper_length_mm"],
    "ex2data2.txt": ["col1", "col2"],
}


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("name", INPUTS)
def test_accuracy_is_within_three_points_of_scikit_learn_on_the_same_splits(outside, name):
    table, ours, theirs = read_table(outside / "tables" / name), [], []
    for seed in range(5):
        run = Run(
            data={"table": table, "inputs": INPUTS[name], "seed": seed},
            layers=[{"units": 8}],
            init={"seed": seed},
            training={"optimizer": "adam", "learning_rate": 0.01, "batch_size": 200},
        )
        ours.append(run.train(500).metrics().test_accuracy)
        data = run.setup.dataset
        X = preprocessing.StandardScaler().fit(data.inputs[data.train]).transform(data.inputs)
        peer = neural_network.MLPClassifier(
            (8,), "tanh", learning_rate_init=0.01, max_iter=500, random_state=seed
        )
        theirs.append(
            peer.fit(X[data.train], data.targets[data.train]).score(X[data.test], data.targets[data.test])
        )
    print(f"{name}: {np.mean(ours):.1%}, and scikit-learn {np.mean(theirs):.1%}")
    assert np.mean(ours) > np.mean(theirs) - 0.03
