//! Affine maps together with the values that they are applied to.

use ttnn_ir::builtin::{AffineExpr, AffineMap, AffineOp};
use ttnn_ir::prelude::*;

use super::{ApplyOp, is_valid_symbol};
use crate::arith::constant_integer;

/// `expr` with `leaf` applied to each dimension and symbol.
fn substituted(expr: &AffineExpr, leaf: &mut impl FnMut(&AffineExpr) -> AffineExpr) -> AffineExpr {
    match expr {
        AffineExpr::Dim(_) | AffineExpr::Symbol(_) => leaf(expr),
        AffineExpr::Constant(_) => expr.clone(),
        AffineExpr::Binary(binary) => {
            let lhs = substituted(binary.lhs(), leaf);
            AffineExpr::binary(binary.op(), lhs, substituted(binary.rhs(), leaf))
        }
    }
}

fn size(expr: &AffineExpr) -> usize {
    match expr {
        AffineExpr::Binary(binary) => 1 + size(binary.lhs()) + size(binary.rhs()),
        _ => 1,
    }
}

/// Whether it divides by a number that is not positive, which is undefined.
fn has_bad_divisor(expr: &AffineExpr) -> bool {
    let AffineExpr::Binary(binary) = expr else { return false };
    let divides = !matches!(binary.op(), AffineOp::Add | AffineOp::Mul);
    (divides && binary.rhs().as_constant().is_some_and(|divisor| divisor <= 0))
        || has_bad_divisor(binary.lhs())
        || has_bad_divisor(binary.rhs())
}

/// The value that a dimension or a symbol of `map` stands for, and whether it is a symbol.
fn operand_of(leaf: &AffineExpr, map: &AffineMap, values: &[Value]) -> (Value, bool) {
    match *leaf {
        AffineExpr::Dim(position) => (values[position as usize], false),
        AffineExpr::Symbol(position) => (values[(map.num_dims() + position) as usize], true),
        _ => unreachable!("only dimensions and symbols stand for values"),
    }
}

/// Gives each value one dimension or symbol, in the order in which they come.
#[derive(Default)]
pub(super) struct Inputs {
    dims: Vec<Value>,
    symbols: Vec<Value>,
}

impl Inputs {
    pub(super) fn add(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.iter().position(|&known| known == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        });
        if is_symbol { AffineExpr::Symbol(position as u32) } else { AffineExpr::Dim(position as u32) }
    }

    /// The results of `map` on `values`, in terms of these inputs. Each of `values` is added, whether it is used or not.
    pub(super) fn adopt(&mut self, map: &AffineMap, values: &[Value]) -> Vec<AffineExpr> {
        for (position, &value) in values.iter().enumerate() {
            self.add(value, position >= map.num_dims() as usize);
        }
        let mut leaf = |leaf: &AffineExpr| {
            let (value, is_symbol) = operand_of(leaf, map, values);
            self.add(value, is_symbol)
        };
        map.results().iter().map(|result| substituted(result, &mut leaf)).collect()
    }

    pub(super) fn finish(self, results: Vec<AffineExpr>) -> (AffineMap, Vec<Value>) {
        (AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results), [self.dims, self.symbols].concat())
    }
}

/// The results of `map`, if `values` are all constants.
pub(super) fn evaluated(ctx: &Context, map: &AffineMap, values: &[Value]) -> Option<Vec<i64>> {
    let numbers: Vec<_> = values.iter().map(|&value| constant_integer(ctx, value)).collect::<Option<_>>()?;
    let (dims, symbols) = numbers.split_at_checked(map.num_dims() as usize)?;
    map.evaluate(dims, symbols)
}

/// `map` of `user` on `values`, with constants and the functions of `affine.apply` moved into it, and with each value that
/// it needs once. `None` if that gains nothing.
pub(super) fn composed(
    ctx: &Context,
    user: Operation,
    map: &AffineMap,
    values: &[Value],
) -> Option<(AffineMap, Vec<Value>)> {
    // A chain of ops that each use a value twice would double the expression at every step.
    const LARGEST: usize = 64;
    let mut inputs = Inputs::default();
    let mut has_absorbed = false;
    let mut leaf = |leaf: &AffineExpr| {
        let (value, is_symbol) = operand_of(leaf, map, values);
        if let Some(number) = constant_integer(ctx, value).filter(|&number| number != i64::MIN) {
            has_absorbed = true;
            return AffineExpr::Constant(number);
        }
        // What a symbol is made of becomes symbols, which it must be fit for.
        let fits =
            |apply: &ApplyOp| !is_symbol || apply.operands(ctx).iter().all(|&value| is_valid_symbol(ctx, user, value));
        let Some(apply) = value.defined_by::<ApplyOp>(ctx).filter(fits) else { return inputs.add(value, is_symbol) };
        has_absorbed = true;
        substituted(&apply.map(ctx).results()[0], &mut |inner| {
            let (value, is_inner_symbol) = operand_of(inner, apply.map(ctx), apply.operands(ctx));
            inputs.add(value, is_symbol || is_inner_symbol)
        })
    };
    let results: Vec<_> = map.results().iter().map(|result| substituted(result, &mut leaf)).collect();
    if results.iter().any(|result| size(result) > LARGEST || has_bad_divisor(result)) {
        return None;
    }
    let (map, needed) = inputs.finish(results);
    (has_absorbed || needed.len() < values.len()).then_some((map, needed))
}
