//! Runs programs in Tenstorrent's TTNN dialect on an emulated mesh of chips.
//!
//! A [`Planner`] turns a module into a [`Plan`], which runs on [`MeshTensor`]s and keeps a [`Profile`] of the memory
//! and the links that a card would have used. [`Kernels`] says what each op computes, and takes kernels of your own.
//! Large ops use the threads of the current `rayon` pool, whose size changes no result.
//!
//! ```
//! use ttnn_ir::Context;
//! use ttnn_ir::text::{ParseOptions, parse};
//! use ttnn_runtime::{MeshTensor, Planner, Tensor};
//!
//! let source = r#"
//!     #layout = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x2xf32, #ttnn.buffer_type<dram>>, <interleaved>>
//!     !row = tensor<1x2xf32, #layout>
//!     module attributes {ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>} {
//!       func.func @main(%x: !row) -> !row {
//!         %sum = "ttnn.all_reduce"(%x) <{cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>}> : (!row) -> !row
//!         return %sum : !row
//!       }
//!     }"#;
//! let mut ctx = Context::new();
//! ctx.register::<ttnn_ops::ttnn::Ttnn>();
//! let module = parse(&mut ctx, source, &ParseOptions::new("sum.mlir"))?.module;
//!
//! let mut plan = Planner::new(&ctx, module).plan()?;
//! let shards = [Tensor::from_slice(&[1, 2], &[1f32, 2.])?, Tensor::from_slice(&[1, 2], &[10f32, 20.])?];
//! let results = plan.run(&mut [MeshTensor::from_shards(shards)?])?;
//!
//! assert_eq!(results[0].shard(1).unwrap().to_f32_vec()?, [11., 22.]);
//! assert_eq!(plan.profile().links()[0].bytes, 8);
//! # Ok::<(), ttnn_runtime::Error>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "cli")]
pub mod cli;
mod divergence;
mod driver;
mod error;
mod execute;
mod host;
mod lower;
mod mesh;
mod model;
mod ops;
#[cfg(feature = "report")]
mod report;
mod target;
mod verdict;

pub use divergence::{Cause, Divergence, OpSite, Pairing, Suspect};
pub use driver::{
    Arguments, Budget, Expectation, Extract, Inputs, Limits, LoadedProgram, Loader, Outputs, Pair, Plan, Planner, Port,
    Revision, Selector, Session, Stage, Stop, SystemSource, Watch,
};
pub use execute::{BufferRecord, Event, Failure, Hook, Interrupt, Peak, Profile, Purpose, StepRecord};
pub use host::CpuProgram;
pub use mesh::{LinkShare, LinkTraffic, MeshTensor};
pub use model::{
    Arithmetic, Card, Cost, KernelBuilder, KernelFn, KernelOutput, Kernels, OpTypes, Registered, Run, ShardRun,
    Temporary,
};
#[cfg(feature = "report")]
pub use report::Report;
pub use target::memory::{Footprint, MemoryKind};
pub use target::{Chip, Mesh, MeshAxis, ShardKind, Sharding, System, TILE, TensorSpec, tile_bytes};
pub use ttnn_tensor::files::Stack;
pub use ttnn_tensor::tensor::Loan;
pub use ttnn_tensor::{Comparison, DType, Element, Error, ErrorKind, HugePages, Result, Tensor, TensorFile};
pub use verdict::{TensorVerdict, Verdict};
