//! Parts of a mesh, and how tensors are split over one and joined again.

use ttnn_ir::builtin::IntegerAttr;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{AttrDef, AttrHandle, Diagnostic, Parameter};

use crate::syntax::parse_pair;

/// TTNN's own list of reductions. The ops take [`ttcore::ReduceType`](crate::ttcore::ReduceType).
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ReduceType {
    /// Their sum.
    Sum,
    /// Their arithmetic mean.
    Mean,
    /// The largest.
    Max,
    /// The smallest.
    Min,
    /// Their standard deviation.
    Std,
    /// Their variance.
    Var,
    /// Their product.
    Prod,
    /// No reduction was chosen.
    Invalid,
}

/// What the chips along one mesh axis receive.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum PlacementType {
    /// A copy each.
    Replicate,
    /// A slice each.
    Shard,
}

/// The size of a mesh.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.mesh_shape", format = "custom<DimensionList>($y, $x)")]
pub struct MeshShape {
    /// Its rows.
    pub y: i64,
    /// Its columns.
    pub x: i64,
}

/// The position of a chip in a mesh.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.mesh_offset", format = "custom<DimensionList>($y, $x)")]
pub struct MeshOffset {
    /// Its row.
    pub y: i64,
    /// Its column.
    pub x: i64,
}

/// A rectangle of chips.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.mesh_range", format = "`<` custom<Corner>($start_coord) `,` custom<Corner>($end_coord) `>`")]
pub struct MeshRange {
    /// The first corner.
    pub start_coord: MeshOffsetAttr,
    /// The opposite corner, which is included.
    pub end_coord: MeshOffsetAttr,
}

/// What one mesh axis does with a tensor.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.placement", format = "`<` $type (`,` $dim^)? `>`")]
pub struct Placement {
    /// Whether it copies or slices.
    pub r#type: PlacementType,
    /// The dimension of the tensor that it slices.
    pub dim: Option<IntegerAttr>,
}

/// How to split a host tensor between chips.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.mesh_mapper_config",
    format = "`<` `placements` `=` `[` $placements `]` (`,` `mesh_shape_override` `=` `[` $mesh_shape_override^ `]`)?
              `>`"
)]
pub struct MeshMapperConfig {
    /// One for each mesh axis.
    pub placements: Vec<PlacementAttr>,
    /// The shape to see the mesh as. Empty for its own.
    #[ttnn_attr(default)]
    pub mesh_shape_override: Vec<IntegerAttr>,
}

/// How to join the chips' shards into a host tensor.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.mesh_composer_config",
    format = "`<` `dims` `=` `[` $dims `]` (`,` `mesh_shape_override` `=` `[` $mesh_shape_override^ `]`)? `>`"
)]
pub struct MeshComposerConfig {
    /// For each mesh axis, the dimension to concatenate along.
    pub dims: Vec<IntegerAttr>,
    /// The shape to see the mesh as. Empty for its own.
    #[ttnn_attr(default)]
    pub mesh_shape_override: Vec<IntegerAttr>,
}

fn parse_corner(parser: &mut Parser<'_>) -> Result<MeshOffsetAttr, Diagnostic> {
    let (y, x) = parse_pair(parser)?;
    Ok(MeshOffsetAttr::get(parser.ctx(), &MeshOffset { y, x }))
}

fn print_corner(printer: &mut Printer<'_>, corner: &MeshOffsetAttr) {
    let MeshOffset { y, x } = *corner.value(printer.ctx());
    write!(printer, "({y},{x})");
}
