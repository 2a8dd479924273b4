"""Reading, walking, transforming and printing."""

import gc

import numpy as np
import pytest
from programs import LAYER

import ttnn_emu
from ttnn_emu import ir

TWICE = """func.func @main(%x: tensor<1xsi32>) -> tensor<1xsi32> {
  %0 = "ttir.neg"(%x) : (tensor<1xsi32>) -> tensor<1xsi32>
  %1 = "ttir.neg"(%x) : (tensor<1xsi32>) -> tensor<1xsi32>
  %2 = "ttir.add"(%0, %1) : (tensor<1xsi32>, tensor<1xsi32>) -> tensor<1xsi32> loc("sum")
  return %2 : tensor<1xsi32>
}"""


def attribute(text):
    return ttnn_emu.parse(f"module attributes {{my.it = {text}}} {{}}").module.attributes["my.it"]


def test_walking_and_asking():
    module = ttnn_emu.parse(LAYER, "layer.mlir").module
    assert [op.name for op in module.walk()][1:] == ["func.func", "ttnn.matmul", "ttnn.relu", "func.return"]
    (matmul,) = module.walk("ttnn.matmul")
    (relu,) = matmul.results[0].users
    (block,) = matmul.parent.regions[0].blocks

    assert block.operations[:2] == [matmul, relu]
    assert matmul.operands == block.arguments[::-1]
    assert (relu.operands[0].defining_op, matmul.operands[0].defining_op) == (matmul, None)
    assert (matmul.operands[0].index, module.parent) == (1, None)
    assert matmul.parent.attributes["sym_name"].value == "layer"
    assert (matmul.location.name, str(matmul.location), matmul.location.line) == ("fc", 'loc("fc")', None)
    assert (matmul.position.file, matmul.position.line) == ("layer.mlir", 5)
    assert str(relu).startswith('%1 = "ttnn.relu"(%0) : (tensor<2x2xf32, #ttnn.ttnn_layout<')

    tensor = matmul.results[0].type
    assert (tensor.shape, str(tensor.element_type), tensor.element_type.shape) == ((2, 2), "f32", None)
    assert "interleaved" in str(tensor.encoding)


def test_branches():
    module = ttnn_emu.parse("func.func @f() {\n cf.br ^next\n^next:\n return\n}").module
    (branch,) = module.walk("cf.br")
    assert branch.successors == branch.parent.regions[0].blocks[1:]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("unit", True),
        ("false", False),
        ("-3 : i8", -3),
        ("-1 : index", -1),
        ("18446744073709551615 : ui64", 2**64 - 1),
        ("-1267650600228229401496703205376 : i128", -(2**100)),
        ("0.5 : bf16", 0.5),
        ('"gr\\C3\\BC\\C3\\9Fe"', "grüße"),
        ("@callee", "callee"),
        ("array<i8: -1, 2>", [-1, 2]),
        ("array<f32: 1.5>", [1.5]),
        ("[1, {a = [true]}]", [1, {"a": [True]}]),
        ("#ttcore.reduce_type<sum>", "#ttcore.reduce_type<sum>"),
    ],
)
def test_attribute_values(text, value):
    found = attribute(text).value
    assert (found, type(found)) == (value, type(value))


def test_dense_values_and_types():
    assert attribute("dense<[[1.5], [2.0]]> : tensor<2x1xbf16>").value.tolist() == [[1.5], [2]]
    assert attribute("dense<[true, false]> : tensor<2xi1>").value.tolist() == [True, False]
    assert attribute("dense<[255, 1]> : tensor<2xui8>").value.tolist() == [255, 1]
    assert attribute("dense<> : tensor<0xi32>").value.shape == (0,)
    splat = attribute("dense<-7> : tensor<1000000x1000000xi32>").value
    assert (splat.shape, splat[5, 5]) == ((10**6, 10**6), -7)
    assert attribute("tensor<?x4xf32>").value.shape == (None, 4)
    assert str(attribute("1 : i8").type) == "i8"


def test_passes_make_a_new_program_and_leave_handles_alone():
    program = ttnn_emu.parse(TWICE, "twice.mlir")
    before = program.module.walk("ttir.neg")
    simpler = program.run_passes("func.func(cse)")
    del program
    gc.collect()

    assert len(simpler.module.walk("ttir.neg")) == 1
    assert [op.position.line for op in before] == [2, 3]
    (add,) = simpler.module.walk("ttir.add")
    assert (add.position.file, add.position.line, add.location.name) == ("twice.mlir", 4, "sum")
    assert simpler.run([3])[0] == [-6]
    assert before[0] not in simpler.module.walk()
    assert {before[0].results[0].type} == {add.results[0].type}
    with pytest.raises(ttnn_emu.InvalidError, match="cs"):
        simpler.run_passes("cs")


def test_printing_reads_back(tmp_path):
    program = ttnn_emu.parse(LAYER)
    assert '"func.func"' in program.to_text(generic=True)
    assert 'loc("fc")' in program.to_text(locations=True)
    (tmp_path / "layer.mlirbc").write_bytes(program.to_bytecode())
    for again in [ttnn_emu.load(tmp_path / "layer.mlirbc"), ttnn_emu.parse(program.to_text(generic=True))]:
        assert str(again) == str(program)
        assert again.run(np.eye(2), np.eye(2))[0].trace() == 2


def test_handles_cannot_be_made_up_or_changed():
    for handle in [ir.Operation, ir.Region, ir.Block, ir.Value, ir.Type, ir.Attribute, ir.Location]:
        with pytest.raises(TypeError):
            handle()
    with pytest.raises(AttributeError):
        ttnn_emu.parse(LAYER).module.name = "other"
