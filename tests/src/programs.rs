//! Seeded programs in `arith`, `math`, `index`, `cf`, `scf`, `affine` and `memref` that have no undefined behaviour.

use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const INTEGERS: [&str; 5] = ["i1", "i8", "i32", "i64", "index"];
const FLOATS: [&str; 2] = ["f32", "f64"];
const TYPES: [&str; 7] = ["i1", "i8", "i32", "i64", "index", "f32", "f64"];
const MAX_DEPTH: usize = 3;

/// A module whose `@main` calls `functions` random functions twice each, and prints a checksum on a line for each call.
pub fn random_program(seed: u64, functions: usize) -> String {
    let mut writer =
        Writer { random: ChaCha8Rng::seed_from_u64(seed), text: String::new(), scope: Scope::default(), names: 0 };
    writer.line("func.func private @printI64(i64)");
    writer.line("func.func private @printNewline()");
    for index in 0..functions {
        writer.function(index);
    }
    writer.line("func.func @main() {");
    for index in 0..2 * functions {
        writer.scope = Scope::default();
        let [integer, long, single, double] = ["i32", "i64", "f32", "f64"].map(|ty| writer.constant(ty));
        let size = writer.small("index", 0..9);
        let arguments = format!("{size}, {integer}, {long}, {single}, {double}");
        let sum =
            writer.op("i64", format!("func.call @f{}({arguments}) : (index, i32, i64, f32, f64) -> i64", index / 2));
        writer.line(format!("func.call @printI64({sum}) : (i64) -> ()"));
        writer.line("func.call @printNewline() : () -> ()");
    }
    writer.line("return\n}");
    writer.text
}

#[derive(Clone, Default)]
struct Scope {
    values: Vec<(String, &'static str)>,
    /// Small indices that an affine op may take.
    dimensions: Vec<String>,
}

struct Writer {
    random: ChaCha8Rng,
    text: String,
    scope: Scope,
    names: usize,
}

fn width(ty: &str) -> i64 {
    ty[1..].parse().unwrap_or(64)
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn op(&mut self, ty: &'static str, text: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {text}"));
        self.scope.values.push((name.clone(), ty));
        name
    }

    fn small(&mut self, ty: &'static str, range: std::ops::Range<i64>) -> String {
        let number = self.random.random_range(range);
        self.op(ty, format!("arith.constant {number} : {ty}"))
    }

    /// Mostly the numbers that folds treat specially.
    fn constant(&mut self, ty: &'static str) -> String {
        if FLOATS.contains(&ty) {
            let number =
                self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.1", "2.5", "-7.75", "3.0e38", "1.0e-40", "16777217.0"]);
            return self.op(ty, format!("arith.constant {number} : {ty}"));
        }
        if ty == "i1" {
            return self.small(ty, 0..2);
        }
        let least = i64::MIN >> (64 - width(ty));
        let any = self.random.random_range(least..=!least);
        let number = self.pick(&[0, 1, -1, 2, -3, 7, least, !least, any, any]);
        self.op(ty, format!("arith.constant {number} : {ty}"))
    }

    /// Mostly a recent value, so that ops form the chains that patterns look for.
    fn value(&mut self, ty: &'static str) -> String {
        let of_type = self.scope.values.iter().rev().filter(|value| value.1 == ty);
        let reach = if self.random.random_bool(0.6) { 3 } else { usize::MAX };
        let candidates: Vec<&String> = of_type.take(reach).map(|value| &value.0).collect();
        match candidates.choose(&mut self.random) {
            Some(&name) if self.random.random_bool(0.75) => name.clone(),
            _ => self.constant(ty),
        }
    }

    fn function(&mut self, index: usize) {
        self.line(format!("func.func @f{index}(%n: index, %i: i32, %l: i64, %s: f32, %d: f64) -> i64 {{"));
        let arguments = [("%n", "index"), ("%i", "i32"), ("%l", "i64"), ("%s", "f32"), ("%d", "f64")];
        let values = arguments.map(|(name, ty)| (name.to_owned(), ty)).to_vec();
        self.scope = Scope { values, dimensions: vec!["%n".to_owned()] };
        self.line("%cells = memref.alloca() : memref<4xi64>");
        self.line("affine.for %cell = 0 to 4 { affine.store %l, %cells[%cell] : memref<4xi64> }");
        self.statements(12, 0);
        self.branches();
        self.statements(6, 0);
        self.memory_access(false);
        let sum = self.checksum();
        self.line(format!("return {sum} : i64\n}}"));
    }

    /// Mixes the bits of most values, and leaves the others unused.
    fn checksum(&mut self) -> String {
        let values = self.scope.values.clone();
        let factor = self.small("i64", 1_000_003..1_000_004);
        let mut sum = self.small("i64", 0..1);
        for (value, ty) in values {
            if self.random.random_bool(0.75) {
                let bits = self.bits(&value, ty);
                let scaled = self.op("i64", format!("arith.muli {sum}, {factor} : i64"));
                sum = self.op("i64", format!("arith.addi {scaled}, {bits} : i64"));
            }
        }
        sum
    }

    fn bits(&mut self, value: &str, ty: &'static str) -> String {
        match ty {
            "i64" => value.to_owned(),
            "index" => self.op("i64", format!("arith.index_cast {value} : index to i64")),
            "f32" | "f64" => {
                // Which NaN an op gives is not defined.
                let is_nan = self.op("i1", format!("arith.cmpf uno, {value}, {value} : {ty}"));
                let stand_in = self.op(ty, format!("arith.constant 42.0 : {ty}"));
                let number = self.op(ty, format!("arith.select {is_nan}, {stand_in}, {value} : {ty}"));
                let integer = if ty == "f32" { "i32" } else { "i64" };
                let bits = self.op(integer, format!("arith.bitcast {number} : {ty} to {integer}"));
                self.bits(&bits, integer)
            }
            _ => self.op("i64", format!("arith.extui {value} : {ty} to i64")),
        }
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let kinds = if depth < MAX_DEPTH { 30 } else { 23 };
            match self.random.random_range(0..kinds) {
                0..7 => self.integer_op(),
                7..10 => self.partial_integer_op(),
                10..13 => self.float_op(),
                13..16 => self.comparison(),
                16..19 => self.cast(),
                19..21 => self.affine_index(),
                21..23 => {
                    let stores = self.random.random();
                    self.memory_access(stores);
                }
                23 => self.conditional(depth),
                24 => self.switch(depth),
                25 | 26 => self.counted_loop(depth),
                27 => self.while_loop(depth),
                28 => self.affine_loop(depth),
                _ => self.affine_conditional(depth),
            }
        }
    }

