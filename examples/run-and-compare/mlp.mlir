// A compile of mlp.ttir.mlir with one bug, which `ttnn compare mlp.ttir.mlir mlp.mlir` finds.
#tile = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<dram>>, <interleaved>>
!x = tensor<32x32xbf16, #tile>
func.func @mlp(%x: !x, %gate: !x {ttir.name = "gate.weight"}, %up: !x {ttir.name = "up.weight"}) -> !x {
  %0 = "ttnn.matmul"(%x, %gate) <{activation = "silu", transpose_b = true}> : (!x, !x) -> !x
  %1 = "ttnn.matmul"(%x, %up) : (!x, !x) -> !x
  %2 = "ttnn.multiply"(%0, %1) : (!x, !x) -> !x
  %3 = "ttnn.add"(%x, %2) : (!x, !x) -> !x
  return %3 : !x
}
