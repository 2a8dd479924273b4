#access_group = #llvm.access_group<id = distinct[0]<>>
#alias_scope_domain = #llvm.alias_scope_domain<id = "d", description = "all">
#tbaa_root = #llvm.tbaa_root<id = "r">
#tbaa_root1 = #llvm.tbaa_root
#alias_scope = #llvm.alias_scope<id = "s", domain = #alias_scope_domain>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root, 0>, <#tbaa_root1, 4>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0, constant = true>
module {
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: i32, %arg2: f32, %arg3: vector<2x!llvm.ptr>, %arg4: vector<2xi1>, %arg5: vector<2xf32>, %arg6: i8) {
    %0 = llvm.alloca %arg1 x !llvm.array<2 x f32> {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %1 = llvm.alloca inalloca %arg1 x i8 : (i32) -> !llvm.ptr<5>
    %2 = llvm.getelementptr inbounds %arg0[%arg1, 1, %arg1] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(i8, array<2 x i8>)>
    %3 = llvm.getelementptr nusw|nuw %arg0[-1] : (!llvm.ptr) -> !llvm.ptr, f32
    %4 = llvm.getelementptr inbounds|nuw %arg3[%arg1] : (vector<2x!llvm.ptr>, i32) -> vector<2x!llvm.ptr>, f32
    %5 = llvm.load volatile %arg0 atomic syncscope("agent") acquire invariant invariant_group {alignment = 4 : i64, nontemporal} : !llvm.ptr -> i32
    %6 = llvm.load %arg0 dereferenceable<bytes = 8> {access_groups = [#access_group], alias_scopes = [#alias_scope], tbaa = [#tbaa_tag]} : !llvm.ptr -> !llvm.ptr
    llvm.store volatile %arg1, %arg0 atomic release invariant_group {alignment = 4 : i64, noalias_scopes = [#alias_scope]} : i32, !llvm.ptr
    %7 = llvm.atomicrmw volatile fmax %arg0, %arg2 syncscope("a") monotonic {alignment = 4 : i64} : !llvm.ptr, f32
    %8 = llvm.atomicrmw _and %arg0, %arg1 seq_cst : !llvm.ptr, i32
    %9 = llvm.cmpxchg weak volatile %arg0, %arg1, %arg1 syncscope("a") acq_rel monotonic : !llvm.ptr, i32
    llvm.fence syncscope("a") seq_cst
    llvm.fence release
    %10 = llvm.va_arg %arg0 : (!llvm.ptr) -> i32
    "llvm.intr.memcpy"(%arg0, %0, %arg1) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.memmove"(%arg0, %0, %arg1) <{arg_attrs = [{llvm.align = 4 : i64}, {}, {}], isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.memcpy.inline"(%arg0, %0) <{isVolatile = false, len = 4 : i32}> : (!llvm.ptr, !llvm.ptr) -> ()
    "llvm.intr.memset"(%arg0, %arg6, %arg1) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
    "llvm.intr.memset.inline"(%arg0, %arg6) <{isVolatile = false, len = 4 : i64}> : (!llvm.ptr, i8) -> ()
    "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    llvm.intr.lifetime.start %0 : !llvm.ptr
    llvm.intr.lifetime.end %0 : !llvm.ptr
    %11 = llvm.intr.invariant.start 4, %arg0 : !llvm.ptr
    llvm.intr.invariant.end %11, 4, %arg0 : !llvm.ptr
    %12 = llvm.intr.launder.invariant.group %arg0 : !llvm.ptr
    %13 = llvm.intr.strip.invariant.group %arg0 : !llvm.ptr
    %14 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %14 : !llvm.ptr
    %15 = llvm.intr.ptrmask %arg0, %arg1 : (!llvm.ptr, i32) -> !llvm.ptr
    %16 = "llvm.intr.threadlocal.address"(%arg0) : (!llvm.ptr) -> !llvm.ptr
    llvm.intr.experimental.noalias.scope.decl #alias_scope
    %17 = llvm.intr.masked.load %arg0, %arg4, %arg5 {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xf32>) -> vector<2xf32>
    llvm.intr.masked.store %arg5, %arg0, %arg4 {alignment = 4 : i32} : vector<2xf32>, vector<2xi1> into !llvm.ptr
    %18 = llvm.intr.masked.gather %arg3, %arg4 {alignment = 4 : i32} : (vector<2x!llvm.ptr>, vector<2xi1>) -> vector<2xf32>
    llvm.intr.masked.scatter %arg5, %arg3, %arg4 {alignment = 4 : i32} : vector<2xf32>, vector<2xi1> into vector<2x!llvm.ptr>
    %19 = "llvm.intr.masked.expandload"(%arg0, %arg4, %arg5) : (!llvm.ptr, vector<2xi1>, vector<2xf32>) -> vector<2xf32>
    "llvm.intr.masked.compressstore"(%arg5, %arg0, %arg4) : (vector<2xf32>, !llvm.ptr, vector<2xi1>) -> ()
    llvm.intr.vastart %arg0 : !llvm.ptr
    llvm.intr.vacopy %arg0 to %0 : !llvm.ptr, !llvm.ptr
    llvm.intr.vaend %arg0 : !llvm.ptr
    llvm.return
  }
}
