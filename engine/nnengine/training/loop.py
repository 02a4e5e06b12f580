"""The training loop. It is compiled whole, and can stop in the middle of a batch and go on as if it had not."""

from typing import Any, NamedTuple

import numpy as np

from nnengine.backends import (
    Indices,
    Matrix,
    Records,
    as_batch,
    entry_point,
    kernel,
    mix,
    padded,
    shuffle,
    total,
)
from nnengine.backends.sharing import help_out, share_out
from nnengine.model.layout import LEARN, SCORE, Net
from nnengine.model.passes import mode_of, pass_block, pass_rows
from nnengine.registries.schedules import LEVEL, share_of_rate
from nnengine.training.moment import Clock
from nnengine.training.update import Extras, clip, update

CLOCK = np.dtype([(name, "i8" if kind is int else "f8") for name, kind in Clock.__annotations__.items()])
RULE = np.dtype(
    [
        *((name, "i8") for name in ("optimizer", "batch_size", "shuffle_key", "dropout_key", "patience")),
        ("shuffles", "i8"),
        ("measures_ahead", "i8"),  # the history measures the next batch's rows, so one pass serves both
        ("adds_to_theta", "i8"),  # the update is theta -= rate * gradient, and the backward pass makes it
        *((name, "f8") for name in ("learning_rate", "momentum", "l1", "l2", "stop_loss")),
        *((name, "f8") for name in ("weight_decay", "clip_norm")),  # 0 for none
        *((name, "i8") for name in ("steps_per_epoch", "decay")),
        *((name, "f8") for name in ("warmup_steps", "decay_steps", "decay_factor")),
    ]
)
PROGRESS = np.dtype(
    [
        ("batch", "i8"),  # rows in this batch
        ("gathered", "i8"),  # those of them whose gradient has been added up
        ("ordered", "i8"),  # the epoch that `order` is for
        ("recorded", "i8"),  # rows of history
        ("rate", "f8"),  # of this update
        ("squares", "f8"),  # the sum of the parameters' squares, when the loop last stopped
    ]
)
UNFINISHED, LOSS_REACHED, OUT_OF_PATIENCE = range(3)
HELP = -1  # in place of a number of rounds, for a helper thread
_SHARES = 16  # into which an update is cut for threads


class Loop(NamedTuple):
    X: Matrix  # (rows, features)
    Y: Matrix  # (rows, outputs)
    train: Indices
    watched_train: Indices  # the rows that the history measures
    watched_test: Indices
    watched_validation: Indices
    rule: Records  # one RULE
    clock: Records  # one CLOCK
    progress: Records  # one PROGRESS
    order: Indices  # the training rows, as this epoch takes them
    extras: Extras
    board: Indices  # for helper threads


def train(
    net: Net, loop: Loop, last_step: int, last_epoch: int, rounds: int, history: Matrix, stride: int
) -> int:
    """A round passes one block of examples for each part of the gradient.

    Every `stride` epochs (0 for never) a row is added to `history`.
    """
    if rounds == HELP:
        help_out(_task, loop.board, (net, loop))
        return UNFINISHED
    rule, clock, progress, outcome = loop.rule[0], loop.clock[0], loop.progress[0], UNFINISHED
    rows, block, parts = len(loop.train), int(net.sizes[0]["block"]), len(net.program.gradients)
    for _ in range(rounds):
        if outcome != UNFINISHED or clock["step"] >= last_step or clock["epoch"] >= last_epoch:
            break
        if rule["shuffles"] and progress["ordered"] != clock["epoch"]:
            shuffle(loop.train, mix(int(rule["shuffle_key"]), int(clock["epoch"])), out=loop.order)
            progress["ordered"] = clock["epoch"]

        progress["batch"] = batch = min(int(rule["batch_size"]), rows - int(clock["offset"]))
        progress["rate"] = next_rate(rule, clock)
        left = batch - int(progress["gathered"])
        if left:
            share_out(_task, 0, parts, loop.board, (net, loop))
        if left > block * parts:
            progress["gathered"] += block * parts
            continue

        progress["gathered"] = 0
        clock["step"] += 1
        clock["age"] += 1
        clock["offset"] += batch
        if not rule["adds_to_theta"]:
            if rule["clip_norm"] > 0:
                clip(net.program.parameters, net.program.gradients, loop.extras, rule)
            share_out(_task, parts, parts + (_SHARES if parts > 1 else 1), loop.board, (net, loop))
        if clock["offset"] == rows:
            clock["epoch"] += 1
            clock["offset"] = 0
            outcome = _end_epoch(net, loop, history, stride)
    theta = as_batch(net.program.parameters)
    progress["squares"] = total(theta * theta)
    return outcome


