//! From tensors to buffers and loops, as a dialect conversion.

use ttnn_dialects::{affine, arith, memref};
use ttnn_ir::builtin::{AffineExpr, AffineMap, F64Attr, FunctionType, IndexType, MemRefType, RankedTensorType};
use ttnn_ir::constraints::F64Type;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionRewriter, ConversionTarget, TypeConverter};
use ttnn_ir::{InsertionPoint, func};

use crate::dialect::{AddOp, ConstantOp, FuncOp, MatmulOp, MulOp, PrintOp, ReshapeOp, ReturnOp, TransposeOp};
use crate::shapes::shape_of;

/// Functions of MLIR's runner library.
const PRINT_NUMBER: &str = "printF64";
const PRINT_COMMA: &str = "printComma";
const PRINT_NEWLINE: &str = "printNewline";

/// Lowers a module whose calls are inlined and whose shapes are known.
///
/// # Errors
/// At the first op of which that is not true.
pub fn lower(ctx: &mut Context, module: Operation) -> Result<(), Diagnostic> {
    for op in module.walk(ctx) {
        if op.operands(ctx).iter().chain(op.results(ctx)).any(|&value| shape_of(ctx, value).is_none()) {
            return Err(op.error(ctx, "has a tensor of unknown shape; run --infer-shapes first"));
        }
    }
    let buffers =
        TypeConverter::new().rule(|ctx, tensor: RankedTensorType, _| Some(buffer_type(ctx, tensor.shape(ctx))));
    Conversion::new(ConversionTarget::new().illegal_dialect("toy"))
        .types(buffers)
        .pattern(function)
        .pattern(leave)
        .pattern(constant)
        .pattern(|op: AddOp, operands, rewriter| elementwise(op.into(), operands, rewriter, add))
        .pattern(|op: MulOp, operands, rewriter| elementwise(op.into(), operands, rewriter, multiply))
        .pattern(matmul)
        .pattern(transpose)
        .pattern(reshape)
        .pattern(print)
        .apply_partial(ctx, module)?;
    declare_printers(ctx, module);
    Ok(())
}

fn f64_type(ctx: &Context) -> Type {
    F64Type::new(ctx).into()
}

fn buffer_type(ctx: &Context, shape: &[i64]) -> MemRefType {
    MemRefType::new(ctx, shape, f64_type(ctx), None, None)
}

fn shape(ctx: &Context, buffer: Value) -> Vec<i64> {
    buffer.ty(ctx).cast::<MemRefType>(ctx).expect("every tensor has become a buffer").shape(ctx).to_vec()
}

fn number(b: &mut Builder<'_>, value: f64) -> Value {
    let ty = f64_type(b.ctx());
    let attr = F64Attr::get(b.ctx(), value);
    arith::ConstantOp::build(b, ty, attr.into()).result(b.ctx()).into()
}

fn add(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let ty = f64_type(b.ctx());
    arith::AddFOp::build(b, ty, lhs, rhs).result(b.ctx()).into()
}

fn multiply(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let ty = f64_type(b.ctx());
    arith::MulFOp::build(b, ty, lhs, rhs).result(b.ctx()).into()
}

/// The element of `buffer` that `map` gives for `indices`.
fn load_at(b: &mut Builder<'_>, buffer: Value, map: &AffineMap, indices: &[Value]) -> Value {
    let ty = f64_type(b.ctx());
    affine::LoadOp::builder().memref(buffer).indices(indices).map(map).result(ty).build(b).result(b.ctx()).into()
}

fn load(b: &mut Builder<'_>, buffer: Value, indices: &[Value]) -> Value {
    load_at(b, buffer, &AffineMap::identity(indices.len() as u32), indices)
}

fn store(b: &mut Builder<'_>, value: Value, buffer: Value, indices: &[Value]) {
    let map = AffineMap::identity(indices.len() as u32);
    affine::StoreOp::builder().value(value).memref(buffer).indices(indices).map(&map).build(b);
}

fn counted_loop(b: &mut Builder<'_>, start: i64, end: i64, body: impl FnOnce(&mut Builder<'_>, Value)) {
    let [lower, upper] = [start, end].map(|bound| AffineMap::new(0, 0, [bound.into()]));
    let index = IndexType::new(b.ctx());
    let body = b.region([index], |b, arguments| body(b, arguments[0]));
    affine::ForOp::builder().lower_bound_map(&lower).upper_bound_map(&upper).step(1).body(body).build(b);
}

