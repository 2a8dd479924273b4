//! The arenas. Lists that belong to an op live in shared pools, so making an op allocates nothing of its own.

use std::ops::Range;

use super::uses::{Link, Slot};
use super::{Block, Operation, OperationName, Region, Value};
use crate::builtin::DictionaryAttr;
use crate::{Attribute, Location, OpInfo, Type};

/// A run of entries in a pool.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Span {
    pub(super) fn new(start: usize, len: usize) -> Self {
        u32::try_from(start + len).expect("a pool holds fewer than 2^32 entries");
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub(super) fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Self {
        let span = Self::new(pool.len(), items.len());
        // The lists are so short that a call to copy them would take longer.
        items.iter().for_each(|&item| pool.push(item));
        span
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

pub(super) struct OpData {
    pub(super) info: Option<&'static OpInfo>,
    pub(super) order: u64,
    pub(super) name: OperationName,
    pub(super) location: Location,
    pub(super) origin: Option<Location>,
    pub(super) attributes: Option<DictionaryAttr>,
    pub(super) block: Option<Block>,
    pub(super) previous: Option<Operation>,
    pub(super) next: Option<Operation>,
    pub(super) operands: Span,
    pub(super) operand_capacity: u32,
    pub(super) results: Span,
    pub(super) regions: Span,
    pub(super) successors: Span,
    pub(super) first_property: u32,
    pub(super) erased: bool,
}

impl OpData {
    /// A registered op has a slot for each attribute of its table; any other has one for all its properties.
    #[inline]
    pub(super) fn properties(&self) -> Range<usize> {
        let start = self.first_property as usize;
        start..start + self.info.map_or(1, |info| info.attributes.len())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Op(Operation),
    Block(Block),
    /// A forward reference of a reader, or an argument that was removed.
    Nobody,
}

pub(super) struct ValueData {
    pub(super) ty: Type,
    pub(super) owner: Owner,
    pub(super) index: u32,
    pub(super) first_use: Option<Slot>,
}

#[derive(Default)]
pub(super) struct BlockData {
    pub(super) region: Option<Region>,
    pub(super) first: Option<Operation>,
    pub(super) last: Option<Operation>,
    pub(super) arguments: Vec<Value>,
    pub(super) argument_locations: Vec<Location>,
}

#[derive(Default)]
pub(super) struct RegionData {
    pub(super) parent: Option<Operation>,
    pub(super) blocks: Vec<Block>,
}

#[derive(Default)]
pub(crate) struct Ir {
    pub(super) ops: Vec<OpData>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    pub(super) values: Vec<ValueData>,
    /// Entry `i` is value `i`, so that an op's results can be lent as a slice.
    pub(super) value_ids: Vec<Value>,
    pub(super) operands: Vec<Value>,
    /// The use-list links of `operands`, entry for entry.
    pub(super) links: Vec<Link>,
    pub(super) properties: Vec<Option<Attribute>>,
    pub(super) op_regions: Vec<Region>,
    pub(super) successors: Vec<Block>,
}

impl Ir {
    /// Every op's id is below this.
    pub(crate) fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Every value's id is below this.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every block's id is below this.
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(super) fn new_value(&mut self, ty: Type, owner: Owner, index: usize) -> Value {
        let value = Value::from_index(self.values.len());
        self.values.push(ValueData { ty, owner, index: index as u32, first_use: None });
        self.value_ids.push(value);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hot_structs_stay_small() {
        assert_eq!(size_of::<Option<Operation>>(), 4);
        assert_eq!(size_of::<OpData>(), 88);
        assert_eq!(size_of::<ValueData>(), 20);
        assert_eq!(size_of::<Link>(), 12);
    }
}
