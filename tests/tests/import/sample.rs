//! The import of `sample.td`, which is kept in `sample.imported`.

use std::path::Path;

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{Context, export};

use super::{assert_same_source, imported};

#[allow(dead_code, unreachable_pub, clippy::type_complexity)]
mod lab {
    include!("sample.imported");
}

const SOURCE: &str = include_str!("sample.imported");

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<lab::Lab>();
    ctx
}

/// `body` as it prints inside a function, or the error.
fn reprinted(body: &str) -> Result<String, String> {
    let arguments =
        "%arg0: tensor<2xf32>, %arg1: memref<4xi32>, %arg2: index, %arg3: !lab.token, %arg4: !lab.option<!cell, 7>";
    let source = format!("!cell = tuple<i1>\nfunc.func @f({arguments}) {{\n{body}\nreturn\n}}");
    let mut ctx = context();
    let module =
        parse(&mut ctx, &source, &ParseOptions::new("lab.mlir")).map_err(|error| error.message().to_owned())?.module;
    let text = module.display(&ctx).to_string();
    let lines: Vec<_> = text.lines().skip(2).take_while(|line| line.trim() != "return").map(str::trim).collect();
    Ok(lines.join("\n"))
}

#[test]
fn it_reads_and_prints_the_dialect() {
    let programs = [
        "%0 = lab.mix %arg0, %arg0 care<gloves, mask> : tensor<2xf32>",
        r#"%0 = lab.probe "very fast" %arg1[%arg2] {note = #lab.label<"a", 14 care <mask>[1, 2]>} : memref<4xi32>"#,
        "lab.run after %arg3 {\n} {dose = #lab.dose<3> : i8, kept = !lab<option as  it, is>, undeclared = !lab.other<1>}",
        r#""lab.batch"(%arg2, %arg2) <{count = 3 : i64, group_sizes = array<i32: 2, 0>, speed = 0 : i32, urgent = false}> : (index, index) -> ()"#,
    ];
    for program in programs {
        assert_eq!(reprinted(program).as_deref(), Ok(program));
    }
}

#[test]
fn defaults_are_filled_in_and_aliases_in_kept_text_are_resolved() {
    let printed =
        reprinted(r#""lab.odd.names"(%arg4) <{build = 1 : i32}> : (!lab.option<tuple<i1>, 7>) -> ()"#).unwrap();
    let expected = r#"<{build = 1 : i32, someValue = 9.99999974E-6 : f32, steps = [1, 2], type = "a \22b\22"}> : (!lab.option<tuple<i1>, 7>)"#;
    assert!(printed.contains(expected), "{printed}");
}

#[test]
fn it_refuses_what_the_constraints_do() {
    let cases = [
        ("%0 = lab.mix %arg2, %arg2 : index", "a floating-point type, or a vector or tensor of that"),
        (r#""lab.done"() : () -> ()"#, "must be"),
        (r#"%0 = "lab.probe"(%arg1, %arg2) <{speed = 0 : i32}> : (memref<4xi32>, index) -> f32"#, "i32"),
    ];
    for (program, cause) in cases {
        let message = reprinted(program).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn descriptions_stay_text() {
    let fences: Vec<_> = SOURCE.lines().filter(|line| line.contains("```")).collect();
    assert!(fences.chunks(2).all(|pair| pair == ["/// ```text", "/// ```"]), "{fences:?}");
    assert!(SOURCE.contains(r#"/// Mixes "two" samples */ \<script>alert(1)\</script> \] pub struct Injected;"#));
    assert!(SOURCE.contains("///    compile_error!(\"indented\");"));
}

#[test]
#[ignore = "needs llvm-tblgen and MLIR's headers"]
fn it_is_what_an_import_gives() {
    assert_same_source(&imported(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/sample.td"), "lab"), SOURCE);
}

#[test]
#[ignore = "needs llvm-tblgen and MLIR's headers"]
fn exporting_and_importing_again_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lab.td");
    let tablegen = export::tablegen(&context(), &["lab"]).unwrap();
    std::fs::write(&file, &tablegen).unwrap();
    assert_same_source(&imported(&file, "lab"), SOURCE);
    ttnn_tests::cpp::Mlir::find().generate(&tablegen, &["lab"], folder.path());
}
