// A gated MLP with a residual connection, as the compiler was given it.
!x = tensor<32x32xbf16>
func.func @mlp(%x: !x, %gate: !x {ttir.name = "gate.weight"}, %up: !x {ttir.name = "up.weight"}) -> !x {
  %0 = "ttir.matmul"(%x, %gate) <{transpose_b = true}> : (!x, !x) -> !x
  %1 = "ttir.silu"(%0) : (!x) -> !x
  %2 = "ttir.matmul"(%x, %up) <{transpose_b = true}> : (!x, !x) -> !x
  %3 = "ttir.multiply"(%1, %2) : (!x, !x) -> !x
  %4 = "ttir.add"(%x, %3) : (!x, !x) -> !x
  return %4 : !x
}
