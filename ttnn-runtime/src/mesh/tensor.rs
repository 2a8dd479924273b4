//! A tensor on the mesh: one shard for each chip, with replicas stored once.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use crate::error::{Result, bail, ensure};
use ttnn_tensor::compute::movement::bitcast;
use ttnn_tensor::tensor::{DType, Dims, Shape, Tensor};

/// One shard for each chip, all of one shape and type. Cloning shares the data.
///
/// Chips that hold the same data share one [`Tensor`], and what is computed from it is computed once.
///
/// ```
/// use ttnn_runtime::{MeshTensor, Tensor};
///
/// let a = Tensor::from_slice(&[2], &[1, 2])?;
/// let b = Tensor::from_slice(&[2], &[3, 4])?;
/// assert_eq!(MeshTensor::replicated(a.clone()).shard(7), Some(&a));
/// assert_eq!(MeshTensor::from_shards([a, b.clone()])?.shard(1), Some(&b));
/// # Ok::<(), ttnn_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeshTensor(Shards);

#[derive(Clone, Debug)]
enum Shards {
    Replicated(Tensor),
    /// One tensor for each class.
    PerClass(Arc<Classes>, Vec<Tensor>),
    /// What a dry run passes around.
    Absent(Shape, DType),
}

/// A run of chips, divided into classes whose members hold the same data.
#[derive(Debug, PartialEq)]
pub(crate) struct Classes {
    first_chip: usize,
    class_of: Vec<usize>,
    /// The lowest chip of each class.
    representatives: Vec<usize>,
}

impl Classes {
    /// Puts chips with equal keys in one class.
    pub(crate) fn by_key<K: Hash + Eq>(chips: Range<usize>, key: impl Fn(usize) -> K) -> Arc<Self> {
        let mut representatives = Vec::new();
        let mut seen = HashMap::with_hasher(foldhash::fast::FixedState::default());
        let first_chip = chips.start;
        let class_of = chips
            .map(|chip| {
                *seen.entry(key(chip)).or_insert_with(|| {
                    representatives.push(chip);
                    representatives.len() - 1
                })
            })
            .collect();
        Arc::new(Self { first_chip, class_of, representatives })
    }

    /// The coarsest classes within which each of `tensors` is the same. `None` if they are all replicated.
    pub(crate) fn common<'a>(tensors: impl IntoIterator<Item = &'a MeshTensor>) -> Option<Arc<Self>> {
        let mut all = tensors.into_iter().filter_map(MeshTensor::classes);
        let mut common = all.next()?.clone();
        for next in all {
            if !Arc::ptr_eq(&common, next) && common != *next {
                common = Self::by_key(common.chips(), |chip| (common.class(chip), next.class(chip)));
            }
        }
        Some(common)
    }

    pub(crate) fn representatives(&self) -> &[usize] {
        &self.representatives
    }

    fn chips(&self) -> Range<usize> {
        self.first_chip..self.first_chip + self.class_of.len()
    }

    pub(super) fn class(&self, chip: usize) -> Option<usize> {
        self.class_of.get(chip.checked_sub(self.first_chip)?).copied()
    }
}

impl MeshTensor {
    /// The same tensor on every chip, whatever the size of the mesh.
    pub fn replicated(tensor: Tensor) -> Self {
        Self(Shards::Replicated(tensor))
    }

    /// One shard for each chip, in row-major order. Clones of one tensor count as replicas.
    pub fn from_shards(shards: impl IntoIterator<Item = Tensor>) -> Result<Self> {
        Self::from_shards_at(0, &shards.into_iter().collect::<Vec<_>>())
    }

    /// The shards of the chips from `first_chip` on.
    pub(crate) fn from_shards_at(first_chip: usize, shards: &[Tensor]) -> Result<Self> {
        let Some(first) = shards.first() else { bail!("a mesh tensor needs at least one shard") };
        for (chip, shard) in (first_chip..).zip(shards) {
            ensure!(
                shard.shape() == first.shape() && shard.dtype() == first.dtype(),
                "the shard of chip {chip} is {} {}, but that of chip {first_chip} is {} {}",
                Dims(shard.shape()),
                shard.dtype(),
                Dims(first.shape()),
                first.dtype()
            );
        }
        let shard = |chip: usize| &shards[chip - first_chip];
        let classes = Classes::by_key(first_chip..first_chip + shards.len(), |chip| shard(chip).bytes().as_ptr());
        let distinct = classes.representatives.iter().map(|&chip| shard(chip).clone()).collect();
        Ok(Self::from_classes(classes, distinct))
    }

    pub(crate) fn from_classes(classes: Arc<Classes>, distinct: Vec<Tensor>) -> Self {
        debug_assert!(!distinct.is_empty() && distinct.len() == classes.representatives.len());
        Self(Shards::PerClass(classes, distinct))
    }

    pub(crate) fn absent(shape: &[usize], dtype: DType) -> Self {
        Self(Shards::Absent(Shape::from_slice(shape), dtype))
    }

    /// The shape of one shard.
    pub fn shape(&self) -> &[usize] {
        match &self.0 {
            Shards::Absent(shape, _) => shape,
            _ => self.distinct()[0].shape(),
        }
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        match &self.0 {
            Shards::Absent(_, dtype) => *dtype,
            _ => self.distinct()[0].dtype(),
        }
    }

