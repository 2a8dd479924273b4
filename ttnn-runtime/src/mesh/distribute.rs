//! Cutting a host tensor into shards, and joining shards into one. Neither uses the links.

use super::fabric::piece_extent;
use super::{Fabric, MeshTensor};
use crate::error::{Result, ensure};
use crate::target::{Groups, Mesh};
use ttnn_tensor::compute::movement::{concat, narrow};
use ttnn_tensor::tensor::{Dims, Shape, Tensor, resolve_axis};

/// The shape that a tensor is spread over, which need not be that of the mesh.
struct Grid {
    extents: Vec<usize>,
    /// The chip of each place in the grid, in row-major order.
    chips: Vec<usize>,
}

impl Grid {
    /// `axes` is the number of axes that the op has entries for. An empty `shape` stands for that of the mesh.
    fn new(mesh: &Mesh, shape: &[i64], axes: usize) -> Result<Self> {
        let extents = match shape {
            [] => vec![mesh.rows(), mesh.columns()],
            _ => shape.iter().map(|&extent| usize::try_from(extent).unwrap_or(0)).collect(),
        };
        let places = extents.iter().fold(1, |places: usize, &extent| places.saturating_mul(extent));
        ensure!((1..=mesh.chips()).contains(&places), "mesh_shape_override {shape:?} does not fit the {mesh} mesh");
        ensure!(axes == extents.len(), "there are {axes} entries for the {} axes of {}", extents.len(), Dims(&extents));
        let chips = match extents[..] {
            [rows, columns] if rows <= mesh.rows() && columns <= mesh.columns() => {
                (0..places).map(|place| place / columns * mesh.columns() + place % columns).collect()
            }
            _ => (0..places).collect(),
        };
        Ok(Self { extents, chips })
    }

    /// The tensor dimension that each axis divides. An axis of one chip divides nothing.
    fn divided(&self, shape: &[usize], dims: impl Iterator<Item = Option<i64>>) -> Result<Vec<Option<usize>>> {
        let mut divided = Vec::new();
        for (dim, &extent) in dims.zip(&self.extents) {
            match dim {
                Some(dim) if extent > 1 => {
                    let dim = resolve_axis(dim, shape.len())?;
                    ensure!(!divided.contains(&Some(dim)), "dimension {dim} is named for two mesh axes");
                    divided.push(Some(dim));
                }
                _ => divided.push(None),
            }
        }
        Ok(divided)
    }

    /// The coordinate of `place` along `axis`.
    fn coordinate(&self, place: usize, axis: usize) -> usize {
        place / self.extents[axis + 1..].iter().product::<usize>() % self.extents[axis]
    }
}

impl Fabric {
    /// Cuts dimension `placements[i]` along grid axis `i`, or copies where it is `None`. Chips left over get zeros.
    pub(crate) fn distribute(
        &self,
        input: &MeshTensor,
        placements: &[Option<i64>],
        grid: &[i64],
    ) -> Result<MeshTensor> {
        let grid = Grid::new(&self.mesh, grid, placements.len())?;
        let divided = grid.divided(input.shape(), placements.iter().copied())?;
        let cuts = || divided.iter().enumerate().filter_map(|(axis, dim)| Some((axis, (*dim)?)));
        let mut shape = Shape::from_slice(input.shape());
        for (axis, dim) in cuts() {
            shape[dim] = piece_extent(input.shape(), dim, grid.extents[axis])?;
        }
        let starts = |chip: usize| -> Option<Vec<(usize, usize)>> {
            let place = grid.chips.binary_search(&chip).ok()?;
            Some(cuts().map(|(axis, dim)| (dim, grid.coordinate(place, axis) * shape[dim])).collect())
        };
        self.tabulate(
            (&shape, input.dtype()),
            |chip| (input.shard(chip).map(std::ptr::from_ref), starts(chip)),
            |chip| match starts(chip) {
                Some(starts) => starts.into_iter().try_fold(input.held(chip)?.clone(), |piece, (dim, start)| {
                    narrow(&piece, dim, start..start + shape[dim])
                }),
                None => Tensor::zeros(input.dtype(), &shape),
            },
        )
    }

    /// Gives each chip the shards of its group, joined along `dim`.
    pub(crate) fn join(&self, input: &MeshTensor, groups: &Groups, dim: usize) -> Result<MeshTensor> {
        let mut shape = Shape::from_slice(input.shape());
        shape[dim] = shape[dim].saturating_mul(groups.size());
        let group_of = |chip| groups.group_of(chip);
        self.combine(input, (&shape, input.dtype()), groups.all(), group_of, |shards| concat(shards, dim))
    }

    /// Gives each chip the shard of the first member of its group.
    pub(crate) fn first_of_groups(&self, input: &MeshTensor, groups: &Groups) -> Result<MeshTensor> {
        let firsts: Vec<_> = groups.all().iter().map(|members| vec![members[0]]).collect();
        let group_of = |chip| groups.group_of(chip);
        self.combine(input, (input.shape(), input.dtype()), &firsts, group_of, |shards| Ok(shards[0].clone()))
    }

    /// Joins the shards along dimension `dims[i]` for grid axis `i`. Every chip sees the one result.
    pub(crate) fn aggregate(&self, input: &MeshTensor, dims: &[i64], grid: &[i64]) -> Result<MeshTensor> {
        let grid = Grid::new(&self.mesh, grid, dims.len())?;
        let divided = grid.divided(input.shape(), dims.iter().copied().map(Some))?;
        let joins = || divided.iter().zip(&grid.extents).filter_map(|(dim, &extent)| Some(((*dim)?, extent)));
        let mut shape = Shape::from_slice(input.shape());
        for (dim, extent) in joins() {
            shape[dim] = shape[dim].saturating_mul(extent);
        }
        let join_all = |shards: &[&Tensor]| {
            let mut pieces: Vec<_> = shards.iter().copied().cloned().collect();
            for (dim, extent) in joins().rev() {
                let join = |line: &[Tensor]| concat(&line.iter().collect::<Vec<_>>(), dim);
                pieces = pieces.chunks(extent).map(join).collect::<Result<_>>()?;
            }
            Ok(pieces.swap_remove(0))
        };
        self.combine(input, (&shape, input.dtype()), std::slice::from_ref(&grid.chips), |_| 0, join_all)
    }
}
