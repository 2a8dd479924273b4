"""SmolLM2 in Hugging Face transformers: the reference for the example's logits, and the peer for its speed."""

import argparse
import sys
import time
from pathlib import Path

import torch
from safetensors.numpy import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOLERANCE = 0.03


def compare(model_name: str, files: list[Path]) -> bool:
    """Holds the logits in each file against those that the model gives in f32 for the same tokens."""
    model = AutoModelForCausalLM.from_pretrained(model_name, dtype=torch.float32)
    all_close = True
    for file in files:
        saved = load_file(file)
        tokens, actual = torch.from_numpy(saved["tokens"].astype("int64")), torch.from_numpy(saved["logits"])
        expected = model(tokens[None, :-1]).logits[0, -len(actual) :]
        overall = float((actual - expected).norm() / expected.norm())
        worst = float(((actual - expected).norm(dim=1) / expected.norm(dim=1)).max())
        agreeing = int((actual.argmax(dim=1) == expected.argmax(dim=1)).sum())
        print(
            f"{file}: relative L2 error {overall:.4f}, {worst:.4f} in the worst step; "
            f"the same likeliest token in {agreeing} of {len(actual)} steps"
        )
        all_close &= worst <= TOLERANCE
    return all_close


def time_decoding(model_name: str, prompt: str, tokens: int, dtype: torch.dtype) -> None:
    """Generates greedily with a KV cache, and prints the times as the example does with --keep-going."""
    model = AutoModelForCausalLM.from_pretrained(model_name, dtype=dtype)
    chat = AutoTokenizer.from_pretrained(model_name).apply_chat_template(
        [{"role": "user", "content": prompt}], add_generation_prompt=True, return_dict=True, return_tensors="pt"
    )
    started = time.perf_counter()
    output = model(chat["input_ids"], use_cache=True, logits_to_keep=1)
    print(f"prefill: {chat['input_ids'].shape[1]} tokens in {1000 * (time.perf_counter() - started):.2f}ms")
    started, steps = time.perf_counter(), tokens - 1
    for _ in range(steps):
        output = model(output.logits.argmax(dim=2), past_key_values=output.past_key_values, use_cache=True)
    print(f"decode: {steps} tokens, {steps / (time.perf_counter() - started):.1f} tokens a second")


@torch.inference_mode()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL, help="a folder, or a name on the hub")
    commands = parser.add_subparsers(dest="command", required=True)
    comparing = commands.add_parser("compare", help=f"fail if a step's logits are more than {TOLERANCE} off")
    comparing.add_argument("files", type=Path, nargs="+", help="what the example wrote with --logits")
    timing = commands.add_parser("time", help="print tokens a second")
    timing.add_argument("prompt")
    timing.add_argument("--tokens", type=int, default=256, help="tokens to generate")
    timing.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32")
    arguments = parser.parse_args()
    if arguments.command == "compare":
        return 0 if compare(arguments.model, arguments.files) else 1
    time_decoding(arguments.model, arguments.prompt, arguments.tokens, getattr(torch, arguments.dtype))
    return 0


if __name__ == "__main__":
    sys.exit(main())
