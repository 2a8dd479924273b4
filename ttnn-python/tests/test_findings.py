"""Reports, comparisons and errors."""

import html
import json
import pickle

import numpy as np
import pytest
from programs import LAYER, LAYER_SOURCE, TWO_CHIPS, unary

import ttnn_emu

HUGE = "tensor<65536x65536xf32>"
WRONG_LAYER = LAYER.replace("transpose_b = true", "transpose_b = false")
OFF_THE_GRID = """
#cores = #ttnn.core_range_set<[#ttnn.core_range<(9,9), (9,9)>]>
#tile = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, f32>, #ttnn.buffer_type<l1>>,
                          <block_sharded>, core_ranges = #cores>
!x = tensor<2x2xf32, #tile>
func.func @main(%x: !x) -> !x {
  %0 = "ttnn.neg"(%x) : (!x) -> !x
  return %0 : !x
}"""
INPUTS = {"fc.weight": [[1, 2], [3, 4]], "args_0": [[1, 0], [1, 1]]}


def test_a_dry_run_has_the_figures_of_its_machine():
    program = ttnn_emu.parse(LAYER)
    # Three tiles are alive at once, and each takes its room in all 12 or 8 banks.
    assert program.dry_run(system="n150").peak_dram >= 3 * 12 * 4096
    assert program.dry_run(system="p150").peak_dram * 12 == program.dry_run(system="n150").peak_dram * 8
    report = ttnn_emu.parse(TWO_CHIPS).dry_run()
    assert report.link_bytes > 0
    assert (report.peak_l1, report.error, report.steady_peak_dram) == (0, None, report.peak_dram)
    assert report.floor_seconds > 0
    assert report.circular_buffer_bytes == report.data["circular_buffer_bytes"]


def test_a_report_is_a_page_and_json(tmp_path):
    program = ttnn_emu.parse(LAYER, '"><b>.mlir')
    program.run()
    report = program.report()
    report.write(tmp_path / "run.json")
    report.write(tmp_path / "run.html")
    assert json.loads((tmp_path / "run.json").read_text())["duration_ns"] > 0

    frame = report._repr_html_()
    assert frame.count("<") == 2
    shown = html.unescape(frame.split('srcdoc="')[1].split('"')[0])
    assert shown.replace('<base href="about:srcdoc">', "") + "\n" == (tmp_path / "run.html").read_text("utf-8")
    assert "<base" in shown
    with pytest.raises(ttnn_emu.InvalidError, match="must end in"):
        report.write(tmp_path / "run.txt")
    with pytest.raises(ttnn_emu.FileError):
        report.write(tmp_path / "nowhere" / "run.html")


def test_out_of_memory_has_its_place_its_figures_and_its_report():
    with pytest.raises(ttnn_emu.OutOfMemoryError) as caught:
        ttnn_emu.parse(unary("ttnn.neg", HUGE), "huge.mlir").dry_run(system="n150")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.requested_bytes, error.banks) == ("huge.mlir", 1, 2**34, 12)
    assert error.bytes_per_bank == error.figures["bytes_per_bank"] > error.largest_free_block
    assert error.message in error.report.error
    assert str(error) == str(caught.value)


def test_what_a_card_refuses_ends_a_dry_run_and_is_a_warning_with_data():
    program = ttnn_emu.parse(OFF_THE_GRID)
    with pytest.raises(ttnn_emu.RefusedError, match="on a card"):
        program.dry_run()
    with pytest.warns(ttnn_emu.ProgramWarning, match="on a card"):
        assert program.run()[0].shape == (2, 2)


