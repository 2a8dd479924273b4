//! Open interfaces: any trait that can be made into an object, attached to definitions from any crate.

use std::any::{Any, TypeId};
use std::sync::Arc;

use foldhash::HashMap;

use crate::{AttrHandle, Attribute, Context, Dialect, Op, OpInfo, Operation, Type, TypeHandle};

type Erased = Box<dyn Any + Send + Sync>;

/// Turns an op that lists the interface `I` in its definition into that interface.
#[doc(hidden)]
pub struct Caster<I: ?Sized>(pub fn(Operation) -> Box<I>);

/// An attached implementation of the interface `I`, for those untyped handles `H` that match.
struct Model<H, I: ?Sized> {
    matches: fn(&Context, H) -> bool,
    cast: Box<dyn Fn(H) -> Box<I> + Send + Sync>,
}

/// All that was attached to a context. Each key holds the id of the interface.
#[derive(Default)]
pub(crate) struct Attached {
    /// A `Model<Operation, I>`, by the address of the op's table.
    ops: HashMap<(TypeId, usize), Erased>,
    /// A `Vec<Model<H, I>>` for types or attributes, oldest first, by the id of that `Vec`.
    matched: HashMap<TypeId, Erased>,
    /// An `Arc<I>` for each dialect's prefix.
    dialects: HashMap<TypeId, HashMap<&'static str, Erased>>,
}

fn op_key<I: ?Sized + 'static>(info: &'static OpInfo) -> (TypeId, usize) {
    (TypeId::of::<I>(), std::ptr::from_ref(info).addr())
}

impl Attached {
    fn for_op<I: ?Sized + 'static>(&self, info: &'static OpInfo) -> Option<&Model<Operation, I>> {
        self.ops.get(&op_key::<I>(info))?.downcast_ref()
    }

    fn push<H: 'static, I: ?Sized + 'static>(&mut self, model: Model<H, I>) {
        let key = TypeId::of::<Vec<Model<H, I>>>();
        let models = self.matched.entry(key).or_insert_with(|| Box::new(Vec::<Model<H, I>>::new()));
        models.downcast_mut::<Vec<Model<H, I>>>().expect("the key is the id of this type").push(model);
    }

    fn matching<H: Copy + 'static, I: ?Sized + 'static>(&self, ctx: &Context, handle: H) -> Option<&Model<H, I>> {
        let models: &Vec<Model<H, I>> = self.matched.get(&TypeId::of::<Vec<Model<H, I>>>())?.downcast_ref()?;
        models.iter().rev().find(|model| (model.matches)(ctx, handle))
    }
}

impl Context {
    /// Gives the op `O` the interface `I`, in the place of any implementation that it had.
    ///
    /// ```
    /// use ttnn_ir::builtin::ModuleOp;
    /// use ttnn_ir::prelude::*;
    ///
    /// trait Cost {
    ///     fn cycles(&self) -> u64;
    /// }
    ///
    /// impl Cost for ModuleOp {
    ///     fn cycles(&self) -> u64 {
    ///         0
    ///     }
    /// }
    ///
    /// let mut ctx = Context::new();
    /// ctx.attach::<ModuleOp, dyn Cost>(|op| Box::new(op));
    /// let module = ModuleOp::build(&mut Builder::detached(&mut ctx)).operation();
    /// assert_eq!(module.interface::<dyn Cost>(&ctx).unwrap().cycles(), 0);
    /// ```
    #[doc(alias = "attachInterface")]
    pub fn attach<O: Op, I: ?Sized + 'static>(&mut self, cast: fn(O) -> Box<I>) {
        let model = Model { matches: |_, _| true, cast: Box::new(move |op| cast(O::wrap(op))) };
        self.attached.ops.insert(op_key::<I>(O::INFO), Box::new(model));
    }

    /// Gives the interface `I` to every type that is a `T`. Where several fit one type, the latest holds.
    pub fn attach_to_type<T: TypeHandle, I: ?Sized + 'static>(&mut self, cast: fn(T) -> Box<I>) {
        self.attached.push(Model { matches: T::matches, cast: Box::new(move |ty| cast(T::wrap(ty))) });
    }

    /// Gives the interface `I` to every attribute that is an `A`. Where several fit one attribute, the latest holds.
    pub fn attach_to_attr<A: AttrHandle, I: ?Sized + 'static>(&mut self, cast: fn(A) -> Box<I>) {
        self.attached.push(Model { matches: A::matches, cast: Box::new(move |attr| cast(A::wrap(attr))) });
    }

    /// Gives the dialect `D` the interface `I`, in the place of any implementation that it had.
    #[doc(alias = "addInterfaces")]
    pub fn attach_to_dialect<D: Dialect, I: ?Sized + Send + Sync + 'static>(&mut self, implementation: Box<I>) {
        let shared = Box::new(Arc::<I>::from(implementation));
        self.attached.dialects.entry(TypeId::of::<I>()).or_default().insert(D::INFO.name, shared);
    }

    /// The interface `I` of the dialect with this prefix, if it was given one. It does not borrow the context, so it
    /// can build ops.
    pub fn dialect_interface<I: ?Sized + 'static>(&self, dialect: &str) -> Option<Arc<I>> {
        let implementation = self.attached.dialects.get(&TypeId::of::<I>())?.get(dialect)?;
        implementation.downcast_ref::<Arc<I>>().cloned()
    }
}

impl OpInfo {
    fn caster<I: ?Sized + 'static>(&self) -> Option<&'static Caster<I>> {
        self.interfaces.iter().find_map(|&(_, caster)| (caster as &dyn Any).downcast_ref())
    }
}

impl Operation {
    /// This op as the interface `I`, if its definition lists that under `interfaces(..)`, or it was
    /// [attached](Context::attach): `op.interface::<dyn Cost>(&ctx)`.
    pub fn interface<I: ?Sized + 'static>(self, ctx: &Context) -> Option<Box<I>> {
        let info = self.info(ctx)?;
        match ctx.attached.for_op::<I>(info) {
            Some(model) => Some((model.cast)(self)),
            None => Some(info.caster::<I>()?.0(self)),
        }
    }

    /// Whether it has the interface `I`.
    pub fn implements<I: ?Sized + 'static>(self, ctx: &Context) -> bool {
        self.info(ctx).is_some_and(|info| info.caster::<I>().is_some() || ctx.attached.for_op::<I>(info).is_some())
    }
}

impl Type {
    /// This type as the interface `I`, if that was [attached](Context::attach_to_type).
    pub fn interface<I: ?Sized + 'static>(self, ctx: &Context) -> Option<Box<I>> {
        ctx.attached.matching::<Self, I>(ctx, self).map(|model| (model.cast)(self))
    }

    /// Whether it has the interface `I`.
    pub fn implements<I: ?Sized + 'static>(self, ctx: &Context) -> bool {
        ctx.attached.matching::<Self, I>(ctx, self).is_some()
    }
}

impl Attribute {
    /// This attribute as the interface `I`, if that was [attached](Context::attach_to_attr).
    pub fn interface<I: ?Sized + 'static>(self, ctx: &Context) -> Option<Box<I>> {
        ctx.attached.matching::<Self, I>(ctx, self).map(|model| (model.cast)(self))
    }

    /// Whether it has the interface `I`.
    pub fn implements<I: ?Sized + 'static>(self, ctx: &Context) -> bool {
        ctx.attached.matching::<Self, I>(ctx, self).is_some()
    }
}
