//! Running a conversion.

use super::rewriter::Casts;
use super::target::Legality;
use super::{Conversion, ConversionRewriter, structural};
use crate::rewrite::Rewriter;
use crate::rewrite::journal::Culprit;
use crate::rewrite::passes::reconcile;
use crate::verify::type_list;
use crate::{Context, Diagnostic, Operation, SymbolTables, Value, ensure, types_of};

/// How often what an op became may be converted again. Patterns that get this far are going round in a circle.
const MAX_GENERATIONS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Partial,
    Full,
}

pub(super) fn convert(
    conversion: &Conversion,
    ctx: &mut Context,
    root: Operation,
    extent: Extent,
) -> Result<(), Diagnostic> {
    let mut driver = Driver { conversion, casts: Casts::default(), symbols: SymbolTables::new() };
    let mut pending: Vec<(Operation, usize)> = Vec::new();
    if conversion.goes_backwards {
        pending.extend(root.walk_post_order(ctx).map(|op| (op, 0)));
    } else {
        pending.extend(root.walk(ctx).map(|op| (op, 0)));
        pending.reverse();
    }
    pending.retain(|&(op, _)| op != root);

    while let Some((op, generation)) = pending.pop() {
        if op.is_erased(ctx) || driver.casts.contains(op) || driver.legality(ctx, op) == Legality::Legal {
            continue;
        }
        if generation == MAX_GENERATIONS {
            let message = format!("is still not legal after {generation} rewrites; patterns may be undoing each other");
            return Err(op.error(ctx, message));
        }
        if let Some(new) = driver.convert_op(ctx, op)? {
            pending.push((op, generation + 1));
            pending.extend(new.into_iter().rev().map(|new| (new, generation + 1)));
        }
    }
    driver.resolve_casts(ctx)?;
    driver.check(ctx, root, extent)
}

struct Driver<'a> {
    conversion: &'a Conversion,
    casts: Casts,
    symbols: SymbolTables,
}

impl Driver<'_> {
    fn is_structural(&self, ctx: &Context, op: Operation) -> bool {
        self.conversion.retyped.contains(&op.name(ctx))
            || (self.conversion.converts_signatures && structural::has_signature(ctx, op))
    }

    fn needs_retyping(&self, ctx: &Context, op: Operation) -> bool {
        self.is_structural(ctx, op) && structural::needs_retyping(ctx, &self.conversion.types, op)
    }

    fn legality(&self, ctx: &Context, op: Operation) -> Legality {
        match self.conversion.target.legality(ctx, op) {
            _ if self.needs_retyping(ctx, op) => Legality::Illegal,
            Legality::Unknown if self.is_structural(ctx, op) => Legality::Legal,
            declared => declared,
        }
    }

    /// Returns the ops that were built, if a pattern took `op`.
    fn convert_op(&mut self, ctx: &mut Context, op: Operation) -> Result<Option<Vec<Operation>>, Diagnostic> {
        for pattern in self.conversion.patterns.matching(op.name(ctx)) {
            let new = self.attempt(ctx, op, |rewriter| {
                let operands = converted_operands(rewriter, op);
                pattern(op, &operands, rewriter)
            })?;
            if new.is_some() {
                return Ok(new);
            }
        }
        if !self.needs_retyping(ctx, op) {
            return Ok(None);
        }
        self.attempt(ctx, op, |rewriter| Ok(rewriter.retype(op)))
    }

    fn attempt(
        &mut self,
        ctx: &mut Context,
        op: Operation,
        step: impl FnOnce(&mut ConversionRewriter<'_>) -> Result<bool, Diagnostic>,
    ) -> Result<Option<Vec<Operation>>, Diagnostic> {
        let first_op = ctx.ir.op_count();
        let culprit = Culprit::of(ctx, op);
        let mut rewriter = Rewriter::before(ctx, op);
        std::mem::swap(&mut rewriter.symbols, &mut self.symbols);
        let mut rewriter = ConversionRewriter { rewriter, types: &self.conversion.types, casts: &mut self.casts };
        let outcome = step(&mut rewriter);
        self.symbols = rewriter.rewriter.symbols;
        let new = culprit.keep_new_ops(ctx, first_op, outcome)?;
        for &op in new.iter().flatten() {
            self.symbols.note_new(ctx, op);
        }
        Ok(new)
    }

    /// Removes the casts that cancel, and offers the others to the materializers.
    fn resolve_casts(&mut self, ctx: &mut Context) -> Result<(), Diagnostic> {
        let mut casts = std::mem::take(&mut self.casts.in_order);
        casts.retain(|cast| !cast.is_erased(ctx));
        reconcile(ctx, &casts);
        casts.retain(|cast| !cast.is_erased(ctx));
        for cast in casts {
            let inputs = cast.operands(ctx).to_vec();
            let types = types_of(ctx, cast.results(ctx));
            self.attempt(ctx, cast, |rewriter| {
                let Some(values) = rewriter.types().materialize(rewriter, &inputs, &types) else { return Ok(false) };
                let ctx = rewriter.ctx();
                let built = types_of(ctx, &values);
                ensure!(
                    built == types,
                    "was materialized as {}, not {}",
                    type_list(ctx, &built),
                    type_list(ctx, &types)
                );
                Ok(rewriter.replace(cast, values))
            })?;
        }
        Ok(())
    }

    fn check(&self, ctx: &Context, root: Operation, extent: Extent) -> Result<(), Diagnostic> {
        let is_refused = |&op: &Operation| match self.legality(ctx, op) {
            Legality::Legal => false,
            Legality::Illegal => true,
            Legality::Unknown => extent == Extent::Full,
        };
        // A cast is left because of an op beside it, which says more if it is refused too.
        let refused = root.walk(ctx).skip(1).filter(is_refused).min_by_key(|&op| self.casts.contains(op));
        let Some(op) = refused else { return Ok(()) };
        let message = if self.casts.contains(op) {
            let from = type_list(ctx, &types_of(ctx, op.operands(ctx)));
            let to = type_list(ctx, &types_of(ctx, op.results(ctx)));
            format!("from {from} to {to} is left between converted code and other code, and no materializer builds it")
        } else if self.conversion.patterns.matching(op.name(ctx)).is_empty() {
            "is not legal after the conversion, which has no pattern for it".to_owned()
        } else {
            "is not legal after the conversion, since no pattern for it applies".to_owned()
        };
        Err(op.error(ctx, message))
    }
}

fn converted_operands(rewriter: &mut ConversionRewriter<'_>, op: Operation) -> Vec<Value> {
    let mut operands = op.operands(rewriter.ctx()).to_vec();
    for operand in &mut operands {
        if rewriter.converted_type(*operand).is_some() {
            *operand = rewriter.converted(*operand)[0];
        }
    }
    operands
}
