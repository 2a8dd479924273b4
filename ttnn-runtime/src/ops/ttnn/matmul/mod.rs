//! Matmuls: dense, sparse, and the one that routes tokens to experts.

pub(super) mod card;
pub(super) mod precision;

use ttnn_ir::Context;
use ttnn_ops::ttnn::{
    DeviceComputeKernelConfig, LinearOp, MathFidelity, MatmulOp, MatmulProgramConfig, SparseMatmulOp,
    SparseMatmulOpAdaptor, TopKRouterGptOp,
};
use ttnn_tensor::compute::matmul::{Matmul, sparse_matmul};
use ttnn_tensor::compute::matrix_unit::MatrixUnit;
use ttnn_tensor::compute::router::route;
use ttnn_tensor::compute::unary::Unary;
use ttnn_tensor::{DType, Tensor};

use self::card::{Config, Product, Settings};
use self::precision::Precision;
use super::activation::{fused, named};
use super::attributes::count;
use crate::error::{Result, ensure};
use crate::model::{Arithmetic, Card, Kernels, OpTypes, Role};
use crate::target::{Chip, TensorSpec};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<MatmulOp>()
        .decode(|op, types| {
            let attributes = Attributes {
                transpose_a: op.transpose_a(),
                transpose_b: op.transpose_b(),
                activation: op.activation(),
                program: op.matmul_program_config(),
                compute: op.compute_config(),
            };
            Linear::new(attributes, [op.a(), op.b()], None, types)
        })
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), None, run.dtype()))
        .card(|matmul, op, card| matmul.rule([op.a(), op.b()], None, card));
    kernels
        .op::<LinearOp>()
        .decode(|op, types| {
            let attributes = Attributes {
                transpose_a: op.transpose_a(),
                transpose_b: op.transpose_b(),
                activation: op.activation(),
                program: op.matmul_program_config(),
                compute: op.compute_config(),
            };
            Linear::new(attributes, [op.a(), op.b()], op.bias(), types)
        })
        .per_shard(|linear, op, run| linear.run(op.a(), op.b(), op.bias(), run.dtype()))
        .card(|linear, op, card| linear.rule([op.a(), op.b()], op.bias(), card));
    kernels
        .op::<SparseMatmulOp>()
        .decode(|op, _| {
            let activation = op.program_config().and_then(|config| config.fused_activation);
            ensure!(activation.is_none(), Unsupported: "has a fused activation, which is not supported in a sparse matmul");
            Ok(Sparse { a_is_sparse: op.is_input_a_sparse(), nonzero: op.nnz() })
        })
        .per_shard(|matmul, op, run| matmul.run(op.a(), op.b(), op.sparsity(), run.dtype()))
        .card(Sparse::rule);
    kernels
        .op::<TopKRouterGptOp>()
        .decode(|op, _| count("k", op.k()))
        .per_shard(|&chosen, op, _| route(op.input(), op.weight(), op.bias(), chosen));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.role::<MatmulOp>(|op, ctx| Role::product(ctx, [*op.a(ctx), *op.b(ctx)], op.transpose_b(ctx)));
    kernels.role::<LinearOp>(|op, ctx| Role::product(ctx, [*op.a(ctx), *op.b(ctx)], op.transpose_b(ctx)));
    kernels.role::<SparseMatmulOp>(|op, ctx| Role::default().flag(op.sparsity(ctx)));
}

/// All of a matmul but its tensors.
#[derive(Clone, Copy, Default)]
pub(in crate::ops) struct Dense {
    pub transpose_a: bool,
    pub transpose_b: bool,
    pub activation: Option<Unary>,
}

impl Dense {
    pub(in crate::ops) fn run(self, a: &Tensor, b: &Tensor, bias: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
        self.with_bias(bias).run(a, b, dtype)
    }

    fn with_bias(self, bias: Option<&Tensor>) -> Matmul<'_> {
        let Self { transpose_a, transpose_b, activation } = self;
        Matmul { transpose_a, transpose_b, bias, activation, unit: None }
    }
}

/// The attributes that `matmul` and `linear` share.
struct Attributes<'a> {
    transpose_a: bool,
    transpose_b: bool,
    activation: Option<&'a str>,
    program: Option<MatmulProgramConfig<'a>>,
    compute: Option<&'a DeviceComputeKernelConfig>,
}

