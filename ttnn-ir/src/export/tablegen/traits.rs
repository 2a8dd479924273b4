//! The traits and interfaces of ops, in ODS.

use std::ptr::fn_addr_eq;

use super::record::{namespace, prefix, quoted};
use crate::export::outline::Outline;
use crate::op::{Layout, TypeRule};
use crate::{Context, Effect, Field, OpInfo, TraitInfo, Type, constraints};

/// The built-in traits that ODS knows by the same name.
pub(crate) const SHARED_TRAITS: &str = "AffineScope AlwaysSpeculatable \
    AutomaticAllocationScope Commutative ConstantLike Elementwise Idempotent Involution IsolatedFromAbove \
    MemRefsNormalizable NoMemoryEffect NoRegionArguments NoTerminator Pure RecursiveMemoryEffects \
    RecursivelySpeculatable ResultsBroadcastableShape ReturnLike SameOperandsAndResultElementType \
    SameOperandsAndResultShape SameOperandsAndResultType SameOperandsElementType SameOperandsShape SameTypeOperands \
    SameVariadicOperandSize SameVariadicResultSize Scalarizable SingleBlock Symbol SymbolTable Tensorizable Terminator \
    Vectorizable";

/// The built-in traits that ODS lacks. A record lists them in a field of its own, for an import.
pub(crate) const RUST_ONLY_TRAITS: [&str; 3] = ["ForeignBody", "Unrepeatable", "ViewLike"];

/// What ODS writes in the place of other traits and interfaces.
const RESPELLED: [(&str, &str); 7] = [
    ("CastLike", "DeclareOpInterfaceMethods<CastOpInterface>"),
    ("ConditionallySpeculatable", "DeclareOpInterfaceMethods<ConditionallySpeculatable>"),
    ("ElementwiseMappable", "Elementwise, Scalarizable, Vectorizable, Tensorizable"),
    ("GraphRegions", "RegionKindInterface, HasOnlyGraphRegion"),
    ("RegionBranch", "DeclareOpInterfaceMethods<RegionBranchOpInterface>"),
    ("RegionBranchTerminator", "DeclareOpInterfaceMethods<RegionBranchTerminatorOpInterface>"),
    ("SuccessorOperands", "DeclareOpInterfaceMethods<BranchOpInterface>"),
];

const ELEMENT_TYPE: &str = "::llvm::cast<::mlir::ShapedType>($_self).getElementType()";
pub(crate) const BOOL_OF_SAME_SHAPE: &str = "(::llvm::isa<::mlir::ShapedType>($_self) \
    ? ::mlir::Type(::llvm::cast<::mlir::ShapedType>($_self).clone(::mlir::IntegerType::get($_self.getContext(), 1))) \
    : ::mlir::Type(::mlir::IntegerType::get($_self.getContext(), 1)))";

/// An op's traits and interfaces, sorted by what ODS can say of them.
#[derive(Default)]
pub(super) struct Traits {
    pub(super) listed: Vec<String>,
    pub(super) rust_only: Vec<&'static str>,
    /// The names of those that have no counterpart.
    pub(super) unknown: Vec<&'static str>,
}

impl Traits {
    pub(super) fn of(outline: &Outline<'_>, op: &OpInfo) -> Self {
        let mut traits = Self::default();
        for listed in op.traits {
            match with_ops(outline, listed) {
                Some(spelled) => traits.listed.push(spelled),
                None => traits.add(op, listed.name()),
            }
        }
        for (name, _) in op.interfaces {
            traits.add(op, name);
        }
        traits.unknown.extend(op.rules.iter().map(|(name, _)| name));
        traits.add_implied(op);
        traits.listed.extend(op.type_rules.iter().map(|rule| type_rule(op, rule)));
        traits
    }

