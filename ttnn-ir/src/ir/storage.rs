//! The arenas. Lists that belong to an op live in shared pools, so making an op allocates nothing of its own.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::uses::{Link, Slot};
use super::{Block, Operation, OperationName, Region, Value};
use crate::builtin::DictionaryAttr;
use crate::id::Arena;
use crate::{Attribute, Location, Type};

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
        for &item in items {
            pool.push(item);
        }
        span
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

pub(super) struct OpData {
    pub(super) order: u64,
    pub(super) name: OperationName,
    pub(super) location: Location,
    pub(super) origin: Option<Location>,
    pub(super) attributes: Option<DictionaryAttr>,
    pub(super) block: Option<Block>,
    pub(super) previous: Option<Operation>,
    pub(super) next: Option<Operation>,
    pub(super) operands: Span,
    pub(super) results: Span,
    pub(super) first_property: u32,
    /// A registered op has a slot for each attribute of its table; any other has one for all its properties.
    pub(super) property_count: u16,
    pub(super) erased: bool,
    /// Its entry in [`Ir::extras`], counted from 1.
    pub(super) extras: Option<NonZeroU32>,
}

impl OpData {
    #[inline]
    pub(super) fn properties(&self) -> Range<usize> {
        let start = self.first_property as usize;
        start..start + usize::from(self.property_count)
    }
}

/// What few ops have. It lies apart, so that the rest of an op is no larger than a cache line.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub(super) regions: Span,
    pub(super) successors: Span,
    /// How many places of the pool after its operands are the op's to grow into.
    pub(super) spare_operands: u32,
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
    pub(super) previous: Option<Block>,
    pub(super) next: Option<Block>,
    /// The branches to it, each with the index of that successor.
    pub(super) uses: Vec<(Operation, u32)>,
    pub(super) first: Option<Operation>,
    pub(super) last: Option<Operation>,
    pub(super) arguments: Vec<Value>,
    pub(super) argument_locations: Vec<Location>,
}

#[derive(Default)]
pub(super) struct RegionData {
    pub(super) parent: Option<Operation>,
    pub(super) first: Option<Block>,
    pub(super) last: Option<Block>,
    /// The linked blocks as a slice, made when it is first asked for after an edit.
    pub(super) listed: OnceLock<SmallVec<[Block; 1]>>,
}

#[derive(Default)]
pub(crate) struct Ir {
    pub(super) ops: Arena<Operation, OpData>,
    extras: Vec<Extras>,
    pub(super) blocks: Arena<Block, BlockData>,
    pub(super) regions: Arena<Region, RegionData>,
    pub(super) values: Arena<Value, ValueData>,
    /// Entry `i` is value `i`, so that an op's results can be lent as a slice.
    pub(super) value_ids: Vec<Value>,
    pub(super) operands: Vec<Value>,
    /// The use-list links of `operands`, entry for entry.
    pub(super) links: Vec<Link>,
    pub(super) properties: Vec<Option<Attribute>>,
    pub(super) op_regions: Vec<Region>,
    pub(super) successors: Vec<Block>,
    /// Where each of `successors` is among the uses of its block, entry for entry.
    pub(super) successor_positions: Vec<u32>,
}

impl Ir {
    /// Every op's id is below this.
    pub(crate) fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// The ops that were made since `op_count` gave `count`, oldest first, even if they have been erased.
    pub(crate) fn ops_since(&self, count: usize) -> Vec<Operation> {
        (count..self.ops.len()).map(|position| self.ops.handle(position)).collect()
    }

    /// Every value's id is below this.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every block's id is below this.
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub(super) fn extras(&self, op: &OpData) -> Option<&Extras> {
        op.extras.map(|number| &self.extras[number.get() as usize - 1])
    }

    pub(super) fn extras_mut(&mut self, op: Operation) -> &mut Extras {
        let number = self.ops[op].extras.get_or_insert_with(|| {
            self.extras.push(Extras::default());
            NonZeroU32::MIN.saturating_add(self.extras.len() as u32 - 1)
        });
        &mut self.extras[number.get() as usize - 1]
    }

    /// Where the successors of `op` lie in their pool.
    pub(super) fn successor_span(&self, op: Operation) -> Span {
        self.extras(&self.ops[op]).map_or(Span::default(), |extras| extras.successors)
    }

    #[inline]
    pub(super) fn new_value(&mut self, ty: Type, owner: Owner, index: usize) -> Value {
        let value = self.values.push(ValueData { ty, owner, index: index as u32, first_use: None });
        self.value_ids.push(value);
        value
    }
}

// A debug build adds a stamp to each handle.
#[cfg(all(not(debug_assertions), target_pointer_width = "64"))]
const _: () = {
    assert!(size_of::<Option<Operation>>() == 4);
    assert!(size_of::<OpData>() <= 64);
    assert!(size_of::<ValueData>() <= 20);
    assert!(size_of::<Link>() <= 12);
};
