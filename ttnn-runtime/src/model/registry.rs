//! Which function computes which op.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use ttnn_ir::{Context, Op, OpInfo, Operation};
use ttnn_ops::ttcore::CompositeOp;
use ttnn_tensor::Tensor;

use super::{Body, Compute, Control, HostResult, Kernel, KernelBuilder, KernelFn, Roles, ShardRun};
use crate::error::Result;
use crate::mesh::MeshTensor;

/// The kernels that a program may use, each registered for one op class. A later one wins.
///
/// A kernel takes the op's adaptor, whose operands are tensors, and the [`Run`](crate::Run). It returns one tensor for
/// each result. The executor checks their shapes against the op's result types, and rounds them to the element types
/// there.
///
/// ```
/// use ttnn_ops::ttnn::{LeakyReluOp, NegOp};
/// use ttnn_ops::v2025::AllReduceOp;
/// use ttnn_runtime::{Error, Kernels, MeshAxis, Tensor};
///
/// let mut kernels = Kernels::builtin();
/// kernels.add::<AllReduceOp>(|op, run| run.all_reduce(op.input(), op.math_op(), MeshAxis(0)));
/// kernels.add_per_shard::<NegOp>(|op, run| {
///     let values: Vec<f32> = op.input().to_f32_vec()?.iter().map(|x| -x).collect();
///     Tensor::from_slice(run.shape(), &values)
/// });
///
/// // `decode` runs once for each op, while planning, so a dry run gives its errors too.
/// kernels
///     .op::<LeakyReluOp>()
///     .decode(|op, _| match op.parameter() {
///         slope @ 0.0..=1.0 => Ok(slope),
///         slope => Err(Error::new(format!("has the slope {slope}, expected 0 to 1"))),
///     })
///     .per_shard(|&slope, op, run| {
///         let values: Vec<f32> = op.input().to_f32_vec()?.iter().map(|&x| x.max(slope * x)).collect();
///         Tensor::from_slice(run.shape(), &values)
///     });
/// ```
#[derive(Clone)]
pub struct Kernels {
    by_class: HashMap<ClassId, Handler>,
    by_name: HashMap<String, Handler>,
    pub(crate) roles: Roles,
    composites: HashMap<&'static str, Arc<Kernel>>,
    is_adding_builtins: bool,
}

/// The address of an op class's table. Two revisions of an op have one name, but two tables.
type ClassId = usize;

fn class_id(info: &'static OpInfo) -> ClassId {
    std::ptr::from_ref(info).addr()
}

/// What a kernel is registered for.
pub(super) enum Key {
    Class(&'static OpInfo),
    Composite(&'static str),
}

/// How the ops of one class run.
#[derive(Clone)]
pub(crate) enum Handler {
    Kernel(Arc<Kernel>),
    Control(Arc<DecodeControl>),
}

type DecodeControl = dyn Fn(&Context, Operation) -> Control + Send + Sync;

impl Kernels {
    /// The kernels that `register` adds, marked as this crate's own.
    pub(crate) fn own(register: impl FnOnce(&mut Self)) -> Self {
        let mut kernels = Self {
            by_class: HashMap::default(),
            by_name: HashMap::default(),
            composites: HashMap::default(),
            roles: Roles::default(),
            is_adding_builtins: true,
        };
        register(&mut kernels);
        kernels.is_adding_builtins = false;
        kernels
    }

    /// Starts the kernel of the op class `O`.
    pub fn op<O: Op>(&mut self) -> KernelBuilder<'_, O> {
        KernelBuilder::new(self, Key::Class(O::INFO))
    }

    /// Starts the kernel of each `ttcore.composite` with this `composite_name`, which then skips its decomposition.
    pub fn composite(&mut self, name: &'static str) -> KernelBuilder<'_, CompositeOp> {
        KernelBuilder::new(self, Key::Composite(name))
    }

    /// Registers a kernel that decodes nothing and sees the whole mesh: short for [`KernelBuilder::on_mesh`].
    pub fn add<O: Op>(&mut self, kernel: impl KernelFn<O, MeshTensor>) -> &mut Self {
        self.op::<O>().on_mesh(move |(), op, run| kernel(op, run));
        self
    }

    /// Registers a kernel that decodes nothing and runs on each chip: short for [`KernelBuilder::per_shard`].
    pub fn add_per_shard<O: Op>(&mut self, kernel: impl KernelFn<O, Tensor>) -> &mut Self {
        self.op::<O>().per_shard(move |(), op, run| kernel(op, run));
        self
    }

    /// Registers a kernel that runs on each chip, for the ops that are called `name`, even if no dialect defines them.
    ///
    /// It wins over the kernel of their class. It gets their operands in order, with `None` for one that is no tensor.
    pub fn add_by_name<F>(&mut self, name: &str, kernel: F) -> &mut Self
    where
        F: Fn(&[Option<&Tensor>], &ShardRun<'_>) -> Result<Vec<Tensor>> + Send + Sync + 'static,
    {
        let compute: Box<Compute<Tensor>> = Box::new(move |_, run| {
            let typed = run.operands().iter().zip(run.types().operands());
            let operands: Vec<_> = typed.map(|(&operand, spec)| spec.is_tensor().then_some(operand)).collect();
            Ok(kernel(&operands, run)?.into())
        });
        let kernel = Kernel {
            decode: Box::new(|_| Ok(Box::new(()))),
            body: Body::PerShard(compute),
            card: None,
            host_result: Box::new(|_| HostResult::LikeFirstOperand),
            is_collective: false,
            is_builtin: false,
        };
        self.by_name.insert(name.to_owned(), Handler::Kernel(Arc::new(kernel)));
        self
    }

    /// Whether ops of this class can run: they have a kernel, or the executor does their work, as it does for calls.
    pub fn can_run(&self, class: &'static OpInfo) -> bool {
        self.by_class.contains_key(&class_id(class))
    }

    /// Whether ops of this class have a kernel.
    pub fn has_kernel(&self, class: &'static OpInfo) -> bool {
        matches!(self.by_class.get(&class_id(class)), Some(Handler::Kernel(_)))
    }

    /// Registers an op class whose work the planner or the executor does.
    pub(crate) fn control<O: Op>(&mut self, decode: fn(O, &Context) -> Control) {
        let erased = move |ctx: &Context, op: Operation| decode(op.cast(ctx).expect("it is looked up by class"), ctx);
        self.by_class.insert(class_id(O::INFO), Handler::Control(Arc::new(erased)));
    }

    pub(crate) fn get(&self, ctx: &Context, op: Operation) -> Option<&Handler> {
        self.by_name.get(op.name(ctx)).or_else(|| self.by_class.get(&class_id(op.info(ctx)?)))
    }

    pub(crate) fn get_composite(&self, name: &str) -> Option<&Arc<Kernel>> {
        self.composites.get(name)
    }

    pub(super) fn is_adding_builtins(&self) -> bool {
        self.is_adding_builtins
    }

    pub(super) fn insert(&mut self, key: Key, kernel: Kernel) -> &mut Kernel {
        let kernel = Arc::new(kernel);
        let stored = match key {
            Key::Class(class) => {
                match self.by_class.entry(class_id(class)).insert_entry(Handler::Kernel(kernel)).into_mut() {
                    Handler::Kernel(stored) => stored,
                    Handler::Control(_) => unreachable!("a kernel was just stored"),
                }
            }
            Key::Composite(name) => self.composites.entry(name).insert_entry(kernel).into_mut(),
        };
        Arc::get_mut(stored).expect("nothing shares a new kernel")
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernels({} op classes)", self.by_class.len())
    }
}
