//! Everything in a program that cannot run, gathered into one error.

use std::collections::BTreeMap;

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::{AttrHandle, Context, Operation};

use super::entry::name_of;
use crate::error::Locate;
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub(crate) struct Missing {
    /// For each op name, the first such op and how many there are.
    kernels: BTreeMap<String, (Operation, usize)>,
    /// Calls, and the functions without a body that they call.
    callees: Vec<(Operation, Operation)>,
    first: Option<Operation>,
}

impl Missing {
    pub(super) fn add(&mut self, ctx: &Context, op: Operation) {
        self.first.get_or_insert(op);
        let (_, count) = self.kernels.entry(op.name(ctx).to_owned()).or_insert((op, 0));
        *count += 1;
    }

    pub(super) fn add_callee(&mut self, call: Operation, callee: Operation) {
        self.first.get_or_insert(call);
        self.callees.push((call, callee));
    }

    pub(crate) fn into_result(self, ctx: &Context) -> Result<()> {
        let Some(first) = self.first else { return Ok(()) };
        let (hoisted, declared): (Vec<_>, Vec<_>) =
            self.callees.iter().partition(|(_, callee)| is_hoisted(ctx, *callee));
        let mut causes = Vec::new();
        if !self.kernels.is_empty() {
            let names: Vec<_> = self.kernels.keys().map(|name| format!("'{name}'")).collect();
            causes.push(format!("there is no kernel for {}", names.join(", ")));
        }
        if !hoisted.is_empty() {
            causes.push(format!(
                "{} into 'ttcore.cpu_module', which holds LLVM code (compile with enable-cpu-hoisted-const-eval=false \
                 to avoid that)",
                if hoisted.len() == 1 { "a call goes".to_owned() } else { format!("{} calls go", hoisted.len()) }
            ));
        }
        causes.extend(declared.iter().map(|&&(_, callee)| format!("'{}' has no body", name_of(ctx, callee))));
        let mut error =
            Error::of(ErrorKind::Unsupported, format!("cannot run: {}. A dry run needs no kernels", causes.join("; ")))
                .at(ctx, first);
        for (name, &(op, count)) in self.kernels.iter().filter(|(_, (op, count))| *op != first || *count > 1) {
            let others = if count > 1 { format!(", and {} more times", count - 1) } else { String::new() };
            error = error.with_note(ctx, op, format!("'{name}' is used here{others}"));
        }
        Err(error)
    }
}

/// Whether `callee` is the device module's declaration of a function in the CPU module.
fn is_hoisted(ctx: &Context, callee: Operation) -> bool {
    let kind = callee.attr(ctx, "tt.function_type").and_then(|attr| attr.cast::<StringAttr>(ctx));
    kind.is_some_and(|kind| kind.value(ctx).starts_with("forward_cpu"))
        || callee.ancestors(ctx).any(|module| {
            module
                .regions(ctx)
                .iter()
                .flat_map(|region| region.ops(ctx))
                .any(|op| op.is::<ttnn_ops::ttcore::CPUModuleOp>(ctx))
        })
}
