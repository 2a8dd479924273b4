//! What stands behind `#[derive(OpDef)]`. The derive emits one static table for each op, and one-line accessors;
//! everything that reads the table is written once, here.

mod access;
mod adaptor;
mod assemble;
mod declare;
mod effects;
mod fold;
mod found;
mod groups;
mod handle;
mod hooks;
mod info;
mod operands_mut;
mod properties;
mod rules;
mod slots;
mod speculation;
pub mod traits;

pub use access::Access;
pub use adaptor::{AdaptorBase, BareAdaptorBase, FoldAdaptor, RawAdaptor};
pub use assemble::{Assembly, Given, Set};
pub use effects::{Effect, EffectOn, MemoryEffects};
pub use found::{Absent, Found, Probe};
pub(crate) use groups::Groups;
pub use handle::{IsOperand, Op, OpResult, Operand, Successor};
pub use hooks::{Fold, Folded, InferTypes, OpSyntax, ResultNames, Verify, VerifyRegions, VerifySymbolUses};
pub use info::{Arity, AttrInfo, Field, Layout, OpInfo, PartInfo, TypeRule, ValueInfo};
pub(crate) use info::{AttrConstraint, TypeConstraint};
pub use operands_mut::{Destinations, OperandsMut, OptionalOperandMut};
pub use properties::{NoProperties, Properties, no_slots, typed_slot};
pub use rules::Hooks;
pub use speculation::{ConditionallySpeculatable, Speculatability};
pub(crate) use traits::definition::Flags;
pub use traits::definition::{OpTrait, TraitInfo};
