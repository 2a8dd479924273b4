//! Conditionals, loops and branches.

use rand::Rng;

use super::{TYPES, Writer};

impl Writer {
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

    /// An op of two regions, whose text up to the first `header` gives from the result types.
    fn two_ways(&mut self, depth: usize, header: impl FnOnce(&str) -> String, between: &str, terminator: &str) {
        self.region_op(|this, results, types| {
            this.line(format!("{results} {} {{", header(&types.join(", "))));
            this.body(depth, &[], terminator, types);
            this.line(format!("}} {between} {{"));
            this.body(depth, &[], terminator, types);
        });
    }

    pub(super) fn conditional(&mut self, depth: usize) {
        let condition = self.value("i1");
        self.two_ways(depth, |types| format!("scf.if {condition} -> ({types})"), "else", "scf.yield");
    }

    pub(super) fn switch(&mut self, depth: usize) {
        // MLIR lowers the index through 32 bits, so it stays small.
        let index = if self.random.random() { self.small("index", 0..3) } else { "%n".to_owned() };
        self.two_ways(depth, |types| format!("scf.index_switch {index} -> {types} case 1"), "default", "scf.yield");
    }

    pub(super) fn affine_conditional(&mut self, depth: usize) {
        let operands = self.affine_operands();
        let expression = self.affine_expression(2);
        let relation = self.pick(&[">=", "=="]);
        let header = |types: &str| {
            format!("affine.if affine_set<(d0, d1) : ({expression} {relation} 0)>{operands} -> ({types})")
        };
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

    pub(super) fn counted_loop(&mut self, depth: usize) {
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

    pub(super) fn affine_loop(&mut self, depth: usize) {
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

    pub(super) fn while_loop(&mut self, depth: usize) {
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
    pub(super) fn branches(&mut self) {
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
