//! Finding the hooks that a handle implements, whether or not its options name them.
//!
//! `Probe::<AddOp>::FOLD` is the inherent constant if `AddOp` meets that constant's bound, and otherwise the one of the
//! trait `Absent`.

use std::marker::PhantomData;

use super::info::{CanonicalizeFn, Check, CheckSymbols, FoldFn, FoldInPlaceFn, InferFn, NameFn, ParseFn, PrintFn};
use super::{Fold, InferTypes, Op, OpInfo, OpSyntax, ResultNames, Verify, VerifyRegions, VerifySymbolUses};
use crate::rewrite::Canonicalize;
use crate::{AttrHandle, Attribute, Context, Diagnostic, Type, TypeHandle};

type CheckDef<H> = fn(&Context, H) -> Result<(), Diagnostic>;

#[doc(hidden)]
pub struct Probe<O>(PhantomData<O>);

#[doc(hidden)]
pub trait Absent {
    const VERIFY: Option<Check> = None;
    const VERIFY_ATTR: Option<CheckDef<Attribute>> = None;
    const VERIFY_TYPE: Option<CheckDef<Type>> = None;
    const IMPLEMENTS_VERIFY: bool = false;
    const VERIFY_REGIONS: Option<Check> = None;
    const VERIFY_SYMBOL_USES: Option<CheckSymbols> = None;
    const FOLD: Option<(FoldFn, FoldInPlaceFn)> = None;
    const CANONICALIZE: Option<CanonicalizeFn> = None;
    const INFER: Option<InferFn> = None;
    const RESULT_NAMES: Option<NameFn> = None;
    const CUSTOM_FORMAT: Option<(ParseFn, PrintFn)> = None;
}

impl<O> Absent for Probe<O> {}

#[doc(hidden)]
impl<O: Op + Verify> Probe<O> {
    pub const VERIFY: Option<Check> = Some(|ctx, op| O::wrap(op).verify(ctx));
}

#[doc(hidden)]
impl<A: AttrHandle + Verify> Probe<A> {
    pub const VERIFY_ATTR: Option<CheckDef<Attribute>> = Some(|ctx, attr| A::wrap(attr).verify(ctx));
}

#[doc(hidden)]
impl<T: TypeHandle + Verify> Probe<T> {
    pub const VERIFY_TYPE: Option<CheckDef<Type>> = Some(|ctx, ty| T::wrap(ty).verify(ctx));
}

#[doc(hidden)]
impl<T: Verify> Probe<T> {
    pub const IMPLEMENTS_VERIFY: bool = true;
}

#[doc(hidden)]
impl<O: VerifyRegions> Probe<O> {
    pub const VERIFY_REGIONS: Option<Check> = Some(|ctx, op| O::wrap(op).verify_regions(ctx));
}

#[doc(hidden)]
impl<O: VerifySymbolUses> Probe<O> {
    pub const VERIFY_SYMBOL_USES: Option<CheckSymbols> =
        Some(|ctx, op, symbols| O::wrap(op).verify_symbol_uses(ctx, symbols));
}

#[doc(hidden)]
impl<O: Fold> Probe<O> {
    pub const FOLD: Option<(FoldFn, FoldInPlaceFn)> = Some((
        |ctx, op, constants| O::wrap(op).fold(ctx, O::wrap(op).adaptor_over(ctx, constants)),
        |ctx, op| O::wrap(op).fold_in_place(ctx),
    ));
}

#[doc(hidden)]
impl<O: Canonicalize> Probe<O> {
    pub const CANONICALIZE: Option<CanonicalizeFn> = Some(|op, rewriter| O::wrap(op).canonicalize(rewriter));
}

#[doc(hidden)]
impl<O: InferTypes> Probe<O> {
    pub const INFER: Option<InferFn> = Some(|raw, operands| O::infer_types(raw.ctx, O::adapt(raw, operands)));
}

#[doc(hidden)]
impl<O: ResultNames> Probe<O> {
    pub const RESULT_NAMES: Option<NameFn> = Some(|op, ctx, index| O::wrap(op).result_name(ctx, index));
}

#[doc(hidden)]
impl<O: OpSyntax> Probe<O> {
    pub const CUSTOM_FORMAT: Option<(ParseFn, PrintFn)> = Some((O::parse, |op, printer| O::wrap(op).print(printer)));
}

/// What the probe found.
#[doc(hidden)]
pub struct Found {
    pub verify: Option<Check>,
    pub verify_regions: Option<Check>,
    pub verify_symbol_uses: Option<CheckSymbols>,
    pub fold: Option<(FoldFn, FoldInPlaceFn)>,
    pub canonicalize: Option<CanonicalizeFn>,
    pub infer: Option<InferFn>,
    pub result_names: Option<NameFn>,
    pub custom_format: Option<(ParseFn, PrintFn)>,
}

/// Probes a handle. It is a macro because only a concrete type can be probed.
#[doc(hidden)]
#[macro_export]
macro_rules! __found_hooks {
    ($op:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::Absent as _;
        $crate::__private::Found {
            verify: $crate::__private::Probe::<$op>::VERIFY,
            verify_regions: $crate::__private::Probe::<$op>::VERIFY_REGIONS,
            verify_symbol_uses: $crate::__private::Probe::<$op>::VERIFY_SYMBOL_USES,
            fold: $crate::__private::Probe::<$op>::FOLD,
            canonicalize: $crate::__private::Probe::<$op>::CANONICALIZE,
            infer: $crate::__private::Probe::<$op>::INFER,
            result_names: $crate::__private::Probe::<$op>::RESULT_NAMES,
            custom_format: $crate::__private::Probe::<$op>::CUSTOM_FORMAT,
        }
    }};
}

#[doc(hidden)]
impl OpInfo {
    pub const fn with_found(mut self, found: Found) -> Self {
        self.verify = found.verify;
        self.verify_regions = found.verify_regions;
        self.verify_symbol_uses = found.verify_symbol_uses;
        self.canonicalize = found.canonicalize;
        self.infer = found.infer;
        self.result_name = found.result_names;
        if let Some((fold, in_place)) = found.fold {
            self.fold = Some(fold);
            self.fold_in_place = Some(in_place);
        }
        if let Some((parse, print)) = found.custom_format {
            assert!(self.format.is_none(), "this op has both a `format` and an `impl OpSyntax`; remove one");
            self.parse = Some(parse);
            self.print = Some(print);
        }
        self
    }
}

/// An option such as `verify` promises an `impl`. These steps do nothing but fail to compile without it.
#[doc(hidden)]
impl OpInfo {
    pub const fn with_verify<O: Verify>(self) -> Self {
        self
    }

    pub const fn with_verify_regions<O: VerifyRegions>(self) -> Self {
        self
    }

    pub const fn with_verify_symbol_uses<O: VerifySymbolUses>(self) -> Self {
        self
    }

    pub const fn with_fold<O: Fold>(self) -> Self {
        self
    }

    pub const fn with_canonicalize<O: Canonicalize>(self) -> Self {
        self
    }

    pub const fn with_infer<O: InferTypes>(self) -> Self {
        self
    }

    pub const fn with_result_names<O: ResultNames>(self) -> Self {
        self
    }

    pub const fn with_custom_format<O: OpSyntax>(self) -> Self {
        self
    }
}
