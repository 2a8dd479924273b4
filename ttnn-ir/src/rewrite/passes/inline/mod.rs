//! Replacing calls with the bodies of their functions.

mod call_graph;
mod legality;
mod splice;

use foldhash::HashSet;

use self::legality::Legality;
use super::Canonicalizer;
use super::symbol_dce::{erase_unneeded, expect_symbol_table, is_discardable};
use crate::interfaces::{CallLike, FunctionLike};
use crate::pass::{Pass, PassInfo, PassOptions};
use crate::{Context, Diagnostic, Operation, SymbolTables, bail};

/// Inlines every call that its dialects' [`Inliner`](crate::interfaces::Inliner) allows, but those of recursive
/// functions. It erases the private functions that are no longer needed, and canonicalizes the others.
#[derive(Clone, Debug)]
pub struct Inline {
    canonicalizes: bool,
    max_ops: usize,
}

impl Inline {
    /// The pass.
    pub fn new() -> Self {
        Self { canonicalizes: true, max_ops: 2_000_000 }
    }

    /// Whether to canonicalize each function before and after, as by default.
    #[must_use]
    pub fn canonicalize(self, canonicalizes: bool) -> Self {
        Self { canonicalizes, ..self }
    }

    /// Fails rather than copy more ops than this, since inlining can double a program at each level of calls. The
    /// default is 2,000,000.
    #[must_use]
    pub fn max_ops(self, max_ops: usize) -> Self {
        Self { max_ops, ..self }
    }

    pub(super) fn pass_info() -> PassInfo {
        PassInfo::new("inline", "Replace calls with the bodies of their functions", Self::from_options)
            .option("default-pipeline", "`canonicalize`, or nothing to leave the functions as inlining made them")
            .option("max-ops", "The most ops to copy; 2000000 by default")
    }

    fn from_options(options: &PassOptions) -> Result<Self, Diagnostic> {
        let mut pass = Self::new();
        match options.text("default-pipeline") {
            None | Some("canonicalize") => {}
            Some("") => pass.canonicalizes = false,
            Some(other) => bail!("'default-pipeline' is '{other}', expected 'canonicalize' or nothing"),
        }
        if let Some(limit) = options.get("max-ops")? {
            pass.max_ops = limit;
        }
        Ok(pass)
    }

    fn simplify(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        if !self.canonicalizes {
            return Ok(());
        }
        let is_outermost = |op: &Operation| !op.ancestors(ctx).any(|outer| is_function(ctx, outer));
        let functions: Vec<_> = root.walk(ctx).filter(|&op| is_function(ctx, op)).filter(is_outermost).collect();
        Canonicalizer::new().run_on_each(ctx, &functions)
    }

    /// Works from the functions that stay towards those that they call, so that no body is expanded only to be erased.
    fn inline_calls(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let mut symbols = SymbolTables::new();
        let mut legality = Legality::new(ctx, root, &mut symbols);
        let mut waiting: HashSet<Operation> = root.walk(ctx).skip(1).collect();
        waiting.retain(|&op| is_function(ctx, op) && is_discardable(ctx, op, root));
        let deferred = waiting.clone();

        let mut copied = 0;
        // Later calls are taken first, so that splitting a block at each of them moves every op only once.
        let mut pending = vec![root];
        while let Some(op) = pending.pop() {
            if let Some(call) = op.interface::<dyn CallLike>(ctx)
                && let Some(callee) = call.resolve_callee(ctx, &mut symbols)
                && legality.allows(ctx, &*call, callee)
            {
                copied += callee.walk(ctx).count();
                if copied > self.max_ops {
                    let message = format!("cannot be inlined: the pass would copy more than {} ops", self.max_ops);
                    return Err(op
                        .error(ctx, message)
                        .with_note(Diagnostic::note("its option 'max-ops' is the limit")));
                }
                if let Some(inlined) = splice::inline(ctx, &*call, callee) {
                    pending.extend(inlined);
                    continue;
                }
            }
            let named = op.symbol_references(ctx).into_iter().filter_map(|symbol| symbols.lookup(ctx, op, symbol));
            pending.extend(named.filter(|function| waiting.remove(function)));
            let inside = op.regions(ctx).iter().flat_map(|region| region.ops(ctx));
            pending.extend(inside.filter(|nested| !deferred.contains(nested)));
        }
        Ok(())
    }
}

fn is_function(ctx: &Context, op: Operation) -> bool {
    op.interface::<dyn FunctionLike>(ctx).is_some_and(|function| !function.is_declaration(ctx))
}

impl Default for Inline {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for Inline {
    fn name(&self) -> &str {
        "inline"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        expect_symbol_table(ctx, root)?;
        self.simplify(ctx, root)?;
        self.inline_calls(ctx, root)?;
        self.simplify(ctx, root)?;
        erase_unneeded(ctx, root, is_function);
        Ok(())
    }
}
