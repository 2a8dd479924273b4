//! Pipelines as text.

use super::Pipeline;
use super::options::split_outside_brackets;
use super::pipeline::{Anchor, Stage};
use crate::builtin::ModuleOp;
use crate::diagnostic::suggestion;
use crate::op::Flags;
use crate::{Context, Diagnostic, Op, bail, ensure};

const MAX_NESTING: usize = 64;
const ANY: &str = "any";

impl Pipeline {
    /// Reads MLIR's syntax, such as `builtin.module(inline, func.func(canonicalize{max-iterations=1}, cse))`. The
    /// outer `builtin.module(..)` may be left out.
    ///
    /// # Errors
    /// If the text is malformed, or names a pass, an option or an op that `ctx` does not know.
    pub fn parse(ctx: &Context, text: &str) -> Result<Self, Diagnostic> {
        if let [only] = split_outside_brackets(text, |c| c == ',')?[..]
            && let Item::Nested { anchor: ANY | ModuleOp::NAME, inside } = Item::of(only)?
        {
            return parse_list(ctx, inside, 1);
        }
        parse_list(ctx, text, 0)
    }
}

enum Item<'a> {
    Pass { name: &'a str, options: &'a str },
    Nested { anchor: &'a str, inside: &'a str },
}

impl<'a> Item<'a> {
    fn of(text: &'a str) -> Result<Self, Diagnostic> {
        let (name, rest) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
        let name = name.trim();
        ensure!(!name.is_empty(), "expected the name of a pass or an op before '{rest}'");
        let enclosed = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        if rest.is_empty() {
            Ok(Self::Pass { name, options: "" })
        } else if let Some(options) = enclosed('{', '}') {
            Ok(Self::Pass { name, options })
        } else if let Some(inside) = enclosed('(', ')') {
            Ok(Self::Nested { anchor: name, inside })
        } else {
            bail!("expected a ',' behind the brackets in '{text}'")
        }
    }
}

fn parse_list(ctx: &Context, text: &str, depth: usize) -> Result<Pipeline, Diagnostic> {
    ensure!(depth <= MAX_NESTING, "pipelines are nested more than {MAX_NESTING} deep");
    let mut stages = Vec::new();
    for item in split_outside_brackets(text, |c| c == ',')? {
        stages.push(match Item::of(item)? {
            Item::Pass { name, options } => Stage::Pass(ctx.pass(name)?.create(options)?),
            Item::Nested { anchor, inside } => {
                Stage::Nested(anchor_of(ctx, anchor)?, parse_list(ctx, inside, depth + 1)?)
            }
        });
    }
    Ok(Pipeline { stages })
}

fn anchor_of(ctx: &Context, name: &str) -> Result<Anchor, Diagnostic> {
    if name == ANY {
        return Ok(Anchor::Any);
    }
    let Some(info) = ctx.op_info(name) else {
        bail!("there is no op '{name}' to run passes on{}", suggestion(name, ctx.registry.ops.keys().copied()));
    };
    ensure!(info.flags.has(Flags::ISOLATED), "passes cannot run on '{name}', since it is not isolated from above");
    Ok(Anchor::Named(name.to_owned()))
}
