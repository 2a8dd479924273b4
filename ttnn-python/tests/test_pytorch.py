"""With PyTorch: `pytest -m torch`."""

import importlib
import os
from pathlib import Path

import pytest
from programs import DECODE, identity, unary

import ttnn_emu

pytestmark = pytest.mark.torch


@pytest.fixture
def torch():
    return importlib.import_module("torch")


def test_a_corpus_model_agrees_with_pytorch(torch):
    nn = torch.nn
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 10))
    model = nn.ModuleDict({"linear_relu_stack": layers})
    image = torch.randn(1, 784)
    # This compile takes its weights transposed, and its biases as rows.
    weights = {name: value.T if value.dim() == 2 else value[None] for name, value in model.state_dict().items()}

    models = Path(os.environ["TTNN_CORPUS"]) / "models"
    program = ttnn_emu.load(models / "mnist.mlir")
    (logits,) = program.run(image, inputs=weights)
    assert isinstance(logits, torch.Tensor)
    ttnn_emu.assert_close(logits, layers(image), pcc=0.9999, tolerance=1e-4)
    torch.testing.assert_close(logits, layers(image).detach(), rtol=1e-4, atol=1e-5)
    with pytest.raises(ttnn_emu.MismatchError):
        ttnn_emu.assert_close(logits, layers(-image), pcc=0.99)
    assert ttnn_emu.compare(models / "mnist.ttir.mlir", program, arguments=[image], inputs=weights).agrees


@pytest.mark.parametrize(
    ("element", "dtype"),
    [("bf16", "bfloat16"), ("f16", "float16"), ("si64", "int64"), ("ui32", "uint32"), ("i1", "bool")],
)
def test_tensors_come_back_as_they_went_in(torch, element, dtype):
    x = torch.arange(6).reshape(3, 2).to(getattr(torch, dtype)).T
    (y,) = ttnn_emu.parse(identity(f"tensor<2x3x{element}>")).run(x)
    assert (y.dtype, y.tolist()) == (x.dtype, x.tolist())


def test_bf16_parameters_are_read_in_place(torch):
    x = torch.nn.Parameter(torch.tensor([1.5, -2], dtype=torch.bfloat16))

    def kernel(op, operand):
        assert operand.ctypes.data == x.data_ptr()
        return operand

    program = ttnn_emu.parse(unary("my.op", "tensor<2xbf16>"), kernels={"my.op": kernel}, tensors="ml_dtypes")
    assert program.run(x)[0].tolist() == [1.5, -2]


def test_a_kernel_in_pytorch_cannot_write_the_callers_tensors(torch):
    def update(op, cache, token, at):
        cache[0, 0, at] = token.mul_(2)[0, 0]

    program = ttnn_emu.parse(DECODE, kernels={"ttnn.update_cache": update})
    cache = torch.zeros(1, 1, 4, 1)
    token = torch.ones(1, 1, 1, 1)
    program.keep({"cache": cache})
    program.run(token, torch.tensor([1]))
    assert program.updated()["cache"].flatten().tolist() == [0, 2, 0, 0]
    assert (cache.sum(), token.sum()) == (0, 1)
