//! The TTNN dialect as Markdown and as TableGen.

use ttnn_ir::{Context, Dialect, export};
use ttnn_ops::ttnn::Ttnn;
use ttnn_tests::cpp::{Mlir, run};

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Ttnn>();
    ctx
}

#[test]
fn the_reference_has_every_definition_of_the_dialect_asked_for() {
    let page = export::markdown(&context(), &["ttnn"]).unwrap();
    let ops = Ttnn::INFO.ops().iter().map(|op| op.name().to_owned());
    for name in ops.chain(Ttnn::INFO.attrs().iter().chain(Ttnn::INFO.types()).map(ToString::to_string)) {
        assert!(page.contains(&format!("\n### `{name}` (")), "{name}");
    }
    assert!(!page.contains("# The `ttcore` dialect"));
}

#[test]
#[ignore = "needs mlir-tblgen"]
fn mlir_tblgen_accepts_the_dialect() {
    let mlir = Mlir::find();
    let folder = tempfile::tempdir().unwrap();
    mlir.generate(&export::tablegen(&context(), &["ttnn"]).unwrap(), &["ttcore", "ttnn"], folder.path());
    let classes = std::fs::read_to_string(folder.path().join("op-decls.inc")).unwrap();
    for op in Ttnn::INFO.ops() {
        assert!(classes.contains(&format!("class {} : public", op.class())), "{op:?}");
    }
}

#[test]
#[ignore = "g++ takes a minute"]
fn its_cpp_compiles() {
    let mlir = Mlir::find();
    let folder = tempfile::tempdir().unwrap();
    let source = mlir.generate(&export::tablegen(&context(), &[]).unwrap(), &["ttcore", "ttnn"], folder.path());
    run(mlir.compiler().arg("-fsyntax-only").arg(source));
}
