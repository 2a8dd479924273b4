//! What each type becomes in a conversion.

use std::sync::Arc;

use crate::{Builder, Context, Operation, Type, TypeHandle, Value};

type Rule = dyn Fn(&Context, Type, &TypeConverter) -> Option<Vec<Type>> + Send + Sync;
type Materializer = dyn Fn(&mut Builder<'_>, &[Value], &[Type]) -> Option<Vec<Value>> + Send + Sync;

/// Rules that turn a type into another, or into several. Later rules are tried first, and a type that none takes stays.
#[derive(Clone, Default)]
pub struct TypeConverter {
    rules: Vec<Arc<Rule>>,
    materializers: Vec<Arc<Materializer>>,
}

impl TypeConverter {
    /// One that changes no type.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule for each `T`, which passes by returning `None`. It gets the converter, for the types inside a `T`.
    #[must_use]
    #[doc(alias = "addConversion")]
    pub fn rule<T: TypeHandle, U: Into<Type>>(
        self,
        rule: impl Fn(&Context, T, &Self) -> Option<U> + Send + Sync + 'static,
    ) -> Self {
        self.expansion(move |ctx, ty, types| Some(vec![rule(ctx, ty, types)?.into()]))
    }

    /// Adds a rule by which one value of a type `T` becomes any number of values.
    #[must_use]
    pub fn expansion<T: TypeHandle>(
        mut self,
        rule: impl Fn(&Context, T, &Self) -> Option<Vec<Type>> + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Arc::new(move |ctx, ty, types| rule(ctx, ty.cast(ctx)?, types)));
        self
    }

    /// Adds a way to turn values into those of other types, where converted code meets code that was not. It passes by
    /// returning `None`. Where all pass, a `builtin.unrealized_conversion_cast` stays.
    #[must_use]
    #[doc(alias = "addSourceMaterialization", alias = "addTargetMaterialization")]
    pub fn materializer(
        mut self,
        build: impl Fn(&mut Builder<'_>, &[Value], &[Type]) -> Option<Vec<Value>> + Send + Sync + 'static,
    ) -> Self {
        self.materializers.push(Arc::new(build));
        self
    }

    /// The types that `ty` becomes.
    pub fn expand(&self, ctx: &Context, ty: impl Into<Type>) -> Vec<Type> {
        let ty = ty.into();
        self.rules.iter().rev().find_map(|rule| rule(ctx, ty, self)).unwrap_or_else(|| vec![ty])
    }

    /// The types that `types` become, one after another.
    pub fn expand_all(&self, ctx: &Context, types: &[Type]) -> Vec<Type> {
        types.iter().flat_map(|&ty| self.expand(ctx, ty)).collect()
    }

    /// The type that `ty` becomes, if that is exactly one.
    pub fn convert(&self, ctx: &Context, ty: impl Into<Type>) -> Option<Type> {
        match self.expand(ctx, ty)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Whether `ty` stays as it is.
    pub fn is_legal(&self, ctx: &Context, ty: impl Into<Type>) -> bool {
        let ty = ty.into();
        self.convert(ctx, ty) == Some(ty)
    }

    /// Whether the types of the operands and results of `op` stay as they are, and those of its block arguments.
    pub fn has_legal_types(&self, ctx: &Context, op: Operation) -> bool {
        let blocks = op.regions(ctx).iter().flat_map(|region| region.blocks(ctx));
        let arguments = blocks.flat_map(|block| block.arguments(ctx));
        let mut values = op.operands(ctx).iter().chain(op.results(ctx)).chain(arguments);
        values.all(|value| self.is_legal(ctx, value.ty(ctx)))
    }

    pub(super) fn materialize(
        &self,
        builder: &mut Builder<'_>,
        values: &[Value],
        types: &[Type],
    ) -> Option<Vec<Value>> {
        self.materializers.iter().rev().find_map(|build| build(builder, values, types))
    }
}
