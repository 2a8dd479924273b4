//! Attributes of a dialect that have a type after them.

use ttnn_ir::builtin::NoneType;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{self, PrintOptions};

use super::reprint_in;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "t.int", format = "`<` params `>`")]
pub struct Int {
    pub value: u64,
    #[ttnn_attr(self_type)]
    pub ty: Type,
}

impl Verify for IntAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Int { value, ty } = *self.value(ctx);
        ensure!(ty.bit_width(ctx).is_none_or(|width| value >> width == 0), "{value} does not fit its type");
        Ok(())
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "t.constant", traits(AllTypesMatch(value, result)), format = "attr-dict $value")]
pub struct Constant {
    pub value: IntAttr,
    pub result: OpResult,
}

dialect! { pub Typed { name: "t", attrs: [IntAttr], ops: [ConstantOp] } }

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Typed>();
    ctx
}

#[test]
fn the_type_is_part_of_the_attribute() {
    let ctx = context();
    let attr = |source| text::parse_attribute(&ctx, source).unwrap();
    assert_eq!(attr("#t<int<5>> : i8"), attr("#t.int<5> : i8"));
    assert_ne!(attr("#t.int<5> : i16"), attr("#t.int<5> : i8"));
    assert_eq!(attr("#t.int<5> : i8").display(&ctx).to_string(), "#t.int<5> : i8");

    let untyped = attr("#t.int<5>");
    assert_eq!(untyped.cast::<IntAttr>(&ctx).unwrap().value(&ctx).ty, NoneType::new(&ctx).into());
    assert_eq!(untyped.display(&ctx).to_string(), "#t.int<5>");
}

#[test]
fn the_verifier_sees_it() {
    let error = text::parse_attribute(&context(), "#t.int<5> : i2").unwrap_err();
    assert_eq!(error.message(), "invalid #t.int: 5 does not fit its type");
}

#[test]
fn an_op_can_take_its_result_type_from_it() {
    let printed = reprint_in(&mut context(), "%0 = t.constant #t.int<5> : i8", PrintOptions::new().generic(true));
    assert!(printed.unwrap().contains("<{value = #t.int<5> : i8}> : () -> i8"));
}