    fn add(&mut self, op: &OpInfo, name: &'static str) {
        let has_effects =
            !op.effects.is_empty() || op.operands.iter().chain(op.results).any(|values| !values.effects.is_empty());
        match name {
            "Pure" | "NoMemoryEffect" if has_effects => {}
            // ODS checks this for every op that infers its types.
            "InferredTypesMatch" => {}
            _ if let Some((_, spelled)) = RESPELLED.iter().find(|(own, _)| *own == name) => {
                self.listed.push((*spelled).to_owned())
            }
            _ if SHARED_TRAITS.split_whitespace().any(|shared| shared == name) => self.listed.push(name.to_owned()),
            _ if RUST_ONLY_TRAITS.contains(&name) => self.rust_only.push(name),
            _ => self.unknown.push(name),
        }
    }

    /// Those that ODS lists, and that fields and options imply here.
    fn add_implied(&mut self, op: &OpInfo) {
        let own_effects = format!("MemoryEffects<{}>", effects(op.effects));
        let implied = [
            (matches!(op.operand_layout, Layout::Segments(_)), "AttrSizedOperandSegments"),
            (matches!(op.result_layout, Layout::Segments(_)), "AttrSizedResultSegments"),
            (!op.effects.is_empty(), &own_effects),
            (op.operands.iter().any(|operand| operand.is_destination), "DestinationStyleOpInterface"),
            (op.infers_types(), "DeclareOpInterfaceMethods<InferTypeOpInterface>"),
            (op.verify_symbol_uses.is_some(), "DeclareOpInterfaceMethods<SymbolUserOpInterface>"),
            (op.result_name.is_some(), r#"DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>"#),
            (op.result_name.is_none() && !op.default_dialect.is_empty(), "OpAsmOpInterface"),
        ];
        for (applies, spelled) in implied {
            if applies {
                self.listed.push(spelled.to_owned());
            }
        }
    }
}

/// `HasParent` or `SingleBlockImplicitTerminator`, with the C++ classes of its ops.
fn with_ops(outline: &Outline<'_>, listed: &TraitInfo) -> Option<String> {
    let class = |op: &&OpInfo| match op.dialect() {
        "builtin" => quoted(&format!("::mlir::{}", op.class)),
        dialect => quoted(&format!("{}::{}", namespace(dialect), outline.op_class(op))),
    };
    match listed.ops().iter().map(class).collect::<Vec<_>>().as_slice() {
        [] => None,
        [only] => Some(format!("{}<{only}>", listed.name())),
        several => Some(format!("ParentOneOf<[{}]>", several.join(", "))),
    }
}

pub(super) fn effects(effects: &[Effect]) -> String {
    let name = |effect: &Effect| match effect {
        Effect::Read => "MemRead",
        Effect::Write => "MemWrite",
        Effect::Allocate => "MemAlloc",
        Effect::Free => "MemFree",
    };
    format!("[{}]", effects.iter().map(name).collect::<Vec<_>>().join(", "))
}

type Derive = fn(&Context, Type) -> Type;

/// The C++ for one of the functions in `constraints`.
pub(super) fn known_transformer(derive: Derive) -> Option<&'static str> {
    let known: [(Derive, &str); 2] =
        [(constraints::element_type, ELEMENT_TYPE), (constraints::bool_of_same_shape, BOOL_OF_SAME_SHAPE)];
    known.into_iter().find(|&(function, _)| fn_addr_eq(function, derive)).map(|(_, code)| code)
}

/// The name of the C++ function behind a `TypesMatchWith`.
pub(super) fn derive_function(op: &OpInfo, to: Field) -> String {
    format!("derive{}Type", prefix(op.field_name(to)))
}

fn type_rule(op: &OpInfo, rule: &TypeRule) -> String {
    let (name, fields) = rule.name_and_fields();
    let fields = fields.iter().map(|&field| quoted(op.field_name(field))).collect::<Vec<_>>().join(", ");
    let TypeRule::TypesMatchWith { from, to, derive } = *rule else { return format!("{name}<[{fields}]>") };
    let summary = quoted(&format!("the type of {} follows from that of {}", op.field_name(to), op.field_name(from)));
    let transformer =
        known_transformer(derive).map_or_else(|| format!("{}($_self)", derive_function(op, to)), str::to_owned);
    format!("{name}<{summary}, {fields}, {}>", quoted(&transformer))
}
