//! What the records define, and which of it is imported in which way.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{Names, OP_COMPANIONS, is_keyword, is_word, type_name};
use super::parameters::{self, Kind};
use super::records::{Record, Records};
use super::{cpp, enums, fields, format};

/// An attribute or a type that is imported.
pub(super) struct Def<'a> {
    pub(super) record: Record<'a>,
    pub(super) dialect: Record<'a>,
    /// `dialect.mnemonic`
    pub(super) name: String,
    pub(super) handle: String,
    /// Why its syntax is kept as text, if it is.
    pub(super) obstacle: Option<String>,
}

impl Def<'_> {
    pub(super) fn is_type(&self) -> bool {
        self.record.is("TypeDef")
    }

    /// Whether its name is all there is to write.
    pub(super) fn is_bare(&self) -> bool {
        self.obstacle.is_none() && is_bare(self.record)
    }

    /// The namespace in which the classes of its parameters are found.
    pub(super) fn namespace(&self) -> &str {
        self.dialect.text("cppNamespace")
    }
}

pub(super) fn is_bare(def: Record<'_>) -> bool {
    def.dag("parameters").is_empty()
        && !def.flag("hasCustomAssemblyFormat")
        && def.text("assemblyFormat").trim().is_empty()
}

/// An op that is imported.
pub(super) struct Op<'a> {
    pub(super) record: Record<'a>,
    pub(super) dialect: Record<'a>,
    pub(super) name: String,
    pub(super) handle: String,
}

pub(super) struct Catalog<'a> {
    /// Sorted by name, as are the definitions.
    pub(super) ops: Vec<Op<'a>>,
    pub(super) defs: Vec<Def<'a>>,
    /// The attributes and types of the imported dialects that stay opaque.
    pub(super) opaque: Vec<Record<'a>>,
    /// The ops that no struct can stand for, and that `mlir-tblgen` would refuse too.
    pub(super) malformed: Vec<Record<'a>>,
    /// By their C++ names: attributes and types of any dialect, enums, interfaces, and indices into `ops` and `defs`.
    pub(super) classes: BTreeMap<String, Record<'a>>,
    op_indices: BTreeMap<String, usize>,
    def_indices: BTreeMap<&'a str, usize>,
}

/// The name of an op's C++ class: that of its record, without the dialect's prefix.
fn op_class(record: Record<'_>) -> &str {
    record.name.split_once('_').filter(|(prefix, _)| !prefix.is_empty()).map_or(record.name, |(_, class)| class)
}

/// MLIR prints the type of such an attribute after it, which only an opaque one keeps.
fn is_typed(def: Record<'_>) -> bool {
    let has_self_type = def
        .dag("parameters")
        .iter()
        .any(|parameter| parameter.record.is_some_and(|record| record.is("AttributeSelfTypeParameter")));
    has_self_type
        || def
            .records("traits")
            .iter()
            .any(|listed| matches!(listed.text("cppInterfaceName"), "TypedAttr" | "ElementsAttr"))
}

