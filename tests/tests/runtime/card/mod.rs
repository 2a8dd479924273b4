//! What a card would do: refusals, circular buffers, and the memory that ops take for themselves.

mod conv;
mod eltwise;
mod framework;
mod matmul;
mod movement;
mod tensors;

/// A tiled 256x1024 tensor of bf16 on the eight cores of the first row.
fn sharded(kind: &str) -> String {
    let (grid, shard) = if kind == "height" { ("8x1", "1x32") } else { ("1x8", "8x4") };
    format!(
        "tensor<256x1024xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <{grid}>, \
         memref<{shard}x!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<l1>>, <{kind}_sharded>, \
         core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>>"
    )
}