@kernel
def next_rate(rule: Any, clock: Any) -> float:
    """The learning rate of the next update."""
    if rule["decay"] == LEVEL and rule["warmup_steps"] == 0:
        return float(rule["learning_rate"])
    n = (clock["epoch"] - clock["schedule_epoch"]) * rule["steps_per_epoch"]
    n += clock["offset"] // rule["batch_size"]
    share = share_of_rate(
        float(n), rule["warmup_steps"], rule["decay"], rule["decay_steps"], rule["decay_factor"]
    )
    return float(rule["learning_rate"] * share)


@kernel
def _task(n: int, net: Net, loop: Loop) -> None:
    """The first tasks pass a block each. The others make a share of the update."""
    theta, gradients = net.program.parameters, net.program.gradients
    if n < len(gradients):
        _learn_from_block(n, net, loop)
    else:
        size = padded(len(theta) // (_SHARES if len(gradients) > 1 else 1) + 1, 16)
        share = slice((n - len(gradients)) * size, (n - len(gradients) + 1) * size)
        rate, t = float(loop.progress[0]["rate"]), int(loop.clock[0]["age"])
        update(theta, gradients, loop.extras, loop.rule[0], rate, t, share)


@kernel
def _learn_from_block(part: int, net: Net, loop: Loop) -> None:
    rule, clock, progress, block = loop.rule[0], loop.clock[0], loop.progress[0], int(net.sizes[0]["block"])
    offset, batch, first = (
        int(clock["offset"]),
        int(progress["batch"]),
        int(progress["gathered"]) + part * block,
    )
    if first < batch:
        key = mix(mix(int(rule["dropout_key"]), int(clock["step"])), offset)
        weight = -float(progress["rate"]) if rule["adds_to_theta"] else 1.0
        rows = loop.order[offset + first : offset + min(first + block, batch)]
        pass_block(net, loop.X, loop.Y, rows, LEARN, part, mode_of(True, weight / batch, key, first))


@kernel
def _end_epoch(net: Net, loop: Loop, history: Matrix, stride: int) -> int:
    rule, clock = loop.rule[0], loop.clock[0]
    due = stride > 0 and clock["epoch"] % stride == 0 and loop.progress[0]["recorded"] < len(history)
    if not (due or rule["patience"] > 0 or rule["stop_loss"] >= 0):
        return UNFINISHED
    work = SCORE | LEARN if rule["measures_ahead"] else SCORE
    train_loss, train_accuracy = _measure(net, loop, loop.watched_train, work)
    test_loss, test_accuracy = _measure(net, loop, loop.watched_test, SCORE)
    validation_loss, validation_accuracy = _measure(net, loop, loop.watched_validation, SCORE)
    if rule["measures_ahead"]:
        loop.progress[0]["gathered"] = len(loop.train)
    if due:
        n = loop.progress[0]["recorded"]
        history[n, 0], history[n, 1] = clock["epoch"], clock["step"]
        history[n, 2], history[n, 3] = train_loss, test_loss
        history[n, 4], history[n, 5] = train_accuracy, test_accuracy
        history[n, 6], history[n, 7] = validation_loss, validation_accuracy
        history[n, 8] = next_rate(rule, clock)
        loop.progress[0]["recorded"] += 1
    held_out_loss = validation_loss if len(loop.watched_validation) else test_loss
    if rule["patience"] > 0 and _out_of_patience(clock, rule["patience"], held_out_loss):
        return OUT_OF_PATIENCE
    return LOSS_REACHED if train_loss <= rule["stop_loss"] else UNFINISHED


@kernel
def _measure(net: Net, loop: Loop, rows: Indices, work: int) -> tuple[float, float]:
    return pass_rows(net, loop.X, loop.Y, rows, work, rows[:0], loop.X)


@kernel
def _out_of_patience(clock: Any, patience: int, loss: float) -> bool:
    """After a pause the count starts again, so that training can go on."""
    if loss < clock["best_loss"]:
        clock["best_loss"], clock["best_epoch"] = loss, clock["epoch"]
    elif clock["epoch"] - clock["best_epoch"] >= patience:
        clock["best_epoch"] = clock["epoch"]
        return True
    return False


# One source, compiled for each precision when it is first used.
TRAIN = {precision: entry_point(train, precision) for precision in ("float64", "float32")}
