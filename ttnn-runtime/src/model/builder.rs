//! Registering the kernel of one op class, step by step.

use std::fmt;
use std::marker::PhantomData;

use smallvec::SmallVec;
use ttnn_ir::{Context, Op};
use ttnn_tensor::Tensor;

use super::kernel::{Decode, DescribeHostResult, into_results};
use super::registry::Key;
use super::{Body, Card, Compute, HostResult, Kernel, KernelOutput, Kernels, OpTypes, Run};
use crate::error::Result;
use crate::mesh::MeshTensor;
use crate::target::TensorSpec;

/// The kernel of the op class `O` while it is being defined. [`Kernels::op`] starts one.
///
/// `D` is what [`decode`](Self::decode) makes of an op. The kernel is registered by the last step, which is
/// [`per_shard`](Self::per_shard), [`on_mesh`](Self::on_mesh) or [`collective`](Self::collective).
#[must_use = "nothing is registered before `per_shard`, `on_mesh` or `collective`"]
pub struct KernelBuilder<'k, O, D = ()> {
    kernels: &'k mut Kernels,
    decode: Box<Decode>,
    key: Key,
    host_result: Box<DescribeHostResult>,
    types: PhantomData<fn(O) -> D>,
}

impl<'k, O: Op> KernelBuilder<'k, O> {
    pub(super) fn new(kernels: &'k mut Kernels, key: Key) -> Self {
        let decode: Box<Decode> = Box::new(|_| Ok(Box::new(())));
        let host_result: Box<DescribeHostResult> = Box::new(|_| HostResult::LikeFirstOperand);
        Self { kernels, key, decode, host_result, types: PhantomData }
    }

    /// Reads each such op once, while planning, into what the kernel needs of it.
    ///
    /// The adaptor has types in the place of the operands. An error refuses the program, in a dry run too, so this is
    /// the place for every check that needs no data.
    pub fn decode<D, F>(self, decode: F) -> KernelBuilder<'k, O, D>
    where
        D: Send + Sync + 'static,
        F: for<'a> Fn(O::Adaptor<'a, &'a TensorSpec>, &OpTypes<'a>) -> Result<D> + Send + Sync + 'static,
    {
        let decode: Box<Decode> = Box::new(move |types| {
            let operands: SmallVec<[&TensorSpec; 8]> = types.operands().iter().collect();
            let decoded = decode(typed::<O>(types).adaptor_over(types.ctx(), &operands), types)?;
            Ok(Box::new(decoded))
        });
        KernelBuilder {
            kernels: self.kernels,
            key: self.key,
            decode,
            host_result: self.host_result,
            types: PhantomData,
        }
    }
}

impl<'k, O: Op, D: 'static> KernelBuilder<'k, O, D> {
    /// Registers a kernel that each chip runs on its own shards. Chips that hold the same operands share one call.
    pub fn per_shard<R, F>(self, kernel: F) -> Registered<'k, O, D>
    where
        R: KernelOutput<Tensor>,
        F: for<'a> Fn(&D, O::Adaptor<'a, &'a Tensor>, &Run<'a, Tensor>) -> Result<R> + Send + Sync + 'static,
    {
        self.register(Body::PerShard(erase::<O, _, _, _>(kernel)), false)
    }

    /// Registers a kernel that sees the whole mesh.
    ///
    /// A dry run calls it too, on tensors that have no shards, so that its traffic is counted. It should therefore
    /// compute through the [`Run`], whose methods work on shapes alone.
    pub fn on_mesh<R, F>(self, kernel: F) -> Registered<'k, O, D>
    where
        R: KernelOutput<MeshTensor>,
        F: for<'a> Fn(&D, O::Adaptor<'a, &'a MeshTensor>, &Run<'a, MeshTensor>) -> Result<R> + Send + Sync + 'static,
    {
        self.register(Body::Mesh(erase::<O, _, _, _>(kernel)), false)
    }

    /// As [`on_mesh`](Self::on_mesh), for an op that means nothing unless the shape of the mesh is known. Planning
    /// fails if neither the program nor the planner gives one.
    pub fn collective<R, F>(self, kernel: F) -> Registered<'k, O, D>
    where
        R: KernelOutput<MeshTensor>,
        F: for<'a> Fn(&D, O::Adaptor<'a, &'a MeshTensor>, &Run<'a, MeshTensor>) -> Result<R> + Send + Sync + 'static,
    {
        self.register(Body::Mesh(erase::<O, _, _, _>(kernel)), true)
    }

    pub(crate) fn host_result(self, describe: fn(O, &Context) -> HostResult) -> Self {
        let host_result: Box<DescribeHostResult> = Box::new(move |types| describe(typed::<O>(types), types.ctx()));
        Self { host_result, ..self }
    }

    fn register(self, body: Body, is_collective: bool) -> Registered<'k, O, D> {
        let Self { kernels, key, decode, host_result, .. } = self;
        let is_builtin = kernels.is_adding_builtins();
        let kernel = kernels.insert(key, Kernel { decode, body, card: None, host_result, is_collective, is_builtin });
        Registered { kernel, types: PhantomData }
    }
}

