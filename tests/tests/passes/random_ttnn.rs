//! Random TTNN programs with calls, globals, views, updates in place and deallocations keep their values.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ir::pass::Pipeline;
use ttnn_runtime::Result;
use ttnn_tests::running::{Program, arguments, shards};
use ttnn_tests::shorthand::mlir_type;

const TENSOR: &str = "2x2xf32";
const GET_GLOBAL: &str = r#"ttcore.get_global() {sym_name = "g"}"#;
const PIPELINES: [&str; 7] = [
    "canonicalize",
    "cse",
    "remove-dead-code",
    "inline{default-pipeline=}",
    "func.func(cse, canonicalize)",
    "cse, canonicalize, cse, symbol-dce",
    "inline, cse, canonicalize",
];

/// A function of two tensors that gives two.
struct Function {
    name: String,
    /// Which of its arguments it deallocates.
    consumes: [bool; 2],
}

/// Writes the body of one function.
struct Writer<'a> {
    rng: &'a mut ChaCha8Rng,
    callees: &'a [Function],
    lines: Vec<String>,
    /// The names that have not been deallocated.
    live: Vec<String>,
    /// The right-hand sides so far with the names in them, to repeat.
    expressions: Vec<(String, Vec<String>)>,
}

impl Writer<'_> {
    fn pick(&mut self) -> String {
        self.live.choose(self.rng).unwrap().clone()
    }

    fn define(&mut self, expression: &str, ty: &str) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {expression} : {ty}"));
        name
    }

    fn compute(&mut self, expression: String, operands: &[&String]) {
        let name = self.define(&expression, TENSOR);
        self.live.push(name);
        self.expressions.push((expression, operands.iter().map(|&operand| operand.clone()).collect()));
    }

    /// Two ops that undo each other, with an update or a deallocation between them at times.
    fn round_trip(&mut self, there: &str, ty: &str, back: &str) {
        let middle = self.define(there, ty);
        if self.rng.random_bool(0.4) {
            self.disturb();
        }
        let result = self.define(&back.replace("%_", &middle), TENSOR);
        self.live.push(result);
        if self.rng.random() {
            self.lines.push(format!("deallocate({middle})"));
        }
    }

    fn update(&mut self) {
        let target = if self.rng.random_bool(0.2) { self.define(GET_GLOBAL, TENSOR) } else { self.pick() };
        let source = self.pick();
        let sum = self.define(&format!("add({source}, {target})"), TENSOR);
        self.lines.push(format!("copy({sum}, {target})"));
    }

    /// Two equal reads, and between them a write that may reach their operand under another name.
    fn read_twice(&mut self) {
        let operand = if self.rng.random_bool(0.3) { self.define(GET_GLOBAL, TENSOR) } else { self.pick() };
        let before = self.define(&format!("neg({operand})"), TENSOR);
        self.update();
        let after = self.define(&format!("neg({operand})"), TENSOR);
        let change = self.define(&format!("subtract({after}, {before})"), TENSOR);
        self.live.push(change);
    }

    fn disturb(&mut self) {
        if self.rng.random_bool(0.25) {
            self.update();
        } else if self.live.len() > 2 {
            let target = self.pick();
            let force = self.rng.random_bool(0.1);
            self.lines.push(format!("deallocate({target}) {{force = {force}}}"));
            self.live.retain(|name| *name != target);
        }
    }

    fn call(&mut self) {
        let Some(callee) = self.callees.choose(self.rng) else { return };
        let passed = [self.pick(), self.pick()];
        let results = [0, 1].map(|index| format!("%r{}_{index}", self.lines.len()));
        let call = format!("func.call({}) {{callee = @{}}}", passed.join(", "), callee.name);
        self.lines.push(format!("{} = {call} : {TENSOR}, {TENSOR}", results.join(", ")));
        for (argument, is_consumed) in passed.iter().zip(callee.consumes) {
            self.live.retain(|name| !is_consumed || name != argument);
        }
        self.live.extend(results);
    }

    fn step(&mut self) {
        let a = self.pick();
        let b = self.pick();
        let reshape = |input: &str, shape: &str| format!("reshape({input}) {{shape = [{shape}]}}");
        let square = "2 : i32, 2 : i32";
        let permute = |input: &str, order: &str| format!("permute({input}) {{permutation = array<i64: {order}>}}");
        let slice = |input: &str, row: i32| {
            let bounds = format!("begins = [{row} : i32, 0 : i32], ends = [{} : i32, 2 : i32]", row + 2);
            format!("slice_static({input}) {{{bounds}, step = [1 : i32, 1 : i32]}}")
        };
        match self.rng.random_range(0..24) {
            0 => self.compute(format!("neg({a})"), &[&a]),
            1 => self.compute(format!("add({a}, {b})"), &[&a, &b]),
            2 => self.compute(reshape(&a, square), &[&a]),
            3 => self.compute(permute(&a, "0, 1"), &[&a]),
            4 => self.compute(slice(&a, 0), &[&a]),
            5 => self.compute(format!("concat({a}) {{dim = 0 : si32}}"), &[&a]),
            6 => {
                let op = ["typecast", "to_layout", "to_memory_config"].choose(self.rng).unwrap();
                self.compute(format!("{op}({a})"), &[&a]);
            }
            7 => self.compute(GET_GLOBAL.to_owned(), &[]),
            8 => self.round_trip(&reshape(&a, "1 : i32, 2 : i32, 2 : i32"), "1x2x2xf32", &reshape("%_", square)),
            9 => self.round_trip(&reshape(&a, "4 : i32"), "4xf32", &reshape("%_", square)),
            10 => self.round_trip(&permute(&a, "1, 0"), TENSOR, &permute("%_", "1, 0")),
            11 => self.round_trip(&format!("concat({a}, {b}) {{dim = 0 : si32}}"), "4x2xf32", &slice("%_", 2)),
            12 | 13 => self.call(),
            14..18 => self.disturb(),
            18 | 19 => self.read_twice(),
            _ => {
                if let Some((expression, operands)) = self.expressions.choose(self.rng).cloned()
                    && operands.iter().all(|operand| self.live.contains(operand))
                {
                    self.compute(expression, &Vec::from_iter(&operands));
                }
            }
        }
    }
}

