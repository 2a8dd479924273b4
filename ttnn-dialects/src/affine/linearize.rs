//! Between one index and the digits that it has in a mixed radix.
//!
//! The basis has the radix of each digit, the most significant first. That of the first digit does not affect the
//! result, and may be left out.

use ttnn_ir::builtin::{DYNAMIC, DenseI64ArrayAttr, IndexType, UnitAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::directives::{parse_parenthesized_index_list, print_parenthesized_index_list};

use crate::arith::constant_integer;
use crate::indexing::{Bound, index_constant, merge, numbers, verify_dynamic, with_constants};

/// The digits of `linear_index`.
#[derive(OpDef)]
#[ttnn_op(name = "affine.delinearize_index", traits(Pure))]
#[ttnn_op(
    format = "$linear_index `into` custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)"
)]
pub struct DelinearizeIndex {
    pub linear_index: Operand<IndexType>,
    pub dynamic_basis: Vec<Operand<IndexType>>,
    pub static_basis: DenseI64ArrayAttr,
    pub multi_index: Vec<OpResult<IndexType>>,
}

/// The index whose digits are `multi_index`.
#[derive(OpDef)]
#[ttnn_op(name = "affine.linearize_index", traits(Pure))]
#[ttnn_op(format = "(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` \
                    custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)")]
pub struct LinearizeIndex {
    pub multi_index: Vec<Operand<IndexType>>,
    pub dynamic_basis: Vec<Operand<IndexType>>,
    pub static_basis: DenseI64ArrayAttr,
    /// The promise that each digit is at least 0 and below its radix.
    #[ttnn_op(property)]
    pub disjoint: Option<UnitAttr>,
    pub linear_index: OpResult<IndexType>,
}

fn verify_basis(digits: usize, values: &[Value], radices: &[i64]) -> Result<(), Diagnostic> {
    let count = radices.len();
    ensure!(
        digits == count || digits == count + 1,
        "has {digits} indices, so its basis needs as many entries or one fewer, but has {count}"
    );
    verify_dynamic("entries in its basis", values, radices)
}

/// The radix of each of `digits` but the first.
fn inner_basis(digits: usize, values: &[Value], radices: &[i64]) -> Vec<Bound> {
    merge(values, radices).split_off((radices.len() + 1).saturating_sub(digits).min(radices.len()))
}

impl DelinearizeIndexOp {
    /// The radix of each result but the first.
    pub fn inner_basis(self, ctx: &Context) -> Vec<Bound> {
        inner_basis(self.multi_index(ctx).len(), self.dynamic_basis(ctx), self.static_basis(ctx))
    }
}

impl LinearizeIndexOp {
    /// The radix of each index but the first.
    pub fn inner_basis(self, ctx: &Context) -> Vec<Bound> {
        inner_basis(self.multi_index(ctx).len(), self.dynamic_basis(ctx), self.static_basis(ctx))
    }
}

impl Verify for DelinearizeIndexOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_basis(self.multi_index(ctx).len(), self.dynamic_basis(ctx), self.static_basis(ctx))?;
        ensure!(
            self.static_basis(ctx).iter().all(|&radix| radix > 0 || radix == DYNAMIC),
            "needs a basis of positive numbers"
        );
        Ok(())
    }
}

impl Verify for LinearizeIndexOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_basis(self.multi_index(ctx).len(), self.dynamic_basis(ctx), self.static_basis(ctx))
    }
}

/// The radices, if all are positive constants.
fn constant_radices(ctx: &Context, basis: &[Bound]) -> Option<Vec<i64>> {
    let radices = numbers(&with_constants(ctx, basis));
    radices.iter().all(|&radix| radix > 0).then_some(radices)
}

impl Fold for DelinearizeIndexOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let index = *self.linear_index(ctx);
        let basis = self.inner_basis(ctx);
        match self.multi_index(ctx).len() {
            0 => return None,
            1 => return Some(Folded::Value(index)),
            _ => {}
        }
        if let Some(linearize) = index.defined_by::<LinearizeIndexOp>(ctx)
            && linearize.disjoint(ctx)
            && linearize.inner_basis(ctx) == basis
        {
            return Some(Folded::Each(linearize.multi_index(ctx).iter().copied().map(Folded::Value).collect()));
        }
        let mut rest = constant_integer(ctx, index)?;
        let mut digits = Vec::new();
        for radix in constant_radices(ctx, &basis)?.into_iter().rev() {
            digits.push(rest.rem_euclid(radix));
            rest = rest.div_euclid(radix);
        }
        digits.push(rest);
        Some(Folded::Each(digits.into_iter().rev().map(|digit| index_constant(ctx, digit)).collect()))
    }
}

impl Fold for LinearizeIndexOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let digits = self.multi_index(ctx);
        let basis = self.inner_basis(ctx);
        let Some((&first, rest)) = digits.split_first() else { return Some(index_constant(ctx, 0)) };
        if rest.is_empty() {
            return Some(Folded::Value(first));
        }
        if let Some(delinearize) = first.defined_by::<DelinearizeIndexOp>(ctx)
            && delinearize.multi_index(ctx) == digits
            && delinearize.inner_basis(ctx) == basis
        {
            return Some(Folded::Value(*delinearize.linear_index(ctx)));
        }
        let mut index = constant_integer(ctx, first)?;
        for (&digit, radix) in rest.iter().zip(constant_radices(ctx, &basis)?) {
            index = index.checked_mul(radix)?.checked_add(constant_integer(ctx, digit)?)?;
        }
        Some(index_constant(ctx, index))
    }
}
