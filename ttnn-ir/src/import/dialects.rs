//! The `dialect!` of each imported dialect.

use super::catalog::Def;
use super::docs::Docs;
use super::names::type_name;
use super::records::{Record, Records};
use super::source::{doc_comment, list, quoted};
use super::{Gap, Importer, cpp, fields};

/// The flags of ODS for a dialect's hooks that are written in C++.
const HOOKS: [(&str, &str); 3] = [
    ("hasConstantMaterializer", "Its constant materializer: the key `materialize_constant`."),
    ("hasOperationAttrVerify", "The verifier of its discardable attributes: the key `verify_attribute`."),
    ("hasCanonicalizer", "The canonicalization patterns of the whole dialect: patterns of your own."),
];

impl<'a> Importer<'a> {
    /// The name of the struct for each of `dialects`.
    pub(super) fn dialect_names(&mut self, dialects: &[Record<'a>]) -> Vec<String> {
        let mut claim = |dialect: &Record<'a>| {
            let name = type_name(dialect.text("name"));
            self.names.claim(&[&name, &format!("{name}Dialect")], &[""])
        };
        dialects.iter().map(&mut claim).collect()
    }

    /// `depends` has the structs of the other dialects of the file that it needs.
    pub(super) fn dialect_source(
        &mut self,
        records: &'a Records,
        dialect: Record<'a>,
        name: &str,
        depends: &[String],
    ) -> String {
        let prefix = dialect.text("name");
        let mut docs = Docs::of(dialect, &format!("The `{prefix}` dialect."));
        for (flag, gap) in HOOKS {
            if dialect.flag(flag) {
                docs.gap(gap);
            }
        }
        self.list_skipped(dialect, &mut docs);
        let keeps_unknown = self.has_undeclared_syntax(records, dialect);
        if keeps_unknown {
            docs.gap("Its attributes and types that are not defined here stay opaque. Define them, and remove `keeps_unknown`.");
        }

        let defs = |is_type: bool| -> Vec<String> {
            let is_listed = |def: &&Def<'a>| def.dialect == dialect && def.is_type() == is_type;
            self.catalog.defs.iter().filter(is_listed).map(|def| def.handle.clone()).collect()
        };
        let ops = self.catalog.ops.iter().filter(|op| op.dialect == dialect).map(|op| op.handle.clone()).collect();
        let mut source =
            format!("dialect! {{\n{}    pub {name} {{\n        name: {},\n", doc_comment(4, &docs), quoted(prefix));
        for (key, handles) in
            [("depends", depends.to_vec()), ("ops", ops), ("attrs", defs(false)), ("types", defs(true))]
        {
            if !handles.is_empty() {
                source += &list(8, &format!("{key}: ["), &handles, "],");
            }
        }
        if keeps_unknown {
            source += "        keeps_unknown: true,\n";
        }
        self.gaps.extend(docs.gaps.into_iter().map(|what| Gap { definition: prefix.to_owned(), what }));
        source + "    }\n}\n"
    }

    fn list_skipped(&self, dialect: Record<'a>, docs: &mut Docs) {
        for op in self.catalog.malformed.iter().filter(|op| op.record("opDialect") == Some(dialect)) {
            let cause =
                fields::check(*op).err().unwrap_or_else(|| "its name is malformed, or that of another".to_owned());
            docs.gap(format!("The op `{}`, since {cause}.", op.name));
        }
        for def in self.catalog.opaque.iter().filter(|def| def.record("dialect") == Some(dialect)) {
            let derive = if def.is("TypeDef") { "TypeDef" } else { "AttrDef" };
            docs.gap(format!(
                "`{}`, which has no mnemonic or is followed by its type: `#[derive({derive})]`.",
                def.text("cppClassName")
            ));
        }
    }

    /// Whether the dialect's C++ may read attributes or types that no imported definition stands for.
    fn has_undeclared_syntax(&self, records: &'a Records, dialect: Record<'a>) -> bool {
        if dialect.flag("keepsUnknown") || self.catalog.opaque.iter().any(|def| def.record("dialect") == Some(dialect))
        {
            return true;
        }
        let parses_by_hand = |def: &Def<'a>| {
            let flag = if def.is_type() { "useDefaultTypePrinterParser" } else { "useDefaultAttributePrinterParser" };
            def.dialect == dialect && !dialect.flag(flag)
        };
        // A class of its namespace that a constraint names, and that no record defines.
        let namespace = format!("{}::", cpp::key(dialect.text("cppNamespace")));
        let is_undeclared = |constraint: &Record<'a>| {
            let class = cpp::key(constraint.text(if constraint.is("Attr") { "storageType" } else { "cppType" }));
            let is_own = class.starts_with(&namespace) || constraint.record("dialect") == Some(dialect);
            is_own
                && !constraint.is("AttrOrTypeDef")
                && !self.catalog.classes.contains_key(&class)
                && !constraint.chain("baseAttr").any(|base| base.is("EnumAttrInfo"))
        };
        // The file that is imported may not include the one that defines them.
        let lacks = |flag, is_type| {
            dialect.flag(flag)
                && !self.catalog.defs.iter().any(|def| def.dialect == dialect && def.is_type() == is_type)
        };
        self.catalog.defs.iter().any(parses_by_hand)
            || lacks("useDefaultTypePrinterParser", true)
            || lacks("useDefaultAttributePrinterParser", false)
            || records.of_class("Type").iter().chain(&records.of_class("Attr")).any(is_undeclared)
    }
}
