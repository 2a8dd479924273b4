//! Flags, and attributes in optional groups.

use ttnn_ir::Flags;
use ttnn_ir::builtin::{I32Attr, UnitAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};

use super::{check_refused, check_round_trip};

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i8, flags)]
enum Access {
    Read = 1,
    Write = 2,
    Secret = 128,
}

#[derive(OpDef)]
#[ttnn_op(name = "a.open", format = "(`fast` $fast^ `by` $factor)? attr-dict")]
struct Open {
    fast: Option<UnitAttr>,
    factor: I32Attr,
    access: Option<AccessAttr>,
}

#[derive(OpDef)]
#[ttnn_op(name = "a.echo", format = "(`fast` $fast^ $factor)? custom<Twice>(ref($factor)) attr-dict")]
struct Echo {
    fast: Option<UnitAttr>,
    factor: I32Attr,
}

fn parse_twice(parser: &mut OpParser<'_>, factor: I32Attr) -> Result<(), Diagnostic> {
    let given: i64 = parser.integer()?;
    ensure!(given == 2 * i64::from(factor.value(parser.ctx())), "expected twice the factor");
    Ok(())
}

fn print_twice(printer: &mut OpPrinter<'_>, factor: I32Attr) {
    let factor = factor.value(printer.ctx());
    printer.integer(2 * i64::from(factor));
}

dialect! { Typed { name: "a", ops: [OpenOp, EchoOp] } }

#[test]
fn a_required_attribute_outside_its_group_goes_in_the_dictionary() {
    check_round_trip::<Typed>("a.open fast by 2\na.open {access = -127 : i8, factor = 2 : i32}");
}

#[test]
fn a_field_that_was_not_read_cannot_be_lent() {
    check_round_trip::<Typed>("a.echo fast 2 4");
    check_refused::<Typed>("a.echo 4 {factor = 2 : i32}", "`factor` must be given before this");
}

#[test]
fn flags_have_the_operators_of_sets() {
    let mut flags = Access::Read | Access::Secret;
    assert_eq!(!flags, Flags::from(Access::Write));
    assert_eq!(flags - Access::Read, Flags::from(Access::Secret));
    assert!(flags.intersects(Access::Read | Access::Write) && !flags.intersects(Access::Write));
    flags ^= Access::Read | Access::Write;
    assert_eq!(flags.bits(), 130);
    flags &= Access::Write;
    flags |= Access::Read;
    assert_eq!(flags.bits(), 3);

    let ctx = &Context::new();
    assert_eq!(AccessAttr::get(ctx, !Flags::EMPTY).value(ctx).bits(), 131);
}
