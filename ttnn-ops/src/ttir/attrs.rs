//! The attributes of the `ttir` dialect.

use ttnn_ir::builtin::SymbolRefAttr;
use ttnn_ir::{AttrDef, Parameter};

/// Which dimension of a convolution's input, kernel and output plays which part.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttir.convolution_layout",
    format = "`input_batch` `=` $input_batch_dimension `,` `input_feature` `=` $input_feature_dimension `,`
              `input_spatial_dimensions` `=` custom<DimensionList>($input_spatial_dimensions) `,`
              `kernel_output_feature` `=` $kernel_output_feature_dimension `,`
              `kernel_input_feature` `=` $kernel_input_feature_dimension `,`
              `kernel_spatial_dimensions` `=` custom<DimensionList>($kernel_spatial_dimensions) `,`
              `output_batch` `=` $output_batch_dimension `,` `output_feature` `=` $output_feature_dimension `,`
              `output_spatial_dimensions` `=` custom<DimensionList>($output_spatial_dimensions)"
)]
#[allow(missing_docs, reason = "each name says which dimension it is")]
pub struct ConvolutionLayout {
    pub input_batch_dimension: i64,
    pub input_feature_dimension: i64,
    pub input_spatial_dimensions: Vec<i64>,
    pub kernel_output_feature_dimension: i64,
    pub kernel_input_feature_dimension: i64,
    pub kernel_spatial_dimensions: Vec<i64>,
    pub output_batch_dimension: i64,
    pub output_feature_dimension: i64,
    pub output_spatial_dimensions: Vec<i64>,
}

/// The images whose pixels are the rows of a flattened tensor.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttir.flattened_compat",
    format = "`batch_size` `=` $batch_size `,` `input_height` `=` $input_height `,` `input_width` `=` $input_width"
)]
pub struct FlattenedCompatInfo {
    /// How many there are.
    pub batch_size: i64,
    /// The rows of each.
    pub input_height: i64,
    /// The columns of each.
    pub input_width: i64,
}

/// Marks a call of a function that runs on the host's processor.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttir.cpu_hoisted_call")]
pub struct CpuHoistedCall;

/// Asks the compiler to move an op to the host's processor.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttir.should_hoist")]
pub struct ShouldHoist;

/// What a reduction within a tile runs along.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttir.reduce_dim", format = "$value")]
pub enum ReduceDim {
    /// Each row.
    #[ttnn_attr(name = "R")]
    Row,
    /// Each column.
    #[ttnn_attr(name = "C")]
    Column,
    /// The whole tile.
    #[ttnn_attr(name = "RC")]
    Both,
}

/// The kind of processor in a core that a thread runs on.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ThreadType {
    /// One that computes.
    Compute,
    /// One that moves data.
    Datamovement,
}

/// A thread of a core.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttir.thread", format = "`<` $thread_type (`,` $kernel_symbol^)? `>`")]
pub struct Thread {
    /// What it runs on.
    pub thread_type: ThreadType,
    /// The function that it runs.
    pub kernel_symbol: Option<SymbolRefAttr>,
}
