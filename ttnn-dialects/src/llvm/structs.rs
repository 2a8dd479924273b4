//! Struct types.

use ttnn_ir::nested::Parts;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{DefSyntax, Late, Parameter};

use super::types::{check_member, parse_member, print_member};

/// Values of different types, one after the other in memory.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.struct", custom_format)]
pub enum Struct {
    /// `!llvm.struct<(i32, ptr)>`: the same type as any other with that body.
    Literal(StructBody),
    /// `!llvm.struct<"name", (i32, ptr)>`: the only type of its name in a context.
    Identified {
        /// What identifies it.
        name: String,
        /// `None` for `opaque`, a struct whose members are not known.
        body: Late<Option<StructBody>>,
    },
}

/// What a [`Struct`] holds.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StructBody {
    /// The type of each member.
    pub members: Vec<Type>,
    /// Whether there is no padding between them.
    pub is_packed: bool,
}

impl StructType {
    /// The literal struct of `members`, each at its natural alignment.
    pub fn literal(ctx: &Context, members: &[Type]) -> Self {
        Self::get(ctx, &Struct::Literal(StructBody { members: members.to_vec(), is_packed: false }))
    }

    /// The struct called `name`. It is opaque until [`set_body`](Self::set_body).
    pub fn identified(ctx: &Context, name: &str) -> Self {
        Self::get(ctx, &Struct::Identified { name: name.to_owned(), body: Late::new() })
    }

    /// Gives an identified struct its body, or with `None` makes it opaque for good.
    ///
    /// # Errors
    /// If it is a literal struct, or has another body already.
    pub fn set_body(self, ctx: &Context, new: Option<StructBody>) -> Result<(), Diagnostic> {
        let Struct::Identified { name, body } = self.value(ctx) else { bail!("a literal struct cannot be changed") };
        ensure!(body.set(new).is_ok(), "the struct \"{}\" has another body already", name.escape_debug());
        Ok(())
    }

    /// What it holds, unless it is opaque.
    pub fn body(self, ctx: &Context) -> Option<&StructBody> {
        match self.value(ctx) {
            Struct::Literal(body) => Some(body),
            Struct::Identified { body, .. } => body.get()?.as_ref(),
        }
    }

    /// The type of each member. An opaque struct has none.
    pub fn members(self, ctx: &Context) -> &[Type] {
        self.body(ctx).map_or(&[], |body| &body.members)
    }
}

impl Parameter for StructBody {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let is_packed = parser.eat("packed");
        let members = parser.delimited("(", ")", |parser| {
            let start = parser.position();
            let member = parse_member(parser)?;
            check_member(parser.ctx(), member).map_err(|error| parser.place(start, error))?;
            Ok(member)
        })?;
        Ok(Self { members, is_packed })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write(if self.is_packed { "packed (" } else { "(" });
        printer.separated(self.members.iter().copied(), print_member);
        printer.write(")");
    }

    fn visit_parts(&mut self, parts: &mut Parts<'_>) {
        self.members.visit_parts(parts);
    }
}

fn parse_identified(parser: &mut Parser<'_>) -> Result<Struct, Diagnostic> {
    let start = parser.position();
    let name = parser.string()?;
    let ty = StructType::identified(parser.ctx(), &name);
    if !parser.is_within(Type::from(ty)) {
        if !parser.eat(",") {
            return Err(parser.expected("',' and a body, since only a struct's own members may name it without one"));
        }
        let body = if parser.eat("opaque") { None } else { Some(parser.within(Type::from(ty), StructBody::parse)?) };
        ty.set_body(parser.ctx(), body).map_err(|error| parser.place(start, error))?;
    }
    Ok(Struct::Identified { name: name.into_owned(), body: Late::new() })
}

impl DefSyntax for Struct {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let parsed =
            if parser.at("\"") { parse_identified(parser)? } else { Self::Literal(StructBody::parse(parser)?) };
        parser.expect(">")?;
        Ok(parsed)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        match self {
            Self::Literal(body) => body.print(printer),
            Self::Identified { name, body } => {
                printer.string(name);
                printer.within(Type::from(StructType::get(printer.ctx(), self)), |printer| {
                    printer.write(", ");
                    match body.get() {
                        Some(Some(body)) => body.print(printer),
                        _ => printer.write("opaque"),
                    }
                });
            }
        }
        printer.write(">");
    }
}
