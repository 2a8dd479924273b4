//! The verifiers and the rules of the ops, and the inference of their result types.
//!
//! In the tables, an unindented line is a valid op: `name(operand types) {attributes} : result types`. Each line below
//! it is `old => new | message`: with its first `old` replaced, the op is refused with that message, or is `accepted`.
//! A type is a bare tensor, such as `2x3xf32`, unless a `/` gives it a layout.

mod buffers;
mod corpus;

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::traits::InferredTypesMatch;
use ttnn_ir::{Context, Diagnostic, OpTrait, Operation};
use ttnn_ops::rules;
use ttnn_ops::ttir::Ttir;
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::v2025::V2025;
use ttnn_tests::shorthand::mlir_type;

struct Table {
    register: fn(&mut Context),
    text: &'static str,
    /// Whether the ops are held against their rules too, on a 2x4 mesh, once they verify.
    is_planned: bool,
}

const TABLES: [Table; 7] = [
    Table { register: Context::register::<Ttnn>, text: include_str!("tensors.txt"), is_planned: false },
    Table { register: Context::register::<Ttnn>, text: include_str!("images.txt"), is_planned: false },
    Table { register: Context::register::<Ttnn>, text: include_str!("transformers.txt"), is_planned: false },
    Table { register: Context::register::<Ttnn>, text: include_str!("devices.txt"), is_planned: false },
    Table { register: Context::register::<Ttnn>, text: include_str!("planned.txt"), is_planned: true },
    Table { register: Context::register::<Ttir>, text: include_str!("ttir.txt"), is_planned: false },
    Table { register: Context::register::<V2025>, text: include_str!("v2025.txt"), is_planned: false },
];

impl Table {
    fn context(&self) -> Context {
        let mut ctx = Context::new();
        (self.register)(&mut ctx);
        ctx
    }

    /// Each valid op, with the lines below it.
    fn cases(&self) -> Vec<(&'static str, Vec<&'static str>)> {
        let mut cases: Vec<(_, Vec<_>)> = Vec::new();
        for line in self.text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix("    ") {
                Some(change) => cases.last_mut().unwrap().1.push(change),
                None => cases.push((line, Vec::new())),
            }
        }
        cases
    }
}

fn types(list: &str) -> Vec<String> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    let expand = |ty: &str| if ty == "device" || ty.contains('/') { mlir_type(ty) } else { format!("tensor<{ty}>") };
    list.split(is_separator).map(str::trim).filter(|ty| !ty.is_empty()).map(expand).collect()
}

/// Reads the op of one line into a function, without verifying it.
fn read(ctx: &mut Context, line: &str) -> Result<(Operation, Operation), Diagnostic> {
    let (name, rest) = line.split_once('(').unwrap();
    let (operands, rest) = rest.split_once(')').unwrap();
    let attributes_end = if rest.starts_with(" {") { rest.find('}').unwrap() + 1 } else { 0 };
    let (attributes, results) = rest.split_at(attributes_end);
    let operands = types(operands);
    let results = types(results.trim_start_matches([' ', ':']));
    let name = if name.contains('.') { name.to_owned() } else { format!("ttnn.{name}") };
    let values: Vec<_> = (0..operands.len()).map(|index| format!("%{index}")).collect();
    let arguments: Vec<_> = values.iter().zip(&operands).map(|(value, ty)| format!("{value}: {ty}")).collect();
    let [arguments, values, operands, results] = [arguments, values, operands, results].map(|list| list.join(", "));
    let source = format!(
        r#"func.func private @double(tensor<2xf32>) -> tensor<2xf32>
           func.func @main({arguments}) {{
             "{name}"({values}) {attributes} : ({operands}) -> ({results})
             return
           }}"#
    );
    ttnn_tests::fuzzing::keep_seed(&source);
    let module = parse(ctx, &source, &ParseOptions::new("case").verify(false))?.module;
    Ok((module, module.walk(ctx).find(|op| op.name(ctx) == name).unwrap()))
}

fn verdict(ctx: &mut Context, line: &str, is_planned: bool) -> String {
    let (module, op) = read(ctx, line).unwrap_or_else(|error| panic!("{line}\n{error}"));
    let mut outcome = module.verify(ctx);
    if is_planned {
        assert_eq!(outcome, Ok(()), "{line}");
        outcome = rules::check(ctx, op, [2, 4]);
    }
    outcome.map_or_else(|error| error.message().to_owned(), |()| "accepted".to_owned())
}

#[test]
fn each_rule_refuses_what_it_should() {
    let mut wrong = Vec::new();
    for table in TABLES {
        let mut ctx = table.context();
        for (valid, changes) in table.cases() {
            let changed = changes.iter().map(|change| {
                let (edit, expected) = change.split_once(" | ").unwrap();
                let (old, new) = edit.split_once(" => ").unwrap();
                assert!(valid.contains(old), "{valid} has no {old}");
                (valid.replacen(old, new, 1), expected)
            });
            for (line, expected) in changed.chain([(valid.to_owned(), "accepted")]) {
                let found = verdict(&mut ctx, &line, table.is_planned);
                if !found.contains(expected) {
                    wrong.push(format!("{line}\n  found:    {found}\n  expected: {expected}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn inference_gives_the_types_of_the_valid_ops() {
    let mut inferred = 0;
    for table in TABLES {
        let mut ctx = table.context();
        for (valid, _) in table.cases() {
            let (_, op) = read(&mut ctx, valid).unwrap();
            // An op that verifies may still be one that could not run, and its builder then infers nothing.
            if op.info(&ctx).unwrap().infers_types() && rules::check(&ctx, op, [2, 4]).is_ok() {
                InferredTypesMatch::verify(&ctx, op).unwrap_or_else(|error| panic!("{valid}\n{error}"));
                inferred += 1;
            }
        }
    }
    assert!(inferred > 80, "{inferred}");
}

/// `line` with one number at a time made extreme, or left out.
fn distortions(line: &str) -> Vec<String> {
    let extremes = ["0", "-1", "?", "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808"];
    let mut lines = Vec::new();
    // A type with a layout is expanded by arithmetic, so it is left alone.
    let (from, to) = if line.contains('/') { (line.find('{'), line.find('}')) } else { (line.find('('), None) };
    let Some(from) = from else { return lines };
    for start in from + 1..to.unwrap_or(line.len()) {
        let (before, rest) = line.split_at(start);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if after.len() < rest.len() && before.ends_with(['(', '[', '<', ' ', 'x']) {
            lines.extend(extremes.map(|number| format!("{before}{number}{after}")));
            lines.extend(["x", ", "].map(|gap| format!("{before}{}", after.strip_prefix(gap).unwrap_or(after))));
        }
    }
    lines
}

#[test]
fn extreme_sizes_and_attributes_cause_no_panic() {
    let mut refused = 0;
    for table in TABLES {
        let mut ctx = table.context();
        for line in table.cases().into_iter().flat_map(|(valid, _)| distortions(valid)) {
            let Ok((module, op)) = read(&mut ctx, &line) else { continue };
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                InferredTypesMatch::verify(&ctx, op).ok();
                module.verify(&ctx)?;
                rules::buffers(&ctx, op);
                rules::check(&ctx, op, [2, 4])
            }));
            refused += usize::from(outcome.unwrap_or_else(|_| panic!("{line}")).is_err());
        }
    }
    assert!(refused > 1000, "{refused}");
}
