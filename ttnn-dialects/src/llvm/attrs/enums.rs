//! Enums and sets of flags.

use ttnn_ir::Parameter;
use ttnn_ir::prelude::*;

/// How `llvm.icmp` compares. `s` is for signed and `u` for unsigned.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum ICmpPredicate {
    /// `eq`
    Eq,
    /// `ne`
    Ne,
    /// `slt`
    Slt,
    /// `sle`
    Sle,
    /// `sgt`
    Sgt,
    /// `sge`
    Sge,
    /// `ult`
    Ult,
    /// `ule`
    Ule,
    /// `ugt`
    Ugt,
    /// `uge`
    Uge,
}

/// How `llvm.fcmp` compares. With a NaN, an `o` predicate is false and a `u` predicate true.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum FCmpPredicate {
    /// Never.
    #[ttnn_attr(name = "_false")]
    False,
    /// `oeq`
    Oeq,
    /// `ogt`
    Ogt,
    /// `oge`
    Oge,
    /// `olt`
    Olt,
    /// `ole`
    Ole,
    /// `one`
    One,
    /// Neither is NaN.
    Ord,
    /// `ueq`
    Ueq,
    /// `ugt`
    Ugt,
    /// `uge`
    Uge,
    /// `ult`
    Ult,
    /// `ule`
    Ule,
    /// `une`
    Une,
    /// Either is NaN.
    Uno,
    /// Always.
    #[ttnn_attr(name = "_true")]
    True,
}

/// The rules of IEEE arithmetic that an optimizer may ignore.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.fastmath", flags, separator = ", ", format = "`<` $value `>`")]
pub enum Fastmath {
    /// No liberties.
    None = 0,
    /// No value is NaN.
    Nnan = 1,
    /// No value is infinite.
    Ninf = 2,
    /// The sign of a zero does not matter.
    Nsz = 4,
    /// A division may multiply by the reciprocal.
    Arcp = 8,
    /// Operations may be fused.
    Contract = 16,
    /// Functions may be approximated.
    Afn = 32,
    /// Operations may be regrouped.
    Reassoc = 64,
    /// All of these.
    Fast = 127,
}

/// How an access is ordered among those of other threads, from weakest to strongest.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum AtomicOrdering {
    /// `not_atomic`
    NotAtomic = 0,
    /// `unordered`
    Unordered = 1,
    /// `monotonic`
    Monotonic = 2,
    /// `acquire`
    Acquire = 4,
    /// `release`
    Release = 5,
    /// `acq_rel`
    AcqRel = 6,
    /// `seq_cst`
    SeqCst = 7,
}

/// What `llvm.atomicrmw` computes from the old value and its operand.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum AtomicBinOp {
    /// `xchg`
    Xchg,
    /// `add`
    Add,
    /// `sub`
    Sub,
    /// `_and`
    #[ttnn_attr(name = "_and")]
    And,
    /// `nand`
    Nand,
    /// `_or`
    #[ttnn_attr(name = "_or")]
    Or,
    /// `_xor`
    #[ttnn_attr(name = "_xor")]
    Xor,
    /// `max`
    Max,
    /// `min`
    Min,
    /// `umax`
    Umax,
    /// `umin`
    Umin,
    /// `fadd`
    Fadd,
    /// `fsub`
    Fsub,
    /// `fmax`
    Fmax,
    /// `fmin`
    Fmin,
    /// `uinc_wrap`
    UincWrap,
    /// `udec_wrap`
    UdecWrap,
    /// `usub_cond`
    UsubCond,
    /// `usub_sat`
    UsubSat,
    /// `fmaximum`
    Fmaximum,
    /// `fminimum`
    Fminimum,
}

