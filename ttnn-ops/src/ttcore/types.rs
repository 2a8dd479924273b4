//! The types of the `ttcore` dialect.

use ttnn_ir::{Context, Diagnostic, TypeDef, Verify, ensure};

use crate::ttcore::DataType;

/// A block of elements that a core computes on as a unit.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "ttcore.tile", verify, format = "`<` custom<DimensionList>($shape) `,` $data_type `>`")]
pub struct Tile {
    /// Its height and width.
    pub shape: Vec<i64>,
    /// The number format of its elements.
    pub data_type: DataType,
}

/// A handle to a store of values by key.
#[derive(TypeDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "ttcore.dict")]
pub struct Dict;

impl Tile {
    /// The height and the width of the tiles that tensors are made of.
    pub const SIDE: i64 = 32;

    /// A tile of the usual shape.
    pub fn new(data_type: DataType) -> Self {
        Self { shape: vec![Self::SIDE; 2], data_type }
    }
}

impl Verify for TileType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let rank = self.value(ctx).shape.len();
        ensure!(rank == 2, "`shape` has {rank} dimensions, expected 2");
        Ok(())
    }
}
