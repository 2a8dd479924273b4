//! Branches between blocks.

use ttnn_ir::OperandsMut;
use ttnn_ir::builtin::{DenseElementsAttr, DenseI32ArrayAttr, DenseIntElementsAttr, I1Type, IntegerAttr, VectorType};
use ttnn_ir::interfaces::SuccessorOperands;
use ttnn_ir::prelude::*;
use ttnn_ir::text::directives::{parse_successor_with_arguments, print_successor_with_arguments};
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};

use crate::llvm::{AnyInteger, CompatibleType, LoopAnnotationAttr, PointerType};

/// Goes to a block.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "custom<SuccessorWithArguments>($dest, $dest_operands, type($dest_operands)) attr-dict")]
pub struct Br {
    /// The block's arguments.
    #[ttnn_op(name = "destOperands")]
    pub dest_operands: Vec<Operand<CompatibleType>>,
    /// Hints for the loop that this branch closes.
    pub loop_annotation: Option<LoopAnnotationAttr>,
    /// The block.
    pub dest: Successor,
}

impl SuccessorOperands for BrOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.operation().operands(ctx)
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, _: usize) -> Option<OperandsMut<'c>> {
        Some(self.dest_operands_mut(ctx))
    }

    fn successor_for_constants(&self, ctx: &Context, _: &[Option<Attribute>]) -> Option<Block> {
        Some(self.dest(ctx))
    }
}

/// Goes to one of two blocks, by a condition.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.cond_br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
                    custom<SuccessorWithArguments>($true_dest, $true_dest_operands, type($true_dest_operands)) \
                    `,` custom<SuccessorWithArguments>($false_dest, $false_dest_operands, \
                    type($false_dest_operands)) attr-dict")]
pub struct CondBr {
    /// Which to take.
    pub condition: Operand<I1Type>,
    /// The arguments of the first.
    #[ttnn_op(name = "trueDestOperands")]
    pub true_dest_operands: Vec<Operand<CompatibleType>>,
    /// The arguments of the second.
    #[ttnn_op(name = "falseDestOperands")]
    pub false_dest_operands: Vec<Operand<CompatibleType>>,
    /// How likely each successor is, relative to the others.
    pub branch_weights: Option<DenseI32ArrayAttr>,
    /// Hints for the loop that this branch closes.
    pub loop_annotation: Option<LoopAnnotationAttr>,
    /// The block for a true condition.
    #[ttnn_op(name = "trueDest")]
    pub true_dest: Successor,
    /// The block for a false one.
    #[ttnn_op(name = "falseDest")]
    pub false_dest: Successor,
}

impl SuccessorOperands for CondBrOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        self.operand_group(ctx, index + 1)
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(if index == 0 { self.true_dest_operands_mut(ctx) } else { self.false_dest_operands_mut(ctx) })
    }

    fn successor_for_constants(&self, ctx: &Context, constants: &[Option<Attribute>]) -> Option<Block> {
        let condition = constants[0]?.cast::<IntegerAttr>(ctx)?;
        Some(if condition.to_i64(ctx) & 1 == 1 { self.true_dest(ctx) } else { self.false_dest(ctx) })
    }
}

impl Verify for CondBrOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_weights(ctx, self.operation(), self.branch_weights(ctx))
    }
}

pub(super) fn verify_weights(ctx: &Context, branch: Operation, weights: Option<&[i32]>) -> Result<(), Diagnostic> {
    let Some(weights @ [_, ..]) = weights else { return Ok(()) };
    let successors = branch.successors(ctx).len();
    ensure!(weights.len() == successors, "has {} branch weights for {successors} successors", weights.len());
    Ok(())
}

/// Goes to the block whose case equals an integer, or else to a default.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.switch", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$value `:` type($value) `,` custom<SuccessorWithArguments>($default_destination, \
                    $default_operands, type($default_operands)) custom<Cases>(ref(type($value)), $case_values, \
                    $case_destinations, $case_operands, type($case_operands)) attr-dict")]
pub struct Switch {
    /// The integer.
    pub value: Operand<AnyInteger>,
    /// The arguments of the default block.
    #[ttnn_op(name = "defaultOperands")]
    pub default_operands: Vec<Operand>,
    /// The arguments of each case's block.
    #[ttnn_op(name = "caseOperands", sizes = "case_operand_segments")]
    pub case_operands: Vec<Vec<Operand>>,
    /// The integer of each case.
    pub case_values: Option<DenseIntElementsAttr>,
    /// How likely each successor is, relative to the others.
    pub branch_weights: Option<DenseI32ArrayAttr>,
    /// The default block.
    #[ttnn_op(name = "defaultDestination")]
    pub default_destination: Successor,
    /// The block of each case.
    #[ttnn_op(name = "caseDestinations")]
    pub case_destinations: Vec<Successor>,
}

/// Blocks, with the names and the types of the values that each is passed.
#[derive(Default)]
struct Targets {
    blocks: Vec<Block>,
    names: Vec<Vec<OperandName>>,
    types: Vec<Vec<Type>>,
}

impl Targets {
    fn parse_one(&mut self, parser: &mut OpParser<'_>) -> Result<(), Diagnostic> {
        let (block, names, types) = parse_successor_with_arguments(parser)?;
        self.blocks.push(block);
        self.names.push(names);
        self.types.push(types);
        Ok(())
    }
}

