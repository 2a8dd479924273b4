//! The shapes of regions, their terminators and their parents.

use std::borrow::Cow;

use ttnn_ir::BlockNames;
use ttnn_ir::builtin::{IndexType, StringAttr};
use ttnn_ir::prelude::*;

use super::{check_refused, check_round_trip, context};

#[derive(OpDef)]
#[ttnn_op(name = "r.loop", traits(SingleBlockImplicitTerminator<YieldOp>), format = "$body attr-dict")]
struct Loop {
    #[ttnn_op(blocks = 1)]
    body: Region,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.choose")]
struct Choose {
    #[ttnn_op(blocks = 1..)]
    first: Region,
    #[ttnn_op(blocks = 0..=1)]
    others: Vec<Region>,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.yield", traits(Terminator, HasParent<(LoopOp, ChooseOp)>), format = "attr-dict $values")]
struct Yield {
    values: Vec<Operand<IndexType>>,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.note", format = "$value attr-dict")]
struct Note {
    value: Option<Operand<IndexType>>,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.label", format = "($text^)? attr-dict")]
struct Label {
    text: Option<StringAttr>,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.jump", traits(Terminator), format = "$targets attr-dict")]
struct Jump {
    targets: Vec<Successor>,
}

#[derive(OpDef)]
#[ttnn_op(name = "r.named", interfaces(BlockNames), format = "$body attr-dict")]
struct Named {
    body: Region,
}

impl BlockNames for NamedOp {
    fn block_name(&self, ctx: &Context, block: Block) -> Option<Cow<'static, str>> {
        block.arguments(ctx).is_empty().then_some("exit".into())
    }

    fn argument_name(&self, ctx: &Context, argument: Value) -> Option<Cow<'static, str>> {
        argument.ty(ctx).is::<IndexType>(ctx).then_some("i".into())
    }
}

dialect! { Regions { name: "r", ops: [NamedOp, LoopOp, ChooseOp, YieldOp, NoteOp, LabelOp, JumpOp] } }

#[test]
fn a_bare_terminator_is_implicit() {
    assert!(check_round_trip::<Regions>("r.loop {\n}").contains("\"r.yield\"()"));
    check_round_trip::<Regions>("r.loop {\n^bb0(%arg0: index):\nr.yield %arg0\n}");
    check_round_trip::<Regions>("r.loop {\nr.yield {kept}\n}");

    let ctx = &mut context::<Regions>();
    let module = super::read(ctx, "r.loop { r.yield }").unwrap();
    assert!(!super::custom(ctx, module).contains("r.yield"));
}

#[test]
fn a_builder_takes_a_body() {
    let ctx = &mut context::<Regions>();
    let index = IndexType::new(ctx);
    let b = &mut Builder::detached(ctx);
    let body = b.region([index], |b, arguments| {
        NoteOp::builder().value(arguments[0]).build(b);
    });
    let op = LoopOp::builder().body(body).build(b);
    assert_eq!(b.try_region([index], |_, _| Err(7)), Err(7));

    op.operation().verify(ctx).unwrap();
    assert_eq!(op.display(ctx).to_string(), "r.loop {\n^bb0(%arg0: index):\n  r.note %arg0\n}");
    op.erase(ctx);
    assert!(op.operation().is_erased(ctx));
}

#[test]
fn regions_of_the_wrong_shape_are_refused() {
    let refused = check_refused::<Regions>;
    refused(r#""r.loop"() ({}) : () -> ()"#, "region #0 ('body') must have 1 block, but has 0");
    refused(r#""r.loop"() ({ r.jump }) : () -> ()"#, "must end region #0 with 'r.yield', but ends it with 'r.jump'");
    refused(r#""r.choose"() ({}) : () -> ()"#, "must have at least 1 block");
    refused(
        r#""r.choose"() ({ r.yield }, {}, { r.yield ^b: r.yield }) : () -> ()"#,
        "region #2 ('others') must have at most 1 block, but has 2",
    );
    refused("func.func @f() { r.yield }", "must be directly inside 'r.loop' or 'r.choose'");
}

#[test]
fn an_absent_last_part_does_not_take_the_next_line() {
    check_round_trip::<Regions>(
        r#"func.func @f() {
            r.note
            %0 = "t.one"() : () -> index
            r.note
            %1:2 = "t.two"() : () -> (index, index)
            r.label
            "t.none"() : () -> ()
            r.jump
        ^bb1:
            r.jump
        ^bb2(%2: index):
            r.note %2
            r.jump ^bb1
        }"#,
    );
    let ctx = &mut context::<Regions>();
    let module = super::read(ctx, "%0 = \"t.one\"() : () -> index\nr.note\n  %0").unwrap();
    assert!(super::custom(ctx, module).contains("r.note %0"));
}

#[test]
fn an_op_names_its_blocks_and_their_arguments() {
    let generic = check_round_trip::<Regions>(
        "r.named {
        ^bb0(%i: index, %arg0: f32, %i_0: index):
            r.jump ^exit, ^bb2
        ^exit:
            r.note %i_0
            r.jump
        ^bb2:
            r.jump
        }",
    );
    assert!(generic.contains("^bb0(%arg0: index, %arg1: f32, %arg2: index)") && !generic.contains("exit"));
}
