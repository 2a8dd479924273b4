//! What a kernel can ask of the run that it is part of.

use std::fmt;
use std::ops::DerefMut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ttnn_ir::{Context, Location, Operation};
use ttnn_ops::ttcore::ReduceType;
use ttnn_tensor::{DType, Tensor};

use super::OpTypes;
use crate::error::{Error, Result, bail};
use crate::mesh::{Fabric, MeshTensor, Route};
use crate::target::{Mesh, MeshAxis, TensorSpec};

/// One execution of one op, as its kernel sees it. `T` is the kind of tensor that the kernel works on.
pub struct Run<'a, T = MeshTensor> {
    site: &'a Site<'a>,
    operands: &'a [&'a T],
    /// The operands with a write effect, by their index.
    written: &'a [(usize, Mutex<T>)],
}

/// The [`Run`] of a kernel that works on the shards of one chip.
pub type ShardRun<'a> = Run<'a, Tensor>;

/// What all the chips' runs of an op have in common.
pub(crate) struct Site<'a> {
    pub types: OpTypes<'a>,
    pub fabric: &'a Fabric,
    pub route: Route,
    pub draws: &'a Draws,
}

/// Numbers the executions that draw random numbers, over all the runs of a plan.
///
/// Other ops take no number, so two forms of one program draw the same values.
pub(crate) struct Draws {
    seed: u64,
    finished: u64,
    /// Whether the step that is running has asked for its number, on any chip.
    is_drawing: AtomicBool,
}

impl Draws {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, finished: 0, is_drawing: AtomicBool::new(false) }
    }

    pub(crate) fn end_step(&mut self) {
        if std::mem::take(self.is_drawing.get_mut()) {
            self.finished += 1;
        }
    }
}

impl<'a, T> Run<'a, T> {
    pub(crate) fn new(site: &'a Site<'a>, operands: &'a [&'a T], written: &'a [(usize, Mutex<T>)]) -> Self {
        Self { site, operands, written }
    }

    pub(crate) fn operands(&self) -> &'a [&'a T] {
        self.operands
    }

    /// The op's types, as `decode` saw them.
    pub fn types(&self) -> &'a OpTypes<'a> {
        &self.site.types
    }

    /// The context that holds the program.
    pub fn ctx(&self) -> &'a Context {
        self.site.types.ctx
    }

    /// The op that is running.
    pub fn operation(&self) -> Operation {
        self.site.types.op
    }

    /// The op's location.
    pub fn location(&self) -> Location {
        self.operation().location(self.ctx())
    }

    /// The mesh that it runs on.
    pub fn mesh(&self) -> &'a Mesh {
        self.site.fabric.mesh()
    }

    /// The seed that the program was planned with, for ops that draw random numbers.
    pub fn seed(&self) -> u64 {
        self.site.draws.seed
    }

    /// A number for this execution of the op, to choose its random numbers by, together with the [seed](Self::seed).
    ///
    /// All chips get the same one. Each later execution that asks, of any op and in any run of the plan, gets the next.
    pub fn draw_number(&self) -> u64 {
        self.site.draws.is_drawing.store(true, Ordering::Relaxed);
        self.site.draws.finished
    }

    /// The types of the op's results.
    pub fn results(&self) -> &'a [TensorSpec] {
        self.site.types.results
    }

    /// The type of the first result. Panics if the op has none.
    pub fn result(&self) -> &'a TensorSpec {
        self.site.types.result()
    }

    /// The shape of the first result. Panics if the op has none.
    pub fn shape(&self) -> &'a [usize] {
        self.result().shape()
    }

    /// The element type of the first result. Panics if the op has none.
    pub fn dtype(&self) -> DType {
        self.result().dtype()
    }

    /// The type of an operand. Panics unless `operand` came from the adaptor.
    pub fn spec(&self, operand: &T) -> &'a TensorSpec {
        &self.site.types.operands[self.index_of(operand).expect("the tensor is not an operand of the op")]
    }

    /// Whether the op declares a write effect on `operand`, which is then reached through [`Run::update`].
    pub fn is_updated(&self, operand: &T) -> bool {
        let index = self.index_of(operand);
        self.written.iter().any(|(written, _)| Some(*written) == index)
    }

    /// Write access to an operand that the op declares a write effect on.
    ///
    /// In the adaptor such an operand is an empty stand-in, so that the data has no other reader and is changed
    /// without a copy. Read it through this guard too.
    pub fn update(&self, operand: &T) -> Result<impl DerefMut<Target = T> + use<'a, T>> {
        let index = self.index_of(operand);
        match self.written.iter().find(|(written, _)| Some(*written) == index) {
            Some((_, tensor)) => {
                tensor.try_lock().map_err(|_| Error::new("has a kernel that updates an operand twice at once"))
            }
            None => bail!("has a kernel that updates a tensor on which the op declares no write effect"),
        }
    }

    fn index_of(&self, operand: &T) -> Option<usize> {
        self.operands.iter().position(|&candidate| std::ptr::eq(candidate, operand))
    }
}

