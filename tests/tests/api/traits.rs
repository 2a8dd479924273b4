//! Each open trait, implemented with only what it requires; what the macros generate; and the generic entry points.

use std::borrow::Cow;
use std::ops::Range;
use std::process::ExitCode;

use ttnn_ir::builtin::{DictionaryAttr, F32Attr, I32Attr, IndexType, NamedAttribute};
use ttnn_ir::bytecode::{Encoding, Reader, Writer};
use ttnn_ir::rewrite::{Canonicalize, Pass, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter, Parser, Printer};
use ttnn_ir::*;
use ttnn_runtime::{Hook, Kernels, MeshTensor, Tensor};

type Checked = Result<(), Diagnostic>;

dialect! {
    pub Pinned {
        name: "pinned",
        depends: [func::Func],
        ops: [EverythingOp],
        attrs: [WrittenAttr, BitsAttr],
        types: [MarkerType],
        materialize_constant: |_: &mut Builder<'_>, _: Attribute, _: Type| None,
        verify_attribute: |_: &Context, _: Operation, _: NamedAttribute| Ok(()),
        bytecode: Mine,
    }
}

attr_constraint! { pub struct CountAttr(I32Attr): "a count" = |_, count| count > 0 }
type_constraint! { pub struct AnyIndexType(IndexType): "an index" = |_, _| true }
attr_one_of! { pub struct NumberAttr; pub enum Number { Float(F32Attr), Count(CountAttr) } }

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "pinned.bits", flags, separator = ", ", format = "`<` $value `>`")]
pub enum Bits {
    Low = 1,
    High = 2,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "pinned.written", custom_format, alias = "written")]
pub struct Written(Mine);

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "pinned.marker", class = MarkerType)]
pub struct Marker;

