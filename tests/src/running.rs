//! Running programs that are written in [`shorthand`](crate::shorthand).

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{Context, Dialect, Operation};
use ttnn_runtime::{DType, MeshTensor, Plan, Planner, Result, Tensor};

use crate::shorthand::mlir;

/// A context with the dialect `D` and those that it depends on.
pub fn context<D: Dialect>() -> Context {
    let mut ctx = Context::new();
    ctx.register::<D>();
    ctx
}

/// A parsed program, whose file is called `test.mlir`.
pub struct Program {
    /// The context that holds it.
    pub ctx: Context,
    /// Its outermost op.
    pub module: Operation,
}

/// The values of a tensor: one list for each chip, or one for all.
pub type Shards<'a> = &'a [&'a [f32]];

impl Program {
    /// Reads `text` in today's dialect.
    pub fn new(mesh: &str, text: &str) -> Self {
        Self::read(context::<ttnn_ops::ttnn::Ttnn>(), mesh, text).unwrap()
    }

    /// Reads `text` with the five ops of early 2025.
    pub fn v2025(mesh: &str, text: &str) -> Self {
        Self::read(context::<ttnn_ops::v2025::V2025>(), mesh, text).unwrap()
    }

    /// Reads and verifies `text` with the dialects of `ctx`.
    pub fn read(mut ctx: Context, mesh: &str, text: &str) -> Result<Self> {
        let module = parse(&mut ctx, &mlir(mesh, text), &ParseOptions::new("test.mlir"))?.module;
        Ok(Self { ctx, module })
    }

    /// A planner with the default options.
    pub fn planner<'o>(&self) -> Planner<'_, 'o> {
        Planner::new(&self.ctx, self.module)
    }

    /// Runs it once, and gives the values of each result on each chip.
    pub fn run(&self, arguments: &[Shards<'_>]) -> Result<Vec<Vec<Vec<f32>>>> {
        run(&mut self.planner().plan()?, arguments)
    }

    /// Its dry run, with every step recorded.
    pub fn dry_run(&self) -> Result<Plan<'_>> {
        let mut plan = self.planner().dry_run(true).record(true).plan()?;
        plan.run(&mut [])?;
        Ok(plan)
    }
}

/// Runs `plan` once, and gives the values of each result on each chip.
pub fn run(plan: &mut Plan<'_>, values: &[Shards<'_>]) -> Result<Vec<Vec<Vec<f32>>>> {
    let results = plan.run(&mut arguments(plan, values))?;
    Ok(results.iter().map(|result| shards(result, plan.mesh().chips())).collect())
}

/// Arguments for `plan`. A list of one value fills its tensor.
pub fn arguments(plan: &Plan<'_>, values: &[Shards<'_>]) -> Vec<MeshTensor> {
    let argument = |shape: &[usize], dtype: DType, shards: Shards<'_>| {
        let shard = |values: &&[f32]| match values {
            [value] => Tensor::from_f32(dtype, shape, &vec![*value; shape.iter().product()]).unwrap(),
            _ => Tensor::from_f32(dtype, shape, values).unwrap(),
        };
        match shards {
            [replica] => shard(replica).into(),
            _ => MeshTensor::from_shards(shards.iter().map(shard)).unwrap(),
        }
    };
    plan.arguments()
        .iter()
        .zip(values)
        .map(|(port, shards)| argument(port.spec().shape(), port.spec().dtype(), shards))
        .collect()
}

/// The values of `tensor` on each of the first `chips` chips.
pub fn shards(tensor: &MeshTensor, chips: usize) -> Vec<Vec<f32>> {
    (0..chips).map(|chip| tensor.shard(chip).unwrap().to_f32_vec().unwrap()).collect()
}

/// Checks that `outcome` is an error whose text has each of `parts`.
#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, parts: &[&str]) {
    let text = outcome.err().expect("an error").to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
