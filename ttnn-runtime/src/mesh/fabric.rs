//! Everything that involves more than one chip: collectives, the bytes they send, and the ranks they cross.
//!
//! A collective counts its traffic from shapes alone, and then computes the shards of the chips that this process
//! holds. That is all of them, one rank's block, or in a dry run none. Shards are always combined in the order of
//! their chips, so values do not depend on how the mesh is shared out.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::{Classes, MeshTensor, Share, Traffic};
use crate::error::{Result, ensure};
use crate::target::Mesh;
use ttnn_tensor::parallel::worth_sharing;
use ttnn_tensor::tensor::{DType, Dims, Tensor};

pub(crate) struct Fabric {
    pub(super) mesh: Mesh,
    pub(super) share: Share,
    traffic: Mutex<Traffic>,
}

/// The shape and element type of each shard of a result.
pub(crate) type ShardType<'a> = (&'a [usize], DType);

impl Fabric {
    pub(crate) fn new(mesh: Mesh, share: Share) -> Self {
        Self { traffic: Mutex::new(Traffic::new(&mesh)), mesh, share }
    }

    pub(crate) fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub(crate) fn share(&self) -> &Share {
        &self.share
    }

    pub(crate) fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a tensor by calling `shard` on one chip of each class of local chips that have equal keys.
    pub(crate) fn tabulate<K: std::hash::Hash + Eq>(
        &self,
        (shape, dtype): ShardType<'_>,
        key: impl Fn(usize) -> K,
        shard: impl Fn(usize) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        if self.share.local().is_empty() {
            return Ok(MeshTensor::absent(shape, dtype));
        }
        let classes = Classes::by_key(self.share.local(), key);
        let checked = |&chip: &usize| {
            let shard = shard(chip)?;
            ensure!(shard.shape() == shape, "a shard is {}, but should be {}", Dims(shard.shape()), Dims(shape));
            shard.cast_on_device(dtype)
        };
        let distinct = map_in_order(classes.representatives(), shape.iter().product(), checked)?;
        Ok(self.assemble(classes, distinct))
    }

    /// The tensor that has `distinct[i]` on the chips of class `i`.
    fn assemble(&self, classes: Arc<Classes>, mut distinct: Vec<Tensor>) -> MeshTensor {
        if self.share.is_whole() && distinct.len() == 1 {
            MeshTensor::replicated(distinct.remove(0))
        } else {
            MeshTensor::from_classes(classes, distinct)
        }
    }

    /// Gives each chip `combine` of the shards of the chips in `groups[group_of(chip)]`.
    ///
    /// Groups that hold the same data share the result.
    pub(super) fn combine(
        &self,
        input: &MeshTensor,
        result: ShardType<'_>,
        groups: &[Vec<usize>],
        group_of: impl Fn(usize) -> usize + Sync,
        combine: impl Fn(&[&Tensor]) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        let fetched = self.share.fetch_for_blocks(input, &|block| {
            let needed: BTreeSet<usize> = block.map(&group_of).collect();
            needed.into_iter().flat_map(|group| &groups[group]).copied().collect()
        })?;
        let shards = |group: usize| groups[group].iter().map(|&chip| fetched.shard(chip));
        let addresses = |group| shards(group).map(|shard| shard.ok().map(std::ptr::from_ref)).collect::<Vec<_>>();
        // A dry run holds no shard, and `tabulate` then asks for no key.
        let alike = LazyCell::new(|| Classes::by_key(0..groups.len(), addresses));
        self.tabulate(
            result,
            |chip| alike.class(group_of(chip)),
            |chip| combine(&shards(group_of(chip)).collect::<Result<Vec<_>>>()?),
        )
    }
}

/// Maps `items`, on several threads if `work` each is worth it. The error is that of the first item that fails.
pub(crate) fn map_in_order<T: Sync, R: Send>(
    items: &[T],
    work: usize,
    map: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if items.len() > 1 && worth_sharing(work.saturating_mul(items.len())) {
        items.par_iter().map(&map).collect::<Vec<_>>().into_iter().collect()
    } else {
        items.iter().map(map).collect()
    }
}

/// The extent of each of `pieces` equal pieces of dimension `dim`.
pub(super) fn piece_extent(shape: &[usize], dim: usize, pieces: usize) -> Result<usize> {
    ensure!(
        shape[dim].is_multiple_of(pieces),
        "dimension {dim} of the {} tensor cannot be cut into equal pieces for {pieces} chips",
        Dims(shape)
    );
    Ok(shape[dim] / pieces)
}
