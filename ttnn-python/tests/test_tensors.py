"""What goes in and what comes back."""

import gc
import weakref

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from programs import LAYER, TWO_CHIPS, identity, unary

import ttnn_emu

X = np.array([[1, 2], [3, 4]], np.float32)
W = np.array([[1, 0], [1, -1]], np.float32)
TYPES = {"f32": "float32", "f16": "float16", "f64": "float64", "i1": "bool"}
TYPES |= {f"si{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
TYPES |= {f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)}


@pytest.mark.parametrize(("element", "dtype"), TYPES.items())
def test_each_type_comes_back_as_it_went_in(element, dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    (y,) = ttnn_emu.parse(identity(f"tensor<2x3x{element}>")).run(x)
    assert_array_equal(y, x, strict=True)
    assert not np.shares_memory(x, y)
    assert y.flags.writeable


def test_bf16_is_widened_unless_it_came_from_ml_dtypes():
    program = ttnn_emu.parse(unary("ttnn.neg", "tensor<2xbf16>"))
    assert_array_equal(program.run([1.001, 3.5])[0], np.float32([-1, -3.5]), strict=True)
    (y,) = program.run(np.array([1, 3.5], ml_dtypes.bfloat16))
    assert (y.dtype, y.tolist()) == (ml_dtypes.bfloat16, [-1, -3.5])


def test_block_floats_come_back_with_their_rounding():
    tile = "!ttcore.tile<32x32, bfp_bf4>"
    layout = (
        f"#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x{tile}, #ttnn.buffer_type<dram>>, <interleaved>>"
    )
    tensor = f"tensor<1x2x{tile}, {layout}>"
    program = ttnn_emu.parse(f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}")
    assert program.run([[4.0, 0.1]])[0].tolist() == [[4, 0]]


@pytest.mark.parametrize(
    "x",
    [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        X.astype(">f4"),
        np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1).reshape(2, 2),
        X.astype(np.int64),
        X.tolist(),
    ],
    ids=["column-major", "strided", "reversed", "big-endian", "misaligned", "integers", "list"],
)
def test_any_layout_gives_the_same_result(x):
    assert ttnn_emu.parse(LAYER).run(W, x)[0].tolist() == [[1, 0], [3, 0]]


@pytest.mark.parametrize("shape", [(), (0, 3)])
@pytest.mark.parametrize("element", ["f32", "bf16"])
def test_scalars_and_empty_tensors(shape, element):
    tensor = "tensor<" + "".join(f"{extent}x" for extent in shape) + f"{element}>"
    (y,) = ttnn_emu.parse(unary("ttir.neg", tensor)).run(np.ones(shape, np.float32))
    assert_array_equal(y, -np.ones(shape, np.float32), strict=True)


def test_nothing_is_copied_on_the_way_in():
    def kernel(op, x):
        assert np.shares_memory(x, X)
        return x

    assert_array_equal(ttnn_emu.parse(unary("my.op", "tensor<2x2xf32>"), kernels={"my.op": kernel}).run(X)[0], X)


def test_nothing_is_copied_on_the_way_out():
    addresses = []
    program = ttnn_emu.parse(unary("ttnn.neg", "tensor<2x2xf32>"))
    (y,) = program.run(X, callback=lambda step: addresses.append(step.results[0].ctypes.data))
    assert addresses == [y.ctypes.data]


def test_a_result_outlives_its_program_and_an_input_is_let_go():
    x = X.copy()
    alive = weakref.ref(x)
    program = ttnn_emu.parse(LAYER)
    (y,) = program.run(W, x)
    del x
    assert alive() is None
    del program
    gc.collect()
    assert y.tolist() == [[1, 0], [3, 0]]


