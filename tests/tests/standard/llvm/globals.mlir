#mmra_tag = #llvm.mmra_tag<"a":"b">
module {
  llvm.mlir.global internal constant @text("ab\00") {addr_space = 0 : i32}
  llvm.mlir.global external @declared() {addr_space = 0 : i32} : i32
  llvm.mlir.global private hidden thread_local unnamed_addr constant @all(dense<[1, 2]> : tensor<2xi32>) comdat(@group::@big) {addr_space = 1 : i32, alignment = 8 : i64, dso_local, externally_initialized, section = "s"} : !llvm.array<2 x i32>
  llvm.mlir.global weak @computed() {addr_space = 0 : i32} : !llvm.ptr {
    %0 = llvm.mlir.addressof @text : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.global common @zero(dense<0> : tensor<2xi64>) {addr_space = 0 : i32} : !llvm.array<2 x i64>
  llvm.comdat @group {
    llvm.comdat_selector @big largest
  }
  llvm.mlir.alias linkonce protected thread_local local_unnamed_addr @other {dso_local} : i8 {
    %0 = llvm.mlir.addressof @text : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias external @plain : i8 {
    %0 = llvm.mlir.addressof @resolve : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @resolve() -> !llvm.ptr {
    %0 = llvm.dso_local_equivalent @resolve : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @resolve
  llvm.mlir.ifunc weak hidden unnamed_addr @hidden : !llvm.func<void ()>, !llvm.ptr @resolve {dso_local}
  llvm.mlir.global_ctors ctors = [@resolve], priorities = [0 : i32], data = [#llvm.zero]
  llvm.mlir.global_dtors dtors = [@resolve], priorities = [1 : i32], data = [@text]
  llvm.linker_options ["-lm"]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @resolve, count = 2>]>, #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 1, max_count = 2, max_internal_count = 3, max_function_count = 4, num_counts = 5, num_functions = 6, is_partial_profile = 0, partial_profile_ratio = 5.000000e-01 : f64, detailed_summary = <cut_off = 1, min_count = 2, num_counts = 3>, <cut_off = 4, min_count = 5, num_counts = 6>>>]
  module attributes {x.a = #llvm.address_space<3>, x.c = #llvm.target<triple = "t", chip = "c", features = <["+a"]>>, x.d = #llvm.undef, x.e = #llvm.poison, x.f = #llvm<dso_local_equivalent @resolve>, x.g = #llvm.mlir.workgroup_attribution<4 : i64, f32>, x.h = #llvm.dependent_libraries<"a", "b">, x.i = #mmra_tag, x.j = #llvm.overflow<nsw>, x.k = #llvm.cconv<cc_10>, x.l = #llvm.linkage<weak_odr>, x.m = #llvm<comdat any>} {
  }
}