impl<T> fmt::Debug for Run<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run('{}' on a {} mesh)", self.operation().name(self.ctx()), self.mesh())
    }
}

/// Collectives count their bytes on the links that they use. They go round a ring if the op's `topology` or else the
/// device's says so, and if the system is cabled for it.
impl<'a> Run<'a, MeshTensor> {
    /// Gives each chip `compute` of its own shards of `inputs`. The result's shards have this shape and type.
    pub fn map(
        &self,
        inputs: &[&MeshTensor],
        shape: &[usize],
        dtype: DType,
        compute: impl Fn(&[&Tensor]) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        let sources = |chip| inputs.iter().map(|input| input.shard(chip).map(std::ptr::from_ref)).collect::<Vec<_>>();
        self.fabric().tabulate((shape, dtype), sources, |chip| compute(&shards_of(inputs, chip)?))
    }

    /// As [`Run::map`], for a result that depends on the chip's id too. Replicas are not shared.
    pub fn map_chips(
        &self,
        inputs: &[&MeshTensor],
        shape: &[usize],
        dtype: DType,
        compute: impl Fn(usize, &[&Tensor]) -> Result<Tensor> + Sync,
    ) -> Result<MeshTensor> {
        self.fabric().tabulate((shape, dtype), |chip| chip, |chip| compute(chip, &shards_of(inputs, chip)?))
    }

    /// Gives each chip the shards of its group, joined along `dim` in the order of their chips.
    pub fn all_gather(&self, input: &MeshTensor, dim: i32, axis: MeshAxis) -> Result<MeshTensor> {
        self.fabric().all_gather(input, dim.into(), axis, self.route())
    }

    /// Gives each chip the sum, the maximum or the minimum of the shards of its group.
    pub fn all_reduce(&self, input: &MeshTensor, reduce: ReduceType, axis: MeshAxis) -> Result<MeshTensor> {
        self.fabric().all_reduce(input, reduce.try_into()?, axis, self.route())
    }

    /// Reduces as [`Run::all_reduce`] does, cuts the result along `dim`, and gives member k of the group piece k.
    pub fn reduce_scatter(
        &self,
        input: &MeshTensor,
        reduce: ReduceType,
        dim: i32,
        axis: MeshAxis,
    ) -> Result<MeshTensor> {
        self.fabric().reduce_scatter(input, reduce.try_into()?, dim.into(), axis, self.route())
    }

    /// For each pair of chip ids, gives the second chip the shard of the first. A chip that is no target gets zeros.
    pub fn permute(&self, input: &MeshTensor, pairs: impl IntoIterator<Item = (i64, i64)>) -> Result<MeshTensor> {
        self.fabric().send(input, &self.mesh().chip_pairs(pairs)?, None, self.route())
    }

    pub(crate) fn fabric(&self) -> &'a Fabric {
        self.site.fabric
    }

    pub(crate) fn route(&self) -> Route {
        self.site.route
    }
}

fn shards_of<'t>(inputs: &[&'t MeshTensor], chip: usize) -> Result<Vec<&'t Tensor>> {
    inputs.iter().map(|input| input.held(chip)).collect()
}
