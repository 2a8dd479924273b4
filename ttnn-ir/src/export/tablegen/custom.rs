//! Declarations of the two C++ functions behind each custom directive. They are static members, which the generated
//! parser and printer find before any free function.

use super::record::Record;

pub(super) struct Directive<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: Vec<&'a str>,
    /// Whether it begins an optional group.
    is_guard: bool,
}

/// How C++ passes one argument of a directive.
pub(super) struct Argument {
    pub(super) name: String,
    pub(super) parsed: String,
    pub(super) printed: String,
}

/// The positions and characters of a checked format that are outside its literals and quotes.
fn structure(format: &str) -> Vec<(usize, char)> {
    let mut outside = Vec::new();
    let mut open = None;
    for (at, c) in format.char_indices() {
        match (open, c) {
            (None, '`' | '"') => open = Some(c),
            (None, _) => outside.push((at, c)),
            (Some(quote), _) if c == quote => open = None,
            (Some(_), _) => {}
        }
    }
    outside
}

pub(super) fn directives(format: &str) -> Vec<Directive<'_>> {
    let directive = |(start, _): (usize, char)| {
        let (name, list) = format[start..].strip_prefix("custom<")?.split_once('>')?;
        let mut arguments = Vec::new();
        let mut depth = 0;
        let mut from = 0;
        for (at, c) in structure(list) {
            depth += i32::from(c == '(') - i32::from(c == ')');
            match (c, depth) {
                ('(', 1) => from = at + 1,
                (',', 1) => {
                    arguments.push(list[from..at].trim());
                    from = at + 1;
                }
                (')', 0) => {
                    arguments.extend(Some(list[from..at].trim()).filter(|last| !last.is_empty()));
                    break;
                }
                _ => {}
            }
        }
        let before = format[..start].trim_end();
        let is_guard = before.ends_with('(') && !before.ends_with("struct(") && !before.ends_with(":(");
        Some(Directive { name: name.trim(), arguments, is_guard })
    };
    structure(format).into_iter().filter_map(directive).collect()
}

/// What is inside `directive(..)`.
pub(super) fn inside<'a>(directive: &str, text: &'a str) -> Option<&'a str> {
    Some(text.strip_prefix(directive)?.trim_start().strip_prefix('(')?.strip_suffix(')')?.trim())
}

impl Directive<'_> {
    /// `parser` and `printer` are the parameters that come first. An argument that `describe` does not know, which is
    /// a quoted expression, may have any type.
    pub(super) fn declare(
        &self,
        record: &mut Record,
        parser: &str,
        printer: &str,
        describe: impl Fn(&str) -> Option<Argument>,
    ) {
        let mut generics = Vec::new();
        let mut parse = vec![parser.to_owned()];
        let mut print = vec![printer.to_owned()];
        let mut signature = vec![self.name.to_owned()];
        for (position, &text) in self.arguments.iter().enumerate() {
            let borrowed = inside("ref", text);
            let Argument { name, parsed, printed } = describe(borrowed.unwrap_or(text)).unwrap_or_else(|| {
                generics.push(format!("typename T{position}"));
                Argument {
                    name: format!("value{position}"),
                    parsed: format!("T{position}"),
                    printed: format!("T{position}"),
                }
            });
            let is_output = borrowed.is_none() && !text.starts_with('"');
            parse.push(format!("{}{parsed} &{name}", if is_output { "" } else { "const " }));
            print.push(format!("{printed} {name}"));
            signature.push(format!("{is_output} {parsed}"));
        }
        if !record.overloads.insert(signature) {
            return;
        }
        let template = if generics.is_empty() { String::new() } else { format!("template <{}> ", generics.join(", ")) };
        let result = if self.is_guard { "OptionalParseResult" } else { "ParseResult" };
        record.declare(format!("{template}static ::mlir::{result} parse{}({});", self.name, parse.join(", ")));
        record.declare(format!("{template}static void print{}({});", self.name, print.join(", ")));
    }
}

#[test]
fn directives_are_found_outside_literals() {
    let found = directives(r#"`custom` `(` custom<A>($x, ref(type($y)), "f(1, 2)") (custom<B>()^)?"#);
    let found: Vec<_> = found.iter().map(|found| (found.name, found.arguments.join(";"), found.is_guard)).collect();
    assert_eq!(found, [("A", r#"$x;ref(type($y));"f(1, 2)""#.to_owned(), false), ("B", String::new(), true)]);
}
