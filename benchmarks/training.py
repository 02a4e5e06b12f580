"""Epochs a second through REST, beside the peers, in one run and all on one core.

`--survey` times many more settings against JAX alone. Any other arguments pick cases by name.
"""

import os
import sys
import tempfile
import time
from statistics import geometric_mean, median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cases import MAIN, SURVEY, Case
from benchmarks.peers import PEERS, Train
from tests.server import Server, Session

FEWEST_EPOCHS = 12  # in a call


def seconds(train: Train, epochs: int) -> float:
    began = time.perf_counter()
    train(epochs)
    return time.perf_counter() - began


def rates(trainers: dict[str, Train], case: Case, call: float, rounds: int) -> dict[str, float]:
    """The median of several calls of about `call` seconds. Sides take turns, so that noise falls on all."""
    lengths = {}
    for name, train in trainers.items():
        train(max(case.warm_epochs, 1))
        epochs = 1
        while (took := seconds(train, epochs)) < call / 8:
            epochs *= 4
        lengths[name] = max(FEWEST_EPOCHS, round(epochs * call / took))
    taken = [{name: seconds(train, lengths[name]) for name, train in trainers.items()} for _ in range(rounds)]
    return {name: lengths[name] / median(each[name] for each in taken) for name in trainers}


def product_rate(precision: str) -> float:
    """The machine's own rate, in operations a second, from NumPy's BLAS on 1024 by 1024 matrices."""
    A, B, C = np.random.default_rng(0).random((3, 1024, 1024)).astype(precision)
    return 2 * 1024**3 / median(seconds(lambda _: np.matmul(A, B, out=C), 1) for _ in range(15))


def main(survey: bool, picked: list[str]) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the server inherits it
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    threadpool_limits(1)
    peers = {"JAX": PEERS["JAX"]} if survey else PEERS
    cases = {
        name: case for name, case in (SURVEY if survey else MAIN).items() if name in picked or not picked
    }
    print(
        "| Case | nnplayground |", " | ".join(peers), "| Over the fastest peer | Of the matrix-product rate |"
    )
    print("|---" * (len(peers) + 4) + "|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, server.client() as client:
        for name, case in cases.items():
            trainers = {"ours": Session(client, case.config()).train} | {
                peer: make(case) for peer, make in peers.items()
            }
            ours, *theirs = rates(trainers, case, *((0.5, 3) if survey else (0.8, 3))).values()
            ratios.append(ours / max(theirs))
            figures = " | ".join(f"{rate:,.{1 if rate < 100 else 0}f}" for rate in (ours, *theirs))
            share = ours * case.flops / product_rate(case.precision)
            print(f"| {name} | {figures} | {ratios[-1]:.2f}x | {share:.0%} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}x; lowest {min(ratios):.2f}x.")


if __name__ == "__main__":
    main("--survey" in sys.argv, [word for word in sys.argv[1:] if word != "--survey"])