impl Attributes<'_> {
    fn fused_activation(&self, ctx: &Context) -> Result<Option<Unary>> {
        let configured = match self.program {
            Some(MatmulProgramConfig::MultiCast(config)) => config.fused_activation,
            Some(MatmulProgramConfig::MultiCast1d(config)) => config.fused_activation,
            Some(MatmulProgramConfig::DramSharded(config)) => config.fused_activation,
            _ => None,
        };
        configured.map(|activation| fused(ctx, activation)).transpose()
    }

    /// Without a compute config, the library goes by the element types.
    fn precision(&self, operands: [DType; 2], types: &OpTypes<'_>) -> Precision {
        if let Some(config) = self.compute {
            return Precision::given(config);
        }
        let fidelity = if operands == [DType::F32; 2] {
            // A fault in Wormhole spoils some sums in f32 at HiFi4.
            if types.chip().arch == Chip::WORMHOLE.arch { MathFidelity::Hifi3 } else { MathFidelity::Hifi4 }
        } else if self.program.is_some() || operands.iter().all(|dtype| dtype.is_block_float()) {
            MathFidelity::Lofi
        } else {
            MathFidelity::Hifi2
        };
        let sums_in_f32 = types.dtype() == DType::F32;
        Precision { fidelity, sums_in_f32, adds_in_l1: !sums_in_f32, has_all_registers: false }
    }
}

/// A `matmul` or a `linear` on a card.
struct Linear {
    dense: Dense,
    settings: Settings,
    /// `None` for ideal arithmetic.
    unit: Option<MatrixUnit>,
}

impl Linear {
    fn new(
        attributes: Attributes<'_>,
        operands: [&TensorSpec; 2],
        bias: Option<&TensorSpec>,
        types: &OpTypes<'_>,
    ) -> Result<Self> {
        let Attributes { transpose_a, transpose_b, program, .. } = attributes;
        // As in tt-mlir's runtime, an activation in the program config replaces the one that the op names.
        let fused = attributes.fused_activation(types.ctx())?;
        let separate = if fused.is_some() { None } else { attributes.activation.map(named).transpose()? };
        let settings = Settings {
            transpose_a,
            transpose_b,
            has_activation: separate.is_some(),
            config: program.map(|config| Config::given(types.ctx(), config)),
            precision: attributes.precision(operands.map(TensorSpec::dtype), types),
        };
        let unit =
            (types.arithmetic() == Arithmetic::Card).then(|| Product::new(types, operands, bias, settings).unit());
        Ok(Self { dense: Dense { transpose_a, transpose_b, activation: fused.or(separate) }, settings, unit })
    }

    fn run(&self, a: &Tensor, b: &Tensor, bias: Option<&Tensor>, dtype: DType) -> Result<Tensor> {
        Matmul { unit: self.unit, ..self.dense.with_bias(bias) }.run(a, b, dtype)
    }

    fn rule(&self, operands: [&TensorSpec; 2], bias: Option<&TensorSpec>, card: &mut Card<'_>) -> Result<()> {
        let types: OpTypes<'_> = **card;
        let product = Product::new(&types, operands, bias, self.settings);
        card.matrix_flops(product.flops(), self.settings.precision.fidelity);
        let last_steps = u64::from(bias.is_some()) + u64::from(self.dense.activation.is_some());
        card.vector_flops(last_steps * types.result().element_count() as u64);
        product.run(card)
    }
}

pub(in crate::ops) struct Sparse {
    pub a_is_sparse: bool,
    /// The count of nonzero entries in the sparsity tensor that the op promises.
    pub nonzero: Option<i64>,
}

impl Sparse {
    pub(in crate::ops) fn run(&self, a: &Tensor, b: &Tensor, sparsity: &Tensor, dtype: DType) -> Result<Tensor> {
        if let Some(promised) = self.nonzero {
            let found = sparsity.to_f32_vec()?.iter().filter(|&&entry| entry != 0.0).count();
            ensure!(
                promised == found as i64,
                "has an 'nnz' of {promised}, but the count of nonzero entries in 'sparsity' is {found}; a card would hang"
            );
        }
        sparse_matmul(a, b, sparsity, self.a_is_sparse, dtype)
    }

    /// Which products are made depends on the data, so only those that the op promises count.
    fn rule(&self, op: SparseMatmulOpAdaptor<'_, &TensorSpec>, card: &mut Card<'_>) -> Result<()> {
        let products = self.nonzero.unwrap_or(0).max(0) as u64;
        let factors = [products, op.a().dim(-2), op.b().dim(-2), op.b().dim(-1)];
        let fidelity = Precision::given(&card.compute_config().unwrap_or_default()).fidelity;
        card.matrix_flops(factors.into_iter().fold(2, u64::saturating_mul), fidelity);
        for operand in [op.a(), op.b()] {
            let matrices = operand.element_count() as u64 / (operand.dim(-2) * operand.dim(-1));
            card.touches(operand, operand.footprint().padded_bytes / matrices);
        }
        card.unchecked();
        Ok(())
    }
}
