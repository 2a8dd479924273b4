//! Seeded programs in `arith`, `math`, `index`, `cf`, `scf`, `affine` and `memref` that have no undefined behaviour.

mod control;
mod values;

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
}