fn random_program(rng: &mut ChaCha8Rng) -> String {
    let mut text = format!("ttcore.global @g = {}\n", mlir_type(TENSOR));
    let mut functions = Vec::new();
    for name in ["inner", "outer", "main"] {
        let parameters = ["%a".to_owned(), "%b".to_owned()];
        let live = parameters.to_vec();
        let mut writer = Writer { rng, callees: &functions, lines: Vec::new(), live, expressions: Vec::new() };
        for _ in 0..writer.rng.random_range(1..if name == "main" { 16 } else { 8 }) {
            writer.step();
        }
        let mut results = vec![writer.pick(), writer.live[writer.live.len() - 1].clone()];
        if name == "main" {
            results.extend(writer.live.iter().skip(1).step_by(2).cloned());
        }
        text += &format!("func {name}(%a: {TENSOR}, %b: {TENSOR})\n");
        for line in &writer.lines {
            text += &format!("{line}\n");
        }
        text += &format!("return {}\n", results.join(", "));
        let consumes = parameters.map(|parameter| !writer.live.contains(&parameter));
        functions.push(Function { name: name.to_owned(), consumes });
    }
    text
}

/// The results and the arguments after each of two runs, so that what is left in the global counts too.
fn observe(program: &Program) -> Result<Vec<Vec<Vec<f32>>>> {
    let mut plan = program.planner().entry("main").plan()?;
    let mut arguments = arguments(&plan, &[&[&[1., 2., 3., 4.]], &[&[10., 30., 50., 70.]]]);
    let mut seen = Vec::new();
    for _ in 0..2 {
        let results = plan.run(&mut arguments)?;
        seen.extend(results.iter().chain(&arguments).map(|tensor| shards(tensor, 1)));
    }
    Ok(seen)
}

#[test]
fn every_pass_keeps_the_values() {
    let count = std::env::var("TTNN_RANDOM_PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let mut valid = 0;
    let mut simplified = [0; PIPELINES.len()];
    for seed in 0..count {
        let text = random_program(&mut ChaCha8Rng::seed_from_u64(seed));
        // A forced deallocation may have freed a buffer that another name still reads.
        let Ok(expected) = observe(&Program::new("1x1", &text)) else { continue };
        valid += 1;
        for (pipeline, simplified) in PIPELINES.iter().zip(&mut simplified) {
            let mut program = Program::new("1x1", &text);
            let size = program.module.walk(&program.ctx).count();
            let outcome = Pipeline::parse(&program.ctx, pipeline).unwrap().run(&mut program.ctx, program.module);
            outcome.unwrap_or_else(|error| panic!("seed {seed}, {pipeline}: {error}\n{text}"));
            let actual = observe(&program).map_err(|error| error.to_string());
            let after = program.module.display(&program.ctx);
            assert_eq!(actual.as_ref(), Ok(&expected), "seed {seed}, {pipeline}:\n{text}\n{after}");
            *simplified += u64::from(program.module.walk(&program.ctx).count() < size);
        }
    }
    assert!(valid > count / 2, "only {valid} programs ran");
    assert!(simplified.iter().all(|&programs| programs > valid / 2), "{simplified:?} of {valid} got smaller");
}
