//! The traits, interfaces and effects of ops.

use std::collections::BTreeSet;

use super::catalog::Op;
use super::docs::Docs;
use super::fields::{Field, Kind};
use super::records::Record;
use super::{Importer, cpp};
use crate::Arity;
use crate::export::{BOOL_OF_SAME_SHAPE, RUST_ONLY_TRAITS, SHARED_TRAITS};

/// The traits that ODS spells in another way: its name, and the one here.
const RENAMED: [(&str, &str); 11] = [
    ("IsCommutative", "Commutative"),
    ("IsIdempotent", "Idempotent"),
    ("IsInvolution", "Involution"),
    ("IsIsolatedFromAbove", "IsolatedFromAbove"),
    ("IsTerminator", "Terminator"),
    ("HasOnlyGraphRegion", "GraphRegions"),
    ("HasRecursiveMemoryEffects", "RecursiveMemoryEffects"),
    ("AlwaysSpeculatableImplTrait", "AlwaysSpeculatable"),
    ("RecursivelySpeculatableImplTrait", "RecursivelySpeculatable"),
    ("SymbolOpInterface", "Symbol"),
    ("ViewLikeOpInterface", "ViewLike"),
];

/// Traits that stand for several others.
const BUNDLES: [(&str, &[&str]); 2] = [
    ("Pure", &["AlwaysSpeculatable", "NoMemoryEffect"]),
    ("ElementwiseMappable", &["Elementwise", "Scalarizable", "Vectorizable", "Tensorizable"]),
];

/// The interfaces of MLIR that have a counterpart, and how an op gets that. `@` stands for its handle.
const HOOKS: [(&str, &str); 13] = [
    ("ConstantLike", "`impl Fold for @`, the option `fold`, and the trait `ConstantLike`"),
    ("InferTypeOpInterface", "`impl InferTypes for @`, and the option `infer`"),
    ("SymbolUserOpInterface", "`impl VerifySymbolUses for @`"),
    ("DestinationStyleOpInterface", "the option `dps_init` on each destination"),
    ("MemoryEffectOpInterface", "`impl MemoryEffects for @`, listed under `interfaces`"),
    ("ConditionallySpeculatable", "`impl ConditionallySpeculatable for @`, listed under `interfaces`"),
    ("FunctionOpInterface", "`impl FunctionLike for @`, listed under `interfaces`"),
    ("CallOpInterface", "`impl CallLike for @`, listed under `interfaces`"),
    ("BranchOpInterface", "`impl SuccessorOperands for @`, listed under `interfaces`"),
    ("RegionBranchOpInterface", "`impl RegionBranch for @`, listed under `interfaces`"),
    ("RegionBranchTerminatorOpInterface", "`impl RegionBranchTerminator for @`, listed under `interfaces`"),
    ("LoopLikeOpInterface", "`impl LoopLike for @`, listed under `interfaces`"),
    ("CastOpInterface", "`impl CastLike for @`, listed under `interfaces`"),
];

/// Interfaces that come with one of these traits, and then need nothing written.
const COVERED: [(&str, &str); 4] = [
    ("ConditionallySpeculatable", "AlwaysSpeculatable"),
    ("ConditionallySpeculatable", "RecursivelySpeculatable"),
    ("RegionBranchTerminatorOpInterface", "ReturnLike"),
    ("RegionKindInterface", "GraphRegions"),
];

const RULES: [&str; 5] =
    ["AllTypesMatch", "AllShapesMatch", "AllElementTypesMatch", "AllRanksMatch", "AllElementCountsMatch"];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let renamed = RENAMED.iter().map(|(_, name)| *name);
    SHARED_TRAITS.split_whitespace().chain(renamed).chain(RUST_ONLY_TRAITS)
}

