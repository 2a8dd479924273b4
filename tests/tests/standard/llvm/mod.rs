//! The `llvm` dialect. The programs beside this file are as `mlir-opt` prints them, spaces at the ends of lines included.

mod refusals;

use ttnn_dialects::llvm::{Llvm, MemoryEffectsAttr, ModRef};
use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::nested::Nested;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
use ttnn_ir::text::{self, ParseOptions};
use ttnn_ir::{Dialect, builtin};
use ttnn_tests::standard::{assert_same_lines, check_round_trip, mlir_opt, parse, print};

const PROGRAMS: [&str; 5] = [
    include_str!("scalars.mlir"),
    include_str!("memory.mlir"),
    include_str!("control.mlir"),
    include_str!("globals.mlir"),
    include_str!("math.mlir"),
];

/// MLIR's bytecode has an encoding for this that is not read here.
const DEBUG_INFO: &str = include_str!("debug.mlir");

#[test]
fn every_op_prints_as_it_was_read_from_each_form() {
    let mut unused: Vec<_> = Llvm::INFO.ops().iter().map(|op| op.name()).collect();
    for program in PROGRAMS.into_iter().chain([DEBUG_INFO]) {
        let (ctx, module) = parse(program).unwrap();
        assert_same_lines(&print(&ctx, module, false), program);
        unused.retain(|&name| module.walk(&ctx).all(|op| op.name(&ctx) != name));

        let (ctx, module) = parse(&print(&ctx, module, true)).unwrap();
        assert_same_lines(&print(&ctx, module, false), program);
    }
    assert_eq!(unused, [""; 0]);
}

