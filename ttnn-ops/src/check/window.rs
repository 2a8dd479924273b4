//! A window that slides over images, as in convolutions and pools.

use ttnn_ir::builtin::DYNAMIC;
use ttnn_ir::{bail, ensure};

use super::{Checked, List, Number, each};

/// The order of a padding that has an entry for each edge.
#[derive(Clone, Copy)]
pub(crate) enum Edges {
    /// Top, bottom, left, right.
    ByAxis,
    /// Top, left, bottom, right.
    StartsFirst,
}

impl Edges {
    /// What goes before and after each axis. `padding` has an entry for each axis, or for each edge.
    pub(crate) fn of<const N: usize>(self, padding: List<'_>) -> Checked<[[Number; 2]; N]> {
        padding.all_at_least(0)?.len().either(N as i64, 2 * N as i64)?;
        let entries = |axis: usize| match self {
            _ if padding.values.len() == N => [axis; 2],
            Self::ByAxis => [2 * axis, 2 * axis + 1],
            Self::StartsFirst => [axis, N + axis],
        };
        Ok(std::array::from_fn(|axis| entries(axis).map(|entry| padding.entry(entry))))
    }
}

/// Each list has an entry for each of the `N` axes of an image.
#[derive(Clone, Copy)]
pub(crate) struct Window<const N: usize> {
    pub(crate) image: [Number; N],
    pub(crate) kernel: [Number; N],
    pub(crate) stride: [Number; N],
    pub(crate) dilation: [Number; N],
    pub(crate) padding: [[Number; 2]; N],
}

/// One axis of a [`Window`], in numbers that no product of two sizes overflows.
struct Axis {
    /// Such as "high".
    adjective: &'static str,
    size: i128,
    stride: i128,
    /// The distance from the window's first element to just past its last.
    reach: i128,
    before: i128,
    after: i128,
}

impl<const N: usize> Window<N> {
    /// Itself, unless the image or the kernel has no elements.
    pub(crate) fn not_empty(self) -> Checked<Self> {
        each(&self.image, |size| if size.value == DYNAMIC { Ok(()) } else { size.positive() })?;
        each(&self.kernel, Number::positive)?;
        Ok(self)
    }

    /// How many places it takes along each axis, within the padded image.
    pub(crate) fn places(self) -> Checked<[i64; N]> {
        self.along_each_axis(&|_, axis| Ok(axis.room()? / axis.stride + 1))
    }

    /// The same if the last window may overhang the padding, as long as it starts before the image ends.
    pub(crate) fn overhanging_places(self) -> Checked<[i64; N]> {
        self.along_each_axis(&|_, axis| {
            let last = (axis.room()? + axis.stride - 1) / axis.stride;
            Ok(last + i128::from(last * axis.stride < axis.before + axis.size))
        })
    }

    /// The image that a transposed convolution gives, with `added` more at the end of each axis.
    pub(crate) fn spread(self, added: [Number; N]) -> Checked<[i64; N]> {
        each(&added, |added| added.at_least(0))?;
        self.along_each_axis(&|index, axis| {
            let whole = (axis.size - 1) * axis.stride + axis.reach + i128::from(added[index].value);
            let size = whole - axis.before - axis.after;
            ensure!(size > 0, "`padding` leaves a result that is {size} {}, expected at least 1", axis.adjective);
            Ok(size)
        })
    }

    fn along_each_axis(self, count: &dyn Fn(usize, Axis) -> Checked<i128>) -> Checked<[i64; N]> {
        each(&self.stride, Number::positive)?;
        each(&self.dilation, Number::positive)?;
        let wide = |number: Number| i128::from(number.value);
        let mut sizes = [DYNAMIC; N];
        for (index, size) in sizes.iter_mut().enumerate() {
            if self.image[index].value == DYNAMIC {
                continue;
            }
            let axis = Axis {
                adjective: if N == 1 { "long" } else { ["deep", "high", "wide"][3 - N + index] },
                size: wide(self.image[index]),
                stride: wide(self.stride[index]),
                reach: wide(self.dilation[index]) * (wide(self.kernel[index]) - 1) + 1,
                before: wide(self.padding[index][0]),
                after: wide(self.padding[index][1]),
            };
            let count = count(index, axis)?;
            let Ok(count) = i64::try_from(count) else { bail!("a size of {count} does not fit in 64 bits") };
            *size = count;
        }
        Ok(sizes)
    }
}

impl Axis {
    /// How far the window can move.
    fn room(&self) -> Checked<i128> {
        let Self { reach, adjective, .. } = *self;
        let padded = self.before + self.size + self.after;
        ensure!(
            reach <= padded,
            "the kernel and `dilation` give a window {reach} {adjective}, expected at most {padded}, like the padded image"
        );
        Ok(padded - reach)
    }
}
