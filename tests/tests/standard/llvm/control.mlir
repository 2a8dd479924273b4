#access_group = #llvm.access_group<id = distinct[0]<>>
#access_group1 = #llvm.access_group<id = distinct[1]<>>
#loop_annotation = #llvm.loop_annotation<mustProgress = true>
#loop_distribute = #llvm.loop_distribute<disable = true>
#loop_interleave = #llvm.loop_interleave<count = 2 : i64>
#loop_licm = #llvm.loop_licm<disable = false>
#loop_peeled = #llvm.loop_peeled<count = 1 : i64>
#loop_pipeline = #llvm.loop_pipeline<initiationinterval = 1 : i64>
#loop_unroll = #llvm.loop_unroll<full = true>
#loop_unroll_and_jam = #llvm.loop_unroll_and_jam<disable = true>
#loop_unswitch = #llvm.loop_unswitch<partialDisable = true>
#loop_vectorize = #llvm.loop_vectorize<width = 4 : i32, followupAll = #loop_annotation>
#loop_annotation1 = #llvm.loop_annotation<disableNonforced = true, vectorize = #loop_vectorize, interleave = #loop_interleave, unroll = #loop_unroll, unrollAndJam = #loop_unroll_and_jam, licm = #loop_licm, distribute = #loop_distribute, pipeline = #loop_pipeline, peeled = #loop_peeled, unswitch = #loop_unswitch, parallelAccesses = #access_group, #access_group1>
module {
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func @personality(...) -> i32
  llvm.func @nothing()
  llvm.func internal hidden unnamed_addr fastcc @decorated(%arg0: i32 {llvm.noundef, llvm.range = #llvm.constant_range<i32, -1, 7>}) -> (i32 {llvm.signext}) vscale_range(1, 4) comdat(@group::@any) attributes {dso_local, frame_pointer = #llvm.framePointerKind<"non-leaf">, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = readwrite, targetMem0 = none, targetMem1 = none>, no_inline, passthrough = ["a"], sym_visibility = "private", target_features = #llvm.target_features<["+sse", "-avx"]>, uwtable_kind = #llvm.uwtableKind<async>, vec_type_hint = #llvm.vec_type_hint<hint = i32, is_signed = true>} {
    llvm.return %arg0 : i32
  }
  llvm.func local_unnamed_addr @declared(i32 {llvm.noundef}) attributes {target_features = #llvm.target_features<[]>}
  llvm.comdat @group {
    llvm.comdat_selector @any any
  }
  llvm.func @calls(%arg0: !llvm.ptr, %arg1: i32, %arg2: i1) -> i32 attributes {personality = @personality} {
    llvm.call @nothing() : () -> ()
    %0 = llvm.call @printf(%arg0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    %1 = llvm.call fastcc tail @decorated(%arg1) ["deopt"(%arg1, %arg0 : i32, !llvm.ptr), "empty"()] {fastmathFlags = #llvm.fastmath<nnan>, no_unwind} : (i32 {llvm.noundef}) -> (i32 {llvm.signext})
    %2 = llvm.call %arg0(%arg1) : !llvm.ptr, (i32) -> f32
    %3 = llvm.call_intrinsic "llvm.smax"(%arg1, %arg1) ["a"()] : (i32 {llvm.noundef}, i32) -> i32
    llvm.call_intrinsic "llvm.donothing"() {fastmathFlags = #llvm.fastmath<fast>} : () -> ()
    %4 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] "nop", "=r,r" %arg1 : (i32) -> i32
    llvm.inline_asm "nop", ""  : () -> ()
    llvm.inline_asm asm_dialect = att "nop", ""  : () -> ()
    llvm.intr.assume %arg2 : i1
    llvm.intr.assume %arg2 ["align"(%arg0, %arg1 : !llvm.ptr, i32)] : i1
    %5 = llvm.invoke fastcc @decorated(%arg1) to ^bb1(%arg1 : i32) unwind ^bb3 {branch_weights = array<i32: 1, 2>} : (i32) -> i32
  ^bb1(%6: i32):  // pred: ^bb0
    %7 = llvm.invoke %arg0(%arg0) to ^bb2 unwind ^bb3 vararg(!llvm.func<i32 (ptr, ...)>) ["x"(%arg1 : i32)] : !llvm.ptr, (!llvm.ptr) -> i32
  ^bb2:  // pred: ^bb1
    llvm.return %6 : i32
  ^bb3:  // 2 preds: ^bb0, ^bb1
    %8 = llvm.landingpad cleanup : i32
    llvm.unreachable
  }
  llvm.func @pads() attributes {personality = @personality} {
    %0 = llvm.mlir.zero : !llvm.ptr
    %1 = llvm.mlir.undef : !llvm.array<1 x ptr>
    %2 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %1 : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
    %3 = llvm.landingpad (catch %0 : !llvm.ptr) : !llvm.struct<(ptr, i32)>
    %4 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
    llvm.resume %2 : !llvm.struct<(ptr, i32)>
  }
  llvm.func @branches(%arg0: i1, %arg1: i32, %arg2: i8) {
    %0 = llvm.blockaddress <function = @branches, tag = <id = 1>> : !llvm.ptr
    llvm.cond_br %arg0 weights([3, 5]), ^bb1(%arg1 : i32), ^bb2 {loop_annotation = #loop_annotation1}
  ^bb1(%1: i32):  // 5 preds: ^bb0, ^bb1, ^bb2, ^bb3, ^bb5
    llvm.blocktag <id = 1>
    llvm.switch %arg2 : i8, ^bb2 [
      -1: ^bb1(%1 : i32),
      2: ^bb3
    ] {branch_weights = array<i32: 1, 2, 3>}
  ^bb2:  // 2 preds: ^bb0, ^bb1
    llvm.switch %arg1 : i32, ^bb1(%arg1 : i32) [
    ]
  ^bb3:  // pred: ^bb1
    llvm.indirectbr %0 : !llvm.ptr, [
    ^bb1(%arg1 : i32),
    ^bb4
    ]
  ^bb4:  // pred: ^bb3
    llvm.indirectbr %0 : !llvm.ptr, []
  ^bb5:  // no predecessors
    llvm.br ^bb1(%arg1 : i32)
  }
}
