// RUN: opt --canonicalize
// CHECK: toy.func @transposes
// CHECK: toy.return %arg0
// CHECK: toy.func @reshapes
// CHECK: toy.reshape %arg0 : tensor<6xf64> to tensor<3x2xf64>
// CHECK: toy.func @constant
// CHECK: dense<[[1.000000e+00], [2.000000e+00]]>
// CHECK-NOT: toy.transpose
toy.func @transposes(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %0 = toy.transpose %x : tensor<2x3xf64> to tensor<3x2xf64>
  %1 = toy.transpose %0 : tensor<3x2xf64> to tensor<2x3xf64>
  toy.return %1 : tensor<2x3xf64>
}
toy.func @reshapes(%x: tensor<6xf64>) -> tensor<3x2xf64> {
  %0 = toy.reshape %x : tensor<6xf64> to tensor<2x3xf64>
  %1 = toy.reshape %0 : tensor<2x3xf64> to tensor<3x2xf64>
  toy.return %1 : tensor<3x2xf64>
}
toy.func @constant() -> tensor<2x1xf64> {
  %0 = toy.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %1 = toy.reshape %0 : tensor<2xf64> to tensor<2x1xf64>
  toy.return %1 : tensor<2x1xf64>
}
