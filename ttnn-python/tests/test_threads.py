"""The GIL, Ctrl-C, and other threads and processes."""

import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from programs import endless, unary

import ttnn_emu


def press_ctrl_c_soon():
    """The thread can only do this if the run has released the GIL."""
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()


def test_ctrl_c_stops_a_run():
    program = ttnn_emu.parse(endless())
    program.keep({"arg0": np.zeros((512, 512))})
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        program.run()
    assert "interrupted" in program.report().error


def test_ctrl_c_stops_a_comparison():
    program = ttnn_emu.parse(endless())
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        ttnn_emu.compare(program, program)


def test_threads_take_turns_with_one_program():
    program = ttnn_emu.parse(unary("ttnn.neg", "tensor<1xf32>"))

    def negate(value):
        return program.run([value], callback=lambda step: time.sleep(0.001))[0].item()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(negate, range(32))) == [-value for value in range(32)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_run():
    program = ttnn_emu.parse(unary("ttnn.neg", "tensor<256x256xf32>"))
    (expected,) = program.run()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: ttnn_emu.assert_close(program.run()[0], expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0