    /// What `chip` holds. `None` in a dry run, and for a chip that another process has.
    pub fn shard(&self, chip: usize) -> Option<&Tensor> {
        match &self.0 {
            Shards::Replicated(tensor) => Some(tensor),
            Shards::PerClass(classes, distinct) => classes.class(chip).map(|class| &distinct[class]),
            Shards::Absent(..) => None,
        }
    }

    /// As [`MeshTensor::shard`], for a chip that this process should have.
    pub(crate) fn held(&self, chip: usize) -> Result<&Tensor> {
        match self.shard(chip) {
            Some(shard) => Ok(shard),
            None => bail!("the tensor has no shard for chip {chip}"),
        }
    }

    /// Each shard that is stored, once.
    pub(crate) fn distinct(&self) -> &[Tensor] {
        match &self.0 {
            Shards::Replicated(tensor) => std::slice::from_ref(tensor),
            Shards::PerClass(_, distinct) => distinct,
            Shards::Absent(..) => &[],
        }
    }

    fn classes(&self) -> Option<&Arc<Classes>> {
        match &self.0 {
            Shards::PerClass(classes, _) => Some(classes),
            _ => None,
        }
    }

    /// The chips that it has shards for. `None` if it is replicated or has no data.
    pub(crate) fn chips(&self) -> Option<Range<usize>> {
        self.classes().map(|classes| classes.chips())
    }

    /// One tensor for each of `classes`, which are at least as fine as its own. Shards that need not split are moved.
    pub(crate) fn into_classes(self, classes: Option<&Arc<Classes>>) -> Result<Vec<Tensor>> {
        match (self.0, classes) {
            (Shards::Replicated(tensor), None) => Ok(vec![tensor]),
            (Shards::PerClass(own, distinct), Some(classes)) if own == *classes => Ok(distinct),
            (shards, _) => {
                let tensor = Self(shards);
                let chips = classes.map_or(&[0][..], |classes| classes.representatives());
                chips.iter().map(|&chip| tensor.held(chip).cloned()).collect()
            }
        }
    }

    /// Whether both read the same buffers, and so are equal without a look at the data.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.classes() == other.classes()
            && self.distinct().len() == other.distinct().len()
            && self.distinct().iter().zip(other.distinct()).all(|(ours, theirs)| ours.is_same(theirs))
    }

    /// The same elements in another shape.
    pub(crate) fn reshape(&self, shape: &[usize]) -> Result<Self> {
        self.convert(shape, self.dtype(), |shard| shard.reshape(shape))
    }

    /// The same values as `dtype`. The host and the device encode block floats differently.
    pub(crate) fn cast(&self, dtype: DType, on_device: bool) -> Result<Self> {
        let cast = if on_device { Tensor::cast_on_device } else { Tensor::cast };
        self.convert(self.shape(), dtype, |shard| cast(shard, dtype))
    }

    /// Applies `change` to each stored shard.
    pub(crate) fn map(&self, change: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Self> {
        self.convert(self.shape(), self.dtype(), change)
    }

    /// The same bits as `dtype`, which has the same width.
    pub(crate) fn bitcast(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        self.convert(self.shape(), dtype, |shard| bitcast(shard, dtype))
    }

    fn convert(&self, shape: &[usize], dtype: DType, convert: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Self> {
        Ok(match &self.0 {
            Shards::Replicated(tensor) => Self::replicated(convert(tensor)?),
            Shards::PerClass(classes, distinct) => {
                Self::from_classes(classes.clone(), distinct.iter().map(convert).collect::<Result<_>>()?)
            }
            Shards::Absent(..) => Self::absent(shape, dtype),
        })
    }
}

impl Default for MeshTensor {
    /// A tensor with no elements and no shards.
    fn default() -> Self {
        Self::absent(&[0], DType::U8)
    }
}

impl From<Tensor> for MeshTensor {
    fn from(tensor: Tensor) -> Self {
        Self::replicated(tensor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(values: &[usize]) -> MeshTensor {
        let tensors: Vec<_> = (0..4).map(|value| Tensor::from_slice(&[1], &[value]).unwrap()).collect();
        MeshTensor::from_shards(values.iter().map(|&value| tensors[value].clone())).unwrap()
    }

    #[test]
    fn clones_are_stored_once() {
        assert_eq!(pattern(&[0, 1, 0, 1]).distinct().len(), 2);
    }

    #[test]
    fn common_classes_split_only_where_an_operand_differs() {
        let rows = pattern(&[0, 0, 0, 1, 1, 1]);
        let pairs = pattern(&[0, 0, 1, 1, 1, 1]);
        let replicated = MeshTensor::replicated(Tensor::from_slice(&[1], &[0]).unwrap());
        assert_eq!(Classes::common([&replicated]), None);
        assert_eq!(Classes::common([&rows, &replicated, &rows]).unwrap().representatives(), [0, 3]);
        assert_eq!(Classes::common([&rows, &pairs]).unwrap().representatives(), [0, 2, 3]);
    }
}
