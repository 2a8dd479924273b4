//! What stands behind `#[derive(OpDef)]`. The derive emits one static table for each op, and one-line accessors;
//! everything that reads the table is written once, here.

mod access;
mod adaptor;
mod assemble;
mod effects;
mod groups;
mod handle;
mod hooks;
mod info;
mod operands_mut;
mod properties;
mod slots;
pub mod traits;

pub use access::Access;
pub use adaptor::{AdaptorBase, FoldAdaptor, RawAdaptor};
pub use assemble::{Assembly, Given, Set};
pub use effects::{Effect, EffectOn, MemoryEffects};
pub(crate) use groups::Groups;
pub use handle::{IsOperand, Op, OpResult, Operand, Successor};
pub use hooks::{
    Caster, Fold, Folded, InferTypes, OpSyntax, ResultNames, SuccessorOperands, Verify, VerifyRegions,
    VerifySymbolUses, thunks,
};
pub use info::{Arity, AttrConstraint, AttrInfo, Field, Layout, OpInfo, PartInfo, TypeConstraint, TypeRule, ValueInfo};
pub use operands_mut::{Destinations, OperandsMut, OptionalOperandMut};
pub use properties::Properties;
pub(crate) use traits::definition::Flags;
pub use traits::definition::{OpTrait, TraitInfo};
