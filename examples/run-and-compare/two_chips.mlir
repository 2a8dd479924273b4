// relu(x W), where each of two chips holds half of the columns of x and half of the rows of W.
#dram = #ttnn.buffer_type<dram>
#tile = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
!x = tensor<1x2xbf16, #tile>
!w = tensor<2x3xbf16, #tile>
!y = tensor<1x3xbf16, #tile>
module attributes {ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>} {
  func.func @layer(%x: !x, %w: !w) -> !y {
    %part = "ttnn.matmul"(%x, %w) : (!x, !w) -> !y
    %sum = "ttnn.all_reduce"(%part) <{cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>}> : (!y) -> !y
    "ttnn.deallocate"(%part) : (!y) -> ()
    %y = "ttnn.relu"(%sum) : (!y) -> !y
    return %y : !y
  }
}