type Body<'a> = &'a dyn Fn(&mut Builder<'_>, &[Value]);

/// Builds `body` for each index of `shape`, after the `outer` ones.
fn loop_nest(b: &mut Builder<'_>, shape: &[i64], outer: &[Value], body: Body<'_>) {
    match shape.split_first() {
        None => body(b, outer),
        Some((&size, inner)) => {
            counted_loop(b, 0, size, |b, index| loop_nest(b, inner, &[outer, &[index]].concat(), body))
        }
    }
}

/// A buffer for the result of `op`, which lives until its function returns.
fn allocate(rewriter: &mut ConversionRewriter<'_>, op: Operation) -> Value {
    let ctx = rewriter.ctx();
    let ty = buffer_type(ctx, shape_of(ctx, op.results(ctx)[0]).expect("shapes were checked"));
    let end = op.block(ctx).and_then(|block| block.last_op(ctx)).expect("a function ends in a return");
    let buffer = memref::AllocOp::builder().memref(ty).build(rewriter).memref(rewriter.ctx()).into();
    memref::DeallocOp::build(&mut rewriter.at(InsertionPoint::Before(end)), buffer);
    buffer
}

/// Replaces `op` with a buffer whose elements `element` computes from their indices.
fn fill(
    rewriter: &mut ConversionRewriter<'_>,
    op: Operation,
    element: impl Fn(&mut Builder<'_>, &[Value]) -> Value,
) -> bool {
    let buffer = allocate(rewriter, op);
    let shape = shape(rewriter.ctx(), buffer);
    loop_nest(rewriter, &shape, &[], &|b, indices| {
        let value = element(b, indices);
        store(b, value, buffer, indices);
    });
    rewriter.replace(op, [buffer])
}

/// Only a function that takes and gives nothing is left once calls are inlined.
fn function(op: FuncOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let ty = FunctionType::new(ctx, &[], &[]);
    if op.function_type(ctx) != ty {
        return false;
    }
    let header = func::FuncOp::builder().sym_name(op.sym_name(ctx)).function_type(ty);
    let body = op.body(ctx);
    let body = rewriter.take_region(body);
    header.body(body).build(rewriter);
    rewriter.erase(op);
    true
}

fn leave(op: ReturnOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    func::ReturnOp::builder().build(rewriter);
    rewriter.erase(op);
    true
}

/// The index along each axis of `shape`, for the row-major `position`.
fn indices_at(position: &AffineExpr, shape: &[i64]) -> Vec<AffineExpr> {
    let along = |axis: usize| {
        let stride: i64 = shape[axis + 1..].iter().product();
        position.clone().floor_div(stride.max(1)) % shape[axis].max(1)
    };
    (0..shape.len()).map(along).collect()
}

fn constant(op: ConstantOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let numbers: Vec<f64> = op.value(ctx).floats(ctx).into_iter().flatten().collect();
    let buffer = allocate(rewriter, op.into());
    let shape = shape(rewriter.ctx(), buffer);
    for (position, value) in (0..).zip(numbers) {
        let map = AffineMap::new(0, 0, indices_at(&AffineExpr::Constant(position), &shape));
        let value = number(rewriter, value);
        affine::StoreOp::builder().value(value).memref(buffer).map(&map).build(rewriter);
    }
    rewriter.replace(op, [buffer])
}

fn elementwise(
    op: Operation,
    operands: &[Value],
    rewriter: &mut ConversionRewriter<'_>,
    combine: fn(&mut Builder<'_>, Value, Value) -> Value,
) -> bool {
    fill(rewriter, op, |b, indices| {
        // A lone number takes no indices.
        let [lhs, rhs] = [operands[0], operands[1]].map(|buffer| {
            let rank = shape(b.ctx(), buffer).len();
            load(b, buffer, &indices[..rank])
        });
        combine(b, lhs, rhs)
    })
}

fn matmul(op: MatmulOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let product = allocate(rewriter, op.into());
    let inner = shape(rewriter.ctx(), operands[0])[1];
    let shape = shape(rewriter.ctx(), product);
    loop_nest(rewriter, &shape, &[], &|b, indices| {
        let zero = number(b, 0.0);
        store(b, zero, product, indices);
        counted_loop(b, 0, inner, |b, along| {
            let lhs = load(b, operands[0], &[indices[0], along]);
            let rhs = load(b, operands[1], &[along, indices[1]]);
            let term = multiply(b, lhs, rhs);
            let so_far = load(b, product, indices);
            let sum = add(b, so_far, term);
            store(b, sum, product, indices);
        });
    });
    rewriter.replace(op, [product])
}

fn transpose(op: TransposeOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    fill(rewriter, op.into(), |b, indices| {
        let reversed: Vec<Value> = indices.iter().rev().copied().collect();
        load(b, operands[0], &reversed)
    })
}

fn reshape(op: ReshapeOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let to = op.result(ctx).ty(ctx).shape(ctx);
    let mut position = AffineExpr::Constant(0);
    for (axis, &size) in (0..).zip(to) {
        position = position * size + AffineExpr::Dim(axis);
    }
    let map = AffineMap::new(to.len() as u32, 0, indices_at(&position, &shape(ctx, operands[0])));
    fill(rewriter, op.into(), |b, indices| load_at(b, operands[0], &map, indices))
}

fn call(b: &mut Builder<'_>, name: &str, arguments: &[Value]) {
    func::CallOp::builder().callee(name).operands(arguments).build(b);
}

fn print(op: PrintOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let buffer = operands[0];
    let shape = shape(rewriter.ctx(), buffer);
    let (&width, rows) = shape.split_last().unwrap_or((&1, &[]));
    let show = |b: &mut Builder<'_>, row: &[Value], column: Value| {
        let value = load(b, buffer, &[row, &[column]].concat()[..shape.len()]);
        call(b, PRINT_NUMBER, &[value]);
    };
    loop_nest(rewriter, rows, &[], &|b, row| {
        counted_loop(b, 0, width.min(1), |b, column| show(b, row, column));
        counted_loop(b, 1, width, |b, column| {
            call(b, PRINT_COMMA, &[]);
            show(b, row, column);
        });
        call(b, PRINT_NEWLINE, &[]);
    });
    rewriter.erase(op);
    true
}

fn declare_printers(ctx: &mut Context, module: Operation) {
    let Some(block) = module.regions(ctx)[0].entry_block(ctx) else { return };
    let float = f64_type(ctx);
    for (name, inputs) in [(PRINT_NUMBER, &[float][..]), (PRINT_COMMA, &[]), (PRINT_NEWLINE, &[])] {
        let ty = FunctionType::new(ctx, inputs, &[]);
        let no_body = Region::new(ctx);
        let declaration = func::FuncOp::builder().sym_name(name).sym_visibility("private").function_type(ty);
        declaration.body(no_body).build(&mut Builder::at_end(ctx, block));
    }
}
