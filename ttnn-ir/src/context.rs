//! The owner of everything.

use std::fmt;
use std::sync::atomic::AtomicU64;

use crate::attach::Attached;
use crate::builtin::resource::Resources;
use crate::builtin::storage::{AttrData, TypeData};
use crate::diagnostic::suggestion;
use crate::dialect::Registry;
use crate::intern::Interner;
use crate::ir::{Ir, NameData};
use crate::pass::PassInfo;
use crate::{Dialect, DialectInfo, OpInfo};

/// Owns the IR, its interned types and attributes, and the dialects that it knows.
///
/// Every handle is an id into one context, and means nothing in another. Types and attributes are made through a
/// shared reference; only edits to the IR need `&mut`.
pub struct Context {
    pub(crate) attributes: Interner<AttrData>,
    pub(crate) types: Interner<TypeData>,
    pub(crate) op_names: Interner<NameData>,
    pub(crate) resources: Resources,
    pub(crate) distinct_count: AtomicU64,
    pub(crate) registry: Registry,
    pub(crate) attached: Attached,
    /// Sorted by name.
    pub(crate) passes: Vec<PassInfo>,
    pub(crate) ir: Ir,
    allows_unregistered: bool,
}

impl Context {
    /// A context that knows the `builtin`, `func` and `quant` dialects, and the built-in passes.
    pub fn new() -> Self {
        let mut ctx = Self {
            attributes: Interner::default(),
            types: Interner::default(),
            op_names: Interner::default(),
            resources: Resources::default(),
            distinct_count: AtomicU64::new(0),
            registry: Registry::default(),
            attached: Attached::default(),
            passes: Vec::new(),
            ir: Ir::default(),
            allows_unregistered: false,
        };
        ctx.register::<crate::builtin::Builtin>();
        ctx.register::<crate::func::Func>();
        ctx.register::<crate::quant::Quant>();
        crate::rewrite::register_passes(&mut ctx);
        ctx
    }

    /// Makes a dialect known, after those that it depends on. Doing so twice changes nothing.
    pub fn register<D: Dialect>(&mut self) {
        self.register_dialect(D::INFO);
    }

    fn register_dialect(&mut self, dialect: &'static DialectInfo) {
        if self.dialects().iter().any(|&known| std::ptr::eq(known, dialect)) {
            return;
        }
        // Listed before its dependencies are, so that dialects may depend on each other.
        self.registry.dialects.push(dialect);
        for dependency in dialect.depends {
            self.register_dialect(dependency());
        }
        self.registry.add_definitions(dialect);
        for (_, rule) in dialect.ops.iter().flat_map(|op| op.rules) {
            rule.register(self);
        }
        if let Some(on_register) = dialect.on_register {
            on_register(self);
        }
    }

    /// Makes the types, attributes and op names so far quicker to reach.
    pub(crate) fn settle(&mut self) {
        self.attributes.settle();
        self.types.settle();
        self.op_names.settle();
    }

    /// Whether to keep ops, attributes and types of unknown dialects as they are, or to refuse them, as by default.
    pub fn allow_unregistered_dialects(&mut self, allow: bool) {
        self.allows_unregistered = allow;
    }

    /// See [`allow_unregistered_dialects`](Self::allow_unregistered_dialects).
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.allows_unregistered
    }

    /// The registered dialects, each before those that were registered because it depends on them.
    pub fn dialects(&self) -> &[&'static DialectInfo] {
        &self.registry.dialects
    }

    /// Whether a dialect with this prefix is registered.
    pub fn has_dialect(&self, name: &str) -> bool {
        self.registry.named(name).next().is_some()
    }

    /// The definition that an op's name is bound to.
    pub fn op_info(&self, name: &str) -> Option<&'static OpInfo> {
        self.registry.ops.get(name).copied()
    }

    /// What to say about an op that a registered dialect does not have.
    #[doc(hidden)]
    pub fn no_such_op(&self, name: &str) -> String {
        format!("is not defined by its dialect{}", suggestion(name, self.registry.ops.keys().copied()))
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dialects: Vec<_> = self.dialects().iter().map(|dialect| dialect.name).collect();
        f.debug_struct("Context").field("dialects", &dialects).finish_non_exhaustive()
    }
}
