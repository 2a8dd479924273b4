//! What an op does with the values that pass through it, as far as that can be said without running it.
//!
//! Seeded inputs follow roles backwards to find the range that an integer may have. `--expect` follows them forwards,
//! from an op that ranks scores to the indices in an output.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Op, OpInfo, Operation, Value};

use ttnn_tensor::compute::experts::Mapping;

use super::Kernels;

/// How an op's results follow from its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Flow {
    /// In some way that is not described here.
    #[default]
    Computes,
    /// The same values in the same row-major order.
    Converts,
    /// Values of its operands, in other places.
    Moves,
    /// Sums of products, which a card's matrix unit computes.
    Multiplies,
    Adds,
    Subtracts,
    /// Truth values, whatever the range of the operands.
    Compares,
    /// Values of which this is the largest.
    Constant(i64),
    /// Its last result has positions in its first operand, chosen by the values there. They count along a dimension, or
    /// through the whole tensor.
    Ranks {
        dim: Option<i64>,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Role {
    pub flow: Flow,
    pub limits: Vec<(Value, Limit)>,
}

/// The values that an operand may have.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Limit {
    pub range: RangeInclusive<i64>,
    /// Whether it holds for an operand of a float type too, whose values then have to be whole.
    pub binds_floats: bool,
    /// For the mapping of a mixture of experts, which hardly any random values make: its form, and a chip's experts.
    pub experts: Option<(Mapping, usize)>,
    /// The one value of each element, if the op leaves no choice.
    pub exact: Option<Vec<i64>>,
    /// Whether it is the place in a cache that a decoding step writes.
    pub is_position: bool,
    /// For a factor of a matrix product, how many terms each sum has.
    pub terms: Option<i64>,
}

impl Limit {
    pub(crate) fn within(range: RangeInclusive<i64>) -> Self {
        Self { range, binds_floats: false, experts: None, exact: None, is_position: false, terms: None }
    }

    /// Whole numbers, whatever the operand's type.
    fn whole(range: RangeInclusive<i64>) -> Self {
        Self { binds_floats: true, ..Self::within(range) }
    }
}

impl From<Flow> for Role {
    fn from(flow: Flow) -> Self {
        Self { flow, limits: Vec::new() }
    }
}

impl Role {
    /// `operand`, if it is there, picks one of `count` things.
    pub(crate) fn index(mut self, operand: Option<impl Into<Value>>, count: i64) -> Self {
        let limit = Limit::whole(0..=count.max(1) - 1);
        self.limits.extend(operand.map(|operand| (operand.into(), limit)));
        self
    }

    /// `operand`, if it is there, is where a decoding step is in a cache of `length` rows.
    pub(crate) fn position(mut self, operand: Option<impl Into<Value>>, length: i64) -> Self {
        let limit = Limit { is_position: true, ..Limit::whole(0..=length.max(1) - 1) };
        self.limits.extend(operand.map(|operand| (operand.into(), limit)));
        self
    }

    /// A matrix product. Weights may come as `b`, and as `a` if only that is an argument.
    pub(crate) fn product(ctx: &Context, [a, b]: [Value; 2], transpose_b: bool) -> Self {
        let terms = extent(ctx, b, if transpose_b { -1 } else { -2 });
        let is_given = |value: Value| value.defining_op(ctx).is_none();
        let limit = Limit { terms: Some(terms), ..Limit::within(0..=i64::MAX) };
        let mut role = Self::from(Flow::Multiplies);
        if is_given(a) && !is_given(b) {
            role.limits.push((a, limit.clone()));
        }
        role.limits.push((b, limit));
        role
    }

    /// `indices` pick experts, which `mapping` places on the chips in that `form`.
    pub(crate) fn experts(ctx: &Context, indices: impl Into<Value>, mapping: impl Into<Value>, form: Mapping) -> Self {
        let mapping: Value = mapping.into();
        let rows = extent(ctx, mapping, -2).max(1);
        let columns = extent(ctx, mapping, -1).max(1);
        let (experts, chips) = match form {
            Mapping::OneHot => (rows, columns),
            // A single row does not say how many chips there are, and each has room for one expert.
            Mapping::Owners if rows == 1 => (columns, columns),
            Mapping::Owners => (columns, rows),
        };
        let per_chip = (experts as usize).div_ceil(chips as usize);
        let mut role = Self::default().index(Some(indices), experts);
        role.limits.push((mapping, Limit { experts: Some((form, per_chip)), ..Limit::whole(0..=i64::MAX) }));
        role
    }

    /// `operand` is true or false.
    pub(crate) fn flag(self, operand: impl Into<Value>) -> Self {
        self.index(Some(operand), 2)
    }

    /// `cache` is about to be filled, so it holds nothing yet. A compiler relies on that when it pads the new rows to
    /// whole tiles, with zeros.
    pub(crate) fn empty(self, cache: impl Into<Value>) -> Self {
        self.index(Some(cache), 1)
    }

    /// `operand` has to be `values`, or else, if it has another number of elements, the largest of them throughout.
    pub(crate) fn exactly(mut self, operand: impl Into<Value>, values: Vec<i64>) -> Self {
        let largest = values.iter().copied().max().unwrap_or(0);
        self.limits.push((operand.into(), Limit { exact: Some(values), ..Limit::whole(largest..=largest) }));
        self
    }

    /// `operand` has to be in `range` if it holds integers.
    pub(crate) fn integer(mut self, operand: impl Into<Value>, range: RangeInclusive<i64>) -> Self {
        self.limits.push((operand.into(), Limit::within(range)));
        self
    }
}

/// The extent of a tensor along `dim`, which counts from the end if it is negative. It is 1 if there is no such one.
pub(crate) fn extent(ctx: &Context, tensor: impl Into<Value>, dim: impl Into<i64>) -> i64 {
    let shape = tensor.into().ty(ctx).cast::<RankedTensorType>(ctx).map_or(&[][..], |ty| ty.shape(ctx));
    ttnn_tensor::tensor::resolve_axis(dim, shape.len()).map_or(1, |axis| shape[axis])
}

type Describe = dyn Fn(&Context, Operation) -> Role + Send + Sync;

/// By the address of each op class's table. Cloning shares them.
#[derive(Clone, Default)]
pub(crate) struct Roles(Arc<HashMap<usize, Arc<Describe>>>);

impl Roles {
    pub(crate) fn of(&self, ctx: &Context, op: Operation) -> Role {
        let describe = op.info(ctx).and_then(|info| self.0.get(&address(info)));
        describe.map_or_else(Role::default, |describe| describe(ctx, op))
    }
}

fn address(info: &'static OpInfo) -> usize {
    std::ptr::from_ref(info).addr()
}

impl Kernels {
    /// States the role of the op class `O`. Without one it computes, and takes any value.
    pub(crate) fn role<O: Op>(&mut self, describe: fn(O, &Context) -> Role) {
        let erased = move |ctx: &Context, op: Operation| describe(op.cast(ctx).expect("it is looked up by class"), ctx);
        Arc::make_mut(&mut self.roles.0).insert(address(O::INFO), Arc::new(erased));
    }

    /// States the role of op classes that take any value.
    pub(crate) fn flow(&mut self, flow: Flow, classes: &[&'static OpInfo]) {
        for class in classes {
            Arc::make_mut(&mut self.roles.0).insert(address(class), Arc::new(move |_, _| flow.into()));
        }
    }
}
