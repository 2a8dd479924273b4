//! Types that are identified by a name, and may contain themselves.

use ttnn_ir::prelude::*;
use ttnn_ir::text::{self, ParseOptions, Parser, PrintOptions, Printer};
use ttnn_ir::{DefSyntax, Late, bytecode};

use super::{open_context, reprint_in};

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "r.record", custom_format, alias = "record")]
pub struct Record {
    pub name: String,
    pub members: Late<Vec<Type>>,
}

impl DefSyntax for Record {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let record = Self { name: parser.keyword()?.to_owned(), members: Late::new() };
        let ty = RecordType::get(parser.ctx(), &record);
        if !parser.is_within(Type::from(ty)) {
            let members = parser.within(Type::from(ty), |parser| parser.delimited("(", ")", Parser::ty))?;
            if ty.value(parser.ctx()).members.set(members).is_err() {
                return Err(parser.error("this record has other members already"));
            }
        }
        parser.expect(">")?;
        Ok(record)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        write!(printer, "<{}", self.name);
        printer.within(Type::from(RecordType::get(printer.ctx(), self)), |printer| {
            printer.write("(");
            printer.types(self.members.get().into_iter().flatten().copied());
            printer.write(")");
        });
        printer.write(">");
    }
}

dialect! { pub Records { name: "r", types: [RecordType] } }

fn context() -> Context {
    let mut ctx = open_context();
    ctx.register::<Records>();
    ctx
}

/// Each of the two types is seen from the other's inside first.
const MUTUAL: &str = r#"!record = !r.record<a(i1, tuple<!r.record<b(!r.record<a>)>>)>
!record1 = !r.record<b(!r.record<a(i1, tuple<!r.record<b>>)>)>
module {
  %0:2 = "x.op"() : () -> (!record, tuple<!record1>)
}
"#;

#[test]
fn types_that_contain_each_other_print_as_they_were_read() {
    assert_eq!(reprint_in(&mut context(), MUTUAL, PrintOptions::new()).unwrap(), MUTUAL);
}

#[test]
fn they_survive_bytecode() {
    let mut ctx = context();
    let module = text::parse(&mut ctx, MUTUAL, &ParseOptions::new("t.mlir")).unwrap().module;
    let bytes = bytecode::write(&ctx, module, &bytecode::WriteOptions::new()).unwrap();

    let mut ctx = context();
    let module = bytecode::read(&mut ctx, &bytes, &bytecode::ReadOptions::new("t.mlirbc")).unwrap();
    let mut printed = Vec::new();
    text::print(&ctx, module, &PrintOptions::new(), &mut printed).unwrap();
    assert_eq!(String::from_utf8(printed).unwrap(), MUTUAL);
}

#[test]
fn a_name_has_one_body() {
    let ctx = context();
    let first = text::parse_type(&ctx, "!r.record<a(i1)>").unwrap();
    assert_eq!(text::parse_type(&ctx, "!r.record<a(i1)>").unwrap(), first);
    let error = text::parse_type(&ctx, "!r.record<a(i2)>").unwrap_err();
    assert_eq!(error.message(), "this record has other members already");
}
