//! What a program says about the model that it came from.

use ttnn_ir::AttrDef;

use crate::ttcore::MemorySpace;

/// What a function's argument is to the model.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.argument_type", format = "`<` $value `>`")]
pub enum ArgumentType {
    /// Data that changes from call to call.
    Input,
    /// A learned weight.
    Parameter,
    /// A value that never changes.
    Constant,
    /// Not stated.
    Default,
}

/// Which keys a query may attend to.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.attention_mask_type", format = "`<` $value `>`")]
pub enum AttentionMaskType {
    /// All of them.
    None,
    /// Those up to its own position.
    Causal,
    /// Those that a mask operand allows.
    Arbitrary,
}

/// The gate of an expert in a mixture of experts.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.moe_activation_function", format = "`<` $value `>`")]
pub enum MoeActivationFunction {
    /// `x * sigmoid(x)`.
    Silu,
    /// The gated unit of gpt-oss.
    Swiglu,
}

/// The memory set aside for one argument of a function.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.arg_alloc", format = "`<` $address `,` $size `,` $memory_space `>`")]
pub struct ArgumentAllocation {
    /// Where it starts.
    pub address: u64,
    /// Its length in bytes.
    pub size: u64,
    /// The memory that it is in.
    pub memory_space: MemorySpace,
}
