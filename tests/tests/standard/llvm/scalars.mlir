module {
  llvm.func @integers(%arg0: i32, %arg1: i32, %arg2: vector<4xi32>) {
    %0 = llvm.add %arg0, %arg1 overflow<nsw, nuw> : i32
    %1 = llvm.sub %arg0, %arg1 overflow<nuw> {x.y} : i32
    %2 = llvm.mul %arg2, %arg2 : vector<4xi32>
    %3 = llvm.udiv exact %arg0, %arg1 : i32
    %4 = llvm.sdiv %arg0, %arg1 : i32
    %5 = llvm.urem %arg0, %arg1 : i32
    %6 = llvm.srem %arg0, %arg1 : i32
    %7 = llvm.and %arg0, %arg1 : i32
    %8 = llvm.or disjoint %arg0, %arg1 : i32
    %9 = llvm.xor %arg0, %arg1 : i32
    %10 = llvm.shl %arg0, %arg1 overflow<nsw> : i32
    %11 = llvm.lshr exact %arg0, %arg1 : i32
    %12 = llvm.ashr %arg0, %arg1 : i32
    %13 = llvm.icmp "ule" %arg2, %arg2 : vector<4xi32>
    %14 = llvm.select %13, %arg2, %2 : vector<4xi1>, vector<4xi32>
    %15 = llvm.freeze %arg0 : i32
    llvm.return
  }
  llvm.func @floats(%arg0: f32, %arg1: vector<[2]xf64>) {
    %0 = llvm.fadd %arg0, %arg0 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %1 = llvm.fsub %arg0, %arg0 {fastmathFlags = #llvm.fastmath<nnan, afn>} : f32
    %2 = llvm.fmul %arg1, %arg1 : vector<[2]xf64>
    %3 = llvm.fdiv %arg0, %arg0 : f32
    %4 = llvm.frem %arg0, %arg0 : f32
    %5 = llvm.fneg %arg0 : f32
    %6 = llvm.fcmp "_false" %arg1, %arg1 : vector<[2]xf64>
    %7 = llvm.fcmp "une" %arg0, %arg0 {fastmathFlags = #llvm.fastmath<nsz>} : f32
    llvm.return
  }
  llvm.func @casts(%arg0: i32, %arg1: f32, %arg2: !llvm.ptr) {
    %0 = llvm.bitcast %arg0 : i32 to vector<2xf16>
    %1 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<3>
    %2 = llvm.inttoptr %arg0 dereferenceable<bytes = 4, mayBeNull = true> : i32 to !llvm.ptr
    %3 = llvm.ptrtoint %arg2 : !llvm.ptr to i64
    %4 = llvm.sext %arg0 : i32 to i64
    %5 = llvm.zext nneg %arg0 : i32 to i64
    %6 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %7 = llvm.sitofp %arg0 : i32 to f64
    %8 = llvm.uitofp nneg %arg0 : i32 to bf16
    %9 = llvm.fptosi %arg1 : f32 to i8
    %10 = llvm.fptoui %arg1 : f32 to i8
    %11 = llvm.fpext %arg1 : f32 to f128
    %12 = llvm.fptrunc %arg1 : f32 to f16
    llvm.return
  }
  llvm.func @constants() {
    %0 = llvm.mlir.constant(3 : index) : i64
    %1 = llvm.mlir.constant(dense<1.000000e+00> : vector<2xf32>) : vector<2xf32>
    %2 = llvm.mlir.constant("ab") : !llvm.array<2 x i8>
    %3 = llvm.mlir.constant([1 : i32, 2.000000e+00 : f32]) : !llvm.struct<(i32, f32)>
    %4 = llvm.mlir.constant(dense<[[1, 2]]> : tensor<1x2xi8>) : !llvm.array<1 x array<2 x i8>>
    %5 = llvm.mlir.undef : !llvm.struct<packed (i8, ptr<1>)>
    %6 = llvm.mlir.poison : !llvm.array<0 x vector<2x!llvm.ptr>>
    %7 = llvm.mlir.zero : !llvm.ptr
    %8 = llvm.mlir.none : !llvm.token
    %9 = llvm.mlir.constant(true) : i1
    llvm.return
  }
  llvm.func @aggregates(%arg0: !llvm.struct<(i32, array<2 x f32>)>, %arg1: vector<4xf32>, %arg2: i64) {
    %0 = llvm.extractvalue %arg0[1, 0] : !llvm.struct<(i32, array<2 x f32>)> 
    %1 = llvm.insertvalue %0, %arg0[1, 1] : !llvm.struct<(i32, array<2 x f32>)> 
    %2 = llvm.extractelement %arg1[%arg2 : i64] : vector<4xf32>
    %3 = llvm.insertelement %2, %arg1[%arg2 : i64] : vector<4xf32>
    %4 = llvm.shufflevector %arg1, %3 [0, -1, 7] : vector<4xf32> 
    llvm.return
  }
  func.func private @types(!llvm.void, !llvm.label, !llvm.metadata, !llvm.x86_amx, !llvm.ppc_fp128, !llvm.func<void (...)>, !llvm.func<i1 (ptr, ...)>, !llvm.func<struct<()> ()>, !llvm.target<"a">, !llvm.target<"b", i32, !llvm.ptr, 1, 2>, !llvm.target<"c", 1>, !llvm.struct<"hidden", opaque>, !llvm.struct<"p", packed (i8, struct<"q", (ptr)>)>, !llvm.struct<"self", (struct<"self">)>, !llvm.array<2 x target<"a">>, !llvm.array<2 x index>, !llvm.struct<(x86_amx, !llvm.ppc_fp128)>)
}
