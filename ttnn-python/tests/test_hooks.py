"""Callbacks, and kernels in Python."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from programs import DECODE, LAYER, TWO_CHIPS, unary

import ttnn_emu

X = np.array([[1, 2], [3, 4]], np.float32)
W = np.array([[1, 0], [1, -1]], np.float32)


def test_a_callback_sees_each_op_and_may_keep_it():
    steps = []
    x = X.copy()
    ttnn_emu.parse(LAYER).run(W, x, callback=steps.append)
    x += 1
    assert [(step.number, step.op.name) for step in steps] == [(0, "ttnn.matmul"), (1, "ttnn.relu")]
    assert_array_equal(steps[0].operands, [X, W])
    assert_array_equal(steps[0].results, [X @ W.T])
    with pytest.raises(ValueError, match="read-only"):
        steps[0].results[0][0] = 0


def test_an_input_that_a_callback_took_stays_as_it_was():
    operands = []
    x = X.copy()
    ttnn_emu.parse(LAYER).run(W, x, callback=lambda step: operands.append(step.operands[0]))
    x += 1
    assert_array_equal(operands[0], X)


def test_python_is_called_on_the_callers_thread_with_each_chips_shard():
    threads = set()
    shards = []

    def double(op, x):
        threads.add(threading.get_ident())
        shards.append(x.tolist())
        return 2 * x

    def note(step):
        threads.add(threading.get_ident())
        assert step.results[0].shape == (2, 2, 2)

    (y,) = ttnn_emu.parse(TWO_CHIPS, kernels={"ttnn.neg": double}).run(np.stack([X, W]), callback=note)
    assert_array_equal(y[0], 2 * (X + W))
    assert sorted(shards) == sorted([X.tolist(), W.tolist()])
    assert threads == {threading.get_ident()}


def test_a_kernel_reads_attributes_and_its_result_is_rounded_and_copied():
    scratch = np.zeros((2, 2))

    def matmul(op, a, b):
        assert op.attributes["transpose_b"].value is True
        return np.add(a @ b.T, 10, out=scratch)

    (y,) = ttnn_emu.parse(LAYER, kernels={"ttnn.matmul": matmul}).run(W, X)
    assert_array_equal(y, X @ W.T + 10, strict=True)


def test_a_kernel_runs_an_op_that_no_dialect_defines():
    text = unary("mine.square", "tensor<2xf32>")
    with pytest.raises(ttnn_emu.UnsupportedError, match=r"mine\.square"):
        ttnn_emu.parse(text).run([2, 3])
    assert ttnn_emu.parse(text, kernels={"mine.square": lambda op, x: x * x}).run([2, 3])[0].tolist() == [4, 9]


def test_a_kernel_updates_an_operand_in_place():
    def update(op, cache, token, at):
        assert not token.flags.writeable
        cache[0, 0, at[0]] += 2 * token[0, 0, 0]

    program = ttnn_emu.parse(DECODE, kernels={"ttnn.update_cache": update})
    cache = np.ones((1, 1, 4, 1), np.float32)
    program.run(cache, [[[[1]]]], [2])
    assert program.run([[[[5]]]], [2])[0].ravel().tolist() == [-1, -1, -13, -1]
    assert (cache == 1).all()


@pytest.mark.parametrize(
    ("kernels", "error", "words"),
    [
        ({"ttnn.relu": lambda op, x: x[0]}, ttnn_emu.InvalidError, "computes result #0 as 2, but its type says 2x2"),
        ({"ttnn.relu": lambda op, x: None}, ttnn_emu.InvalidError, "its kernel gave 0"),
        ({"ttnn.relu": lambda op, x: "x"}, TypeError, "a result of the kernel for 'ttnn.relu'"),
        ({"ttnn.relu": lambda op, x: {}["mine"]}, KeyError, "mine"),
        ({"ttnn.rleu": lambda op, x: x}, ttnn_emu.InvalidError, "the nearest is 'ttnn.relu'"),
        ({"func.return": lambda op, x: x}, ttnn_emu.InvalidError, "only steers the run"),
    ],
)
def test_wrong_kernels(kernels, error, words):
    with pytest.raises(error, match=words):
        ttnn_emu.parse(LAYER, kernels=kernels).run(W, X)


def test_a_callback_may_run_another_program_but_not_its_own():
    program = ttnn_emu.parse(LAYER, threads=1)
    other = ttnn_emu.parse(unary("ttnn.neg", "tensor<2x2xf32>"), threads=1)
    program.run(W, X, callback=lambda step: ttnn_emu.assert_close(other.run(step.results[0])[0], -step.results[0]))
    with pytest.raises(ttnn_emu.InvalidError, match="inside its own run"):
        program.run(W, X, callback=lambda step: program.run(W, X))
    assert program.run(W, X)[0].tolist() == [[1, 0], [3, 0]]
