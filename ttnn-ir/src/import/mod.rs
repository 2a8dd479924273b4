//! Rust source for a dialect that is defined in ODS.
//!
//! The input is what `llvm-tblgen --dump-json` prints for the dialect's `.td` file. The result compiles against this
//! crate alone, and reads the dialect's generic form. What is written in C++ is listed in the doc comment of each
//! definition, with the hook that takes its place. Until that is filled in, a constraint accepts more than MLIR's does,
//! never less.

mod attributes;
mod catalog;
mod cpp;
mod defs;
mod dialects;
mod docs;
mod enums;
mod fields;
mod format;
mod names;
mod ops;
mod parameters;
mod records;
mod source;
mod traits;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use attributes::Attr;
use catalog::Catalog;
use names::Names;
use records::{Record, Records};
use source::{Imports, Item};

use crate::diagnostic::suggestion;
use crate::{Diagnostic, bail, ensure};

/// The result of an import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// One file of Rust, for a module or for `include!`.
    pub source: String,
    /// What is left to write. The doc comments in `source` list the same.
    pub gaps: Vec<Gap>,
}

/// Something that a definition has in C++, and not in the imported Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The name of the op, attribute, type or dialect.
    pub definition: String,
    /// What it is, and the hook for it.
    pub what: String,
}

/// Imports `dialects` from `json`, which `llvm-tblgen --dump-json` printed. Errors name it `file`.
///
/// # Errors
/// If `json` is not such a dump, or does not define one of the dialects.
pub fn rust(json: &str, file: &str, dialects: &[&str]) -> Result<Imported, Diagnostic> {
    let in_file = |error: Diagnostic| if error.position().is_some() { error } else { error.at_position(file, 0, 0) };
    let records = Records::parse(json, file).map_err(in_file)?;
    let dialects = select(&records, dialects).map_err(in_file)?;
    let mut names = Names::of_file();
    let catalog = Catalog::new(&records, &dialects, &mut names);
    let importer = Importer {
        wrappers: wrappers(&catalog),
        catalog: &catalog,
        names,
        prefix: String::new(),
        imports: Imports::default(),
        enums: BTreeMap::new(),
        one_ofs: BTreeMap::new(),
        gaps: Vec::new(),
    };
    Ok(importer.run(&records, &dialects))
}

fn select<'a>(records: &'a Records, names: &[&str]) -> Result<Vec<Record<'a>>, Diagnostic> {
    let defined = records.of_class("Dialect");
    let known = || defined.iter().map(|dialect| dialect.text("name"));
    ensure!(!names.is_empty(), "name a dialect to import");
    let mut selected = Vec::new();
    for &name in names {
        let Some(&dialect) = defined.iter().find(|dialect| dialect.text("name") == name) else {
            let listed: Vec<_> = known().map(|name| format!("'{}'", name.escape_debug())).collect();
            match suggestion(name, known()) {
                _ if listed.is_empty() => bail!("this defines no dialect; name the file that defines the ops"),
                near if near.is_empty() => bail!("there is no dialect '{name}' here, only {}", listed.join(", ")),
                near => bail!("there is no dialect '{name}' here{near}"),
            }
        };
        ensure!(names::is_word(name) && names::is_keyword(name), "'{name}' cannot be the name of a dialect");
        ensure!(name != "builtin", "every context has the dialect 'builtin' already");
        if !selected.contains(&dialect) {
            selected.push(dialect);
        }
    }
    Ok(selected)
}

/// The attributes that are written as their enum, with that enum. One enum has one derive, so any other attribute
/// around it is a struct.
fn wrappers<'a>(catalog: &Catalog<'a>) -> BTreeMap<&'a str, Record<'a>> {
    let mut taken = BTreeSet::new();
    for argument in catalog.ops.iter().flat_map(|op| op.record.dag("arguments")) {
        let Some(constraint) = fields::constraint_of(&argument) else { continue };
        if constraint.is("Attr") || constraint.is("Property") {
            taken.extend(Attr::of(catalog, constraint).handle.stored_enums().iter().map(|record| record.name));
        }
    }
    let mut wrappers = BTreeMap::new();
    for def in &catalog.defs {
        if let Some(record) = catalog.wrapped_enum(def)
            && taken.insert(record.name)
        {
            wrappers.insert(def.record.name, record);
        }
    }
    wrappers
}

/// The file that is being written.
struct Importer<'a> {
    catalog: &'a Catalog<'a>,
    /// By the name of an attribute's record, the enum that is its data.
    wrappers: BTreeMap<&'a str, Record<'a>>,
    names: Names,
    /// What goes before a name of the current dialect that is taken.
    prefix: String,
    imports: Imports,
    /// By the names of their records.
    enums: BTreeMap<&'a str, enums::Enum<'a>>,
    /// By their choices: the name and the source of each attribute that is one of several.
    one_ofs: BTreeMap<Vec<String>, (String, String)>,
    gaps: Vec<Gap>,
}

impl<'a> Importer<'a> {
    fn run(mut self, records: &'a Records, dialects: &[Record<'a>]) -> Imported {
        let catalog = self.catalog;
        let structs = self.dialect_names(dialects);
        let mut heads = Vec::new();
        let mut defs = Vec::new();
        let mut ops = Vec::new();
        for (&dialect, name) in dialects.iter().zip(&structs) {
            self.prefix = names::type_name(dialect.text("name"));
            // Each may use the attributes and types of any other, so registering one registers all.
            let others: Vec<_> = structs.iter().filter(|other| *other != name).cloned().collect();
            heads.push(self.dialect_source(records, dialect, name, &others));
            for def in catalog.defs.iter().filter(|def| def.dialect == dialect) {
                let item = self.def_item(def);
                defs.push(self.finish(&def.name, item));
            }
            for op in catalog.ops.iter().filter(|op| op.dialect == dialect) {
                let item = self.op_item(op);
                ops.push(self.finish(&op.name, item));
            }
        }
        let enums: Vec<_> = self.enum_items().iter().map(Item::to_string).collect();
        let one_ofs: Vec<_> = self.one_ofs.into_values().map(|(_, source)| source).collect();
        let banner = format!(
            "// Imported from ODS. What is written in C++ is listed under \"{}\" in the docs below.\n",
            &docs::GAPS[2..]
        );
        let preamble = vec![banner, self.imports.to_string()];
        Imported { source: [preamble, heads, enums, defs, one_ofs, ops].concat().join("\n"), gaps: self.gaps }
    }

    fn finish(&mut self, definition: &str, item: Item) -> String {
        let source = item.to_string();
        self.gaps.extend(item.docs.gaps.into_iter().map(|what| Gap { definition: definition.to_owned(), what }));
        source
    }
}
