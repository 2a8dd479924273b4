//! A kernel with its op class and its decoded struct erased, and the signatures that kernels may have.

use std::any::Any;

use smallvec::SmallVec;
use ttnn_ir::Op;
use ttnn_tensor::Tensor;

use super::card::Rule;
use super::{OpTypes, Run};
use crate::error::Result;
use crate::mesh::MeshTensor;

/// What a kernel's `decode` made of one op.
pub(crate) type Decoded = dyn Any + Send + Sync;
pub(crate) type Decode = dyn Fn(&OpTypes<'_>) -> Result<Box<Decoded>> + Send + Sync;
pub(crate) type Compute<T> = dyn for<'a> Fn(&Decoded, &Run<'a, T>) -> Result<Results<T>> + Send + Sync;
pub(crate) type DescribeHostResult = dyn Fn(&OpTypes<'_>) -> HostResult + Send + Sync;
pub(crate) type Results<T> = SmallVec<[T; 1]>;

pub(crate) struct Kernel {
    pub decode: Box<Decode>,
    pub body: Body,
    pub card: Option<Box<Rule>>,
    pub host_result: Box<DescribeHostResult>,
    /// Whether its result depends on the shape of the mesh, which the program must therefore declare.
    pub is_collective: bool,
    pub is_builtin: bool,
}

pub(crate) enum Body {
    Mesh(Box<Compute<MeshTensor>>),
    PerShard(Box<Compute<Tensor>>),
}

/// What a result on the host stands for.
#[derive(Clone, Copy)]
pub(crate) enum HostResult {
    WholeMesh,
    PerChip,
    LikeFirstOperand,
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

pub(super) fn into_results<T>(output: impl KernelOutput<T>) -> Results<T> {
    output.into_results()
}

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
