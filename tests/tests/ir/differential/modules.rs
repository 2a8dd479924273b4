//! Random valid modules, as text.

use super::values::{RESOURCES, Random};

/// The name and the type of a value.
type Value = (String, String);

struct Generator {
    random: Random,
    text: String,
    names: usize,
    with_properties: bool,
}

/// Unregistered ops get properties only `with_properties`, since bytecode before version 5 has no place for them.
pub fn module(seed: u64, with_properties: bool) -> String {
    let mut generator = Generator { random: Random::new(seed), text: String::new(), names: 0, with_properties };
    generator.module(3);
    generator.resources();
    generator.text
}

fn names(values: &[Value]) -> String {
    values.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ")
}

fn types(values: &[Value]) -> String {
    values.iter().map(|(_, ty)| &**ty).collect::<Vec<_>>().join(", ")
}

impl Generator {
    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn values(&mut self, most: usize) -> Vec<Value> {
        (0..self.random.below(most + 1)).map(|_| (self.fresh("%v"), self.random.ty(2))).collect()
    }

    fn location(&mut self) -> String {
        self.random.maybe(2, |r| format!(" loc({})", r.location(2)))
    }

    fn end_op(&mut self, tail: &str) {
        let location = self.location();
        self.text += &format!("{tail}{location}\n");
    }

    fn declare(&mut self, arguments: &[Value]) -> String {
        arguments.iter().map(|(name, ty)| format!("{name}: {ty}{}", self.location())).collect::<Vec<_>>().join(", ")
    }

    fn dialect_attribute(&mut self, before: &str) -> String {
        self.random.maybe(3, |r| format!("{before} {{x.note = {}}}", r.attribute(2)))
    }

    fn module(&mut self, depth: usize) {
        let name = if self.random.one_in(2) { self.fresh(" @m") } else { String::new() };
        let attributes = self.dialect_attribute(" attributes");
        self.text += &format!("builtin.module{name}{attributes} {{\n");
        for _ in 0..self.random.below(3) {
            if depth > 0 && self.random.one_in(4) { self.module(depth - 1) } else { self.function(depth) }
        }
        self.ops(&mut Vec::new(), true, depth);
        self.end_op("}");
    }

    fn function(&mut self, depth: usize) {
        let name = self.fresh("@f");
        let mut scope = self.values(3);
        let arguments = self.declare(&scope);
        let attributes = self.dialect_attribute(" attributes");
        let returned = scope[..scope.len().min(2)].to_vec();
        let visibility = self.random.pick(&["", "private ", "nested "]);
        self.text += &format!("func.func {visibility}{name}({arguments}) -> ({}){attributes} {{\n", types(&returned));
        if self.random.one_in(3) {
            let results =
                if returned.is_empty() { String::new() } else { format!("{}:{} = ", self.fresh("%c"), returned.len()) };
            let signature = format!("({}) -> ({})", types(&scope), types(&returned));
            self.end_op(&format!("{results}func.call {name}({}) : {signature}", names(&scope)));
        }
        self.blocks(
            &mut scope,
            &format!("\"func.return\"({}) : ({}) -> ()", names(&returned), types(&returned)),
            depth,
        );
        self.end_op("}");
    }

    /// The rest of an entry block, and up to three more. Each branches to the next, and maybe to any other.
    fn blocks(&mut self, scope: &mut Vec<Value>, last_op: &str, depth: usize) {
        let labels: Vec<String> = (0..self.random.below(4)).map(|_| self.fresh("^b")).collect();
        self.ops(scope, false, depth);
        let from_entry = scope.len();
        for label in &labels {
            let other = self.random.maybe(2, |r| format!(", {}", r.pick(&labels)));
            let operands = self.operands(scope);
            let arguments = self.values(2);
            self.end_op(&format!("\"x.br\"({})[{label}{other}] : ({}) -> ()", names(&operands), types(&operands)));
            let declared = self.declare(&arguments);
            self.text += &format!("{label}({declared}):\n");
            scope.truncate(from_entry);
            scope.extend(arguments);
            self.ops(scope, false, depth);
        }
        self.end_op(last_op);
    }

    fn operands(&mut self, scope: &[Value]) -> Vec<Value> {
        let count = if scope.is_empty() { 0 } else { self.random.below(4) };
        (0..count).map(|_| self.random.pick(scope)).collect()
    }

    /// In a graph, an op may also use the results of later ones, which gives orders of uses that must be stored.
    fn ops(&mut self, scope: &mut Vec<Value>, is_graph: bool, depth: usize) {
        let results: Vec<Vec<Value>> = (0..self.random.below(5)).map(|_| self.values(3)).collect();
        if is_graph {
            scope.extend(results.concat());
        }
        for results in results {
            self.op(&results, scope, depth);
            if !is_graph {
                scope.extend(results);
            }
        }
    }

    fn op(&mut self, results: &[Value], scope: &[Value], depth: usize) {
        let operands = self.operands(scope);
        if !results.is_empty() {
            self.text += &format!("{} = ", names(results));
        }
        let is_cast = !results.is_empty() && self.random.one_in(6);
        let name = if is_cast {
            "builtin.unrealized_conversion_cast"
        } else {
            self.random.pick(&["x.a", "x.b", "y.c.d", "z.e"])
        };
        self.text += &format!("\"{name}\"({})", names(&operands));
        if !is_cast {
            if self.with_properties {
                self.text += &self.random.maybe(4, |r| format!(" <{{{}}}>", r.entries(1)));
            }
            if depth > 0 && self.random.one_in(3) {
                self.regions(scope, depth - 1);
            }
        }
        let attributes = self.random.entries(2);
        self.end_op(&format!(" {{{attributes}}} : ({}) -> ({})", types(&operands), types(results)));
    }

    fn regions(&mut self, outer: &[Value], depth: usize) {
        for index in 0..=self.random.below(2) {
            self.text += if index == 0 { " ({\n" } else { ", {\n" };
            if !self.random.one_in(6) {
                let label = self.fresh("^b");
                let arguments = self.values(2);
                let declared = self.declare(&arguments);
                self.text += &format!("{label}({declared}):\n");
                let mut scope = if self.random.one_in(3) { arguments } else { [outer, &arguments].concat() };
                if self.random.one_in(2) {
                    self.ops(&mut scope, true, depth)
                } else {
                    self.blocks(&mut scope, "\"x.end\"() : () -> ()", depth)
                }
            }
            self.text += "}";
        }
        self.text += ")";
    }

    fn resources(&mut self) {
        // `mlir-opt` aligns what it reads from a pipe to no more than 16 bytes.
        let blob = |r: &mut Random| format!("\"0x{:02X}000000{}\"", r.pick(&[1, 4, 8, 16]), r.hex(4));
        let builtin: Vec<String> =
            RESOURCES[..3].iter().map(|name| format!("\"{name}\": {}", blob(&mut self.random))).collect();
        let external = self.random.maybe(3, |r| {
            format!(
                ", external_resources: {{ tool: {{ flag: true, text: \"a b\", data: {} }}, other: {{ off: false }} }}",
                blob(r)
            )
        });
        self.text += &format!("{{-# dialect_resources: {{ builtin: {{ {} }} }}{external} #-}}\n", builtin.join(", "));
    }
}
