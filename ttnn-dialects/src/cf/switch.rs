//! The branch that has many ways.

use ttnn_ir::OperandsMut;
use ttnn_ir::builtin::{DenseElementsAttr, DenseIntElementsAttr, IntegerAttr, IntegerType, VectorType};
use ttnn_ir::interfaces::SuccessorOperands;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};

/// Goes on in the block of the case that equals `flag`, or else in the default one.
#[derive(OpDef)]
#[ttnn_op(name = "cf.switch", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$flag `:` type($flag) `,` `[` `\\n`
                    custom<Cases>(ref(type($flag)), $default_target, $default_arguments, type($default_arguments),
                                  $case_values, $case_targets, $case_arguments, type($case_arguments))
                    `]` attr-dict")]
pub struct Switch {
    pub flag: Operand<IntegerType>,
    pub default_arguments: Vec<Operand>,
    #[ttnn_op(sizes = "case_operand_segments")]
    pub case_arguments: Vec<Vec<Operand>>,
    pub case_values: Option<DenseIntElementsAttr>,
    pub default_target: Successor,
    pub case_targets: Vec<Successor>,
}

type Cases = (
    Block,
    Vec<OperandName>,
    Vec<Type>,
    Option<DenseIntElementsAttr>,
    Vec<Block>,
    Vec<Vec<OperandName>>,
    Vec<Vec<Type>>,
);

fn parse_cases(parser: &mut OpParser<'_>, flag: Type) -> Result<Cases, Diagnostic> {
    parser.expect("default")?;
    parser.expect(":")?;
    let default_target = parser.successor()?;
    let (default_arguments, default_types) = parser.optional_typed_operands()?;

    let start = parser.position();
    let mut numbers = Vec::new();
    let mut targets = Vec::new();
    let mut arguments = Vec::new();
    let mut types = Vec::new();
    while parser.eat(",") {
        // A negative case is printed as unsigned.
        numbers.push(parser.integer::<i128>()? as i64);
        parser.expect(":")?;
        targets.push(parser.successor()?);
        let (case_arguments, case_types) = parser.optional_typed_operands()?;
        arguments.push(case_arguments);
        types.push(case_types);
    }

    let mut values = None;
    if !numbers.is_empty() {
        let ctx = parser.ctx();
        let not_integer = || parser.error_at(start, format!("cases must be integers, not {}", flag.display(ctx)));
        let element = flag.cast::<IntegerType>(ctx).ok_or_else(not_integer)?;
        let ty = VectorType::new(ctx, &[numbers.len() as i64], element, &[false]);
        let dense = DenseElementsAttr::from_integers(ctx, ty, &numbers).ok_or_else(not_integer)?;
        values = Attribute::from(dense).cast(ctx);
    }
    Ok((default_target, default_arguments, default_types, values, targets, arguments, types))
}

#[expect(clippy::too_many_arguments, reason = "the format passes each field")]
fn print_cases(
    printer: &mut OpPrinter<'_>,
    flag: Type,
    default_target: Block,
    default_arguments: &[Value],
    _: &[Type],
    values: Option<DenseIntElementsAttr>,
    targets: &[Block],
    arguments: &[&[Value]],
    _: &[Vec<Type>],
) {
    printer.write("  default: ");
    printer.successor_with_arguments(default_target, default_arguments);
    let Some(values) = values else { return };
    let ctx = printer.ctx();
    for ((number, &target), arguments) in values.values(ctx).zip(targets).zip(arguments) {
        printer.write(",");
        printer.newline();
        write!(printer, "  {}: ", IntegerAttr::new(ctx, flag, number).words(ctx)[0]);
        printer.successor_with_arguments(target, arguments);
    }
    printer.newline();
}

impl Verify for SwitchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let targets = self.case_targets(ctx).len();
        let groups = self.case_arguments(ctx).len();
        ensure!(groups == targets, "needs arguments for each of its {targets} cases, but has them for {groups}");
        let Some(values) = self.case_values(ctx) else {
            ensure!(targets == 0, "has cases, so it requires attribute 'case_values'");
            return Ok(());
        };
        let flag = Type::from(self.flag(ctx).ty(ctx));
        let element = values.ty(ctx).element_type(ctx);
        ensure!(element == flag, "has a flag of {}, but cases of {}", flag.display(ctx), element.display(ctx));
        let count = values.values(ctx).len();
        ensure!(count == targets, "needs one of 'case_values' for each of its {targets} cases, but has {count}");
        Ok(())
    }
}

impl SwitchOp {
    /// The index of the successor that is taken when the flag is `flag`.
    pub(super) fn successor_index(self, ctx: &Context, flag: Attribute) -> Option<usize> {
        let Some(values) = self.case_values(ctx) else { return Some(0) };
        flag.cast::<IntegerAttr>(ctx)?;
        let values = DenseElementsAttr::from(values);
        let case = (0..self.case_targets(ctx).len()).find(|&index| values.element(ctx, index) == Some(flag));
        Some(case.map_or(0, |index| index + 1))
    }
}

impl SuccessorOperands for SwitchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        match index.checked_sub(1) {
            None => self.default_arguments(ctx),
            Some(case) => self.case_arguments(ctx).get(case).copied().unwrap_or_default(),
        }
    }

    fn operands_by_successor<'c>(&self, ctx: &'c Context, count: usize) -> Vec<&'c [Value]> {
        [self.default_arguments(ctx)].into_iter().chain(self.case_arguments(ctx)).take(count).collect()
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(match index.checked_sub(1) {
            None => self.default_arguments_mut(ctx),
            Some(case) => self.case_arguments_mut(ctx, case),
        })
    }

    fn successor_for_constants(&self, ctx: &Context, constants: &[Option<Attribute>]) -> Option<Block> {
        Some(self.operation().successors(ctx)[self.successor_index(ctx, constants[0]?)?])
    }
}
