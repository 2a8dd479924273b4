//! Exports of the dialects that the tests of formats define.

use std::process::Command;

use ttnn_ir::builtin::{DenseI32ArrayAttr, F32Attr, I32ArrayAttr};
use ttnn_ir::export;
use ttnn_ir::prelude::*;
use ttnn_tests::cpp::{Mlir, run};

use super::{defs, ops};

/// Says "hi" with [`Greet`] }] \
///
/// More }] text \
#[derive(OpDef)]
#[ttnn_op(name = "my_toy.say.hi", traits(Pure), verify, format = "$input attr-dict `:` type($input)")]
struct Greet {
    /// Left | right,
    /// on two lines.
    #[ttnn_op(effect = Write, dps_init)]
    input: Operand<Type>,
    #[ttnn_op(name = "lowerBound", default = f32::NEG_INFINITY)]
    lower_bound: F32Attr,
    #[ttnn_op(default = &[1, 2])]
    sizes: DenseI32ArrayAttr,
    #[ttnn_op(default = &[3])]
    steps: Option<I32ArrayAttr>,
}

impl Verify for GreetOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(!self.sizes(ctx).is_empty(), "has no sizes");
        Ok(())
    }
}

dialect! {
    /// A toy.
    Toy { name: "my_toy", ops: [GreetOp] }
}

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Toy>();
    ctx.register::<defs::Defs>();
    ctx.register::<ops::Ops>();
    ctx
}

#[test]
fn markdown_describes_each_field() {
    let page = export::markdown(&context(), &[]).unwrap();
    for line in [
        "# The `my_toy` dialect",
        "### `my_toy.say.hi` (GreetOp)",
        "`my_toy.say.hi` $input attr-dict `:` type($input)",
        "| `input` | operand, destination, write | any type | Left \\| right, on two lines. |",
        "| `sizes` | attribute, default `array<i32: 1, 2>` | an `array<i32: ...>` |  |",
        "Traits: `Pure`.",
        "| `fillColor` | `#d.color` | absent |  |",
        "| `label` | a string | `\"none\"` |  |",
        "| `dark_green` | 5 |  |",
    ] {
        assert!(page.lines().any(|found| found == line), "{line}\n{page}");
    }
    assert!(!page.contains("`builtin` dialect"));
}

#[test]
fn an_unknown_dialect_is_refused() {
    let error = export::tablegen(&context(), &["my_tyo"]).unwrap_err();
    assert_eq!(error.message(), "there is no dialect 'my_tyo'; did you mean 'my_toy'?");
}

const DIALECTS: [&str; 3] = ["my_toy", "d", "t"];

#[test]
#[ignore = "needs mlir-tblgen"]
fn mlir_tblgen_accepts_the_export() {
    let mlir = Mlir::find();
    let folder = tempfile::tempdir().unwrap();
    mlir.generate(&export::tablegen(&context(), &[]).unwrap(), &DIALECTS, folder.path());
    let classes = std::fs::read_to_string(folder.path().join("op-decls.inc")).unwrap();
    assert!(classes.contains("getLowerBound()") && classes.contains("LogicalResult verify();"));
}

/// Builds an `opt` from the export, and holds what it prints against what Rust prints.
#[test]
#[ignore = "g++ takes a minute"]
fn cpp_reads_and_prints_the_same_text() {
    let mlir = Mlir::find();
    let folder = tempfile::tempdir().unwrap();
    let ctx = context();
    mlir.generate(&export::tablegen(&ctx, &[]).unwrap(), &DIALECTS, folder.path());
    let [source, tool, input] = ["opt.cpp", "opt", "input.mlir"].map(|name| folder.path().join(name));
    std::fs::write(&source, include_str!("opt.cpp")).unwrap();
    run(mlir.compiler().arg(&source).arg("-o").arg(&tool).args(mlir.libraries()));

    let holder = |text: &&str| format!("\"u.holder\"() {{value = {text}}} : () -> ()");
    let holders = defs::CANONICAL.iter().map(holder);
    let bodies = ops::MEANINGS.iter().flat_map(|&(text, meaning)| [text.to_owned(), meaning.to_owned()]);
    let defaults = r#""my_toy.say.hi"(%0) : (index) -> ()"#.to_owned();
    let mut differences = Vec::new();
    for body in holders.chain(bodies).chain(ops::every_mix("t.listed")).chain([defaults]) {
        let program = ops::program(&body);
        std::fs::write(&input, &program).unwrap();
        for generic in [false, true] {
            let output = Command::new(&tool).arg(&input).args(generic.then_some("generic")).output().unwrap();
            let theirs = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let ours = ops::print(&mut context(), &program, generic).unwrap();
            differences.extend((ours.trim_end() != theirs.trim_end()).then(|| format!("Rust:\n{ours}C++:\n{theirs}")));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
