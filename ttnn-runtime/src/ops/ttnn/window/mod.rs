//! The attributes that slide a window over an image, which convolutions and pooling share.

pub(super) mod card;

use super::attributes::count;
use crate::error::{Result, bail, ensure};
use ttnn_tensor::compute::window::Axis;

/// The order of a padding that has an entry for each edge.
#[derive(Clone, Copy)]
pub(in crate::ops) enum Edges {
    /// Top, bottom, left, right.
    ByAxis,
    /// Top, left, bottom, right.
    StartsFirst,
}

/// Each list has one entry for each axis.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Sliding<'a> {
    pub kernel: &'a [i32],
    pub stride: &'a [i32],
    pub dilation: &'a [i32],
}

impl Sliding<'_> {
    /// The axes of an image with these `extents`. `padding` has an entry for each axis, or for each edge.
    pub(in crate::ops) fn axes<const N: usize>(
        self,
        extents: [i32; N],
        padding: &[i32],
        edges: Edges,
    ) -> Result<[Axis; 3]> {
        let mut axes = [Axis::UNIT; 3];
        let names = if N == 1 { &["input_length"] } else { &["input_depth", "input_height", "input_width"][3 - N..] };
        for (index, (axis, name)) in axes[3 - N..].iter_mut().zip(names).enumerate() {
            let entry = |name: &str, list: &[i32]| {
                ensure!(list.len() == N, "has {} entries in '{name}', expected {N}", list.len());
                count(name, list[index])
            };
            let [before, after] = match edges {
                _ if padding.len() == N => [index; 2],
                _ if padding.len() != 2 * N => {
                    bail!("has {} entries in 'padding', expected {N} or {}", padding.len(), 2 * N)
                }
                Edges::ByAxis => [2 * index, 2 * index + 1],
                Edges::StartsFirst => [index, N + index],
            };
            *axis = Axis {
                input: count(name, extents[index])?,
                kernel: entry("kernel_size", self.kernel)?,
                stride: entry("stride", self.stride)?,
                dilation: entry("dilation", self.dilation)?,
                before: count("padding", padding[before])?,
                after: count("padding", padding[after])?,
            };
        }
        Ok(axes)
    }
}
