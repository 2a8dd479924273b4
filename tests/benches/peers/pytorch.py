"""Times a corpus model in PyTorch with the reference evaluator, and leaves the inputs that it drew in a file.

Usage: pytorch.py MODEL.ttir.mlir INPUTS.safetensors TYPE:THREADS...

Prints a line for each TYPE:THREADS: the seconds of a run, and whether that run finished.
"""

import statistics
import sys
import time
from pathlib import Path

import torch
from reference.inputs import generate
from reference.interpreter import Interpreter, inlined
from reference.mesh import Mesh
from reference.reader import read_module
from safetensors.torch import save_file

# Where the processor has no bf16 instructions, some models take minutes.
GIVE_UP_SECONDS = 15
# Warming up does not show in a run that takes this long.
LONG_SECONDS = 4


class GaveUp(Exception):
    pass


def once(interpreter: Interpreter, function: object, inputs: dict[str, torch.Tensor]) -> tuple[float, bool]:
    started = time.perf_counter()

    def check(*_: object) -> None:
        if time.perf_counter() - started > GIVE_UP_SECONDS:
            raise GaveUp

    try:
        with torch.inference_mode():
            interpreter.run(function, inputs, check)
    except GaveUp:
        return time.perf_counter() - started, False
    return time.perf_counter() - started, True


def steady(interpreter: Interpreter, function: object, inputs: dict[str, torch.Tensor]) -> tuple[float, bool]:
    job = (interpreter, function, inputs)
    seconds, finished = once(*job)
    if seconds > LONG_SECONDS:
        return seconds, finished
    return statistics.median(once(*job)[0] for _ in range(3 if seconds < 1 else 1)), True


def main(source: str, inputs_file: str, *settings: str) -> None:
    module = read_module(Path(source).read_text())
    function, mesh = inlined(module, module.function(None)), Mesh(module.mesh_shape or (1, 1))
    inputs = generate(function, mesh)
    save_file(inputs, inputs_file)
    for setting in settings:
        kind, threads = setting.split(":")
        torch.set_num_threads(int(threads))
        # Weights are widened ahead of the run, as they would be in an f32 model.
        held = {name: x.float() if kind == "f32" and x.is_floating_point() else x for name, x in inputs.items()}
        print(*steady(Interpreter(mesh, native=kind == "bf16"), function, held))


if __name__ == "__main__":
    main(*sys.argv[1:])
