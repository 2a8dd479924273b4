//! The values of constants that are not numbers.

use ttnn_ir::builtin::FlatSymbolRefAttr;
use ttnn_ir::prelude::*;

/// The value of any type whose bits are all zero.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.zero", class = ZeroAttr)]
pub struct ZeroValue;

/// A value that may be anything, and differently at each use.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.undef", class = UndefAttr)]
pub struct UndefValue;

/// The result of a wrong computation, which spreads to all that is computed from it.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.poison", class = PoisonAttr)]
pub struct PoisonValue;

/// A function that stands for another and lies in the same shared object.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.dso_local_equivalent", class = DsoLocalEquivalentAttr, format = "$function")]
pub struct LocalFunction {
    /// The other function.
    pub function: FlatSymbolRefAttr,
}

/// What identifies a block within its function.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.blocktag", class = BlockTagAttr, format = "`<` struct(params) `>`")]
pub struct Tag {
    /// The number.
    pub id: u32,
}

/// The address of a block.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.blockaddress", class = BlockAddressAttr, format = "`<` struct(params) `>`")]
pub struct TaggedBlock {
    /// The function that it is in.
    pub function: FlatSymbolRefAttr,
    /// The tag that it holds.
    pub tag: BlockTagAttr,
}