#[test]
fn every_op_survives_bytecode() {
    for program in PROGRAMS {
        let (mut ctx, module) = parse(program).unwrap();
        // Earlier versions have no place for native properties.
        for version in 5..=bytecode::VERSION {
            let bytes = bytecode::write(&ctx, module, &WriteOptions::new().version(version)).unwrap();
            let copy = bytecode::read(&mut ctx, &bytes, &ReadOptions::new("t.mlirbc")).unwrap();
            assert_same_lines(&print(&ctx, copy, false), program);
        }
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn every_op_is_printed_and_written_as_in_mlir() {
    for program in PROGRAMS {
        check_round_trip(program);
    }
    assert_same_lines(DEBUG_INFO, &mlir_opt(DEBUG_INFO, &[]));
}

fn context_for_dumps() -> Context {
    let mut ctx = Context::new();
    ctx.register::<ttnn_ops::ttnn::Ttnn>();
    ctx.register::<Llvm>();
    ctx
}

#[test]
#[ignore = "needs the corpus"]
fn hoisted_programs_are_read_and_written_exactly() {
    let mut count = 0;
    for folder in ["hoisted", "cpu_hoisted"] {
        for entry in std::fs::read_dir(ttnn_tests::corpus().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_none_or(|extension| extension != "mlir") {
                continue;
            }
            let source = std::fs::read_to_string(&path).unwrap();
            let mut ctx = context_for_dumps();
            let module = text::parse(&mut ctx, &source, &ParseOptions::new("t.mlir")).unwrap().module;
            if !source.contains("llvm.func") {
                continue;
            }
            assert_eq!(module.walk_ops::<builtin::VerbatimOp>(&ctx).count(), 0, "{}", path.display());
            assert_same_lines(&print(&ctx, module, false), &source);

            let stored = std::fs::read(path.with_extension("mlirbc")).ok();
            let options = WriteOptions::new().producer("MLIR22.1.8");
            let bytes = stored.unwrap_or_else(|| bytecode::write(&ctx, module, &options).unwrap());
            let mut ctx = context_for_dumps();
            let copy = bytecode::read(&mut ctx, &bytes, &ReadOptions::new("t.mlirbc")).unwrap();
            assert_same_lines(&print(&ctx, copy, false), &source);
            assert!(bytecode::write(&ctx, copy, &options).unwrap() == bytes, "{}", path.display());
            count += 1;
        }
    }
    assert!(count >= 30, "only {count} programs were found");
}

#[test]
fn a_cpu_module_with_an_op_that_is_not_defined_is_kept_as_text() {
    let source = "module {
  ttcore.cpu_module {
    builtin.module {
      llvm.func @f(%arg0: !llvm.ptr) {
        %0 = llvm.intr.coro.size : i64
        llvm.return
      }
    }
  }
}
";
    let mut ctx = context_for_dumps();
    let parsed = text::parse(&mut ctx, source, &ParseOptions::new("t.mlir")).unwrap();
    assert_eq!(print(&ctx, parsed.module, false), source);
    let kept = parsed.module.walk_ops::<builtin::VerbatimOp>(&ctx).next().unwrap();
    assert!(kept.reason(&ctx).contains("'llvm.intr.coro.size'"));
    assert_eq!(parsed.warnings, []);

    let misspelled = source.replace("llvm.intr.coro.size :", "llvm.mlir.zero ::");
    let parsed = text::parse(&mut ctx, &misspelled, &ParseOptions::new("t.mlir")).unwrap();
    assert_eq!(print(&ctx, parsed.module, false), misspelled);
    assert_eq!(parsed.warnings[0].notes()[0].position().unwrap().line, 5);
}

#[test]
fn memory_effects_of_older_releases_are_completed() {
    let ctx = context_for_dumps();
    let text = "#llvm.memory_effects<other = write, argMem = none, inaccessibleMem = read>";
    let effects = text::parse_attribute(&ctx, text).unwrap().cast::<MemoryEffectsAttr>(&ctx).unwrap().value(&ctx);
    assert_eq!(
        [effects.errno_mem, effects.target_mem0, effects.target_mem1],
        [ModRef::Write, ModRef::Read, ModRef::Read]
    );
}

#[test]
fn passes_fold_what_is_pure_and_keep_what_is_not() {
    let source = "llvm.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
        %empty = llvm.mlir.poison : !llvm.struct<(i32, ptr)>
        %half = llvm.insertvalue %x, %empty[0] : !llvm.struct<(i32, ptr)>
        %full = llvm.insertvalue %p, %half[1] : !llvm.struct<(i32, ptr)>
        %first = llvm.extractvalue %full[0] : !llvm.struct<(i32, ptr)>
        %unused = llvm.load %p : !llvm.ptr -> i32
        %watched = llvm.load volatile %p : !llvm.ptr -> i32
        %before = llvm.load %p : !llvm.ptr -> i32
        llvm.store %first, %p : i32, !llvm.ptr
        %after = llvm.load %p : !llvm.ptr -> i32
        %sum = llvm.add %before, %after : i32
        llvm.return %sum : i32
    }
    llvm.func @g(%p: !llvm.ptr) -> i32 {
        %same = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i32
        %value = llvm.load %same : !llvm.ptr -> i32
        llvm.return %value : i32
    }";
    let expected = "module {
  llvm.func @f(%arg0: !llvm.ptr, %arg1: i32) -> i32 {
    %0 = llvm.load volatile %arg0 : !llvm.ptr -> i32
    %1 = llvm.load %arg0 : !llvm.ptr -> i32
    llvm.store %arg1, %arg0 : i32, !llvm.ptr
    %2 = llvm.load %arg0 : !llvm.ptr -> i32
    %3 = llvm.add %1, %2 : i32
    llvm.return %3 : i32
  }
  llvm.func @g(%arg0: !llvm.ptr) -> i32 {
    %0 = llvm.load %arg0 : !llvm.ptr -> i32
    llvm.return %0 : i32
  }
}";
    let (mut ctx, module) = parse(source).unwrap();
    Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module).unwrap();
    assert_same_lines(&print(&ctx, module, false), expected);
}

#[test]
fn a_division_is_speculatable_only_by_a_safe_constant() {
    for (op, divisor, is_safe) in
        [("udiv", "-1", true), ("sdiv", "-1", false), ("urem", "256", false), ("srem", "3", true)]
    {
        let source = format!(
            "llvm.func @f(%x: i8) {{ %c = llvm.mlir.constant({divisor}) : i8  %q = llvm.{op} %x, %c : i8  llvm.return }}"
        );
        let (ctx, module) = parse(&source).unwrap();
        let division = module.walk(&ctx).find(|found| found.name(&ctx).ends_with(op)).unwrap();
        assert_eq!(division.is_speculatable(&ctx), is_safe, "{op} by {divisor}");
    }
}

#[test]
fn the_types_inside_a_literal_struct_can_be_found() {
    let ctx = context_for_dumps();
    let ty = |source| text::parse_type(&ctx, source).unwrap();
    let whole = Nested::Type(ty("!llvm.struct<(i8, array<2 x f32>)>"));
    let inside: Vec<_> = whole.walk(&ctx).skip(1).filter_map(Nested::ty).collect();
    assert_eq!(inside, ["i8", "!llvm.array<2 x f32>", "f32"].map(ty));
}
