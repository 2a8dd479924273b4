//! What the verifiers refuse.

use ttnn_tests::standard::{parse, try_mlir_opt};

/// Ops for the body of a function, each with a part of its error.
const IN_A_FUNCTION: [(&str, &str); 33] = [
    ("%0 = llvm.sext %i : i32 to i32", "wider than 'i32'"),
    ("%0 = llvm.zext %i : i32 to vector<1xi64>", "must keep the shape"),
    ("%0 = llvm.bitcast %p : !llvm.ptr to i64", "only to and from pointers"),
    ("%0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>", "cannot change the address space"),
    ("%0 = llvm.mlir.constant(1 : i32) : f32", "no value of 'f32'"),
    ("%0 = llvm.mlir.constant(1.0 : f64) : f32", "has a float of type 'f64'"),
    ("%0 = llvm.mlir.constant(\"abc\") : !llvm.array<2 x i8>", "'!llvm.array<3 x i8>'"),
    ("%0 = llvm.mlir.constant(dense<1> : tensor<3xi8>) : vector<2xi8>", "another number of elements"),
    ("%0 = llvm.mlir.constant([1 : i8]) : !llvm.struct<(i32)>", "for member 0"),
    ("%0 = llvm.mlir.undef : !llvm.array<1 x void>", "cannot be stored"),
    ("%0 = llvm.mlir.undef : !llvm.struct<\"a\">", "only a struct's own members"),
    ("%0 = llvm.mlir.undef : !llvm.struct<(struct<\"a\", (i1)>, struct<\"a\", (i8)>)>", "another body already"),
    ("%0 = llvm.extractvalue %s[2] : !llvm.struct<(i32, f32)>", "out of bounds"),
    ("%0 = llvm.extractvalue %s[0, 0] : !llvm.struct<(i32, f32)>", "cannot index into 'i32'"),
    ("%0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>", "needs a constant"),
    ("%0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>", "out of bounds"),
    ("%0 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8", "has no parts"),
    ("%0 = llvm.load %p atomic acquire : !llvm.ptr -> i32", "needs an alignment"),
    ("%0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32", "the ordering 'release'"),
    ("%0 = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i24", "atomically"),
    ("%0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32", "cannot apply 'fadd'"),
    ("%0 = llvm.cmpxchg %p, %i, %i monotonic release : !llvm.ptr, i32", "writes nothing when it fails"),
    ("llvm.fence monotonic", "needs the ordering"),
    ("llvm.call @missing() : () -> ()", "not defined"),
    ("llvm.call @g() : () -> ()", "passes 0 arguments"),
    ("llvm.call @g(%p) : (!llvm.ptr) -> ()", "as argument 0"),
    ("%0 = llvm.call @g(%i) : (i32) -> i32", "must have the result"),
    ("llvm.call @variadic(%i) : (i32) -> ()", "needs 'vararg("),
    ("llvm.call_intrinsic \"sqrt\"() : () -> ()", "starts with 'llvm.'"),
    ("%0 = llvm.mlir.addressof @far : !llvm.ptr", "the global is in 3"),
    ("%0 = llvm.landingpad cleanup : i32", "has a personality"),
    ("llvm.blocktag <id = 1> llvm.blocktag <id = 1>", "the block tag 1 twice"),
    ("llvm.cond_br %c weights([1]), ^b, ^b ^b:", "1 branch weights for 2"),
];

const IN_A_MODULE: [(&str, &str); 12] = [
    ("llvm.func @f() -> i32 { llvm.return }", "must return a value"),
    ("llvm.func @f(index)", "LLVM has no type 'index'"),
    ("llvm.func @f() -> (i1, i1)", "at most one result"),
    ("llvm.func private @f()", "has no body"),
    ("llvm.func @f(i32 {llvm.noalias})", "cannot have 'llvm.noalias'"),
    ("llvm.func @f() -> (!llvm.ptr {llvm.nocapture})", "on its result"),
    ("llvm.func @f() comdat(@no::@such)", "no selector"),
    ("llvm.mlir.global common @g(1 : i32) : i32", "must be zero"),
    ("llvm.mlir.global appending @g() : i32", "must be an array"),
    ("llvm.mlir.global @g() : i8 { %0 = llvm.mlir.zero : i1  llvm.return %0 : i1 }", "its initializer returns 'i1'"),
    ("llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]", "with a body"),
    ("llvm.module_flags [#llvm.mlir.module_flag<error, \"a\", [1]>]", "an integer or a string"),
];

fn programs() -> impl Iterator<Item = (String, &'static str)> {
    let around = |ops: &str| {
        format!(
            "llvm.func @g(i32)
             llvm.func @variadic(...)
             llvm.mlir.global @far() {{addr_space = 3 : i32}} : i32
             llvm.func @f(%i: i32, %c: i1, %p: !llvm.ptr, %s: !llvm.struct<(i32, f32)>) {{
               {ops}
               llvm.return
             }}"
        )
    };
    let in_functions = IN_A_FUNCTION.map(|(ops, message)| (around(ops), message));
    in_functions.into_iter().chain(IN_A_MODULE.map(|(ops, message)| (ops.to_owned(), message)))
}

#[test]
fn each_mistake_is_named() {
    for (program, message) in programs() {
        let Err(error) = parse(&program) else { panic!("accepted: {program}") };
        assert!(error.message().contains(message), "{program}\n{error}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_refuses_them_too() {
    for (program, _) in programs() {
        assert_eq!(try_mlir_opt(program.as_bytes(), &[]).status.code(), Some(1), "{program}");
    }
}
