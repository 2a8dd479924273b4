//! Which dimensions of an expanded shape make up each of a collapsed one.

use std::ops::Range;

use ttnn_ir::builtin::{ArrayAttr, DYNAMIC, I64ArrayAttr};
use ttnn_ir::prelude::*;

use super::{spelled, times};

attr_constraint! {
    /// For each dimension of a collapsed shape, the dimensions of the expanded one that it stands for: `[[0, 1], [2]]`.
    pub struct ReassociationAttr(ArrayAttr): "an array of arrays of `i64`" =
        |ctx, groups| groups.iter().all(|group| group.is::<I64ArrayAttr>(ctx))
}

impl ReassociationAttr {
    /// The one whose groups have these numbers of dimensions.
    pub fn with_lengths(ctx: &Context, lengths: &[usize]) -> Self {
        let mut dimensions = 0..;
        let group =
            |&length: &usize| I64ArrayAttr::get(ctx, &dimensions.by_ref().take(length).collect::<Vec<_>>()).into();
        Self::get(ctx, &lengths.iter().map(group).collect::<Vec<Attribute>>())
    }

    /// Its groups, if none is empty and together they count up from 0, as in every valid op.
    pub fn groups(self, ctx: &Context) -> Option<Vec<Range<usize>>> {
        let mut groups = Vec::new();
        let mut next = 0;
        for group in self.value(ctx) {
            let dimensions = group.cast::<I64ArrayAttr>(ctx)?.value(ctx);
            let range = next..next + dimensions.len();
            if range.is_empty() || !dimensions.iter().copied().eq(range.clone().map(|dimension| dimension as i64)) {
                return None;
            }
            next = range.end;
            groups.push(range);
        }
        Some(groups)
    }
}

/// Checks that `reassociation` turns `expanded` into `collapsed`, and returns its groups.
pub(crate) fn verify_grouping(
    ctx: &Context,
    reassociation: ReassociationAttr,
    expanded: &[i64],
    collapsed: &[i64],
) -> Result<Vec<Range<usize>>, Diagnostic> {
    let Some(groups) = reassociation.groups(ctx) else {
        bail!("needs groups of dimensions that are not empty and count up from 0");
    };
    ensure!(
        groups.len() == collapsed.len(),
        "needs one group for each of {} collapsed dimensions, but has {}",
        collapsed.len(),
        groups.len()
    );
    let Some(last) = groups.last() else { return Ok(groups) };
    ensure!(
        last.end == expanded.len(),
        "groups {} dimensions, but the expanded shape has {}",
        last.end,
        expanded.len()
    );
    for (dimension, group) in groups.iter().enumerate() {
        let sizes = &expanded[group.clone()];
        let product = if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, times) };
        ensure!(
            product == collapsed[dimension],
            "pairs the sizes {} with {} in collapsed dimension {dimension}",
            spelled(sizes),
            spelled(&[collapsed[dimension]])
        );
    }
    Ok(groups)
}
