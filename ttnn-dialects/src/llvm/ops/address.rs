//! Address arithmetic.

use ttnn_ir::Flags;
use ttnn_ir::builtin::{DenseI32ArrayAttr, TypeAttr, VectorType};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};

use crate::llvm::{ArrayType, IntegerLike, NoWrapFlags, NoWrapFlagsAttr, PointerLike, PointerType, StructType};

/// The address of a part of the values at another address. The first index counts whole values of `elem_type`, and each
/// later one picks a part within.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.getelementptr", class = GepOp, traits(Pure))]
#[ttnn_op(format = "($no_wrap_flags^)? $base `[` custom<Indices>($dynamic_indices, $raw_constant_indices) `]` \
                    attr-dict `:` functional-type(operands, results) `,` $elem_type")]
pub struct GetElementPtr {
    /// The address to start from.
    pub base: Operand<PointerLike>,
    /// The indices that are values.
    #[ttnn_op(name = "dynamicIndices")]
    pub dynamic_indices: Vec<Operand<IntegerLike>>,
    /// All indices, with [`GepOp::DYNAMIC_INDEX`] in the place of each value.
    #[ttnn_op(name = "rawConstantIndices")]
    pub raw_constant_indices: DenseI32ArrayAttr,
    /// The type of the values at `base`.
    pub elem_type: TypeAttr,
    /// What is promised of the arithmetic.
    #[ttnn_op(name = "noWrapFlags", property, default = Flags::EMPTY)]
    pub no_wrap_flags: NoWrapFlagsAttr,
    /// The address of the part.
    pub res: OpResult<PointerLike>,
}

/// One index of a [`GepOp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A number. That of a struct's member must be one.
    Constant(i32),
    /// An integer value, which counts as signed.
    Value(Value),
}

impl GepOp {
    /// What `raw_constant_indices` has for an index that is a value.
    pub const DYNAMIC_INDEX: i32 = i32::MIN;

    /// Builds the address of a part of the values of type `element` at the pointer `base`.
    pub fn build_with_indices(builder: &mut Builder<'_>, base: Value, element: Type, indices: &[GepIndex]) -> Self {
        let mut values = Vec::new();
        let mut entries = Vec::new();
        for &index in indices {
            match index {
                GepIndex::Constant(number) => entries.push(number),
                GepIndex::Value(value) => {
                    entries.push(Self::DYNAMIC_INDEX);
                    values.push(value);
                }
            }
        }
        let pointer = base.ty(builder.ctx());
        let indexed = Self::builder().base(base).dynamic_indices(values).raw_constant_indices(&entries);
        indexed.elem_type(element).res(pointer).build(builder)
    }

    /// Its indices in order, of both kinds.
    pub fn indices(self, ctx: &Context) -> Vec<GepIndex> {
        merge_indices(&self.operation().operands(ctx)[1..], self.raw_constant_indices(ctx))
    }
}

fn merge_indices(values: &[Value], entries: &[i32]) -> Vec<GepIndex> {
    let mut values = values.iter();
    let mut indices = Vec::with_capacity(entries.len());
    for &entry in entries {
        let value = if entry == GepOp::DYNAMIC_INDEX { values.next() } else { None };
        indices.push(value.map_or(GepIndex::Constant(entry), |&value| GepIndex::Value(value)));
    }
    indices
}

fn parse_indices(parser: &mut OpParser<'_>) -> Result<(Vec<OperandName>, DenseI32ArrayAttr), Diagnostic> {
    let mut names = Vec::new();
    let entries = parser.separated(|parser| match parser.optional_operand()? {
        Some(name) => {
            names.push(name);
            Ok(GepOp::DYNAMIC_INDEX)
        }
        None => parser.integer(),
    })?;
    Ok((names, DenseI32ArrayAttr::get(parser.ctx(), &entries)))
}

fn print_indices(printer: &mut OpPrinter<'_>, values: &[Value], entries: DenseI32ArrayAttr) {
    let indices = merge_indices(values, entries.value(printer.ctx()));
    printer.separated(indices, |printer, index| match index {
        GepIndex::Constant(number) => printer.integer(number),
        GepIndex::Value(value) => printer.operand(value),
    });
}

impl Verify for GepOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let entries = self.raw_constant_indices(ctx);
        let places = entries.iter().filter(|&&entry| entry == Self::DYNAMIC_INDEX).count();
        let values = self.dynamic_indices(ctx).len();
        ensure!(places == values, "has places for {places} dynamic indices, but {values} of them");
        let flags = self.no_wrap_flags(ctx);
        ensure!(flags != NoWrapFlags::InboundsFlag.into(), "cannot have 'inbounds_flag' alone: use 'inbounds'");

        let mut ty = self.elem_type(ctx);
        for (position, &entry) in entries.iter().enumerate().skip(1) {
            ty = if let Some(record) = ty.cast::<StructType>(ctx) {
                ensure!(entry != Self::DYNAMIC_INDEX, "needs a constant as index {position}, which is into a struct");
                match usize::try_from(entry).ok().and_then(|member| record.members(ctx).get(member)) {
                    Some(&member) => member,
                    None => bail!("has {entry} as index {position}, which is out of bounds for '{}'", ty.display(ctx)),
                }
            } else if let Some(array) = ty.cast::<ArrayType>(ctx) {
                array.value(ctx).element
            } else if let Some(vector) = ty.cast::<VectorType>(ctx) {
                vector.element_type(ctx)
            } else {
                bail!("has an index {position}, but '{}' has no parts", ty.display(ctx));
            };
        }
        Ok(())
    }
}

impl Fold for GepOp {
    /// With no offset, the address is the one that it started from.
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let base = Value::from(self.base(ctx));
        let keeps_type = base.ty(ctx).is::<PointerType>(ctx) && base.ty(ctx) == Value::from(self.res(ctx)).ty(ctx);
        let has_no_offset = self.raw_constant_indices(ctx).iter().all(|&entry| entry == 0);
        (keeps_type && has_no_offset).then_some(Folded::Value(base))
    }
}