    fn integer_op(&mut self) {
        let ty = self.pick(&INTEGERS);
        let lhs = self.value(ty);
        let rhs = self.value(ty);
        let text = match self.random.random_range(0..8) {
            0 if ty == "index" => {
                let op = self.pick(&["add", "sub", "mul", "and", "or", "xor", "maxs", "maxu", "mins", "minu"]);
                format!("index.{op} {lhs}, {rhs}")
            }
            0 => format!("math.{} {lhs} : {ty}", self.pick(&["absi", "ctlz", "cttz", "ctpop"])),
            1..5 => format!("arith.{} {lhs}, {rhs} : {ty}", self.pick(&["addi", "subi", "muli", "xori"])),
            _ => {
                format!("arith.{} {lhs}, {rhs} : {ty}", self.pick(&["andi", "ori", "maxsi", "maxui", "minsi", "minui"]))
            }
        };
        self.op(ty, text);
    }

    /// A shift or a division, with a right operand for which it is defined.
    fn partial_integer_op(&mut self) {
        let ty = self.pick(&INTEGERS[1..]);
        let lhs = self.value(ty);
        let (op, rhs) = if self.random.random_bool(0.3) {
            (self.pick(&["shli", "shrsi", "shrui"]), self.small(ty, 0..width(ty)))
        } else {
            let op = self.pick(&["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]);
            let divisors = self.pick(&[(1, 4), (-9, -1)]);
            (op, self.small(ty, divisors.0..divisors.1))
        };
        self.op(ty, format!("arith.{op} {lhs}, {rhs} : {ty}"));
    }

    fn float_op(&mut self) {
        let ty = self.pick(&FLOATS);
        let lhs = self.value(ty);
        let rhs = self.value(ty);
        let text = if self.random.random_bool(0.3) {
            let op = self.pick(&["arith.negf", "math.absf", "math.sqrt", "math.floor", "math.ceil", "math.round"]);
            format!("{op} {lhs} : {ty}")
        } else {
            let op = self.pick(&["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"]);
            format!("arith.{op} {lhs}, {rhs} : {ty}")
        };
        self.op(ty, text);
    }

    fn comparison(&mut self) {
        let ty = self.pick(&TYPES);
        let lhs = self.value(ty);
        let rhs = self.value(ty);
        let (op, predicate) = if FLOATS.contains(&ty) {
            (
                "cmpf",
                self.pick(&["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une"]),
            )
        } else {
            ("cmpi", self.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]))
        };
        self.op("i1", format!("arith.{op} {predicate}, {lhs}, {rhs} : {ty}"));
        let condition = self.value("i1");
        self.op(ty, format!("arith.select {condition}, {lhs}, {rhs} : {ty}"));
    }

