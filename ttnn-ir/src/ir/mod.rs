//! Operations, blocks, regions and values: arenas in the context, and `Copy` handles to them.
//!
//! Invariants:
//! - An id is never reused, so a handle to something erased cannot come to mean something else.
//! - Every operand is on the use list of its value, and a new use goes first, as in MLIR.
//! - Every successor of an op is among the uses of its block.
//! - Within a block, `order` strictly increases from the first op to the last.

mod block;
mod branches;
mod builder;
mod clone;
mod layout;
mod listener;
mod name;
mod operation;
mod region;
mod state;
mod storage;
mod symbol_uses;
mod symbols;
mod uses;
mod value;
mod walk;

pub use block::Block;
pub use builder::{Builder, InsertionPoint};
pub use clone::IrMapping;
pub use listener::Listener;
pub(crate) use name::NameData;
pub use name::OperationName;
pub use operation::Operation;
pub use region::Region;
pub(crate) use state::OpParts;
pub use state::OperationState;
pub(crate) use storage::Ir;
pub use symbol_uses::{SymbolUse, SymbolUsers};
pub use symbols::{SymbolTables, Visibility};
pub use uses::Use;
pub use value::{IntoValue, TypedValue, Value, ValueSource, types_of};
pub use walk::{Order, Walk};