/// How the linker treats a symbol.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.linkage", format = "`<` $value `>`")]
pub enum Linkage {
    /// `external`
    External,
    /// `available_externally`
    AvailableExternally,
    /// `linkonce`
    Linkonce,
    /// `linkonce_odr`
    LinkonceOdr,
    /// `weak`
    Weak,
    /// `weak_odr`
    WeakOdr,
    /// `appending`
    Appending,
    /// `internal`
    Internal,
    /// `private`
    Private,
    /// `extern_weak`
    ExternWeak,
    /// `common`
    Common,
}

/// Who can see a symbol outside its shared object.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum Visibility {
    /// Anyone, who may also replace it.
    Default,
    /// Nobody.
    Hidden,
    /// Anyone, but none may replace it.
    Protected,
}

/// Whether the address of a symbol matters, or only its contents.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum UnnamedAddr {
    /// It matters.
    None,
    /// It does not matter within the module.
    #[ttnn_attr(name = "local_unnamed_addr")]
    Local,
    /// It does not matter at all.
    #[ttnn_attr(name = "unnamed_addr")]
    Global,
}

/// Which copy of a group of symbols the linker keeps.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum ComdatKind {
    /// `any`
    Any,
    /// `exactmatch`
    #[ttnn_attr(name = "exactmatch")]
    ExactMatch,
    /// `largest`
    Largest,
    /// `nodeduplicate`
    #[ttnn_attr(name = "nodeduplicate")]
    NoDeduplicate,
    /// `samesize`
    #[ttnn_attr(name = "samesize")]
    SameSize,
}

/// A [`ComdatKind`] as an attribute of the dialect: `#llvm<comdat any>`.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.comdat", format = "$kind")]
pub struct ComdatChoice {
    /// The rule.
    pub kind: ComdatKind,
}

/// Whether a call may, must or must not reuse its caller's frame.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.tailcallkind", format = "`<` $value `>`")]
pub enum TailCallKind {
    /// `none`
    None,
    /// `tail`
    Tail,
    /// `musttail`
    #[ttnn_attr(name = "musttail")]
    MustTail,
    /// `notail`
    #[ttnn_attr(name = "notail")]
    NoTail,
}

/// The syntax of inline x86 assembly.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum AsmDialect {
    /// `att`
    Att,
    /// `intel`
    Intel,
}

/// Which functions keep a frame pointer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.framePointerKind", format = "`<` $value `>`")]
pub enum FramePointerKind {
    /// `none`
    None,
    /// `non-leaf`
    #[ttnn_attr(name = "non-leaf")]
    NonLeaf,
    /// `all`
    All,
    /// `reserved`
    Reserved,
    /// `non-leaf-no-reserve`
    #[ttnn_attr(name = "non-leaf-no-reserve")]
    NonLeafNoReserve,
}

/// At which instructions a function's stack can be unwound.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.uwtableKind", format = "`<` $value `>`")]
pub enum UnwindTableKind {
    /// At none.
    None,
    /// At calls.
    Sync,
    /// At all.
    Async,
}

/// How a constrained intrinsic rounds.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum RoundingMode {
    /// `towardzero`
    #[ttnn_attr(name = "towardzero")]
    TowardZero = 0,
    /// `tonearest`
    #[ttnn_attr(name = "tonearest")]
    ToNearest = 1,
    /// `upward`
    Upward = 2,
    /// `downward`
    Downward = 3,
    /// `tonearestaway`
    #[ttnn_attr(name = "tonearestaway")]
    ToNearestAway = 4,
    /// As the processor is set to.
    Dynamic = 7,
}

/// Whether a constrained intrinsic's floating-point exceptions can be observed.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum ExceptionBehavior {
    /// `ignore`
    Ignore,
    /// `maytrap`
    #[ttnn_attr(name = "maytrap")]
    MayTrap,
    /// `strict`
    Strict,
}

/// What a function may do to some memory.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModRef {
    /// `none`
    None,
    /// `read`
    Read,
    /// `write`
    Write,
    /// `readwrite`
    #[ttnn_attr(name = "readwrite")]
    ReadWrite,
}