#[derive(OpDef)]
#[ttnn_op(name = "pinned.everything", traits(Mine), interfaces(SuccessorOperands, MemoryEffects), effects(Read))]
#[ttnn_op(verify, verify_regions, verify_symbol_uses, fold, canonicalize, infer, result_names, custom_format)]
#[ttnn_op(default_dialect = "pinned", crate = ttnn_ir)]
pub struct Everything {
    #[ttnn_op(dps_init, effect = Write)]
    pub one: Operand<AnyIndexType>,
    pub maybe: Option<Operand>,
    pub many: Vec<Operand>,
    #[ttnn_op(name = "Count", default = 1)]
    pub count: CountAttr,
    pub number: Option<NumberAttr>,
    pub body: Region,
    pub next: Successor,
    pub result: OpResult,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Mine;

/// Implements traits with methods that have the given signatures, and are never called.
macro_rules! implement {
    ($($name:path, for $ty:ty { $(fn $method:ident $(<$lifetime:lifetime>)? ($($parameters:tt)*) -> $output:ty;)* })*) => {$(
        impl $name for $ty {
            $(fn $method $(<$lifetime>)? ($($parameters)*) -> $output { unreachable!() })*
        }
    )*};
}

implement! {
    Verify, for EverythingOp { fn verify(self, _: &Context) -> Checked; }
    VerifyRegions, for EverythingOp { fn verify_regions(self, _: &Context) -> Checked; }
    VerifySymbolUses, for EverythingOp { fn verify_symbol_uses(self, _: &Context, _: &mut SymbolTables) -> Checked; }
    Fold, for EverythingOp { fn fold(self, _: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded>; }
    Canonicalize, for EverythingOp { fn canonicalize(self, _: &mut Rewriter<'_>) -> bool; }
    InferTypes, for EverythingOp {
        fn infer_types(_: &Context, _: EverythingOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic>;
    }
    ResultNames, for EverythingOp { fn result_name(self, _: &Context, _: usize) -> Option<Cow<'static, str>>; }
    OpSyntax, for EverythingOp {
        fn parse(_: &mut OpParser<'_>, _: &mut OperationState) -> Checked;
        fn print(self, _: &mut OpPrinter<'_>) -> ();
    }
    SuccessorOperands, for EverythingOp { fn successor_operands<'c>(&self, _: &'c Context, _: usize) -> &'c [Value]; }
    MemoryEffects, for EverythingOp { fn memory_effects(&self, _: &Context) -> Vec<EffectOn>; }
    DefSyntax, for Written {
        fn parse(_: &mut Parser<'_>) -> Result<Self, Diagnostic>;
        fn print(&self, _: &mut Printer<'_>) -> ();
    }
    Parameter, for Mine {
        fn parse(_: &mut Parser<'_>) -> Result<Self, Diagnostic>;
        fn print(&self, _: &mut Printer<'_>) -> ();
    }
    Pass, for Mine {
        fn name(&self) -> &str;
        fn run(&self, _: &mut Context, _: Operation) -> Checked;
    }
    cli::Tool, for Mine { fn register(&self, _: &mut Context) -> (); }
    Encoding, for Mine {}
    Hook, for Mine {}
}

impl OpTrait for Mine {
    const NAME: &'static str = "Mine";
}

#[rustfmt::skip]
fn generated<'a>() {
    type O = EverythingOp;
    type P = EverythingOpProperties;
    let _: (&str, &[&str], &OpInfo) = (O::NAME, O::ATTRIBUTE_NAMES, O::INFO);
    let _: [&str; 2] = [O::COUNT_ATTR_NAME, O::OPERAND_SEGMENT_SIZES_ATTR_NAME];
    let _: fn(O) -> Operation = O::operation;
    let _: fn(O, &Context) -> Everything = O::to_def;
    let _: fn(Everything, &mut Builder<'_>) -> O = Everything::build;
    let _: fn(O, &Context) -> TypedValue<AnyIndexType> = O::one;
    let _: fn(O, &mut Context, Value) = O::set_one;
    let _: fn(O, &Context) -> Use = O::one_use;
    let _: fn(O, &Context) -> Option<TypedValue> = O::maybe;
    let _: fn(O, &mut Context) -> OptionalOperandMut<'_> = O::maybe_mut;
    let _: fn(O, &Context) -> &[Value] = O::many;
    let _: fn(O, &mut Context) -> OperandsMut<'_> = O::many_mut;
    let _: fn(O, &'a Context) -> i32 = O::count;
    let _: fn(O, &Context) -> CountAttr = O::count_attr;
    let _: fn(O, &mut Context, i32) = |op, ctx, count| op.set_count(ctx, count);
    let _: fn(O, &mut Context, CountAttr) = O::set_count_attr;
    let _: fn(O, &mut Context) -> Option<NumberAttr> = O::remove_number_attr;
    let _: fn(O, &Context) -> Region = O::body;
    let _: fn(O, &Context) -> Block = O::next;
    let _: fn(&mut Builder<'_>, Type, Value, Vec<Value>, Block) -> O = O::build;
    let _: fn(&mut Builder<'_>, Value, Region, Block) -> Result<O, Diagnostic> =
        |b, x, body, next| O::builder().one(x).maybe_count(None).body(body).next(next).infer(b);

    let _: fn(&mut Builder<'_>, &[Type], &[Value], &[NamedAttribute]) -> Result<O, Diagnostic> = O::build_generic;
    let _: [fn(O, &Context, usize) -> &[Value]; 2] = [O::operand_group, O::result_group];
    let _: [fn(O, &Context, usize) -> Range<usize>; 2] = [O::operand_span, O::result_span];
    let _: [fn(O, &Context) -> Checked; 2] = [O::verify_structure, O::verify_invariants];
    let _: fn(O, &Context) -> Option<Vec<EffectOn>> = O::effects;
    let _: fn(O, &mut Context) -> Destinations<'_> = O::dps_inits_mut;
    let _: fn(O, &'a Context) -> EverythingOpAdaptor<'a> = O::adaptor;
    let _: fn(O, &'a Context, &'a [u8]) -> EverythingOpAdaptor<'a, u8> = O::adaptor_over;
    let _: fn(&'a Context, O) -> EverythingOpAdaptorBase<'a> = AdaptorBase::from_op;

    let _: fn(O, &Context) -> P = O::properties;
    let _: fn(O, &mut Context, P) = O::set_properties;
    let _: fn(&P) -> Option<CountAttr> = P::count;
    let _: fn(&Context, Attribute) -> Result<P, Diagnostic> = P::from_attr;
    let _: fn(&P, &Context) -> DictionaryAttr = P::to_attr;
    let _: fn(&P, &str) -> Option<Attribute> = P::get;
    let _: fn(&mut P, &Context, &str, Attribute) -> Checked = P::set;
    let _: fn(&P) -> Vec<(&'static str, Attribute)> = |properties| properties.iter().collect();
    let _: fn(&Context, &[NamedAttribute]) -> Checked = P::verify_attrs;
    let _: fn(&mut P, &Context) = P::populate_defaults;
    let _: fn(&mut Reader<'_>) -> Result<P, Diagnostic> = P::read;
    let _: fn(&P, &mut Writer<'_>) = P::write;
    let _: fn(&P, &Context) -> u64 = P::fingerprint;

    let _: (&[Bits], i64, &str) = (Bits::ALL, Bits::Low.number(), Bits::Low.keyword());
    let _: [Option<Bits>; 2] = [Bits::from_number(1), Bits::from_keyword("low")];
    let _: fn(&Context) -> MarkerType = MarkerType::new;
}

fn tools(kernels: &mut Kernels) -> [ExitCode; 2] {
    kernels.add::<EverythingOp>(|op, _| Ok::<MeshTensor, _>(op.one().clone()));
    kernels.add_per_shard::<EverythingOp>(|op, run| {
        *run.update(op.one())? = Tensor::zeros(run.dtype(), run.shape())?;
        Ok(())
    });
    [cli::main(Mine), ttnn_runtime::cli::main(Mine, kernels)]
}