    fn cast(&mut self) {
        let from = self.pick(&TYPES);
        let to = self.pick(&TYPES);
        let ops: &[&str] = match (from, to) {
            ("f32", "f64") => &["extf"],
            ("f64", "f32") => &["truncf"],
            ("f32" | "f64", _) | ("index", "f32" | "f64") => return,
            _ if from == to => return,
            (_, "f32" | "f64") => &["sitofp", "uitofp"],
            ("index", _) | (_, "index") => &["index_cast", "index_castui"],
            _ if width(from) < width(to) => &["extsi", "extui"],
            _ => &["trunci"],
        };
        let op = self.pick(ops);
        let value = self.value(from);
        self.op(to, format!("arith.{op} {value} : {from} to {to}"));
    }

    fn memory_access(&mut self, stores: bool) {
        let cell = self.small("index", 0..4);
        if stores {
            let value = self.value("i64");
            self.line(format!("memref.store {value}, %cells[{cell}] : memref<4xi64>"));
        } else {
            self.op("i64", format!("memref.load %cells[{cell}] : memref<4xi64>"));
        }
    }

    fn affine_expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick(&["d0", "d1", "d0", "d1", "3", "-5"]).to_owned();
        }
        let lhs = self.affine_expression(depth - 1);
        match self.pick(&["+", "-", "*", "mod", "floordiv", "ceildiv"]) {
            op @ ("+" | "-") => format!("({lhs} {op} {})", self.affine_expression(depth - 1)),
            op => format!("({lhs} {op} {})", self.random.random_range(1..7)),
        }
    }

    /// `(%a, %b)`, for a map or a set of two dimensions.
    fn affine_operands(&mut self) -> String {
        if self.random.random_bool(0.3) {
            let constant = self.small("index", -6..7);
            self.scope.dimensions.push(constant);
        }
        let [first, second] = [(); 2].map(|()| self.scope.dimensions.choose(&mut self.random).unwrap().clone());
        format!("({first}, {second})")
    }

    fn affine_index(&mut self) {
        let operands = self.affine_operands();
        let first = self.affine_expression(2);
        let second = self.affine_expression(2);
        match self.pick(&["apply", "apply", "min", "max"]) {
            "apply" => {
                let result = self.op("index", format!("affine.apply affine_map<(d0, d1) -> ({first})>{operands}"));
                self.scope.dimensions.push(result);
            }
            op => _ = self.op("index", format!("affine.{op} affine_map<(d0, d1) -> ({first}, {second})>{operands}")),
        }
    }

    /// Writes the body of a region whose arguments are `arguments`, up to a `terminator` with values of `types`.
    fn body(&mut self, depth: usize, arguments: &[(String, &'static str)], terminator: &str, types: [&'static str; 2]) {
        let outer = self.scope.clone();
        self.scope.values.extend_from_slice(arguments);
        let count = self.random.random_range(0..5);
        self.statements(count, depth + 1);
        let [first, second] = types.map(|ty| self.value(ty));
        self.line(format!("{terminator} {first}, {second} : {}", types.join(", ")));
        self.scope = outer;
    }

    /// Writes an op with two results, whose text `write` gives from the types of those.
    fn region_op(&mut self, write: impl FnOnce(&mut Self, &str, [&'static str; 2])) {
        let types = [self.pick(&TYPES), self.pick(&TYPES)];
        let name = self.name();
        write(self, &format!("{name}:2 ="), types);
        self.line("}");
        self.scope.values.extend([(format!("{name}#0"), types[0]), (format!("{name}#1"), types[1])]);
    }

    fn two_ways(&mut self, depth: usize, header: String, between: &str, terminator: &str) {
        self.region_op(|this, results, types| {
            let arrow = format!("-> ({})", types.join(", "));
            let header = if header.contains("index_switch") {
                format!("{header} -> {} case 1", types.join(", "))
            } else {
                format!("{header} {arrow}")
            };
            this.line(format!("{results} {header} {{"));
            this.body(depth, &[], terminator, types);
            this.line(format!("}} {between} {{"));
            this.body(depth, &[], terminator, types);
        });
    }

    fn conditional(&mut self, depth: usize) {
        let condition = self.value("i1");
        self.two_ways(depth, format!("scf.if {condition}"), "else", "scf.yield");
    }

    fn switch(&mut self, depth: usize) {
        // MLIR lowers the index through 32 bits, so it stays small.
        let index = if self.random.random() { self.small("index", 0..3) } else { "%n".to_owned() };
        self.two_ways(depth, format!("scf.index_switch {index}"), "default", "scf.yield");
    }

    fn affine_conditional(&mut self, depth: usize) {
        let operands = self.affine_operands();
        let expression = self.affine_expression(2);
        let relation = self.pick(&[">=", "=="]);
        let header = format!("affine.if affine_set<(d0, d1) : ({expression} {relation} 0)>{operands}");
        self.two_ways(depth, header, "else", "affine.yield");
    }

    /// The arguments that carry two values, and `iter_args(..) -> (..)`.
    fn carried(&mut self, types: [&'static str; 2]) -> (Vec<(String, &'static str)>, String) {
        let arguments = types.map(|ty| (self.name(), ty));
        let [first, second] = types.map(|ty| self.value(ty));
        let text =
            format!("iter_args({} = {first}, {} = {second}) -> ({})", arguments[0].0, arguments[1].0, types.join(", "));
        (arguments.to_vec(), text)
    }

    fn counted_loop(&mut self, depth: usize) {
        self.region_op(|this, results, types| {
            let ty = this.pick(&["index", "i32"]);
            let lower = this.small(ty, -2..3);
            let upper = if ty == "index" && this.random.random() { "%n".to_owned() } else { this.small(ty, -2..6) };
            let step = this.small(ty, 1..4);
            let counter = this.name();
            let (mut arguments, carried) = this.carried(types);
            this.line(format!("{results} scf.for {counter} = {lower} to {upper} step {step} {carried} : {ty} {{"));
            arguments.push((counter, ty));
            this.body(depth, &arguments, "scf.yield", types);
        });
    }

    fn affine_loop(&mut self, depth: usize) {
        self.region_op(|this, results, types| {
            let lower = this.random.random_range(-2..3);
            let upper = this.pick(&["0", "1", "4", "%n"]);
            let step = this.random.random_range(1..4);
            let counter = this.name();
            let (mut arguments, carried) = this.carried(types);
            this.line(format!("{results} affine.for {counter} = {lower} to {upper} step {step} {carried} {{"));
            let outer = this.scope.clone();
            this.scope.dimensions.push(counter.clone());
            arguments.push((counter, "index"));
            this.body(depth, &arguments, "affine.yield", types);
            this.scope = outer;
        });
    }

    fn while_loop(&mut self, depth: usize) {
        self.region_op(|this, results, types| {
            let start = this.small("i32", 0..3);
            let end = this.small("i32", 0..4);
            let one = this.small("i32", 1..2);
            let [first, second] = types.map(|ty| this.value(ty));
            let [count, a, b, next, goes_on] = [(); 5].map(|()| this.name());
            let all = format!("{}, i32", types.join(", "));
            this.line(format!(
                "{} scf.while ({a} = {first}, {b} = {second}, {count} = {start}) : ({all}) -> ({all}) {{",
                results.replace(":2", ":3")
            ));
            this.line(format!("{goes_on} = arith.cmpi slt, {count}, {end} : i32"));
            this.line(format!("scf.condition({goes_on}) {a}, {b}, {count} : {all}"));
            this.line(format!("}} do {{\n^bb0({a}: {}, {b}: {}, {count}: i32):", types[0], types[1]));
            this.line(format!("{next} = arith.addi {count}, {one} : i32"));
            let outer = this.scope.clone();
            this.scope.values.extend([(a, types[0]), (b, types[1])]);
            this.statements(3, depth + 1);
            let [first, second] = types.map(|ty| this.value(ty));
            this.line(format!("scf.yield {first}, {second}, {next} : {all}"));
            this.scope = outer;
        });
    }

    /// Two ways through blocks of their own, which meet again.
    fn branches(&mut self) {
        let [left, right, join] = ["^left", "^right", "^join"];
        let passed = self.value("i32");
        if self.random.random() {
            let condition = self.value("i1");
            self.line(format!("cf.cond_br {condition}, {left}({passed} : i32), {right}"));
        } else {
            let flag = self.value("i32");
            let targets = format!("default: {right}, 1: {left}({passed} : i32), 2: {join}({flag} : i32)");
            self.line(format!("cf.switch {flag} : i32, [{targets}]"));
        }
        for (label, arguments) in [(left, "(%passed: i32)"), (right, "")] {
            self.line(format!("{label}{arguments}:"));
            let outer = self.scope.clone();
            if label == left {
                self.scope.values.push(("%passed".to_owned(), "i32"));
            }
            let count = self.random.random_range(0..3);
            self.statements(count, 1);
            let value = self.value("i32");
            self.line(format!("cf.br {join}({value} : i32)"));
            self.scope = outer;
        }
        self.line(format!("{join}(%joined: i32):"));
        self.scope.values.push(("%joined".to_owned(), "i32"));
    }
}
