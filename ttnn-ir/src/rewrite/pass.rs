//! Passes, and running them in order.

use crate::{Context, Diagnostic, Operation};

/// A change to everything inside an op.
pub trait Pass {
    /// Its name in messages.
    fn name(&self) -> &str;

    /// Rewrites what is inside `root`, which must be valid.
    ///
    /// # Errors
    /// If it cannot do its job.
    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic>;
}

/// Passes that run one after another, with the IR verified after each.
#[derive(Default)]
pub struct Pipeline {
    passes: Vec<Box<dyn Pass>>,
}

impl Pipeline {
    /// A pipeline that does nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass at the end.
    #[must_use]
    pub fn then(mut self, pass: impl Pass + 'static) -> Self {
        self.passes.push(Box::new(pass));
        self
    }

    /// Runs the passes on `root`, which must be valid.
    ///
    /// # Errors
    /// If a pass fails or leaves invalid IR. A note names the pass.
    pub fn run(&self, ctx: &mut Context, root: impl Into<Operation>) -> Result<(), Diagnostic> {
        let root = root.into();
        self.passes.iter().try_for_each(|pass| {
            let blame = |when| {
                move |error: Diagnostic| error.with_note(Diagnostic::note(format!("{when} the pass '{}'", pass.name())))
            };
            pass.run(ctx, root).map_err(blame("in"))?;
            root.verify(ctx).map_err(blame("after"))
        })
    }
}