/// The name of an effect on memory here.
pub(super) fn effect(record: Record<'_>) -> Option<&'static str> {
    let name = cpp::bare(record.text("effect"));
    ["Read", "Write", "Allocate", "Free"]
        .into_iter()
        .find(|effect| name.strip_prefix("MemoryEffects::") == Some(effect))
}

/// What an op's list of traits comes to.
#[derive(Default)]
pub(super) struct Traits {
    pub(super) plain: BTreeSet<&'static str>,
    /// Those with other ops as arguments.
    generic: BTreeSet<String>,
    /// Those with fields as arguments.
    rules: Vec<String>,
    /// Pairs of fields, where the type of the second follows from that of the first.
    pub(super) implications: Vec<(usize, usize)>,
    pub(super) effects: BTreeSet<&'static str>,
    /// The C++ names of all the others.
    others: BTreeSet<String>,
}

impl Traits {
    /// Whether its effects are computed in C++, so that those which are declared may not be all.
    pub(super) fn has_unknown_effects(&self) -> bool {
        self.others.contains("MemoryEffectOpInterface")
    }

    /// What goes inside `traits(..)`.
    pub(super) fn spelled(&self) -> Vec<String> {
        let mut plain = self.plain.clone();
        for (bundle, members) in BUNDLES {
            if members.iter().all(|member| plain.contains(member)) {
                plain.retain(|name| !members.contains(name));
                plain.insert(bundle);
            }
        }
        if self.generic.iter().any(|name| name.starts_with("SingleBlockImplicitTerminator")) {
            plain.remove("SingleBlock");
        }
        plain
            .into_iter()
            .map(str::to_owned)
            .chain(self.generic.iter().cloned())
            .chain(self.rules.iter().cloned())
            .collect()
    }

    fn list_gaps(&self, op: &Op<'_>, docs: &mut Docs) {
        let mut unmatched = Vec::new();
        for name in &self.others {
            if COVERED.iter().any(|(interface, listed)| interface == name && self.plain.contains(listed)) {
                continue;
            }
            match HOOKS.iter().find(|(interface, _)| interface == name) {
                Some((_, hook)) => _ = docs.gap(format!("`{name}`: {}.", hook.replace('@', &op.handle))),
                None => unmatched.push(format!("`{name}`")),
            }
        }
        if !unmatched.is_empty() {
            docs.gap(format!("{}: an `OpTrait` or an interface of your own.", unmatched.join(", ")));
        }
    }
}

/// Each trait once, with lists of traits opened up.
fn flattened(op: Record<'_>) -> Vec<Record<'_>> {
    let mut seen = BTreeSet::new();
    let mut traits = Vec::new();
    let mut pending = vec![op];
    while let Some(record) = pending.pop() {
        if !seen.insert(record.name) {
            continue;
        }
        if record == op || record.is("TraitList") {
            pending.extend(record.records("traits").into_iter().rev());
        } else {
            traits.push(record);
        }
    }
    traits
}

impl<'a> Importer<'a> {
    pub(super) fn traits(&mut self, op: &Op<'a>, fields: &[Field<'a>], docs: &mut Docs) -> Traits {
        let mut traits = Traits::default();
        for record in flattened(op.record) {
            if record.is("PredTrait") {
                if self.add_rule(&mut traits, record, fields).is_none() {
                    docs.gap(format!("A check, for `impl Verify for {}`: {}.", op.handle, record.text("summary")));
                }
            } else if record.is("MemoryEffects") {
                let effects = record.records("effects");
                if effects.is_empty() {
                    traits.plain.insert("NoMemoryEffect");
                }
                traits.effects.extend(effects.into_iter().filter_map(effect));
            } else if record.text("cppInterfaceName") == "OpAsmOpInterface" {
                let is_declared = op.record.text("extraClassDeclaration").contains("getAsmResultNames");
                if is_declared || record.texts("alwaysOverriddenMethods").any(|method| method == "getAsmResultNames") {
                    docs.gap(format!("The names of its results: `impl ResultNames for {}`.", op.handle));
                }
            } else {
                self.add_named(&mut traits, op, record);
            }
        }
        let listed =
            op.record.texts("rustTraits").filter_map(|name| RUST_ONLY_TRAITS.into_iter().find(|known| *known == name));
        traits.plain.extend(listed);
        if op.record.texts("destinationOperands").next().is_some() {
            traits.others.remove("DestinationStyleOpInterface");
        }
        traits.list_gaps(op, docs);
        traits
    }

    fn add_named(&self, traits: &mut Traits, op: &Op<'a>, record: Record<'a>) {
        let interface = record.text("cppInterfaceName");
        let name = cpp::bare(if interface.is_empty() { record.text("trait") } else { interface });
        let name = name.trim_end_matches("::Impl");
        let is_mlirs =
            matches!(cpp::bare(record.text("cppNamespace")).trim_start_matches("::"), "OpTrait" | "mlir" | "")
                || record.is("GenInternalOpTrait");
        let renamed = RENAMED.iter().find(|(ods, _)| *ods == name).map(|(_, own)| *own);
        let shared = SHARED_TRAITS.split_whitespace().find(|shared| *shared == cpp::unqualified(name));
        match renamed.or(shared) {
            // The fields imply these.
            _ if name == "AttrSizedOperandSegments" || name == "AttrSizedResultSegments" => {}
            // It rests on a fold, which is C++.
            Some(known) if is_mlirs && known != "ConstantLike" => _ = traits.plain.insert(known),
            _ => match self.trait_of_ops(op, name) {
                Some(generic) => _ = traits.generic.insert(generic),
                None => _ = traits.others.insert(name.to_owned()),
            },
        }
    }

    /// `HasParent<..>` or `SingleBlockImplicitTerminator<..>`, if the ops in it are imported too.
    fn trait_of_ops(&self, op: &Op<'a>, name: &str) -> Option<String> {
        const MOST_PARENTS: usize = 12;
        let (generic, arguments) = name.strip_suffix('>')?.split_once('<')?;
        let handle = |class| match self.catalog.op_of_class(op.record.text("cppNamespace"), class) {
            Some(other) => Some(other.handle.as_str()),
            None if class == "ModuleOp" => Some("ttnn_ir::builtin::ModuleOp"),
            None if class == "func::FuncOp" => Some("ttnn_ir::func::FuncOp"),
            None => None,
        };
        let handles: Vec<_> = arguments.split(',').map(handle).collect::<Option<_>>()?;
        match (generic, handles.as_slice()) {
            ("HasParent" | "SingleBlockImplicitTerminator", [only]) => Some(format!("{generic}<{only}>")),
            ("HasParent", _) if handles.len() <= MOST_PARENTS => Some(format!("HasParent<({})>", handles.join(", "))),
            _ => None,
        }
    }

    fn add_rule(&mut self, traits: &mut Traits, record: Record<'a>, fields: &[Field<'a>]) -> Option<()> {
        let has_one_type =
            |field: &Field<'_>| field.arity == Arity::Single && !matches!(field.kind, Kind::Region | Kind::Successor);
        let find = |name: &str| fields.iter().position(|field| field.name == name && has_one_type(field));
        let (rule, members): (_, Vec<usize>) = if record.class() == "TypesMatchWith" {
            let from = find(record.text("lhs"))?;
            let to = find(record.text("rhs"))?;
            let transformer = cpp::bare(record.text("transformer"));
            if transformer != "$_self" {
                let function = self.imports.add("constraints", type_function(&transformer)?);
                traits.rules.push(format!(
                    "TypesMatchWith({}, {}, {function})",
                    fields[from].identifier, fields[to].identifier
                ));
                traits.implications.push((from, to));
                return Some(());
            }
            ("AllTypesMatch", vec![from, to])
        } else {
            let rule = RULES.into_iter().find(|rule| record.is(rule))?;
            (rule, record.texts("values").map(find).collect::<Option<_>>()?)
        };
        if members.len() < 2 {
            return Some(());
        }
        if rule == "AllTypesMatch" {
            for &from in &members {
                traits.implications.extend(members.iter().map(|&to| (from, to)));
            }
        }
        let identifiers: Vec<_> = members.iter().map(|&member| fields[member].identifier.as_str()).collect();
        let spelled = format!("{rule}({})", identifiers.join(", "));
        if !traits.rules.contains(&spelled) {
            traits.rules.push(spelled);
        }
        Some(())
    }
}

/// The function of `ttnn_ir::constraints` that does what `transformer` does.
fn type_function(transformer: &str) -> Option<&'static str> {
    let class = cpp::between(transformer, "cast<", ">($_self).getElementType()");
    let shaped = ["ShapedType", "TensorType", "RankedTensorType", "MemRefType", "BaseMemRefType", "VectorType"];
    if class.is_some_and(|class| shaped.contains(&class)) {
        return Some("element_type");
    }
    let is_comparison = transformer.trim_start_matches("::") == "getI1SameShape($_self)"
        || transformer == cpp::bare(BOOL_OF_SAME_SHAPE);
    is_comparison.then_some("bool_of_same_shape")
}
