//! Which calls may be inlined.

use foldhash::{HashMap, HashSet};

use super::call_graph::recursive_functions;
use super::splice::returned_values;
use crate::analysis::{BufferAnalysis, is_graph};
use crate::interfaces::{CallLike, FunctionLike};
use crate::{Context, Effect, Operation, Region, SymbolTables, Value};

pub(super) struct Legality {
    recursive: HashSet<Operation>,
    buffers: BufferAnalysis,
    /// Whether a body may go into a region.
    fits: HashMap<(Region, Region), bool>,
}

impl Legality {
    pub(super) fn new(ctx: &Context, root: Operation, symbols: &mut SymbolTables) -> Self {
        Self {
            recursive: recursive_functions(ctx, root, symbols),
            buffers: BufferAnalysis::new(ctx, &[root]),
            fits: HashMap::default(),
        }
    }

    pub(super) fn allows(&mut self, ctx: &Context, call: &dyn CallLike, callee: Operation) -> bool {
        let op = call.as_operation();
        let Some(function) = callee.interface::<dyn FunctionLike>(ctx) else { return false };
        let Some(destination) = op.block(ctx).and_then(|block| block.region(ctx)) else { return false };
        let body = function.function_body(ctx);
        let Some(entry) = body.entry_block(ctx) else { return false };
        !self.recursive.contains(&callee)
            && op.successors(ctx).is_empty()
            && op.inliner(ctx).is_some_and(|inliner| inliner.allows_call(ctx, op, callee))
            && call.call_arguments(ctx).len() == entry.arguments(ctx).len()
            && function.signature(ctx).is_some_and(|signature| signature.results.len() == op.results(ctx).len())
            && *self.fits.entry((body, destination)).or_insert_with(|| fits(ctx, body, destination))
            && self.keeps_names_apart(ctx, call, body)
    }

    /// A call gives each argument and result a name of its own, which can be released on its own. Inlining makes one
    /// name of a buffer that is passed twice, returned twice, or passed and returned.
    fn keeps_names_apart(&mut self, ctx: &Context, call: &dyn CallLike, body: Region) -> bool {
        let op = call.as_operation();
        let parameters = body.blocks(ctx)[0].arguments(ctx);
        let mut names: HashMap<Value, Vec<Value>> = HashMap::default();
        let mut argument_of = HashMap::default();
        for (&argument, &parameter) in call.call_arguments(ctx).iter().zip(parameters) {
            names.entry(argument).or_default().push(parameter);
            argument_of.insert(parameter, argument);
        }
        for returned in body.blocks(ctx).iter().filter_map(|&block| returned_values(ctx, block)) {
            for (value, &result) in returned.iter().zip(op.results(ctx)) {
                match argument_of.get(value) {
                    Some(&argument) => names.entry(argument).or_default().extend([argument, result]),
                    None => names.entry(*value).or_default().push(result),
                }
            }
        }
        names.values().filter(|names| names.len() > 1).flatten().all(|&name| {
            !self.buffers.is_buffer(ctx, name) || name.users(ctx).all(|user| user == op || !may_free(ctx, user))
        })
    }
}

fn may_free(ctx: &Context, op: Operation) -> bool {
    op.effects(ctx).is_none_or(|effects| effects.iter().any(|on| on.effect == Effect::Free))
}

fn fits(ctx: &Context, body: Region, destination: Region) -> bool {
    let (Some(callee), Some(host)) = (body.parent_op(ctx), destination.parent_op(ctx)) else { return false };
    if !host.inliner(ctx).is_some_and(|inliner| inliner.allows_region(ctx, body, destination)) {
        return false;
    }
    let shares_symbols = callee.nearest_symbol_table(ctx) == host.nearest_symbol_table(ctx);
    let can_move = |op: Operation| {
        op.inliner(ctx).is_some_and(|inliner| inliner.allows_op(ctx, op, destination))
            && (shares_symbols || op.symbol_references(ctx).is_empty())
    };
    if !callee.walk(ctx).skip(1).all(can_move) {
        return false;
    }
    if body.only_block(ctx).is_some_and(|block| returned_values(ctx, block).is_some()) {
        return true;
    }
    // Only a function is known to take any number of blocks.
    let takes_blocks = host.implements::<dyn FunctionLike>(ctx) || destination.only_block(ctx).is_none();
    let is_limited = host.has_trait::<crate::traits::SingleBlock>(ctx) || is_graph(ctx, destination.blocks(ctx)[0]);
    let returns = body.blocks(ctx).iter().filter(|&&block| returned_values(ctx, block).is_some());
    let mut inliners = returns.filter_map(|block| block.last_op(ctx)?.inliner(ctx));
    takes_blocks && !is_limited && inliners.all(|inliner| inliner.can_branch(ctx))
}