def test_inputs_by_name_from_mappings_and_files(tmp_path):
    program = ttnn_emu.parse(LAYER)
    np.savez(tmp_path / "weights.npz", **{"fc.weight": W})
    np.save(tmp_path / "x.npy", X)
    for results in [
        program.run(X, inputs={"fc.weight": W}),
        program.run(X, inputs=tmp_path / "weights.npz"),
        program.run(inputs=[np.load(tmp_path / "weights.npz"), f"args_0={tmp_path / 'x.npy'}"]),
        program.run(inputs={"arg1": X, "arg0": W}),
    ]:
        assert results[0].tolist() == [[1, 0], [3, 0]]
    with pytest.warns(ttnn_emu.ProgramWarning, match="no argument uses the inputs `spare`") as caught:
        program.run(X, inputs={"fc.weight": W, "spare": W})
    assert caught[0].filename == __file__


def test_positions_follow_the_models_call_and_not_the_functions_order():
    text = """!x = tensor<1xf32>
    func.func @main(%b: !x {ttir.name = "args_10"}, %a: !x {ttir.name = "args_2"} WEIGHT) -> !x {
      %0 = "ttir.subtract"(%a, %b) : (!x, !x) -> !x
      return %0 : !x
    }"""
    assert ttnn_emu.parse(text.replace("WEIGHT", ", %w: !x")).run([5], [1], inputs={"arg2": [0]})[0] == [4]
    with pytest.raises(ttnn_emu.InputError, match="give them by name"):
        ttnn_emu.parse(text.replace("WEIGHT", "")).run([5], [1])


def test_seeded_inputs():
    program = ttnn_emu.parse(unary("ttnn.neg", "tensor<8xf32>"))
    (first,) = program.run()
    assert_array_equal(program.run()[0], first)
    assert not np.array_equal(ttnn_emu.parse(str(program), seed=1).run()[0], first)
    assert not ttnn_emu.parse(LAYER).run(np.zeros((2, 2)), seed_rest=True)[0].any()


def test_a_mesh_takes_copies_entries_or_the_whole():
    program = ttnn_emu.parse(TWO_CHIPS)
    assert_array_equal(program.run(X)[0], [-2 * X] * 2)
    assert_array_equal(program.run(np.stack([X, W]))[0], [-X - W] * 2)
    assert_array_equal(program.run(np.hstack([X, W]))[0], [-X - W] * 2)


@pytest.mark.parametrize(
    ("arguments", "inputs", "error", "words"),
    [
        ([X], None, ttnn_emu.InputError, r"given 1 of its arguments by position, but needs 2: `arg0` \(l__"),
        ([X], {"arg0": X, "arg1": X}, ttnn_emu.InputError, "each has a value already"),
        ([], {"fc.weigth": W, "args_0": X}, ttnn_emu.InputError, "nearest that are not used: `fc.weigth`"),
        ([], {}, ttnn_emu.InputError, "no input has that name"),
        ([W, X[0]], None, ttnn_emu.InputError, "as 2x2, but the call has `arg1` as 2"),
        ([W, X.astype(complex)], None, TypeError, "position 1 has elements of type complex128"),
        ([X], {"fc.weight": None}, TypeError, "`fc.weight` has elements of type object"),
        ([X], {0: W}, TypeError, "name of an input"),
        ([X], [W], TypeError, "of type ndarray"),
        ([X], "nowhere.npz", FileNotFoundError, "nowhere.npz"),
    ],
)
def test_wrong_inputs(arguments, inputs, error, words):
    with pytest.raises(error, match=words):
        ttnn_emu.parse(LAYER).run(*arguments, inputs=inputs)


def test_an_integer_is_never_changed_to_fit():
    with pytest.raises(ttnn_emu.InputError, match="4294967296"):
        ttnn_emu.parse(unary("ttnn.neg", "tensor<1xsi32>")).run([2**32])


def test_ports():
    program = ttnn_emu.parse(LAYER)
    assert program.arguments[1] == ttnn_emu.Port("arg1", "args_0", (2, 2), "float32", is_updated=False)
    assert [port.name for port in program.results] == ["result0"]
