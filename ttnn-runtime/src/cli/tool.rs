//! What the commands know of TTNN: its dialects, and how to read its files.

use std::path::Path;

use ttnn_ir::cli::{Source, Tool, report};
use ttnn_ir::rewrite::Canonicalizer;
use ttnn_ir::text::Parsed;
use ttnn_ir::{Context, Diagnostic, OpInfo, Operation, Type, bytecode};
use ttnn_ops::upgrade::{self, Upgraded};

use crate::driver::{Loader, Revision, explain};
use crate::model::Kernels;

pub(super) struct TtnnTool<'a> {
    pub extension: &'a dyn Tool,
    pub kernels: &'a Kernels,
    pub revision: Revision,
    pub graph: Option<usize>,
    /// Whether `opt` takes text to be from an older tt-mlir.
    pub upgrades: bool,
}

impl<'a> TtnnTool<'a> {
    pub(super) fn new(extension: &'a dyn Tool, kernels: &'a Kernels) -> Self {
        Self { extension, kernels, revision: Revision::Current, graph: None, upgrades: false }
    }

    /// Registers TTNN and the extension's dialects, without TTIR and the standard ones.
    pub(super) fn register_own(&self, ctx: &mut Context) {
        self.revision.register_ttnn(ctx);
        self.extension.register(ctx);
    }
}

fn read_upgrading(ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
    let Upgraded { mut parsed, changes, .. } = upgrade::parse(ctx, source.text()?, &source.parse_options())?;
    let summary = if changes.is_empty() {
        "nothing needed an upgrade".to_owned()
    } else {
        format!("upgraded from an older tt-mlir:\n{changes}")
    };
    parsed.warnings.push(Diagnostic::note(summary).at_position(source.name(), 0, 0));
    Ok(parsed)
}

impl Tool for TtnnTool<'_> {
    fn register(&self, ctx: &mut Context) {
        self.revision.register(ctx);
        self.extension.register(ctx);
    }

    fn open<'p>(&self, path: &'p Path) -> Result<Source<'p>, Diagnostic> {
        let extracted = Loader::new().graph(self.graph).extract_unless_mlir(path)?;
        for note in &extracted.notes {
            report(note);
        }
        Ok(Source::new(extracted.name, extracted.bytes))
    }

    fn read(&self, ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
        let outcome = if self.upgrades && !bytecode::is_bytecode(source.bytes()) {
            read_upgrading(ctx, source)
        } else {
            self.extension.read(ctx, source).map_err(|error| upgrade::advise(error, source.bytes()))
        };
        outcome.map_err(explain)
    }

    fn canonicalizer(&self) -> Canonicalizer {
        self.extension.canonicalizer()
    }

    fn remark(&self, op: &'static OpInfo) -> Option<String> {
        self.extension
            .remark(op)
            .or_else(|| Some(if self.kernels.can_run(op) { "runs" } else { "no kernel" }.to_owned()))
    }

    fn describe_type(&self, ctx: &Context, near: Operation, ty: Type) -> Option<String> {
        self.extension.describe_type(ctx, near, ty).or_else(|| super::hover::describe(ctx, near, ty))
    }
}
