//! The flags that ops hold as native properties.

use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{Flags, Parameter, Property};

/// The kinds of overflow that make a result poison.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32, flags, separator = ", ")]
pub enum OverflowFlags {
    /// Neither: it wraps.
    None = 0,
    /// Signed overflow.
    Nsw = 1,
    /// Unsigned overflow.
    Nuw = 2,
}

/// [`OverflowFlags`] as an attribute of the dialect, which the generic form may have for them.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.overflow", format = "`<` $flags `>`")]
pub struct Overflow {
    /// The flags.
    pub flags: Flags<OverflowFlags>,
}

/// What `llvm.getelementptr` promises of its address arithmetic. If it is wrong, the result is poison.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32, flags)]
pub enum NoWrapFlags {
    /// Nothing.
    None = 0,
    /// The bit that `inbounds` has beyond `nusw`. It is never set alone.
    InboundsFlag = 1,
    /// Adding signed offsets does not wrap.
    Nusw = 2,
    /// Adding unsigned offsets does not wrap.
    Nuw = 4,
    /// The address stays within its allocation.
    Inbounds = 3,
}

/// `overflow<nsw, nuw>`
impl Property for OverflowFlagsAttr {
    fn is_next(parser: &Parser<'_>) -> bool {
        parser.at("overflow")
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("overflow")?;
        parser.expect("<")?;
        let flags = Flags::parse(parser)?;
        parser.expect(">")?;
        Ok(Self::get(parser.ctx(), flags))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let flags = self.value(printer.ctx());
        write!(printer, "overflow<{flags}>");
    }

    fn from_attr(ctx: &Context, attr: Attribute) -> Option<Self> {
        match attr.cast::<OverflowAttr>(ctx) {
            Some(overflow) => Some(Self::get(ctx, overflow.value(ctx).flags)),
            None => attr.cast(ctx),
        }
    }
}

/// `inbounds|nuw`
impl Property for NoWrapFlagsAttr {
    fn is_next(parser: &Parser<'_>) -> bool {
        Flags::<NoWrapFlags>::is_next(parser)
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let flags = Flags::parse(parser)?;
        Ok(Self::get(parser.ctx(), flags))
    }

    fn print(self, printer: &mut Printer<'_>) {
        self.value(printer.ctx()).print(printer);
    }
}
