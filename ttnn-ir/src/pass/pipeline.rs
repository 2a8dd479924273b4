//! Running passes in order.

use super::Pass;
use crate::op::Flags;
use crate::{Context, Diagnostic, Op, Operation};

/// Is told when a [`Pipeline`] starts and ends each pass, to print or to time it.
#[doc(alias = "PassInstrumentation")]
#[expect(unused_variables)]
pub trait Observer {
    /// `pass` is about to run on `roots`.
    fn before(&mut self, ctx: &Context, pass: &dyn Pass, roots: &[Operation]) {}

    /// `pass` has run on `roots`, and the IR has been verified.
    fn after(&mut self, ctx: &Context, pass: &dyn Pass, roots: &[Operation]) {}
}

struct Unobserved;

impl Observer for Unobserved {}

/// The ops that a nested pipeline runs on.
pub(super) enum Anchor {
    Named(String),
    /// Every op that is isolated from above.
    Any,
}

impl Anchor {
    fn matches(&self, ctx: &Context, op: Operation) -> bool {
        match self {
            Self::Named(name) => op.name(ctx) == name,
            Self::Any => op.has_flag(ctx, Flags::ISOLATED),
        }
    }
}

pub(super) enum Stage {
    Pass(Box<dyn Pass>),
    Nested(Anchor, Pipeline),
}

/// Passes that run one after another, with the IR verified after each.
#[derive(Default)]
#[doc(alias = "PassManager")]
pub struct Pipeline {
    pub(super) stages: Vec<Stage>,
}

impl Pipeline {
    /// A pipeline that does nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass at the end. A pipeline is one too.
    #[must_use]
    pub fn then(self, pass: impl Pass + 'static) -> Self {
        self.then_boxed(Box::new(pass))
    }

    /// [`then`](Self::then) for what [`PassInfo::create`](super::PassInfo::create) gives.
    #[must_use]
    pub fn then_boxed(mut self, pass: Box<dyn Pass>) -> Self {
        self.stages.push(Stage::Pass(pass));
        self
    }

    /// Adds the passes of `other` at the end.
    #[must_use]
    pub fn chain(mut self, other: Self) -> Self {
        self.stages.extend(other.stages);
        self
    }

    /// Adds `nested` at the end, to run on each `O` that is directly inside the root.
    #[must_use]
    pub fn nest<O: Op>(mut self, nested: Self) -> Self {
        self.stages.push(Stage::Nested(Anchor::Named(O::NAME.to_owned()), nested));
        self
    }

    /// Runs the passes on `root`, which must be valid.
    ///
    /// # Errors
    /// If a pass fails or leaves invalid IR. A note names the pass.
    pub fn run(&self, ctx: &mut Context, root: impl Into<Operation>) -> Result<(), Diagnostic> {
        self.run_observed(ctx, root, &mut Unobserved)
    }

    /// [`run`](Self::run), and tells `observer` of each pass.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_observed(
        &self,
        ctx: &mut Context,
        root: impl Into<Operation>,
        observer: &mut dyn Observer,
    ) -> Result<(), Diagnostic> {
        let root = root.into();
        self.run_stages(ctx, root, &[root], observer)
    }

    fn run_stages(
        &self,
        ctx: &mut Context,
        outermost: Operation,
        roots: &[Operation],
        observer: &mut dyn Observer,
    ) -> Result<(), Diagnostic> {
        for stage in &self.stages {
            match stage {
                Stage::Pass(pass) => {
                    observer.before(ctx, &**pass, roots);
                    pass.run_on_each(ctx, roots).map_err(|error| blame(error, "in", &**pass))?;
                    if roots.iter().any(|root| root.is_erased(ctx)) {
                        return Err(blame(Diagnostic::error("the op that a pass runs on was erased"), "in", &**pass));
                    }
                    outermost.verify(ctx).map_err(|error| blame(error, "after", &**pass))?;
                    observer.after(ctx, &**pass, roots);
                }
                Stage::Nested(anchor, nested) => {
                    let regions = roots.iter().flat_map(|root| root.regions(ctx));
                    let inside = regions.flat_map(|region| region.ops(ctx));
                    let anchors: Vec<Operation> = inside.filter(|&op| anchor.matches(ctx, op)).collect();
                    nested.run_stages(ctx, outermost, &anchors, observer)?;
                }
            }
        }
        Ok(())
    }
}

fn blame(error: Diagnostic, when: &str, pass: &dyn Pass) -> Diagnostic {
    error.with_note(Diagnostic::note(format!("{when} the pass '{}'", pass.name())))
}

/// So that a whole pipeline can be registered under one name.
impl Pass for Pipeline {
    fn name(&self) -> &str {
        "pipeline"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        Self::run(self, ctx, root)
    }
}
