//! What the commands know of TTNN: its dialects, and how to read its files.

use ttnn_ir::cli::{Source, Tool};
use ttnn_ir::rewrite::Canonicalizer;
use ttnn_ir::text::Parsed;
use ttnn_ir::{Context, Diagnostic, OpInfo, bytecode};
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::upgrade::{self, Upgraded};
use ttnn_ops::v2025::V2025;

use crate::model::Kernels;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Revision {
    #[value(name = "2025")]
    Early2025,
}

/// When text is taken to be from an older tt-mlir.
#[derive(Clone, Copy)]
pub(super) enum Upgrade {
    Never,
    /// If today's dialect refuses it, or would drop a part of it.
    IfNeeded,
    Always,
}

pub(super) struct TtnnTool<'a> {
    pub extension: &'a dyn Tool,
    pub revision: Option<Revision>,
    pub upgrade: Upgrade,
    pub kernels: &'a Kernels,
}

impl TtnnTool<'_> {
    fn read_any_release(&self, ctx: &mut Context, source: &Source<'_>, text: &str) -> Result<Parsed, Diagnostic> {
        let strict = self.extension.read(ctx, source);
        if strict.as_ref().is_ok_and(|parsed| parsed.warnings.is_empty()) {
            return strict;
        }
        // The first attempt has left its ops and resources in `ctx`.
        let mut fresh = Context::new();
        fresh.allow_unregistered_dialects(ctx.allows_unregistered_dialects());
        if ctx.allows_unknown_ops("ttnn") {
            fresh.allow_unknown_ops("ttnn");
        }
        self.register(&mut fresh);
        match upgrade::parse(&mut fresh, text, &source.parse_options()) {
            Ok(upgraded) if !upgraded.changes.is_empty() => {
                *ctx = fresh;
                Ok(with_summary(upgraded, source))
            }
            Err(error) if strict.is_err() && upgrade::is_old(text) => {
                let note = Diagnostic::note("this text is from an older tt-mlir, and was being upgraded");
                Err(source.with_advice_on_logs(error.with_note(note)))
            }
            _ => strict,
        }
    }
}

fn with_summary(Upgraded { mut parsed, changes, .. }: Upgraded, source: &Source<'_>) -> Parsed {
    let summary = if changes.is_empty() {
        "nothing needed an upgrade".to_owned()
    } else {
        format!("upgraded from an older tt-mlir:\n{changes}")
    };
    parsed.warnings.push(Diagnostic::note(summary).at_position(source.name(), 0, 0));
    parsed
}

impl Tool for TtnnTool<'_> {
    fn register(&self, ctx: &mut Context) {
        match self.revision {
            Some(Revision::Early2025) => ctx.register::<V2025>(),
            None => ctx.register::<Ttnn>(),
        }
        self.extension.register(ctx);
    }

    fn read(&self, ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
        let text = || source.text().ok().filter(|_| !bytecode::is_bytecode(source.bytes()));
        let outcome = match self.upgrade {
            Upgrade::IfNeeded if let Some(text) = text() => self.read_any_release(ctx, source, text),
            Upgrade::Always if let Some(text) = text() => {
                let upgraded = upgrade::parse(ctx, text, &source.parse_options());
                upgraded
                    .map(|upgraded| with_summary(upgraded, source))
                    .map_err(|error| source.with_advice_on_logs(error))
            }
            _ => self.extension.read(ctx, source).map_err(|error| upgrade::advise(error, source.bytes())),
        };
        outcome.map_err(|error| super::other_files::explain(error, source))
    }

    fn canonicalizer(&self) -> Canonicalizer {
        self.extension.canonicalizer()
    }

    fn remark(&self, op: &'static OpInfo) -> Option<String> {
        self.extension
            .remark(op)
            .or_else(|| Some(if self.kernels.can_run(op) { "runs" } else { "no kernel" }.to_owned()))
    }
}
