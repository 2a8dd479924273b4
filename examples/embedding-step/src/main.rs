//! One data-parallel step of training a table of position embeddings, from the five ops of early 2025.
//!
//! Each of four chips has the gradient of its own sequence. It damps the negative entries, adds the rows up by their
//! positions, and passes that share on to the next chip. All chips get the sum of the shares.

use std::error::Error;

use ttnn_ir::builtin::{I64ElementsAttr, ModuleOp};
use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::func::{FuncOp, ReturnOp};
use ttnn_ir::prelude::*;
use ttnn_ops::ttcore::{DataType, ReduceType};
use ttnn_ops::ttnn::{
    BufferType, DeviceType, EmptyOp, GetDeviceOp, Layout, MeshShape, Shape, tensor_type, tensor_type_in,
};
use ttnn_ops::v2025::{AllReduceOp, ArangeOp, CollectivePermuteOp, EmbeddingBackwardOp, LeakyReluOp, V2025};
use ttnn_runtime::{DType, MeshTensor, Planner, Tensor};

const CHIPS: usize = 4;
const TOKENS: usize = 32;
const WIDTH: usize = 32;
/// Token `i` has position `i * STRIDE`.
const STRIDE: usize = 2;
const POSITIONS: usize = TOKENS * STRIDE;
const DAMPING: f32 = 0.25;

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<V2025>();
    ctx
}

fn build(ctx: &mut Context) -> ModuleOp {
    let [chips, tokens, width, positions] = [CHIPS, TOKENS, WIDTH, POSITIONS].map(|extent| extent as i64);
    let table_shape = Shape { shape: vec![positions, width] };
    let rows_shape = Shape { shape: vec![1, 1, tokens, width] };
    let table = tensor_type(ctx, &table_shape.shape, DataType::F32);
    let rows = tensor_type(ctx, &rows_shape.shape, DataType::F32);
    let indices = tensor_type_in(ctx, &[1, 1, 1, tokens], DataType::U32, Layout::RowMajor, BufferType::Dram);
    let ring: Vec<i64> = (0..chips).flat_map(|chip| [chip, (chip + 1) % chips]).collect();
    let ring = I64ElementsAttr::new(ctx, &[chips, 2], &ring);
    let device_type = DeviceType::new(ctx);

    let module = ModuleOp::new(ctx, Location::unknown(ctx));
    let mut b = Builder::at_end(ctx, module.body(ctx));
    let (_, body) = FuncOp::build_with_entry(&mut b, "step", &[table.into(), rows.into()], &[table.into(); 2]);
    let weight = body.arguments(b.ctx())[0];
    let gradient = body.arguments(b.ctx())[1];
    let mut b = b.inside(body);

    let device = GetDeviceOp::builder().mesh_shape(&MeshShape { y: 1, x: chips }).device(device_type).build(&mut b);
    let indices =
        ArangeOp::builder().start(0).end(positions).step(STRIDE as i64).device(device).result(indices).build(&mut b);
    let room = EmptyOp::build(&mut b, rows, device, &rows_shape).result(b.ctx());
    let damped = LeakyReluOp::build_unary(&mut b, gradient, room, DAMPING).results(b.ctx())[0];
    let room = EmptyOp::build(&mut b, table, device, &table_shape);
    let share = EmbeddingBackwardOp::build(&mut b, table, indices, weight, damped, room);
    let sum = AllReduceOp::build(&mut b, table, share, device, 0, CHIPS as i32, ReduceType::Sum);
    let neighbours = CollectivePermuteOp::build(&mut b, table, share, device, ring);
    ReturnOp::builder().operands([sum.result(b.ctx()), neighbours.result(b.ctx())]).build(&mut b);
    module
}

/// Small whole numbers, so that every sum is exact.
fn gradient(chip: usize) -> Vec<f32> {
    (0..TOKENS * WIDTH).map(|index| ((index * 7 + chip * 3) % 17) as f32 - 8.0).collect()
}

/// What one chip adds to the table's gradient, by a plain loop.
fn share(chip: usize) -> Vec<f32> {
    let mut table = vec![0.0; POSITIONS * WIDTH];
    for (index, value) in gradient(chip).into_iter().enumerate() {
        let token = index / WIDTH;
        let column = index % WIDTH;
        table[token * STRIDE * WIDTH + column] += if value > 0.0 { value } else { DAMPING * value };
    }
    table
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut ctx = context();
    let module = build(&mut ctx).operation();
    module.verify(&ctx)?;
    let bytes = bytecode::write(&ctx, module, &WriteOptions::new())?;
    println!("wrote {} bytes of MLIR bytecode", bytes.len());

    let mut ctx = context();
    let module = bytecode::read(&mut ctx, &bytes, &ReadOptions::new("step.mlirbc"))?;
    let mut plan = Planner::new(&ctx, module).plan()?;
    let weight = Tensor::zeros(DType::F32, &[POSITIONS, WIDTH])?;
    let gradients = (0..CHIPS).map(|chip| Tensor::from_slice(&[1, 1, TOKENS, WIDTH], &gradient(chip)));
    let gradients = MeshTensor::from_shards(gradients.collect::<Result<Vec<_>, _>>()?)?;
    let results = plan.run(&mut [weight.into(), gradients])?;

    let shares: Vec<_> = (0..CHIPS).map(share).collect();
    let sum: Vec<f32> = (0..POSITIONS * WIDTH).map(|index| shares.iter().map(|share| share[index]).sum()).collect();
    for chip in 0..CHIPS {
        let values = |result: usize| results[result].shard(chip).expect("every chip has a shard").to_f32_vec();
        assert_eq!(values(0)?, sum, "the sum on chip {chip}");
        assert_eq!(values(1)?, shares[(chip + CHIPS - 1) % CHIPS], "the neighbour's share on chip {chip}");
    }
    let sent: u64 = plan.profile().links().iter().map(|link| link.bytes).sum();
    println!("ran it on a {} mesh, with {sent} bytes on the links: all chips agree with a plain loop", plan.mesh());
    Ok(())
}

#[test]
fn the_mesh_agrees_with_a_plain_loop() {
    main().unwrap();
}
