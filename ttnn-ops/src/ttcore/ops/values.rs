//! Ops that group, store and fetch values.

use ttnn_ir::analysis::{Aliasing, Origin};
use ttnn_ir::builtin::{
    I32Attr, IndexAttr, RankedTensorType, Si32Attr, StringAttr, SymbolNameAttr, TupleType, TypeAttr,
};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};

use crate::check::{Checked, Number};
use crate::ttcore::DictType;

ops![TupleOp, GetTupleElementOp, GlobalOp, GetGlobalOp, SetKeyValueOp, GetKeyValueOp];

/// Packs tensors into a tuple.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.tuple",
    traits(Pure, InferredTypesMatch, ViewLike),
    infer,
    format = "$operands attr-dict `:` custom<TupleOpType>(type($operands), type($result))"
)]
pub struct Tuple {
    pub operands: Vec<Operand<RankedTensorType>>,
    pub result: OpResult<TensorTupleType>,
}

/// One tensor of a tuple.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.get_tuple_element",
    traits(Pure, InferredTypesMatch, ViewLike),
    infer,
    format = "$operand `[` $index `]` attr-dict `:` functional-type(operands, results)"
)]
pub struct GetTupleElement {
    pub operand: Operand<TensorTupleType>,
    pub index: NonNegativeI32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Declares a named value that the whole module can read.
#[derive(OpDef)]
#[ttnn_op(name = "ttcore.global", traits(Symbol), format = "$sym_name `=` $type (` ` `[` $index^ `]`)? attr-dict")]
pub struct Global {
    pub sym_name: SymbolNameAttr,
    pub r#type: TypeAttr,
    pub index: Option<Si32Attr>,
}

/// The value that a `global` declares.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.get_global",
    traits(Pure),
    interfaces(Aliasing),
    format = "$sym_name attr-dict `:` type($result)"
)]
pub struct GetGlobal {
    pub sym_name: SymbolNameAttr,
    pub result: OpResult<Type>,
}

impl Aliasing for GetGlobalOp {
    fn origin(&self, _: &Context, _: usize) -> Origin {
        Origin::Global
    }
}

/// Stores values in a dictionary, in place of any under the same key.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.set_key_value",
    effects(Write),
    verify,
    format = "$dict `[` $key `]` `=` $values attr-dict `:` type($dict) `,` type($values)"
)]
pub struct SetKeyValue {
    pub dict: Operand<DictType>,
    pub key: KeyAttr,
    pub values: Vec<Operand<Type>>,
}

impl Verify for SetKeyValueOp {
    fn verify(self, ctx: &Context) -> Checked {
        Number::measure("number", "values", self.values(ctx).len()).positive()
    }
}

/// The values that a dictionary holds under a key.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.get_key_value",
    effects(Read),
    interfaces(Aliasing),
    verify,
    format = "$dict `[` $key `]` attr-dict `:` functional-type(operands, results)"
)]
pub struct GetKeyValue {
    pub dict: Operand<DictType>,
    pub key: KeyAttr,
    pub results: Vec<OpResult<Type>>,
}

impl Aliasing for GetKeyValueOp {
    fn origin(&self, _: &Context, _: usize) -> Origin {
        Origin::Global
    }
}

impl Verify for GetKeyValueOp {
    fn verify(self, ctx: &Context) -> Checked {
        Number::measure("number", "results", self.results(ctx).len()).positive()
    }
}

type_constraint! {
    /// A tuple of ranked tensors, which may be nested.
    pub struct TensorTupleType(TupleType): "a tuple of ranked tensors" = |ctx, tuple| holds_only_tensors(ctx, tuple)
}

attr_constraint! {
    /// An `i32` that is zero or more.
    pub struct NonNegativeI32Attr(I32Attr): "a non-negative i32" = |_ctx, value| value >= 0
}

attr_one_of! {
    /// What names an entry of a dictionary.
    pub struct KeyAttr;
    /// What a [`KeyAttr`] holds.
    pub enum Key {
        /// A string.
        Name(StringAttr),
        /// A number.
        Index(IndexAttr),
    }
}

/// The type of `tuple`'s result stands for those of its operands too.
fn parse_tuple_op_type(parser: &mut Parser<'_>) -> Result<(Vec<Type>, Type), Diagnostic> {
    let start = parser.position();
    let ty = parser.ty()?;
    match ty.cast::<TupleType>(parser.ctx()) {
        Some(tuple) => Ok((tuple.types(parser.ctx()).to_vec(), ty)),
        None => Err(parser.error_at(start, "expected a tuple type")),
    }
}

fn print_tuple_op_type(printer: &mut Printer<'_>, _operands: &[Type], result: Type) {
    printer.ty(result);
}

fn holds_only_tensors(ctx: &Context, tuple: TupleType) -> bool {
    tuple.types(ctx).iter().all(|member| match member.cast(ctx) {
        Some(inner) => holds_only_tensors(ctx, inner),
        None => member.is::<RankedTensorType>(ctx),
    })
}

impl InferTypes for TupleOp {
    fn infer_types(ctx: &Context, op: TupleOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        Ok(vec![TupleType::new(ctx, op.operands()).into()])
    }
}

impl InferTypes for GetTupleElementOp {
    fn infer_types(ctx: &Context, op: GetTupleElementOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        let members = op.operand().cast::<TupleType>(ctx).map_or(&[][..], |tuple| tuple.types(ctx));
        let index = op.index();
        match usize::try_from(index).ok().and_then(|index| members.get(index)) {
            Some(&member) => Ok(vec![member]),
            None => bail!("`index` is {index}, expected less than {}, the length of the tuple", members.len()),
        }
    }
}
