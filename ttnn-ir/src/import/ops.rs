//! The items for ops.

use super::catalog::Op;
use super::docs::Docs;
use super::fields::{Field, Kind};
use super::names::is_word;
use super::source::{Item, Member, quoted};
use super::traits::Traits;
use super::{Importer, format};

/// The flags of ODS for hooks that are written in C++, and the traits that take their place.
const HOOKS: [(&str, &str, &str); 5] = [
    ("hasVerifier", "Its verifier", "Verify"),
    ("hasRegionVerifier", "The verifier of its regions", "VerifyRegions"),
    ("hasFolder", "Its folder", "Fold"),
    ("hasCanonicalizer", "Its canonicalization", "Canonicalize"),
    ("hasCanonicalizeMethod", "Its canonicalization", "Canonicalize"),
];

impl<'a> Importer<'a> {
    pub(super) fn op_item(&mut self, op: &Op<'a>) -> Item {
        let mut docs = Docs::of(op.record, &format!("`{}`", op.name));
        for (flag, what, hook) in HOOKS {
            if op.record.flag(flag) {
                docs.gap(format!("{what}: `impl {hook} for {}`.", op.handle));
            }
        }
        let mut fields = self.fields(op, &mut docs);
        let mut traits = self.traits(op, &fields, &mut docs);
        settle_effects(&mut traits, &mut fields);

        let stem = op.handle.strip_suffix("Op").filter(|stem| !stem.is_empty()).unwrap_or(&op.handle);
        let name = self.names.claim(&[stem, &format!("{stem}Def")], &[""]);
        let mut options = vec![format!("name = {}", quoted(&op.name))];
        if op.handle != format!("{name}Op") {
            options.push(format!("class = {}", op.handle));
        }
        let listed = traits.spelled();
        if !listed.is_empty() {
            options.push(format!("traits({})", listed.join(", ")));
        }
        if !traits.effects.is_empty() {
            options.push(format!("effects({})", Vec::from_iter(traits.effects.iter().copied()).join(", ")));
        }
        options.extend(default_dialect(op).map(|dialect| format!("default_dialect = {}", quoted(dialect))));
        options.extend(self.format_option(op, &fields, &traits, &mut docs));
        Item {
            docs,
            derives: "OpDef",
            key: "ttnn_op",
            options,
            head: format!("pub struct {name}"),
            members: fields.into_iter().map(member).collect(),
            tail: String::new(),
        }
    }

    fn format_option(&mut self, op: &Op<'a>, fields: &[Field<'a>], traits: &Traits, docs: &mut Docs) -> Option<String> {
        let source = op.record.text("assemblyFormat");
        if source.trim().is_empty() {
            if op.record.flag("hasCustomAssemblyFormat") {
                docs.gap(format!(
                    "Its custom syntax: `impl OpSyntax for {}`, and the option `custom_format`.",
                    op.handle
                ));
            }
            return None;
        }
        match format::check_op(source, fields, traits) {
            Ok(functions) => {
                for function in functions {
                    self.imports.add("text::directives", function);
                }
                Some(format!("format = {}", quoted(&format::tidy(source))))
            }
            Err(obstacle) => {
                docs.gap_with_source(format!("Its custom syntax, which {obstacle}: the option `format`."), source);
                None
            }
        }
    }
}

/// Leaves the effects that hold for certain, each where the derive takes it.
fn settle_effects(traits: &mut Traits, fields: &mut [Field<'_>]) {
    for field in fields.iter_mut().filter(|field| !matches!(field.kind, Kind::Operand | Kind::Result)) {
        traits.effects.append(&mut field.effects);
    }
    let has_effects = !traits.effects.is_empty() || fields.iter().any(|field| !field.effects.is_empty());
    if has_effects || traits.has_unknown_effects() {
        traits.plain.remove("NoMemoryEffect");
    }
    if traits.has_unknown_effects() {
        traits.effects.clear();
        for field in fields {
            field.effects.clear();
        }
    }
}

/// What the op's `getDefaultDialect` returns, if that is a literal.
fn default_dialect<'a>(op: &Op<'a>) -> Option<&'a str> {
    let (_, rest) = op.record.text("extraClassDeclaration").split_once("getDefaultDialect()")?;
    let returned = rest.trim_start().strip_prefix('{')?.trim_start().strip_prefix("return")?;
    let (dialect, _) = returned.trim_start().strip_prefix('"')?.split_once('"')?;
    is_word(dialect).then_some(dialect)
}

fn member(mut field: Field<'_>) -> Member {
    field.options.extend(field.effects.iter().map(|effect| format!("effect = {effect}")));
    Member {
        docs: Docs::line(field.summary),
        options: field.options,
        declaration: format!("pub {}: {}", field.identifier, field.ty),
    }
}