/// A kernel that has just been registered, and can still be given a card rule.
pub struct Registered<'k, O, D> {
    kernel: &'k mut Kernel,
    types: PhantomData<fn(O) -> D>,
}

impl<O: Op, D: 'static> Registered<'_, O, D> {
    /// States what a card does with the op: the memory and the circular buffers that it needs, and its arithmetic.
    ///
    /// An error says why a card would refuse the op. It ends a dry run, and is a warning in a run with data. An op
    /// without a rule is taken to run, and is counted as [not checked](crate::Profile::unchecked_ops).
    ///
    /// The rule is called while planning, and again if it has asked for the [free L1](Card::free_l1) and that has
    /// changed. It is not called for an op that has no tensor on the device, an empty tensor, or one over 1 TiB.
    ///
    /// ```
    /// use ttnn_ops::ttnn::NegOp;
    /// use ttnn_runtime::{Error, Kernels, Tensor};
    ///
    /// Kernels::builtin()
    ///     .op::<NegOp>()
    ///     .per_shard(|(), op, run| {
    ///         let values: Vec<f32> = op.input().to_f32_vec()?.iter().map(|x| -x).collect();
    ///         Tensor::from_slice(run.shape(), &values)
    ///     })
    ///     .card(|(), op, card| {
    ///         card.vector_flops(op.input().element_count() as u64);
    ///         if !op.input().is_tiled() {
    ///             return Err(Error::new("its input is row-major, but has to be tiled"));
    ///         }
    ///         // Two tiles on their way in, and two on their way out.
    ///         card.run(2 * op.input().tile_bytes() + 2 * card.result().tile_bytes());
    ///         Ok(())
    ///     });
    /// ```
    pub fn card<F>(self, rule: F)
    where
        F: for<'a, 'c> Fn(&D, O::Adaptor<'a, &'a TensorSpec>, &mut Card<'c>) -> Result<()> + Send + Sync + 'static,
    {
        self.kernel.card = Some(Box::new(move |decoded, card| {
            let decoded = decoded.downcast_ref().expect("a rule gets what its kernel's `decode` made");
            let types = **card;
            let operands: SmallVec<[&TensorSpec; 8]> = types.operands().iter().collect();
            rule(decoded, typed::<O>(&types).adaptor_over(types.ctx(), &operands), card)
        }));
    }
}

impl<O: Op, D> fmt::Debug for Registered<'_, O, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Registered('{}')", O::NAME)
    }
}

impl<O: Op, D> fmt::Debug for KernelBuilder<'_, O, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelBuilder('{}')", O::NAME)
    }
}

fn typed<O: Op>(types: &OpTypes<'_>) -> O {
    types.operation().cast(types.ctx()).expect("kernels are looked up by op class")
}

fn erase<O: Op, D: 'static, T: 'static, R: KernelOutput<T>>(
    kernel: impl for<'a> Fn(&D, O::Adaptor<'a, &'a T>, &Run<'a, T>) -> Result<R> + Send + Sync + 'static,
) -> Box<Compute<T>> {
    Box::new(move |decoded, run| {
        let decoded = decoded.downcast_ref().expect("a kernel gets what its own `decode` made");
        let op = typed::<O>(run.types()).adaptor_over(run.ctx(), run.operands());
        kernel(decoded, op, run).map(into_results)
    })
}
