//! Everything in a program that cannot run, gathered into one error.

use std::collections::BTreeMap;

use ttnn_ir::{Context, Operation};

use super::entry::name_of;
use crate::error::Locate;
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub(crate) struct Missing {
    /// For each op name, the first such op and how many there are.
    kernels: BTreeMap<String, (Operation, usize)>,
    /// Functions that are called, and have no body.
    callees: Vec<Operation>,
    /// For each call into the CPU module that cannot run, what stops it.
    hoisted: Vec<String>,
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
        self.callees.push(callee);
    }

    pub(super) fn add_hoisted(&mut self, call: Operation, code: String) {
        self.first.get_or_insert(call);
        self.hoisted.push(code);
    }

    pub(crate) fn into_result(self, ctx: &Context) -> Result<()> {
        let Some(first) = self.first else { return Ok(()) };
        let mut causes = Vec::new();
        if !self.kernels.is_empty() {
            let names: Vec<_> = self.kernels.keys().map(|name| format!("'{name}'")).collect();
            causes.push(format!("there is no kernel for {}", names.join(", ")));
        }
        if let Some(code) = self.hoisted.first() {
            let calls = match self.hoisted.len() {
                1 => "a call goes".to_owned(),
                count => format!("{count} calls go"),
            };
            causes.push(format!(
                "{calls} into 'ttcore.cpu_module', to {code}, which cannot run (to avoid such calls, compile with \
                 enable-cpu-hoisted-const-eval=false, or in tt-xla with enable_const_eval_on_cpu set to false)"
            ));
        }
        causes.extend(self.callees.iter().map(|&callee| format!("'{}' has no body", name_of(ctx, callee))));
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
