//! Derives that turn plain Rust structs into MLIR ops, attributes and types.
//!
//! Depend on `ttnn-ir`, which re-exports them and has all that their output needs.
//!
//! ```
//! use ttnn_ir::prelude::*;
//!
//! /// Adds two values.
//! #[derive(OpDef)]
//! #[ttnn_op(name = "toy.add", traits(Pure, SameOperandsAndResultType))]
//! pub struct Add {
//!     pub lhs: Operand,
//!     pub rhs: Operand,
//!     pub result: OpResult,
//! }
//!
//! assert_eq!(AddOp::NAME, "toy.add");
//! ```

mod common;
mod def;
mod format;
mod op;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Defines an op from a struct with a field for each operand, attribute, result, region and successor.
///
/// `AllReduce` gives the `Copy` handle `AllReduceOp`, with `AllReduceOpBuilder`, `AllReduceOpProperties`,
/// `AllReduceOpAdaptor` and `AllReduceOpAdaptorBase`.
///
/// A field is an `Operand<T>`, an `OpResult<T>`, a `Region`, a `Successor`, or else an attribute. `Option<..>` makes an
/// operand, a result or an attribute optional; `Option<UnitAttr>` is a flag. `Vec<..>` makes anything but an attribute
/// variadic, and `Vec<Vec<..>>` makes lists of lists of operands.
///
/// An `impl` of a hook such as `Verify` is used even if its option is left out. No field may be called `operation`, `build`, `builder`, `to_def`, `infer` or `result_types`.
///
/// | In `#[ttnn_op(..)]` | Meaning |
/// |---|---|
/// | `name = "ttnn.add"` | The dialect and the op's name |
/// | `class = Name` | The handle's name |
/// | `traits(Pure, Mine)` | Those of `ttnn_ir::traits`, and types that implement `OpTrait` |
/// | `interfaces(Cost)` | Traits that the handle implements, for `Operation::interface` |
/// | `rules(ShapeRule)` | Traits that the handle implements, whose constant `HOOKS` supplies inference, checks and effects |
/// | `with = value` | A constant of your own, which `OpInfo::annotation` finds by its type. It may be repeated |
/// | `effects(Read, Write)` | Effects on no value in particular. Also `Allocate` and `Free` |
/// | `verify`, `verify_regions`, `verify_symbol_uses` | The handle implements `Verify`, `VerifyRegions`, `VerifySymbolUses` |
/// | `fold`, `canonicalize`, `infer`, `result_names` | The handle implements `Fold`, `Canonicalize`, `InferTypes`, `ResultNames` |
/// | `format = ".."` | The text after the name, in MLIR's declarative syntax |
/// | `custom_format` | Instead of a format, the handle implements `OpSyntax` |
/// | `default_dialect = "func"` | The prefix that ops in its regions may leave out |
/// | `crate = path` | Where `ttnn_ir` is |
///
/// | On a field | Meaning |
/// |---|---|
/// | `name = "numericStable"` | Its MLIR name |
/// | `default = value` | An attribute's plain value when none is given. It is stored, unless the field is an `Option` |
/// | `property` | The attribute is stored as a native property, as its `Property` says |
/// | `sizes = "case_sizes"` | For a `Vec<Vec<Operand>>`: the attribute that holds the size of each list, which is kept for you |
/// | `blocks = 1` | How many blocks a region has. Also `0..=1` and `1..` |
/// | `dps_init` | The operand is a destination, into which a result is written |
/// | `effect = Write` | What the op does to the memory of this operand or result. It may be repeated |
/// | `with = value` | A constant of your own, which the field's `annotation` finds by its type. It may be repeated |
/// | `operand`, `result` | What the field is, where a type alias hides that |
#[proc_macro_derive(OpDef, attributes(ttnn_op))]
pub fn derive_op(input: TokenStream) -> TokenStream {
    op::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Defines an attribute from a struct or an enum: `Shape` gives the `Copy` handle `ShapeAttr`.
///
/// The type also derives `Clone`, `PartialEq`, `Eq` and `Hash`, and an enum without fields `Copy` and `Debug` too.
///
/// | In `#[ttnn_attr(..)]` | Meaning |
/// |---|---|
/// | `name = "ttnn.shape"` | The dialect and the mnemonic |
/// | `format = ".."` | The text after the name, in MLIR's declarative syntax |
/// | `custom_format` | Instead of a format, the type implements `DefSyntax` |
/// | `verify` | The handle implements `Verify`, which runs when the attribute is read, with this option or without |
/// | `alias = "layout"` | Prints as `#layout`, defined at the top of the file. A `fn(&Self, &Context) -> Option<String>` may choose the name |
/// | `class = Name` | The handle's name |
/// | `storage = i32` | For an enum, in place of a name: it is stored as a builtin `i32` or `i64`, and flags also as `i8` or `i16` |
/// | `flags`, `separator = ", "` | For an enum whose variants are bits: the handle holds `Flags<Self>` |
/// | `crate = path` | Where `ttnn_ir` is |
/// | On a field: `default`, `default = value` | The text may leave the field out, as it may an `Option`. The value can be a closure that takes the `&Context` |
/// | On a field: `self_type` | The field is the attribute's type, which the text gives after it: `#toy.number<3> : i8` |
/// | On a field or a variant: `name = ".."` | What the text calls it. A variant's keyword is otherwise its name in snake case |
#[proc_macro_derive(AttrDef, attributes(ttnn_attr))]
pub fn derive_attr(input: TokenStream) -> TokenStream {
    def::derive(&parse_macro_input!(input as DeriveInput), def::Derive::Attr).into()
}

/// Defines a type from a struct or an enum: `Tile` gives the `Copy` handle `TileType`.
///
/// The handle has `get(ctx, &tile)` and `value(ctx)`, or just `new(ctx)` for a struct without fields.
/// `#[ttnn_type(..)]` takes the options of [`AttrDef`], except `storage`.
#[proc_macro_derive(TypeDef, attributes(ttnn_type))]
pub fn derive_type(input: TokenStream) -> TokenStream {
    def::derive(&parse_macro_input!(input as DeriveInput), def::Derive::Type).into()
}

/// Lets an enum without fields be a field of attributes and types, with no attribute of its own.
///
/// `#[ttnn_attr(..)]` takes `flags`, `separator` and `crate`, and `name` on a variant, as for [`AttrDef`].
#[proc_macro_derive(Parameter, attributes(ttnn_attr))]
pub fn derive_parameter(input: TokenStream) -> TokenStream {
    def::derive(&parse_macro_input!(input as DeriveInput), def::Derive::Parameter).into()
}
