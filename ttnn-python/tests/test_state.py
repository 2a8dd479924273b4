"""What lasts from one run to the next, and what does not."""

import weakref

import numpy as np
import pytest
from programs import CACHED, DECODE

import ttnn_emu

ZEROS = np.zeros((2, 2), np.float32)


def token(value):
    return np.full((1, 1, 1, 1), value, np.float32)


def empty_cache():
    return np.zeros((1, 1, 4, 1), np.float32)


def flat(results):
    return results[0].ravel().tolist()


def ops_of_run(program, *arguments, **options):
    names = []
    program.run(*arguments, callback=lambda step: names.append(step.op.name), **options)
    return names


def test_a_cache_stays_and_the_callers_array_is_not_written():
    program = ttnn_emu.parse(DECODE)
    cache = empty_cache()
    first = program.run(token(7), [0], inputs={"cache": cache})
    assert not cache.any()
    cache += 100
    assert flat(program.run(token(8), [1])) == [-7, -8, 0, 0]
    assert flat(first) == [-7, 0, 0, 0]

    program.updated()["cache"].fill(0)
    assert program.updated()["cache"].ravel().tolist() == [7, 8, 0, 0]
    assert flat(program.run(empty_cache(), token(9), [3])) == [0, 0, 0, -9]
    program.reset()
    assert program.updated() == {}


def test_a_seeded_cache_never_stands_in_for_a_real_one():
    program = ttnn_emu.parse(DECODE)
    program.run()
    with pytest.raises(ttnn_emu.InputError, match="cache"):
        program.run(token(1), [0])


def test_a_changed_array_counts_in_the_next_call_even_behind_a_constant():
    program = ttnn_emu.parse(CACHED)
    weight = ZEROS + 1
    assert flat(program.run(weight, ZEROS)) == [-1] * 4
    weight += 1
    assert flat(program.run(weight, ZEROS)) == [-2] * 4
    alive = weakref.ref(weight)
    del weight
    assert alive() is None


def test_what_is_kept_is_a_copy_and_is_prepared_once():
    program = ttnn_emu.parse(CACHED)
    weight = ZEROS + 1
    program.keep({"weight": weight})
    weight += 1
    assert "ttnn.neg" in ops_of_run(program, ZEROS)
    assert "ttnn.neg" not in ops_of_run(program, ZEROS)

    _, constant = program.run(ZEROS)
    constant += 5
    assert flat(program.run(ZEROS)) == [-1] * 4
    assert flat(program.run(ZEROS, inputs={"weight": weight})) == [-2] * 4
    assert flat(program.run(ZEROS)) == [-1] * 4


def test_a_global_that_took_an_input_keeps_its_value():
    program = ttnn_emu.parse("""
        #dram = #ttnn.ttnn_layout<(d0) -> (0, d0), <1x1>, memref<1x2xf32, #ttnn.buffer_type<dram>>, <interleaved>>
        !x = tensor<2xf32, #dram>
        ttcore.global @last = !x
        func.func @main(%x: !x) -> !x {
          %last = ttcore.get_global @last : !x
          %before = "ttnn.abs"(%last) : (!x) -> !x
          "ttnn.copy"(%x, %last) : (!x, !x) -> ()
          return %before : !x
        }""")
    x = np.float32([1, 2])
    program.run(x)
    x += 10
    assert flat(program.run(x)) == [1, 2]


def test_a_cache_survives_a_refused_call_but_not_a_half_done_one():
    program = ttnn_emu.parse(DECODE)
    program.run(empty_cache(), token(7), [0])
    with pytest.raises(ttnn_emu.InputError):
        program.run(token(8), [1.5])
    assert flat(program.run(token(8), [1])) == [-7, -8, 0, 0]

    with pytest.raises(ZeroDivisionError):
        program.run(token(9), [2], callback=lambda step: 1 / 0)
    with pytest.raises(ttnn_emu.InputError, match="cache"):
        program.run(token(9), [2])
