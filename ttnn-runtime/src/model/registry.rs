//! Which function computes which op.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;
use ttnn_ir::{Context, Op, OpInfo, Operation};

use super::run::Run;
use crate::error::Result;
use crate::mesh::MeshTensor;
use ttnn_tensor::tensor::Tensor;

/// The kernels that a program may use, each registered for one op class. A later one wins.
///
/// A kernel takes the op's adaptor, whose operands are tensors, and the [`Run`]. It returns one tensor for each result.
/// The executor holds their shapes against the op's result types, and rounds them to the element types there.
///
/// ```
/// use ttnn_ops::v2025::AllReduceOp;
/// use ttnn_ops::ttnn::NegOp;
/// use ttnn_runtime::{Kernels, MeshAxis, Tensor};
///
/// let mut kernels = Kernels::builtin();
/// kernels.add::<AllReduceOp>(|op, run| run.all_reduce(op.input(), op.math_op(), MeshAxis(0)));
/// kernels.add_per_shard::<NegOp>(|op, run| {
///     let values: Vec<f32> = op.input().to_f32_vec()?.iter().map(|x| -x).collect();
///     Tensor::from_slice(run.shape(), &values)
/// });
/// ```
#[derive(Clone)]
pub struct Kernels {
    by_class: HashMap<ClassId, Kernel>,
}

/// The address of an op class's table. Two revisions of an op have one name, but two tables.
type ClassId = usize;

fn class_id(info: &'static OpInfo) -> ClassId {
    std::ptr::from_ref(info).addr()
}

pub(crate) type Results<T> = SmallVec<[T; 1]>;
pub(crate) type Erased<T> = dyn for<'a> Fn(&Run<'a, T>) -> Result<Results<T>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Kernel {
    pub body: Body,
    pub is_builtin: bool,
}

#[derive(Clone)]
pub(crate) enum Body {
    Mesh(Arc<Erased<MeshTensor>>),
    PerShard(Arc<Erased<Tensor>>),
}

impl Kernels {
    /// The kernels that `register` adds, marked as this crate's own.
    pub(crate) fn own(register: impl FnOnce(&mut Self)) -> Self {
        let mut kernels = Self { by_class: HashMap::new() };
        register(&mut kernels);
        for kernel in kernels.by_class.values_mut() {
            kernel.is_builtin = true;
        }
        kernels
    }

    /// Registers a kernel that sees the whole mesh, as one that uses collectives has to.
    ///
    /// A dry run calls it too, on tensors that have no shards, so that its traffic is counted. It should therefore
    /// compute through the [`Run`], whose methods work on shapes alone.
    pub fn add<O: Op>(&mut self, kernel: impl KernelFn<O, MeshTensor>) -> &mut Self {
        self.insert(O::INFO, Body::Mesh(erase(kernel)))
    }

    /// Registers a kernel that each chip runs on its own shards. Chips that hold the same operands share one call.
    pub fn add_per_shard<O: Op>(&mut self, kernel: impl KernelFn<O, Tensor>) -> &mut Self {
        self.insert(O::INFO, Body::PerShard(erase(kernel)))
    }

    /// Whether ops of this class can run: they have a kernel, or the executor does their work, as it does for calls.
    pub fn can_run(&self, class: &'static OpInfo) -> bool {
        self.by_class.contains_key(&class_id(class)) || crate::lower::needs_no_kernel(class)
    }

    fn insert(&mut self, class: &'static OpInfo, body: Body) -> &mut Self {
        self.by_class.insert(class_id(class), Kernel { body, is_builtin: false });
        self
    }

    pub(crate) fn get(&self, ctx: &Context, op: Operation) -> Option<&Kernel> {
        self.by_class.get(&class_id(op.info(ctx)?))
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernels({} op classes)", self.by_class.len())
    }
}

fn erase<O: Op, T: 'static>(kernel: impl KernelFn<O, T>) -> Arc<Erased<T>> {
    Arc::new(move |run| {
        let op: O = run.operation().cast(run.ctx()).expect("kernels are looked up by op class");
        kernel(op.adaptor_over(run.ctx(), run.operands()), run).map(sealed::Sealed::into_results)
    })
}

/// A function that computes the op `O` on tensors of type `T`: `Fn(O::Adaptor<&T>, &Run<T>) -> Result<impl KernelOutput>`.
pub trait KernelFn<O: Op, T: 'static>:
    for<'a> Fn(O::Adaptor<'a, &'a T>, &Run<'a, T>) -> Result<<Self as KernelFn<O, T>>::Returned> + Send + Sync + 'static
{
    /// What it returns when it succeeds.
    type Returned: KernelOutput<T>;
}

impl<O: Op, T: 'static, R: KernelOutput<T>, F> KernelFn<O, T> for F
where
    F: for<'a> Fn(O::Adaptor<'a, &'a T>, &Run<'a, T>) -> Result<R> + Send + Sync + 'static,
{
    type Returned = R;
}

/// What a kernel may return: one tensor, an array or a `Vec` of them, or `()` for an op with no tensor results.
pub trait KernelOutput<T>: sealed::Sealed<T> {}

impl<T, R: sealed::Sealed<T>> KernelOutput<T> for R {}

mod sealed {
    use super::{MeshTensor, SmallVec, Tensor};

    pub trait Sealed<T> {
        fn into_results(self) -> SmallVec<[T; 1]>;
    }

    impl Sealed<Self> for Tensor {
        fn into_results(self) -> SmallVec<[Self; 1]> {
            [self].into()
        }
    }

    impl Sealed<Self> for MeshTensor {
        fn into_results(self) -> SmallVec<[Self; 1]> {
            [self].into()
        }
    }

    impl<T> Sealed<T> for () {
        fn into_results(self) -> SmallVec<[T; 1]> {
            SmallVec::new()
        }
    }

    impl<T, const N: usize> Sealed<T> for [T; N] {
        fn into_results(self) -> SmallVec<[T; 1]> {
            self.into_iter().collect()
        }
    }

    impl<T> Sealed<T> for Vec<T> {
        fn into_results(self) -> SmallVec<[T; 1]> {
            self.into()
        }
    }
}