def test_errors_in_the_text_and_in_the_data():
    with pytest.raises(ttnn_emu.InvalidError, match="%nothing") as caught:
        ttnn_emu.parse(LAYER.replace("(%0)", "(%nothing)"), "layer.mlir")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("layer.mlir", 6, 20)
    with pytest.raises(ttnn_emu.InvalidError, match=r"ttnn\.nothing"):
        ttnn_emu.parse(unary("ttnn.nothing", HUGE), allow_unknown=False)
    with pytest.raises(ttnn_emu.MissingFileError) as caught:
        ttnn_emu.load("nowhere.mlir")
    assert (caught.value.file, caught.value.line) == ("nowhere.mlir", None)

    logarithm = ttnn_emu.parse(unary("ttnn.log", "tensor<1xf32>"))
    assert logarithm.run([0], stop_at_nan=True, allow_infinity=True)[0] == [-np.inf]
    with pytest.raises(ttnn_emu.NotFiniteError) as caught:
        logarithm.run([0], stop_at_nan=True)
    assert (caught.value.line, caught.value.step) == (2, 0)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"sytem": "n150"}, TypeError),
        ({"system": "n151"}, ttnn_emu.InvalidError),
        ({"system": "nowhere.ttsys"}, FileNotFoundError),
        ({"mesh": "2x4"}, ValueError),
        ({"mesh": (0, 4)}, ValueError),
        ({"mesh": (2**40, 2**40)}, ValueError),
        ({"threads": 0}, ValueError),
        ({"seed": -1}, ValueError),
        ({"stage": "shlo"}, ValueError),
        ({"arithmetic": "exact"}, ValueError),
        ({"entry": "nothing"}, ValueError),
        ({"kernels": {"ttnn.relu": 1}}, TypeError),
    ],
)
def test_wrong_options(options, error):
    with pytest.raises(error):
        ttnn_emu.parse(LAYER, **options).run()


def test_assert_close():
    x = np.arange(1.0, 9.0).reshape(2, 4)
    ttnn_emu.assert_close(x.astype(np.float32) * 1.01, x)
    ttnn_emu.assert_close(2 * x, x, pcc=0.99)
    with pytest.raises(AssertionError, match="relative error") as caught:
        ttnn_emu.assert_close(2 * x, x, pcc=0.99, tolerance=0.5)
    assert (caught.value.relative_error, caught.value.worst_at) == (pytest.approx(1), (1, 3))
    for actual, words in [(-x, "correlation"), (x.T, "shape is 4x2"), (x * np.nan, "NaN")]:
        with pytest.raises(ttnn_emu.MismatchError, match=words):
            ttnn_emu.assert_close(actual, x, pcc=0.99)
    with pytest.raises(ttnn_emu.MismatchError) as caught:
        ttnn_emu.assert_close([1000, 2000], [1000, 2001])
    assert caught.value.mismatches == 1
    with pytest.raises(ttnn_emu.InvalidError):
        ttnn_emu.assert_close(-x, x, tolerance=np.nan)


def test_compare_names_the_wrong_op_of_an_export_folder(tmp_path):
    (tmp_path / "irs").mkdir()
    (tmp_path / "irs" / "ttir_1.mlir").write_text(LAYER_SOURCE)
    (tmp_path / "irs" / "ttnn_2.mlir").write_text(WRONG_LAYER)
    found = ttnn_emu.compare(tmp_path, inputs=INPUTS)
    assert (found.agrees, found.cause) == (False, "wrong_op")
    suspect = found.suspects[0]
    assert (suspect.op, suspect.line, suspect.name, suspect.reference.op) == ("ttnn.matmul", 5, "fc", "ttir.matmul")
    assert "they part at" in str(found)
    assert "ttnn.matmul" in found._repr_html_()
    with pytest.raises(TypeError, match="agrees"):
        assert found

    assert ttnn_emu.compare(tmp_path, inputs=INPUTS, kernels={"ttnn.matmul": lambda op, a, b: a @ b.T}).agrees


def test_compare_gives_each_program_its_own_kernels():
    plain = ttnn_emu.parse(LAYER, kernels={"ttnn.relu": lambda op, x: np.maximum(x, 0)})
    broken = ttnn_emu.parse(LAYER, kernels={"ttnn.relu": lambda op, x: -x})
    found = ttnn_emu.compare(plain, broken, arguments=list(INPUTS.values()))
    assert [suspect.op for suspect in found.suspects] == ["ttnn.relu"]
    with pytest.raises(TypeError, match="takes no others"):
        ttnn_emu.compare(plain, broken, system="n150")
