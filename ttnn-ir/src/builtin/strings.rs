//! Strings and references to symbols.

use super::NoneType;
use super::handle::{attr_handle, unpack, upcast};
use super::storage::{AttrData, UnusualString, intern_borrowed};
use crate::{AttrHandle, Attribute, Context, Type};

attr_handle! {
    /// A string. It also serves as every name: a key of a dictionary, a symbol, a file.
    ///
    /// MLIR's strings are bytes. The plain value has U+FFFD for those that are not UTF-8; [`bytes`](Self::bytes) has them all.
    StringAttr("a string", "StrAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::String(_) | AttrData::UnusualString(_));
    borrows str;
    get |ctx, text| intern_borrowed(
        ctx,
        text,
        |stored| matches!(stored, AttrData::String(stored) if **stored == *text),
        || AttrData::String(text.into()),
    );
    value |ctx, attr| unpack!(attr.data(ctx),
        AttrData::String(text) => text,
        AttrData::UnusualString(string) => &string.text);
}

impl StringAttr {
    /// The string of any `bytes`, with a type as in `"text" : i32`. The type `none` counts as no type.
    pub fn from_bytes(ctx: &Context, bytes: &[u8], ty: Option<Type>) -> Self {
        let ty = ty.filter(|ty| !ty.is::<NoneType>(ctx));
        if let (Ok(text), None) = (str::from_utf8(bytes), ty) {
            return Self::get(ctx, text);
        }
        let string = UnusualString { bytes: bytes.into(), text: String::from_utf8_lossy(bytes).into(), ty };
        Self(Attribute::intern(ctx, AttrData::UnusualString(Box::new(string))))
    }

    /// The exact bytes.
    #[inline]
    pub fn bytes(self, ctx: &Context) -> &[u8] {
        unpack!(self.0.data(ctx),
            AttrData::String(text) => text.as_bytes(),
            AttrData::UnusualString(string) => &string.bytes)
    }

    /// The type, if it has one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match self.0.data(ctx) {
            AttrData::UnusualString(string) => string.ty,
            _ => None,
        }
    }
}

attr_handle! {
    /// A string that names a symbol. An op's format writes it as `@name`.
    SymbolNameAttr("a string", "SymbolNameAttr") if |ctx, attr| attr.is::<StringAttr>(ctx);
    borrows str;
    get |ctx, name| StringAttr::get(ctx, name);
    value |ctx, attr| StringAttr(attr).value(ctx);
}
upcast!(SymbolNameAttr => StringAttr);

attr_handle! {
    /// A reference to a symbol, through any number of symbol tables: `@module::@function`.
    SymbolRefAttr("a symbol reference", "SymbolRefAttr") if |ctx, attr| matches!(attr.data(ctx), AttrData::SymbolRef { .. });
}

impl SymbolRefAttr {
    /// The reference that starts at `root` and goes on through `nested`.
    pub fn new(ctx: &Context, root: StringAttr, nested: &[FlatSymbolRefAttr]) -> Self {
        Self(Attribute::intern(ctx, AttrData::SymbolRef { root, nested: nested.into() }))
    }

    /// The first name.
    pub fn root(self, ctx: &Context) -> StringAttr {
        unpack!(self.0.data(ctx), AttrData::SymbolRef { root, .. } => *root)
    }

    /// The names after the first.
    pub fn nested(self, ctx: &Context) -> &[FlatSymbolRefAttr] {
        unpack!(self.0.data(ctx), AttrData::SymbolRef { nested, .. } => nested)
    }

    /// The last name.
    pub fn leaf(self, ctx: &Context) -> StringAttr {
        self.nested(ctx).last().map_or_else(|| self.root(ctx), |leaf| leaf.name(ctx))
    }
}

attr_handle! {
    /// A reference to a symbol of the nearest symbol table: `@function`.
    FlatSymbolRefAttr("a symbol reference with one name", "FlatSymbolRefAttr")
        if |ctx, attr| matches!(attr.data(ctx), AttrData::SymbolRef { nested, .. } if nested.is_empty());
    borrows str;
    get |ctx, name| Self::new(ctx, StringAttr::get(ctx, name));
    value |ctx, attr| Self(attr).name(ctx).value(ctx);
}
upcast!(FlatSymbolRefAttr => SymbolRefAttr);

impl FlatSymbolRefAttr {
    /// The reference to `name`.
    pub fn new(ctx: &Context, name: StringAttr) -> Self {
        Self(SymbolRefAttr::new(ctx, name, &[]).0)
    }

    /// The name of the symbol.
    pub fn name(self, ctx: &Context) -> StringAttr {
        SymbolRefAttr(self.0).root(ctx)
    }
}
