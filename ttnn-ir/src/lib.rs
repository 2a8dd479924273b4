//! MLIR in pure Rust: op definitions, IR, text, bytecode, verification and rewriting.
//!
//! A struct defines an op, a [`dialect!`] lists it, and a [`Context`] that has registered the dialect can read, build,
//! verify and store it.
//!
//! ```
//! use ttnn_ir::builtin::I32Attr;
//! use ttnn_ir::prelude::*;
//! use ttnn_ir::text::{ParseOptions, parse};
//!
//! /// Shifts an integer to the left.
//! #[derive(OpDef)]
//! #[ttnn_op(name = "toy.shift", traits(Pure, SameOperandsAndResultType))]
//! #[ttnn_op(format = "$input `by` $bits attr-dict `:` type($result)")]
//! pub struct Shift {
//!     pub input: Operand,
//!     pub bits: I32Attr,
//!     pub result: OpResult,
//! }
//!
//! dialect! { pub Toy { name: "toy", ops: [ShiftOp] } }
//!
//! let mut ctx = Context::new();
//! ctx.register::<Toy>();
//! let source = "func.func @f(%x: i8) -> i8 { %y = toy.shift %x by 1 : i8  return %y : i8 }";
//! let module = parse(&mut ctx, source, &ParseOptions::new("f.mlir"))?.module;
//!
//! let shift = module.walk_ops::<ShiftOp>(&ctx).next().unwrap();
//! shift.set_bits(&mut ctx, 3);
//! assert_eq!(shift.operation().display(&ctx).to_string(), "%0 = toy.shift %arg0 by 3 : i8");
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Define ops, attributes and types | [`OpDef`], [`AttrDef`], [`TypeDef`], [`traits`] |
//! | Build and edit IR | [`Builder`], [`Op`], [`Operation`], [`builtin`] |
//! | Read and write files | [`text`], [`bytecode`] |
//! | Ask ops of any dialect | [`interfaces`], [`nested`] |
//! | Simplify, lower and run passes | [`rewrite`], [`pass`], [`analysis`] |
//! | Describe a dialect, for people or for C++ | [`export`] |
//!
//! The feature `cli` adds the module `cli`, which makes an `opt` tool and a language server for your dialects.
//! The feature `import` adds the module `import`, which writes Rust for a dialect that is defined in TableGen.

#![forbid(unsafe_code)]

// The builtin and func dialects use the derives, whose output names this crate.
extern crate self as ttnn_ir;

pub mod analysis;
mod attach;
mod attribute;
pub mod builtin;
pub mod bytecode;
#[cfg(feature = "cli")]
pub mod cli;
mod constraint;
pub mod constraints;
mod context;
mod def;
mod diagnostic;
mod dialect;
pub mod export;
#[doc(hidden)]
mod format;
pub mod func;
mod handle;
mod id;
#[cfg(feature = "import")]
pub mod import;
pub mod interfaces;
mod intern;
mod ir;
pub mod nested;
mod op;
pub mod pass;
pub mod quant;
pub mod rewrite;
pub mod text;
mod types;
mod verify;

pub use attribute::{AttrHandle, Attribute, Plain};
pub use builtin::location::Location;
pub use context::Context;
pub use def::{DefInfo, DefSyntax, Enum, Flags, Late, Parameter};
pub use diagnostic::{Diagnostic, ErrorKind, Position, Severity, SourceLines};
pub use dialect::{Dialect, DialectInfo};
pub use interfaces::SuccessorOperands;
pub use ir::{
    Block, Builder, InsertionPoint, IntoValue, IrMapping, Listener, Operation, OperationName, OperationState, Region,
    SymbolTables, TypedValue, Use, Value, types_of,
};
pub use ir::{Order, SymbolUse, SymbolUsers, Visibility, Walk};
pub use op::{
    AdaptorBase, Arity, AttrInfo, BareAdaptorBase, BlockNames, ConditionallySpeculatable, Destinations, Effect,
    EffectOn, Field, Fold, FoldAdaptor, Folded, Hooks, InferTypes, MemoryEffects, NoProperties, Op, OpInfo, OpResult,
    OpSyntax, OpTrait, Operand, OperandsMut, OptionalOperandMut, PartInfo, Properties, Property, ResultNames,
    Speculatability, Successor, TraitInfo, ValueInfo, Verify, VerifyRegions, VerifySymbolUses, traits,
};
pub use ttnn_macros::{AttrDef, OpDef, Parameter, TypeDef};
pub use types::{Type, TypeHandle};

/// What the author of a dialect, or a user of its ops, needs in scope.
pub mod prelude {
    pub use crate::{
        AdaptorBase, AttrDef, AttrHandle, Attribute, Block, Builder, Context, Diagnostic, Fold, FoldAdaptor, Folded,
        InferTypes, IntoValue, Location, Op, OpDef, OpResult, OpTrait, Operand, Operation, Properties, Region,
        Successor, Type, TypeDef, TypeHandle, TypedValue, Value, Verify, attr_constraint, attr_one_of, bail, dialect,
        ensure, type_constraint,
    };
}

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::attach::Caster;
    pub use crate::attribute::Deferred;
    pub use crate::constraint::Joined;
    pub use crate::def::Defined;
    pub use crate::handle::debug_wrapper;
    pub use crate::ir::ValueSource;
    pub use crate::op::{
        Absent, Access, Assembly, Codec, Found, Given, IsOperand, Layout, Presence, Probe, RawAdaptor, Set, TypeRule,
        no_slots, typed_slot,
    };

    pub mod def {
        pub use crate::def::*;
    }

    pub mod format {
        pub use crate::format::*;
    }
}
