module {
  llvm.func @math(%arg0: f32, %arg1: i32, %arg2: vector<2xf32>, %arg3: vector<2xi32>) {
    %0 = llvm.intr.acos(%arg0) : (f32) -> f32
    %1 = llvm.intr.asin(%arg0) : (f32) -> f32
    %2 = llvm.intr.atan(%arg0) : (f32) -> f32
    %3 = llvm.intr.cos(%arg0) : (f32) -> f32
    %4 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %5 = llvm.intr.exp10(%arg0) : (f32) -> f32
    %6 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %7 = llvm.intr.exp(%arg0) : (f32) -> f32
    %8 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %9 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %10 = llvm.intr.floor(%arg0) : (f32) -> f32
    %11 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %12 = llvm.intr.log10(%arg0) : (f32) -> f32
    %13 = llvm.intr.log2(%arg0) : (f32) -> f32
    %14 = llvm.intr.log(%arg0) : (f32) -> f32
    %15 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
    %16 = llvm.intr.rint(%arg0) : (f32) -> f32
    %17 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %18 = llvm.intr.round(%arg0) : (f32) -> f32
    %19 = llvm.intr.sin(%arg0) : (f32) -> f32
    %20 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %21 = llvm.intr.sqrt(%arg0) : (f32) -> f32
    %22 = llvm.intr.tan(%arg0) : (f32) -> f32
    %23 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %24 = llvm.intr.atan2(%arg0, %arg0) : (f32, f32) -> f32
    %25 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
    %26 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
    %27 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
    %28 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
    %29 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
    %30 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
    %31 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %32 = llvm.intr.fmuladd(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %33 = llvm.intr.bitreverse(%arg1) : (i32) -> i32
    %34 = llvm.intr.bswap(%arg1) : (i32) -> i32
    %35 = llvm.intr.ctpop(%arg1) : (i32) -> i32
    %36 = llvm.intr.fshl(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %37 = llvm.intr.fshr(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %38 = llvm.intr.sadd.sat(%arg1, %arg1) : (i32, i32) -> i32
    %39 = llvm.intr.smax(%arg1, %arg1) : (i32, i32) -> i32
    %40 = llvm.intr.smin(%arg1, %arg1) : (i32, i32) -> i32
    %41 = llvm.intr.sshl.sat(%arg1, %arg1) : (i32, i32) -> i32
    %42 = llvm.intr.ssub.sat(%arg1, %arg1) : (i32, i32) -> i32
    %43 = llvm.intr.uadd.sat(%arg1, %arg1) : (i32, i32) -> i32
    %44 = llvm.intr.umax(%arg1, %arg1) : (i32, i32) -> i32
    %45 = llvm.intr.umin(%arg1, %arg1) : (i32, i32) -> i32
    %46 = llvm.intr.ushl.sat(%arg1, %arg1) : (i32, i32) -> i32
    %47 = llvm.intr.usub.sat(%arg1, %arg1) : (i32, i32) -> i32
    %48 = llvm.intr.scmp(%arg1, %arg1) : (i32, i32) -> i32
    %49 = llvm.intr.ucmp(%arg1, %arg1) : (i32, i32) -> i32
    %50 = llvm.intr.llrint(%arg0) : (f32) -> i64
    %51 = llvm.intr.lrint(%arg0) : (f32) -> i64
    %52 = llvm.intr.lround(%arg0) : (f32) -> i64
    %53 = llvm.intr.llround(%arg0) : (f32) -> i64
    %54 = llvm.intr.ldexp(%arg0, %arg1) : (f32, i32) -> f32
    %55 = llvm.intr.powi(%arg0, %arg1) : (f32, i32) -> f32
    %56 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
    %57 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %58 = llvm.intr.vector.reduce.fmax(%arg2) : (vector<2xf32>) -> f32
    %59 = llvm.intr.vector.reduce.fmaximum(%arg2) : (vector<2xf32>) -> f32
    %60 = llvm.intr.vector.reduce.fmin(%arg2) : (vector<2xf32>) -> f32
    %61 = llvm.intr.vector.reduce.fminimum(%arg2) : (vector<2xf32>) -> f32
    %62 = "llvm.intr.vector.reduce.add"(%arg3) : (vector<2xi32>) -> i32
    %63 = "llvm.intr.vector.reduce.and"(%arg3) : (vector<2xi32>) -> i32
    %64 = "llvm.intr.vector.reduce.mul"(%arg3) : (vector<2xi32>) -> i32
    %65 = "llvm.intr.vector.reduce.or"(%arg3) : (vector<2xi32>) -> i32
    %66 = "llvm.intr.vector.reduce.smax"(%arg3) : (vector<2xi32>) -> i32
    %67 = "llvm.intr.vector.reduce.smin"(%arg3) : (vector<2xi32>) -> i32
    %68 = "llvm.intr.vector.reduce.umax"(%arg3) : (vector<2xi32>) -> i32
    %69 = "llvm.intr.vector.reduce.umin"(%arg3) : (vector<2xi32>) -> i32
    %70 = "llvm.intr.vector.reduce.xor"(%arg3) : (vector<2xi32>) -> i32
    %71 = "llvm.intr.vector.reduce.fadd"(%arg0, %arg2) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<2xf32>) -> f32
    %72 = "llvm.intr.vector.reduce.fmul"(%arg0, %arg2) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<2xf32>) -> f32
    %73 = "llvm.intr.sadd.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %74 = "llvm.intr.smul.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %75 = "llvm.intr.ssub.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %76 = "llvm.intr.uadd.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %77 = "llvm.intr.umul.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %78 = "llvm.intr.usub.with.overflow"(%arg1, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %79 = "llvm.intr.abs"(%arg1) <{is_int_min_poison = true}> : (i32) -> i32
    %80 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = false}> : (i32) -> i32
    %81 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = false}> : (i32) -> i32
    %82 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
    %83 = "llvm.intr.is.constant"(%arg0) : (f32) -> i1
    %84 = llvm.intr.expect %arg1, %arg1 : i32
    %85 = llvm.intr.sqrt(%arg2) {fastmathFlags = #llvm.fastmath<fast>} : (vector<2xf32>) -> vector<2xf32>
    %86 = llvm.intr.experimental.constrained.fpext %arg0 strict : f32 to f64
    %87 = llvm.intr.experimental.constrained.fptrunc %arg0 tonearest ignore : f32 to f16
    %88 = llvm.intr.experimental.constrained.sitofp %arg1 upward maytrap : i32 to f16
    %89 = llvm.intr.experimental.constrained.uitofp %arg1 dynamic strict : i32 to f16
    llvm.intr.trap
    llvm.intr.debugtrap
    llvm.return
  }
}
