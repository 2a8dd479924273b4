//! Takes every op that has a kernel from text to values.

mod case;
mod variants;

use std::collections::BTreeSet;

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{Context, OpInfo, Operation};
use ttnn_ops::ttir::Ttir;
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::v2025::V2025;
use ttnn_runtime::{Kernels, Planner, Result};
use ttnn_tests::running::{self, context};
use ttnn_tests::shorthand::mlir;

use self::case::Case;

/// A file of cases, and the dialect that it is written in.
struct Suite {
    dialect: &'static str,
    context: fn() -> Context,
    cases: &'static str,
}

const SUITES: &[Suite] = &[
    Suite { dialect: "ttnn", context: context::<Ttnn>, cases: include_str!("ttnn.cases") },
    Suite { dialect: "ttnn", context: context::<V2025>, cases: include_str!("v2025.cases") },
    Suite { dialect: "ttir", context: context::<Ttir>, cases: include_str!("ttir.cases") },
];

impl Suite {
    /// Reads a case into `ctx`, which serves many, since registering a dialect takes longer than running a case.
    fn read(&self, ctx: &mut Context, case: &Case) -> Result<Operation> {
        let text = mlir(&case.mesh, &case.program(self.dialect));
        Ok(parse(ctx, &text, &ParseOptions::new("test.mlir"))?.module)
    }
}

/// The values of each tensor that the case returns, on each chip.
fn run(ctx: &Context, module: Operation, case: &Case) -> Result<Vec<Vec<Vec<f32>>>> {
    let tensors = case.operands.iter().filter(|operand| operand.is_tensor());
    let shards: Vec<Vec<&[f32]>> = tensors.map(|operand| operand.shards.iter().map(Vec::as_slice).collect()).collect();
    let mut plan = Planner::new(ctx, module).plan()?;
    running::run(&mut plan, &shards.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn is_close(found: &[f32], expected: &[f32]) -> bool {
    let fits = expected.len() == 1 || expected.len() == found.len();
    let mut pairs = found.iter().zip(expected.iter().cycle());
    fits && pairs
        .all(|(found, expected)| found == expected || (found - expected).abs() <= 2e-5 * found.abs().clamp(1., 100.))
}

/// What is wrong with the case, if anything.
fn fault(ctx: &mut Context, suite: &Suite, case: &Case) -> Option<String> {
    let found = match suite.read(ctx, case).and_then(|module| run(ctx, module, case)) {
        Ok(found) => found,
        Err(error) => return Some(error.to_string()),
    };
    let expected = case.outputs.iter().filter(|output| output.is_tensor());
    for (found, expected) in found.iter().zip(expected) {
        if !found.iter().zip(expected.shards.iter().cycle()).all(|(found, expected)| is_close(found, expected)) {
            return Some(format!("gives {found:?}, expected {:?}", expected.shards));
        }
    }
    None
}

#[test]
fn each_case_gives_its_values() {
    let mut faults = Vec::new();
    for suite in SUITES {
        let mut ctx = (suite.context)();
        for case in Case::all_in(suite.cases) {
            faults
                .extend(fault(&mut ctx, suite, &case).map(|fault| format!("{}.{}: {fault}", suite.dialect, case.name)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_op_with_a_kernel_has_a_case() {
    let kernels = Kernels::builtin();
    let address = |class: &'static OpInfo| std::ptr::from_ref(class).addr();
    let mut with_kernel = Vec::new();
    let mut with_case = BTreeSet::new();
    for suite in SUITES {
        let names: BTreeSet<_> =
            Case::all_in(suite.cases).iter().map(|case| format!("{}.{}", suite.dialect, case.name)).collect();
        let ctx = (suite.context)();
        for &class in ctx.dialects().iter().flat_map(|dialect| dialect.ops()) {
            if kernels.has_kernel(class) {
                with_kernel.push(class);
            }
            if names.contains(class.name()) {
                with_case.insert(address(class));
            }
        }
    }
    assert!(with_kernel.len() > 150);
    // These give values only together, which `kernels/experts.rs` checks.
    with_kernel
        .retain(|class| !class.name().starts_with("ttnn.prepare_moe_compute") && class.name() != "ttnn.moe_compute");
    with_kernel.retain(|&class| !with_case.contains(&address(class)));
    let without_case: BTreeSet<_> = with_kernel.iter().map(|class| class.name()).collect();
    assert!(without_case.is_empty(), "add a line to a file of cases for each of {without_case:?}");
}
