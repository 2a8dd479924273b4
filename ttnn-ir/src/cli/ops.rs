//! The `ops` command.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use super::{Tool, finish, write_output};
use crate::diagnostic::suggestion;
use crate::{Arity, Context, Diagnostic, Field, OpInfo, TraitInfo};

/// Lists the ops with their fields, or describes one.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Ops {
    /// An op, with or without its dialect, or a dialect
    name: Option<String>,
}

impl Ops {
    /// Runs the command, and returns its exit status.
    pub fn run(&self, tool: &dyn Tool) -> ExitCode {
        let mut ctx = Context::new();
        tool.register(&mut ctx);
        let mut ops: Vec<&'static OpInfo> = ctx.registry.ops.values().copied().collect();
        ops.sort_by_key(|op| op.name);
        let stdout = Path::new("-");
        let name = self.name.as_deref().unwrap_or_default();
        if name.is_empty() || ctx.has_dialect(name) {
            ops.retain(|op| name.is_empty() || op.dialect() == name);
            return finish(write_output(stdout, |out| list(out, &ops, tool)));
        }
        let named: Vec<_> = ops.iter().filter(|op| op.name == name || short_name(op) == name).collect();
        if named.is_empty() {
            let near = suggestion(name, ops.iter().flat_map(|op| [op.name, short_name(op)]));
            return finish(Err(Diagnostic::error(format!("there is no op '{name}'{near}"))));
        }
        finish(write_output(stdout, |out| named.iter().try_for_each(|op| describe(out, &ctx, op, tool))))
    }
}

fn short_name(op: &OpInfo) -> &'static str {
    op.name.split_once('.').map_or(op.name, |(_, rest)| rest)
}

/// What a listing says about one field.
struct Row {
    kind: &'static str,
    name: &'static str,
    arity: Arity,
    summary: &'static str,
    doc: &'static str,
}

impl Row {
    fn new(op: &OpInfo, field: Field) -> Self {
        let (kind, arity, summary, doc) = match field {
            Field::Operand(index) | Field::Result(index) => {
                let (kind, groups) =
                    if field == Field::Result(index) { ("result", op.results) } else { ("operand", op.operands) };
                (kind, groups[index].arity, groups[index].type_summary(), groups[index].doc)
            }
            Field::Attribute(index) => {
                let attr = &op.attributes[index];
                let arity = if attr.is_optional || attr.default.is_some() { Arity::Optional } else { Arity::Single };
                ("attribute", arity, attr.type_summary(), attr.doc)
            }
            Field::Region(index) => ("region", op.regions[index].arity, "", op.regions[index].doc),
            Field::Successor(index) => ("successor", op.successors[index].arity, "", op.successors[index].doc),
        };
        Self { kind, name: op.field_name(field), arity, summary, doc }
    }

    fn marked_name(&self) -> String {
        let mark = match self.arity {
            Arity::Single => "",
            Arity::Optional => "?",
            Arity::Variadic => "...",
        };
        format!("{}{mark}", self.name)
    }
}

fn list(out: &mut dyn Write, ops: &[&'static OpInfo], tool: &dyn Tool) -> io::Result<()> {
    let remarks: Vec<_> =
        ops.iter().map(|&op| tool.remark(op).map(|remark| remark + "  ").unwrap_or_default()).collect();
    let name_width = ops.iter().map(|op| op.name.len()).max().unwrap_or(0);
    let remark_width = remarks.iter().map(String::len).max().unwrap_or(0);
    for (op, remark) in ops.iter().zip(remarks) {
        write!(out, "{:name_width$}  {remark:remark_width$}", op.name)?;
        let brackets = [
            ("operand", "(", ")"),
            ("successor", " [", "]"),
            ("attribute", " <", ">"),
            ("region", " {", "}"),
            ("result", " -> ", ""),
        ];
        for (kind, open, close) in brackets {
            let rows = op.fields.iter().map(|&field| Row::new(op, field)).filter(|row| row.kind == kind);
            let names: Vec<_> = rows.map(|row| row.marked_name()).collect();
            if !names.is_empty() || kind == "operand" {
                write!(out, "{open}{}{close}", names.join(", "))?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn describe(out: &mut dyn Write, ctx: &Context, op: &'static OpInfo, tool: &dyn Tool) -> io::Result<()> {
    writeln!(out, "{} ({})\n", op.name, op.class)?;
    if !op.doc.trim().is_empty() {
        writeln!(out, "{}\n", op.doc.trim())?;
    }
    let rows: Vec<_> = op.fields.iter().map(|&field| (field, Row::new(op, field))).collect();
    let width = rows.iter().map(|(_, row)| row.marked_name().len()).max().unwrap_or(0);
    for (field, row) in rows {
        let mut line = format!("  {:9}  {:width$}  {}", row.kind, row.marked_name(), row.summary);
        if let Field::Attribute(index) = field
            && let Some(default) = op.attributes[index].default(ctx)
        {
            line += &format!(", by default {}", default.display(ctx));
        }
        writeln!(out, "{}", line.trim_end())?;
        for line in row.doc.trim().lines() {
            writeln!(out, "{:indent$}{}", "", line.trim(), indent = width + 15)?;
        }
    }
    let traits: Vec<_> = op.traits.iter().map(TraitInfo::name).collect();
    let traits = (!traits.is_empty()).then(|| format!("traits: {}", traits.join(", ")));
    let format = op.format().map(|format| format!("format: {}", format.escape_debug()));
    writeln!(out)?;
    for line in [traits, format, tool.remark(op)].into_iter().flatten() {
        writeln!(out, "  {line}")?;
    }
    Ok(())
}
