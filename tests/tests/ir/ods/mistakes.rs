//! No mistake is silent.

use ttnn_ir::prelude::*;
use ttnn_ir::text::{parse_attribute, parse_type};

use super::{context, read};

#[derive(AttrDef, Clone, PartialEq, Eq, Hash)]
#[ttnn_attr(name = "m.even", format = "`<` $number `>`")]
struct Even {
    number: u32,
}

impl Verify for EvenAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.value(ctx).number.is_multiple_of(2), "is odd");
        Ok(())
    }
}

#[derive(TypeDef, Clone, PartialEq, Eq, Hash)]
#[ttnn_type(name = "m.bits", format = "`<` $width `>`")]
struct Bits {
    width: u32,
}

impl Verify for BitsType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.value(ctx).width > 0, "is empty");
        Ok(())
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "m.many")]
struct Many {
    bodies: Vec<Region>,
}

dialect! { Mistakes { types: [BitsType], attrs: [EvenAttr], ops: [ManyOp], name: "m" } }

#[test]
fn attributes_and_types_are_verified_without_the_option() {
    let ctx = &context::<Mistakes>();
    parse_attribute(ctx, "#m.even<2>").unwrap();
    assert!(parse_attribute(ctx, "#m.even<3>").unwrap_err().message().contains("is odd"));
    assert!(parse_type(ctx, "!m.bits<0>").unwrap_err().message().contains("is empty"));
}

/// The line of each error.
fn failing_lines(source: &str) -> Vec<u32> {
    let error = read(&mut context::<Mistakes>(), source).unwrap_err();
    assert_eq!(error.to_string().matches(": error: ").count(), 1 + error.later_errors().len());
    error.into_errors().map(|error| error.position().unwrap().line).collect()
}

#[test]
fn every_function_reports_its_first_error() {
    let source = r#"func.func @a() -> i8 { return }
        func.func @fine() { return }
        func.func @b() { "t.use"(%late) : (i8) -> ()  %late = "t.def"() : () -> i8  return }
        module { func.func @c() -> i8 { return }
                 func.func @d() { return  return } }
        func.func @e() { return  return  return }"#;
    assert_eq!(failing_lines(source), [1, 4, 5, 6, 3]);

    let calls = "func.func @a() { call @x() : () -> ()\n call @y() : () -> ()  return }
        func.func @b() { call @z() : () -> ()  return }";
    assert_eq!(failing_lines(calls), [1, 3]);
}

#[test]
fn a_region_that_is_given_twice_is_copied() {
    let ctx = &mut context::<Mistakes>();
    let mut regions: Vec<_> = (0..12).map(|_| Region::new(ctx)).collect();
    regions.extend([regions[10], regions[0]]);
    let op = ManyOp::builder().bodies(regions).build(&mut Builder::detached(ctx));
    let distinct: std::collections::HashSet<_> = op.bodies(ctx).iter().collect();
    assert_eq!(distinct.len(), 14);
}