impl<'a> Catalog<'a> {
    /// Gives each op, attribute and type of `dialects` a handle among `names`.
    pub(super) fn new(records: &'a Records, dialects: &[Record<'a>], names: &mut Names) -> Self {
        let mut catalog = Self {
            ops: Vec::new(),
            defs: Vec::new(),
            opaque: Vec::new(),
            malformed: Vec::new(),
            classes: classes(records),
            op_indices: BTreeMap::new(),
            def_indices: BTreeMap::new(),
        };
        for &dialect in dialects {
            catalog.add_ops(records, dialect, names);
            catalog.add_defs(records, dialect, "AttrDef", names);
            catalog.add_defs(records, dialect, "TypeDef", names);
        }
        catalog.find_obstacles();
        catalog
    }

    fn add_ops(&mut self, records: &'a Records, dialect: Record<'a>, names: &mut Names) {
        let mut ops = records.of_class("Op");
        ops.retain(|op| op.record("opDialect") == Some(dialect));
        ops.sort_by_key(|op| op.text("opName"));
        let mut seen = BTreeSet::new();
        for record in ops {
            let mnemonic = record.text("opName");
            if !mnemonic.split('.').all(is_word) || fields::check(record).is_err() || !seen.insert(mnemonic) {
                self.malformed.push(record);
                continue;
            }
            let wanted = type_name(op_class(record));
            let prefixed = type_name(dialect.text("name")) + &wanted;
            let class = format!("{}::{}", record.text("cppNamespace"), op_class(record));
            self.op_indices.insert(cpp::key(&class), self.ops.len());
            self.ops.push(Op {
                record,
                dialect,
                name: format!("{}.{mnemonic}", dialect.text("name")),
                handle: names.claim(&[&wanted, &prefixed], OP_COMPANIONS),
            });
        }
    }

    fn add_defs(&mut self, records: &'a Records, dialect: Record<'a>, class: &str, names: &mut Names) {
        let mut defs = records.of_class(class);
        defs.retain(|def| def.record("dialect") == Some(dialect));
        defs.sort_by_key(|def| def.text("mnemonic"));
        let mut seen = BTreeSet::new();
        for record in defs {
            let mnemonic = record.text("mnemonic");
            if !is_keyword(mnemonic) || is_typed(record) || !seen.insert(mnemonic) {
                self.opaque.push(record);
                continue;
            }
            let wanted = type_name(record.text("cppClassName"));
            let prefixed = type_name(dialect.text("name")) + &wanted;
            self.def_indices.insert(record.name, self.defs.len());
            self.defs.push(Def {
                record,
                dialect,
                name: format!("{}.{mnemonic}", dialect.text("name")),
                handle: names.claim(&[&wanted, &prefixed], &[""]),
                obstacle: None,
            });
        }
    }

    /// A definition that is kept as text may take those that hold it along, so this goes on until none is added.
    fn find_obstacles(&mut self) {
        let mut changed = true;
        while changed {
            changed = false;
            for index in 0..self.defs.len() {
                if self.defs[index].obstacle.is_none() {
                    self.defs[index].obstacle = self.obstacle(&self.defs[index]).err();
                    changed |= self.defs[index].obstacle.is_some();
                }
            }
        }
    }

    fn obstacle(&self, def: &Def<'a>) -> Result<(), String> {
        if def.record.flag("hasCustomAssemblyFormat") {
            return Err("is written in C++".to_owned());
        }
        let parameters = parameters::read(self, def)?;
        format::check_def(def.record.text("assemblyFormat"), &parameters)
    }

    pub(super) fn def_of(&self, record: Record<'_>) -> Option<&Def<'a>> {
        Some(&self.defs[*self.def_indices.get(record.name)?])
    }

    pub(super) fn def_of_class(&self, namespace: &str, class: &str) -> Option<&Def<'a>> {
        self.def_of(cpp::look_up(&self.classes, namespace, class)?)
    }

    pub(super) fn op_of_class(&self, namespace: &str, class: &str) -> Option<&Op<'a>> {
        Some(&self.ops[cpp::look_up(&self.op_indices, namespace, class)?])
    }

    /// The enum that the attribute is no more than.
    pub(super) fn wrapped_enum(&self, def: &Def<'a>) -> Option<Record<'a>> {
        if def.is_type() || def.obstacle.is_some() {
            return None;
        }
        match parameters::read(self, def).ok()?.as_slice() {
            [only]
                if only.name == "value"
                    && only.default.is_none()
                    && let Kind::Enum(record) = only.kind =>
            {
                Some(record)
            }
            _ => None,
        }
    }
}

fn classes(records: &Records) -> BTreeMap<String, Record<'_>> {
    let mut classes = BTreeMap::new();
    for def in records.of_class("AttrOrTypeDef") {
        if def.record("dialect").is_some_and(|dialect| dialect.text("name") != "builtin") {
            classes.insert(cpp::key(def.text("cppType")), def);
        }
    }
    for record in records.of_class("EnumInfo").into_iter().filter(|&record| enums::is_importable(record)) {
        classes.insert(cpp::key(&format!("{}::{}", record.text("cppNamespace"), record.text("className"))), record);
    }
    for interface in records.of_class("AttrInterface").into_iter().chain(records.of_class("TypeInterface")) {
        let class = format!("{}::{}", interface.text("cppNamespace"), interface.text("cppInterfaceName"));
        classes.insert(cpp::key(&class), interface);
    }
    classes
}
