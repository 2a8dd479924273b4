//! Ops without regions.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{FLOATS, INTEGERS, TYPES, Writer, width};

impl Writer {
    pub(super) fn integer_op(&mut self) {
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
    pub(super) fn partial_integer_op(&mut self) {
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

    pub(super) fn float_op(&mut self) {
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

    pub(super) fn comparison(&mut self) {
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

    pub(super) fn cast(&mut self) {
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

    pub(super) fn memory_access(&mut self, stores: bool) {
        let cell = self.small("index", 0..4);
        if stores {
            let value = self.value("i64");
            self.line(format!("memref.store {value}, %cells[{cell}] : memref<4xi64>"));
        } else {
            self.op("i64", format!("memref.load %cells[{cell}] : memref<4xi64>"));
        }
    }

    pub(super) fn affine_expression(&mut self, depth: usize) -> String {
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
    pub(super) fn affine_operands(&mut self) -> String {
        if self.random.random_bool(0.3) {
            let constant = self.small("index", -6..7);
            self.scope.dimensions.push(constant);
        }
        let [first, second] = [(); 2].map(|()| self.scope.dimensions.choose(&mut self.random).unwrap().clone());
        format!("({first}, {second})")
    }

    pub(super) fn affine_index(&mut self) {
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
}
