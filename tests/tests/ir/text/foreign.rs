//! A body in the syntax of a dialect that is not registered is kept as text.

use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, bytecode};
use ttnn_ops::ttcore::Ttcore;

use super::reprint_in;

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Ttcore>();
    ctx
}

fn around(body: &str) -> String {
    format!("module {{\n  ttcore.cpu_module {{\n    builtin.module {{\n{body}\n    }}\n  }}\n}}\n")
}

const BODY: &str = r#"      llvm.mlir.global constant @s("} loc(#x)")
      llvm.func @f(%arg0: !llvm.ptr) attributes {llvm.emit_c_interface} {
        llvm.br ^bb1

      ^bb1:  // pred: ^bb0
        llvm.return
      }"#;

#[test]
fn it_prints_back_unchanged() {
    let source = around(BODY);
    assert_eq!(reprint_in(&mut context(), &source, PrintOptions::new()).unwrap(), source);
    assert_eq!(reprint_in(&mut context(), &source.replace('\n', "\r\n"), PrintOptions::new()).unwrap(), source);
}

#[test]
fn its_aliases_and_locations_survive() {
    let body = r#"      llvm.func @f(%a: !int loc("a")) attributes {m = #step} loc(#late)"#;
    let source = format!("!int = i32\n#step = affine_map<(i) -> (i + 1)>\n{}#late = loc(\"f\")", around(body));
    let expected = around("      llvm.func @f(%a: i32) attributes {m = #map}");
    let printed = reprint_in(&mut context(), &source, PrintOptions::new()).unwrap();
    assert_eq!(printed, format!("#map = affine_map<(d0) -> (d0 + 1)>\n{expected}"));

    let printed = reprint_in(&mut context(), &source, PrintOptions::new().debug_info(true)).unwrap();
    assert!(printed.contains(r#"(%a: i32 loc("a")) attributes {m = #map} loc(#loc4)"#), "{printed}");
    assert!(printed.contains("#loc4 = loc(\"f\")"), "{printed}");
}

#[test]
fn a_body_in_known_dialects_is_read_and_verified() {
    let source = around("func.func @f() -> i1 attributes {llvm.emit_c_interface} { return }");
    let error = reprint_in(&mut context(), &source, PrintOptions::new()).unwrap_err();
    assert!(error.message().starts_with("'func.return' op"), "{error}");
}

#[test]
fn elsewhere_such_syntax_is_an_error() {
    let error =
        reprint_in(&mut context(), &format!("{}module {{ {BODY} }}", around(BODY)), PrintOptions::new()).unwrap_err();
    assert!(error.message().contains("'llvm.mlir.global' is unknown"), "{error}");
}

#[test]
fn it_cannot_be_bytecode() {
    let mut ctx = context();
    let module = text::parse(&mut ctx, &around(BODY), &ParseOptions::new("t.mlir")).unwrap().module;
    let error = bytecode::write(&ctx, module, &bytecode::WriteOptions::new()).unwrap_err();
    assert_eq!(error.position().map(|position| position.line), Some(4), "{error}");
}

#[test]
fn the_data_of_its_resources_survive() {
    let body = around("      llvm.mlir.global @g(dense_resource<table> : tensor<1xi8>) : !llvm.array<1 x i8>");
    let source = format!(
        "{body}\n{{-#\n  dialect_resources: {{\n    builtin: {{\n      table: \"0x0100000007\"\n    }}\n  }}\n#-}}\n"
    );
    assert_eq!(reprint_in(&mut context(), &source, PrintOptions::new()).unwrap(), source);
}

#[test]
fn what_was_read_before_the_unknown_op_is_forgotten() {
    let source =
        around("      func.func @f(%a: i1) {\n        func.call @f(%late) : (i1) -> ()\n        x.y ^b\n      }");
    assert_eq!(reprint_in(&mut context(), &source, PrintOptions::new()).unwrap(), source);
}
