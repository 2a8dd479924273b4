//! Buffers that last as long as the program.

use ttnn_ir::builtin::{
    ElementsAttr, FlatSymbolRefAttr, MemRefType, RankedTensorType, StringAttr, SymbolNameAttr, TypeAttr, UnitAttr,
};
use ttnn_ir::constraints::StaticShapeMemRefOf;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{SymbolTables, VerifySymbolUses};

use super::AlignmentAttr;

/// Defines a named buffer, or declares one that is defined elsewhere.
#[derive(OpDef)]
#[ttnn_op(name = "memref.global", traits(Symbol))]
#[ttnn_op(
    format = "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents>($ty, $initial_value) attr-dict"
)]
pub struct Global {
    pub sym_name: SymbolNameAttr,
    pub sym_visibility: Option<StringAttr>,
    /// A memref of static shape.
    #[ttnn_op(name = "type")]
    pub ty: TypeAttr,
    /// Its elements, or `unit` if they are undefined. A declaration has neither.
    pub initial_value: Option<Attribute>,
    /// Whether it is never written.
    pub constant: Option<UnitAttr>,
    pub alignment: Option<AlignmentAttr>,
}

const STATIC_SHAPE: &str = "a memref of static shape";

fn static_memref(ctx: &Context, ty: Type) -> Option<MemRefType> {
    ty.cast::<StaticShapeMemRefOf<Type>>(ctx).map(|memref| *memref)
}

/// Reads `memref<2xf32> = dense<1.0>`.
fn parse_contents(parser: &mut OpParser<'_>) -> Result<(TypeAttr, Option<Attribute>), Diagnostic> {
    let start = parser.position();
    let ty = parser.ty()?;
    let Some(memref) = static_memref(parser.ctx(), ty) else {
        return Err(parser.error_at(start, format!("expected {STATIC_SHAPE}")));
    };
    let value = if !parser.eat("=") {
        None
    } else if parser.eat("uninitialized") {
        Some(UnitAttr::get(parser.ctx(), ()).into())
    } else {
        let ctx = parser.ctx();
        let tensor = RankedTensorType::new(ctx, memref.shape(ctx), memref.element_type(ctx), None);
        Some(parser.attribute_of_type(tensor)?)
    };
    Ok((TypeAttr::get(parser.ctx(), ty), value))
}

fn print_contents(printer: &mut OpPrinter<'_>, ty: TypeAttr, value: Option<Attribute>) {
    let ctx = printer.ctx();
    printer.ty(ty.value(ctx));
    match value {
        None => {}
        Some(unit) if unit.is::<UnitAttr>(ctx) => printer.write(" = uninitialized"),
        Some(elements) => {
            printer.write(" = ");
            printer.attribute_without_type(elements);
        }
    }
}

impl Verify for GlobalOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = self.ty(ctx);
        let Some(memref) = static_memref(ctx, ty) else { bail!("must be {STATIC_SHAPE}, but is {}", ty.display(ctx)) };
        let Some(value) = self.initial_value(ctx).filter(|value| !value.is::<UnitAttr>(ctx)) else { return Ok(()) };
        let Some(elements) = value.cast::<ElementsAttr>(ctx) else {
            bail!("needs a constant tensor or `unit` as its initial value")
        };
        let given = elements.ty(ctx);
        let fits = given.element_type(ctx) == memref.element_type(ctx) && given.shape(ctx) == Some(memref.shape(ctx));
        ensure!(fits, "is {}, but its initial value is {}", ty.display(ctx), Type::from(given).display(ctx));
        Ok(())
    }
}

/// The buffer of a `memref.global`.
#[derive(OpDef)]
#[ttnn_op(name = "memref.get_global", traits(Pure), format = "$name `:` type($result) attr-dict")]
pub struct GetGlobal {
    pub name: FlatSymbolRefAttr,
    pub result: OpResult<StaticShapeMemRefOf<Type>>,
}

impl VerifySymbolUses for GetGlobalOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let found = symbols.lookup(ctx, self.into(), self.name_attr(ctx)).and_then(|op| op.cast::<GlobalOp>(ctx));
        let Some(global) = found else { bail!("names '{}', which is no 'memref.global'", self.name(ctx)) };
        let result = Type::from(self.result(ctx).ty(ctx));
        ensure!(
            result == global.ty(ctx),
            "gives {}, but '{}' is {}",
            result.display(ctx),
            self.name(ctx),
            global.ty(ctx).display(ctx)
        );
        Ok(())
    }
}