type Cases = (Option<DenseIntElementsAttr>, Vec<Block>, Vec<Vec<OperandName>>, Vec<Vec<Type>>);

fn parse_cases(parser: &mut OpParser<'_>, ty: Type) -> Result<Cases, Diagnostic> {
    ensure!(ty.is::<AnyInteger>(parser.ctx()), "expected {} to switch on", AnyInteger::SUMMARY);
    let mut targets = Targets::default();
    let numbers = parser.delimited("[", "]", |parser| {
        // Older releases of MLIR printed the cases as unsigned.
        let number = parser.integer::<i128>()? as i64;
        parser.expect(":")?;
        targets.parse_one(parser)?;
        Ok(number)
    })?;
    let ctx = parser.ctx();
    let mut values = None;
    if !numbers.is_empty() {
        let vector = VectorType::new(ctx, &[numbers.len() as i64], ty, &[false]);
        values =
            DenseElementsAttr::from_integers(ctx, vector, &numbers).and_then(|dense| Attribute::from(dense).cast(ctx));
    }
    Ok((values, targets.blocks, targets.names, targets.types))
}

fn print_cases(
    printer: &mut OpPrinter<'_>,
    _: Type,
    values: Option<DenseIntElementsAttr>,
    blocks: &[Block],
    operands: &[&[Value]],
    _: &[Vec<Type>],
) {
    let ctx = printer.ctx();
    let numbers = values.into_iter().flat_map(|values| values.values(ctx));
    printer.write("[");
    for (index, (number, (&block, arguments))) in numbers.zip(blocks.iter().zip(operands)).enumerate() {
        if index > 0 {
            printer.write(",");
        }
        printer.newline();
        write!(printer, "  {number}: ");
        printer.successor_with_arguments(block, arguments);
    }
    printer.newline();
    printer.write("]");
}

impl Verify for SwitchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let blocks = self.case_destinations(ctx).len();
        let groups = self.case_operands(ctx).len();
        ensure!(groups == blocks, "has {blocks} cases, but operands for {groups}");
        let values = self.case_values(ctx).map(|values| values.ty(ctx));
        let count = values.and_then(|values| values.element_count(ctx)).unwrap_or(0);
        ensure!(count == blocks as u64, "has {blocks} cases, but {count} case values");
        let ty = Type::from(self.value(ctx).ty(ctx));
        let has_type = values.is_none_or(|values| values.element_type(ctx) == ty);
        ensure!(has_type, "needs case values of the type '{}'", ty.display(ctx));
        verify_weights(ctx, self.operation(), self.branch_weights(ctx))
    }
}

impl SuccessorOperands for SwitchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        match index.checked_sub(1) {
            Some(case) => self.case_operands(ctx).get(case).copied().unwrap_or_default(),
            None => self.operand_group(ctx, 1),
        }
    }

    fn operands_by_successor<'c>(&self, ctx: &'c Context, count: usize) -> Vec<&'c [Value]> {
        [self.operand_group(ctx, 1)].into_iter().chain(self.case_operands(ctx)).take(count).collect()
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(match index.checked_sub(1) {
            Some(case) => self.case_operands_mut(ctx, case),
            None => self.default_operands_mut(ctx),
        })
    }
}

/// Goes to the block with a given address, which must be one of those listed.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.indirectbr", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$addr `:` qualified(type($addr)) `,` custom<Targets>($destinations, $destination_operands, \
                    type($destination_operands)) attr-dict")]
pub struct IndirectBr {
    /// The address, from an `llvm.blockaddress`.
    pub addr: Operand<PointerType>,
    /// The arguments of each block.
    #[ttnn_op(name = "succOperands", sizes = "indbr_operand_segments")]
    pub destination_operands: Vec<Vec<Operand>>,
    /// The blocks that it may go to.
    pub destinations: Vec<Successor>,
}

type TargetLists = (Vec<Block>, Vec<Vec<OperandName>>, Vec<Vec<Type>>);

fn parse_targets(parser: &mut OpParser<'_>) -> Result<TargetLists, Diagnostic> {
    let mut targets = Targets::default();
    parser.delimited("[", "]", |parser| targets.parse_one(parser))?;
    Ok((targets.blocks, targets.names, targets.types))
}

fn print_targets(printer: &mut OpPrinter<'_>, blocks: &[Block], operands: &[&[Value]], _: &[Vec<Type>]) {
    printer.write("[");
    for (index, (&block, arguments)) in blocks.iter().zip(operands).enumerate() {
        if index > 0 {
            printer.write(",");
        }
        printer.newline();
        printer.successor_with_arguments(block, arguments);
    }
    if !blocks.is_empty() {
        printer.newline();
    }
    printer.write("]");
}

impl Verify for IndirectBrOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let blocks = self.destinations(ctx).len();
        let groups = self.destination_operands(ctx).len();
        ensure!(groups == blocks, "has {blocks} successors, but operands for {groups}");
        Ok(())
    }
}

impl SuccessorOperands for IndirectBrOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        self.destination_operands(ctx).get(index).copied().unwrap_or_default()
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(self.destination_operands_mut(ctx, index))
    }
}

/// Marks a place that the program never reaches.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.unreachable", traits(Terminator), format = "attr-dict")]
pub struct Unreachable {}
