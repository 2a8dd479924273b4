"""Small programs that the tests share."""

LAYOUTS = """\
#dram = #ttnn.buffer_type<dram>
#f32 = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, f32>, #dram>, <interleaved>>
!x = tensor<2x2xf32, #f32>
"""

LAYER = f"""{LAYOUTS}\
func.func @layer(%w: !x {{ttir.name = "l__self___fc_weight"}}, %x: !x {{ttir.name = "args_0"}}) -> !x {{
  %0 = "ttnn.matmul"(%x, %w) <{{transpose_b = true}}> : (!x, !x) -> !x loc("fc")
  %1 = "ttnn.relu"(%0) : (!x) -> !x
  return %1 : !x
}}
"""
"""relu(x W^T). The matmul is on line 5."""

CACHED = f"""{LAYOUTS}\
func.func private @negate(%w: !x) -> !x {{
  %0 = "ttnn.neg"(%w) : (!x) -> !x
  return %0 : !x
}}
func.func @main(%w: !x {{ttir.name = "weight"}}, %x: !x) -> (!x, !x) {{
  %0 = ttcore.load_cached(@negate, [%w]) : (!x) -> !x
  %1 = "ttnn.add"(%x, %0) : (!x, !x) -> !x
  return %1, %0 : !x, !x
}}
"""
"""x - W and -W, which is a constant."""

DECODE = """\
!cache = tensor<1x1x4x1xf32>
!token = tensor<1x1x1x1xf32>
func.func @decode(%cache: !cache {ttir.name = "cache"}, %token: !token, %at: tensor<1xsi32>) -> !cache {
  "ttnn.update_cache"(%cache, %token, %at) <{batch_offset = 0 : i32}> : (!cache, !token, tensor<1xsi32>) -> ()
  %0 = "ttnn.neg"(%cache) : (!cache) -> !cache
  return %0 : !cache
}
"""
"""Writes a token into a cache of four, and returns the negated cache."""

TWO_CHIPS = f"""{LAYOUTS}\
module attributes {{ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>}} {{
  func.func @main(%x: !x) -> !x {{
    %0 = "ttnn.neg"(%x) : (!x) -> !x
    %1 = "ttnn.all_reduce"(%0) <{{cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>}}> : (!x) -> !x
    return %1 : !x
  }}
}}
"""

LAYER_SOURCE = """\
!x = tensor<2x2xf32>
func.func @layer(%w: !x {ttir.name = "l__self___fc_weight"}, %x: !x {ttir.name = "args_0"}) -> !x {
  %0 = "ttir.matmul"(%x, %w) <{transpose_b = true}> : (!x, !x) -> !x
  %1 = "ttir.relu"(%0) : (!x) -> !x
  return %1 : !x
}
"""
"""The TTIR of LAYER."""


def unary(op, tensor):
    return f"""func.func @main(%x: {tensor}) -> {tensor} {{
  %0 = "{op}"(%x) : ({tensor}) -> {tensor}
  return %0 : {tensor}
}}"""


def identity(tensor):
    return f"""func.func @main(%x: {tensor}) -> {tensor} {{
  %0 = "ttir.reshape"(%x) <{{shape = [2 : i32, 3 : i32]}}> : ({tensor}) -> {tensor}
  return %0 : {tensor}
}}"""


def endless():
    """32,768 large matmuls, which take far longer than a test waits."""
    tensor = "tensor<512x512xf32>"
    lines = [
        f"func.func private @f0(%x: {tensor}) -> {tensor} {{",
        f'  %0 = "ttir.matmul"(%x, %x) : ({tensor}, {tensor}) -> {tensor}',
        f"  return %0 : {tensor}\n}}",
    ]
    for level in range(1, 16):
        lines += [
            f"func.func {'' if level == 15 else 'private'} @f{level}(%x: {tensor}) -> {tensor} {{",
            f"  %0 = func.call @f{level - 1}(%x) : ({tensor}) -> {tensor}",
            f"  %1 = func.call @f{level - 1}(%0) : ({tensor}) -> {tensor}",
            f"  return %1 : {tensor}\n}}",
        ]
    return "\n".join(lines)
