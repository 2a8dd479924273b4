//! A box within a memref or a tensor.

use ttnn_ir::builtin::{DYNAMIC, DenseI32ArrayAttr, DenseI64ArrayAttr};
use ttnn_ir::prelude::*;

use super::{Bound, merge, numbers, spelled, split, verify_list, with_constants};

const ATTRIBUTES: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

/// Where a slice starts, how many elements it has, and how far apart they are, for each dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "OffsetSizeAndStrideOpInterface")]
pub struct Slice {
    /// The first index.
    pub offsets: Vec<Bound>,
    /// The number of indices.
    pub sizes: Vec<Bound>,
    /// The step from one index to the next.
    pub strides: Vec<Bound>,
}

/// The stored parts of the three lists of an op, whose operands are its last three groups.
fn lists<O: Op>(ctx: &Context, op: O) -> [(&[Value], &[i64]); 3] {
    let first = O::INFO.operands().len() - 3;
    std::array::from_fn(|list| {
        let numbers = op.into().attr(ctx, ATTRIBUTES[list]).and_then(|attr| attr.cast::<DenseI64ArrayAttr>(ctx));
        (op.operand_group(ctx, first + list), numbers.map(|numbers| numbers.value(ctx)).unwrap_or_default())
    })
}

impl Slice {
    pub(crate) fn of<O: Op>(ctx: &Context, op: O) -> Self {
        let [offsets, sizes, strides] = lists(ctx, op).map(|(values, numbers)| merge(values, numbers));
        Self { offsets, sizes, strides }
    }

    /// That of `op`, once it is checked that its lists have these lengths.
    pub(crate) fn verified<O: Op>(ctx: &Context, op: O, lengths: [usize; 3]) -> Result<Self, Diagnostic> {
        let nouns = ["offsets", "sizes", "strides"];
        for (list, (values, numbers)) in lists(ctx, op).into_iter().enumerate() {
            verify_list(nouns[list], lengths[list], values, numbers)?;
            let is_allowed = |&number: &i64| number >= 0 || number == DYNAMIC || nouns[list] == "strides";
            ensure!(
                numbers.iter().all(is_allowed),
                "cannot have negative {}, but has {}",
                nouns[list],
                spelled(numbers)
            );
        }
        Ok(Self::of(ctx, op))
    }

    /// Makes it that of `op`.
    pub(crate) fn store<O: Op>(&self, ctx: &mut Context, op: O) {
        let leading = O::INFO.operands().len() - 3;
        let op: Operation = op.into();
        let mut operands = op.operands(ctx)[..leading].to_vec();
        let mut segments = vec![1; leading];
        for (name, list) in ATTRIBUTES.into_iter().zip([&self.offsets, &self.sizes, &self.strides]) {
            let (values, numbers) = split(list);
            segments.push(values.len() as i32);
            operands.extend(values);
            let numbers = DenseI64ArrayAttr::get(ctx, &numbers);
            op.set_attr(ctx, name, numbers);
        }
        let segments = DenseI32ArrayAttr::get(ctx, &segments);
        op.set_attr(ctx, "operandSegmentSizes", segments);
        op.set_operands(ctx, &operands);
    }

    /// Checks that it lies within `shape`, as far as the numbers tell.
    pub(crate) fn verify_within(&self, shape: &[i64]) -> Result<(), Diagnostic> {
        for (dimension, &limit) in shape.iter().enumerate().filter(|(_, limit)| **limit != DYNAMIC) {
            let Bound::Constant(offset) = self.offsets[dimension] else { continue };
            ensure!(offset < limit, "starts at {offset} in dimension {dimension}, whose size is {limit}");
            if let (Bound::Constant(size), Bound::Constant(stride)) = (self.sizes[dimension], self.strides[dimension]) {
                let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
                ensure!(last < limit.into(), "reaches index {last} in dimension {dimension}, whose size is {limit}");
            }
        }
        Ok(())
    }

    /// For each dimension of `shape`, the one of the slice that it is, if `shape` is the slice's without some ones.
    #[doc(alias = "computeRankReductionMask")]
    pub fn kept_dimensions(&self, shape: &[i64]) -> Option<Vec<usize>> {
        self.kept_dimensions_where(shape, |_, _| true)
    }

    /// The same, where a dimension of the slice can be one of `shape` only if the two `fit`.
    pub(crate) fn kept_dimensions_where(
        &self,
        shape: &[i64],
        fit: impl Fn(usize, usize) -> bool,
    ) -> Option<Vec<usize>> {
        let mut kept = Vec::new();
        for (dimension, size) in numbers(&self.sizes).into_iter().enumerate() {
            if shape.get(kept.len()) == Some(&size) && fit(dimension, kept.len()) {
                kept.push(dimension);
            } else if size != 1 {
                return None;
            }
        }
        (kept.len() == shape.len()).then_some(kept)
    }

    /// As [`kept_dimensions`](Self::kept_dimensions), or an error about the op's `role`.
    pub(crate) fn verify_shape(&self, role: &str, shape: &[i64]) -> Result<(), Diagnostic> {
        ensure!(
            self.kept_dimensions(shape).is_some(),
            "has the sizes {}, so its {role} needs that shape, from which ones may be left out, but has {}",
            spelled(&numbers(&self.sizes)),
            spelled(shape)
        );
        Ok(())
    }

    /// Whether it is all of something that has `shape`.
    pub(crate) fn is_whole(&self, shape: &[i64]) -> bool {
        let are_all = |list: &[Bound], number| list.iter().all(|&entry| entry == Bound::Constant(number));
        are_all(&self.offsets, 0)
            && are_all(&self.strides, 1)
            && !shape.contains(&DYNAMIC)
            && numbers(&self.sizes) == shape
    }

    /// The same with numbers for its constant values, if that changes it and it then still lies within `shape`.
    pub(crate) fn with_constants(&self, ctx: &Context, shape: &[i64]) -> Option<Self> {
        let [offsets, sizes, strides] =
            [&self.offsets, &self.sizes, &self.strides].map(|list| with_constants(ctx, list));
        let known = Self { offsets, sizes, strides };
        (known != *self && known.verify_within(shape).is_ok()).then_some(known)
    }
}
