// A tensor-parallel feed-forward layer: each of two chips holds half of the hidden units.
#dram = #ttnn.buffer_type<dram>
#layout = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, f32>, #dram>, <interleaved>>
!m = tensor<32x32xf32, #layout>
module attributes {ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>} {
  func.func @main(%x: !m, %gate_weight: !m, %up_weight: !m, %down_weight: !m) -> !m {
    %gate = "ttnn.matmul"(%x, %gate_weight) : (!m, !m) -> !m
    %activated = "ttnn.silu"(%gate) : (!m) -> !m
    "ttnn.deallocate"(%gate) : (!m) -> ()
    %up = "ttnn.matmul"(%x, %up_weight) : (!m, !m) -> !m
    %hidden = "ttnn.multiply"(%up, %activated) : (!m, !m) -> !m
    "ttnn.deallocate"(%activated) : (!m) -> ()
    "ttnn.deallocate"(%up) : (!m) -> ()
    %part = "ttnn.matmul"(%hidden, %down_weight) : (!m, !m) -> !m
    %sum = "ttnn.all_reduce"(%part) <{cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>}> : (!m) -> !m
    return %sum : !m
  }
}
