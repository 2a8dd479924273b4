//! Constraints on types: from a tree of C++ predicates to the closest handle that accepts all that they do.

use super::catalog::Catalog;
use super::cpp;
use super::records::Record;
use super::source::Imports;

/// A handle of `ttnn_ir`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Builtin {
    handle: &'static str,
    module: &'static str,
    /// The handle that accepts all that this one does, and more.
    wider: &'static str,
    /// The C++ class that means the same, or else the method that tests for it.
    cpp: &'static str,
    /// The constraint that also takes the type of its elements.
    container: &'static str,
}

const fn row(
    handle: &'static str,
    module: &'static str,
    wider: &'static str,
    cpp: &'static str,
    container: &'static str,
) -> Builtin {
    Builtin { handle, module, wider, cpp, container }
}

static BUILTINS: [Builtin; 27] = [
    row("Type", "prelude", "", "Type", ""),
    row("IntegerType", "builtin", "Type", "IntegerType", ""),
    row("SignlessIntegerType", "constraints", "IntegerType", "isSignlessInteger()", ""),
    row("I1Type", "builtin", "SignlessIntegerType", "isSignlessInteger(1)", ""),
    row("I8Type", "constraints", "SignlessIntegerType", "isSignlessInteger(8)", ""),
    row("I16Type", "constraints", "SignlessIntegerType", "isSignlessInteger(16)", ""),
    row("I32Type", "constraints", "SignlessIntegerType", "isSignlessInteger(32)", ""),
    row("I64Type", "constraints", "SignlessIntegerType", "isSignlessInteger(64)", ""),
    row("IndexType", "builtin", "Type", "IndexType", ""),
    row("FloatType", "builtin", "Type", "FloatType", ""),
    row("F16Type", "constraints", "FloatType", "isF16()", ""),
    row("Bf16Type", "constraints", "FloatType", "BFloat16Type", ""),
    row("F32Type", "constraints", "FloatType", "isF32()", ""),
    row("F64Type", "constraints", "FloatType", "isF64()", ""),
    row("NoneType", "builtin", "Type", "NoneType", ""),
    row("TupleType", "builtin", "Type", "TupleType", ""),
    row("FunctionType", "builtin", "Type", "FunctionType", ""),
    row("ComplexType", "builtin", "Type", "ComplexType", "ComplexOf"),
    row("ShapedType", "builtin", "Type", "ShapedType", "ShapedOf"),
    row("TensorType", "constraints", "ShapedType", "TensorType", "TensorOf"),
    row("RankedTensorType", "builtin", "TensorType", "RankedTensorType", "RankedTensorOf"),
    row("UnrankedTensorType", "builtin", "TensorType", "UnrankedTensorType", ""),
    row("BaseMemRefType", "constraints", "ShapedType", "BaseMemRefType", ""),
    row("MemRefType", "builtin", "BaseMemRefType", "MemRefType", "MemRefOf"),
    row("UnrankedMemRefType", "builtin", "BaseMemRefType", "UnrankedMemRefType", "UnrankedMemRefOf"),
    row("VectorType", "builtin", "ShapedType", "VectorType", "VectorOf"),
    row("OpaqueType", "builtin", "Type", "", ""),
];

const ONLY_ONE_FITS: &str = "I1Type I8Type I16Type I32Type I64Type IndexType F16Type Bf16Type F32Type F64Type NoneType";
const RANKED: [&str; 3] = ["RankedTensorType", "MemRefType", "VectorType"];
const MOST_ALTERNATIVES: usize = 8;

pub(super) fn handle_names() -> impl Iterator<Item = &'static str> {
    let others = ["AnyTypeOf", "Like", "OfRank", "StaticShapeTensorOf", "StaticShapeMemRefOf"];
    BUILTINS.iter().flat_map(|builtin| [builtin.handle, builtin.container]).chain(others)
}

/// The handle for a C++ class of MLIR's own, if a parameter can have it.
pub(super) fn builtin_of_class(class: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.cpp == class && !class.is_empty() && builtin.module != "constraints")
}

impl Builtin {
    pub(super) fn import(&self, imports: &mut Imports) -> &'static str {
        imports.add(self.module, self.handle)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    /// An index into `BUILTINS`.
    Builtin(usize),
    /// The handle of an imported type.
    Defined(String),
}

impl Base {
    const ANY: Self = Self::Builtin(0);

    fn named(handle: &str) -> Self {
        Self::Builtin(BUILTINS.iter().position(|builtin| builtin.handle == handle).unwrap_or_default())
    }

    fn handle(&self) -> &str {
        match self {
            Self::Builtin(index) => BUILTINS[*index].handle,
            Self::Defined(handle) => handle,
        }
    }

    fn includes(&self, other: &Self) -> bool {
        match other {
            _ if self == other || *self == Self::ANY => true,
            Self::Builtin(index) => *other != Self::ANY && self.includes(&Self::named(BUILTINS[*index].wider)),
            Self::Defined(_) => false,
        }
    }
}

/// One way to meet a constraint.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Alternative {
    base: Base,
    /// Any element fits if this is empty.
    elements: Vec<Alternative>,
    rank: Option<u8>,
    is_static: bool,
}

impl Alternative {
    fn of(base: Base) -> Self {
        Self { base, elements: Vec::new(), rank: None, is_static: false }
    }

    fn is_plain(&self) -> bool {
        self.elements.is_empty() && self.rank.is_none() && !self.is_static
    }

    fn includes(&self, other: &Self) -> bool {
        self.base.includes(&other.base)
            && (self.elements.is_empty() || self.elements == other.elements)
            && (self.rank.is_none() || self.rank == other.rank)
            && (!self.is_static || other.is_static)
    }

    /// Roughly the length of its summary, which `ttnn_ir::constraints` joins in a buffer of fixed size.
    fn weight(&self) -> usize {
        60 + self.base.handle().len() + self.elements.iter().map(Self::weight).sum::<usize>()
    }
}

/// A set of types.
#[derive(Clone)]
pub(super) struct Constraint {
    alternatives: Vec<Alternative>,
    /// Whether it accepts no more than the predicate does.
    pub(super) is_exact: bool,
}

impl Constraint {
    pub(super) fn of(catalog: &Catalog<'_>, record: Record<'_>, namespace: &str) -> Self {
        let mut reader = Reader { catalog, namespace, budget: 2000 };
        reader.read(record.record("predicate"), 0).expressible()
    }

    fn among(handles: &[&str], is_exact: bool) -> Self {
        Self { alternatives: handles.iter().map(|handle| Alternative::of(Base::named(handle))).collect(), is_exact }
    }

    fn unknown() -> Self {
        Self::among(&["Type"], false)
    }

    fn or(mut self, other: Self) -> Self {
        self.alternatives.extend(other.alternatives);
        self.is_exact &= other.is_exact;
        self.simplified()
    }

    fn and(self, other: &Self) -> Self {
        let mut both = Self { alternatives: Vec::new(), is_exact: self.is_exact && other.is_exact };
        for a in &self.alternatives {
            for b in &other.alternatives {
                let base = match (a.base.includes(&b.base), b.base.includes(&a.base)) {
                    (true, _) => b.base.clone(),
                    (false, true) => a.base.clone(),
                    (false, false) => continue,
                };
                if a.rank.zip(b.rank).is_some_and(|(a, b)| a != b) {
                    continue;
                }
                let elements = if a.elements.is_empty() { &b.elements } else { &a.elements };
                both.is_exact &= b.elements.is_empty() || b.elements == *elements;
                let is_static = a.is_static || b.is_static;
                both.alternatives.push(Alternative {
                    base,
                    elements: elements.clone(),
                    rank: a.rank.or(b.rank),
                    is_static,
                });
            }
        }
        both.simplified()
    }

    /// In one order, and without the alternatives that others include.
    fn simplified(mut self) -> Self {
        self.alternatives.sort();
        self.alternatives.dedup();
        if self.alternatives.len() > MOST_ALTERNATIVES * MOST_ALTERNATIVES {
            return Self::unknown();
        }
        let all = self.alternatives.clone();
        self.alternatives.retain(|own| !all.iter().any(|other| other != own && other.includes(own)));
        self
    }

    /// Widened as far as it takes for `ttnn_ir::constraints` to say it.
    fn expressible(mut self) -> Self {
        const HEAVIEST: usize = 1000;
        let all = std::mem::take(&mut self.alternatives);
        for mut own in all.iter().cloned() {
            let as_a = |handle, own: &Alternative| Alternative { base: Base::named(handle), ..own.clone() };
            match own.base.handle() {
                "VectorType" => own.is_static = false,
                "UnrankedTensorType" if all.contains(&as_a("RankedTensorType", &own)) => own = as_a("TensorType", &own),
                "UnrankedTensorType" if !own.elements.is_empty() => {
                    own.elements.clear();
                    self.is_exact = false;
                }
                "BaseMemRefType" if !own.elements.is_empty() => {
                    self.alternatives.push(as_a("MemRefType", &own));
                    own = as_a("UnrankedMemRefType", &own);
                }
                _ => {}
            }
            self.alternatives.push(own);
        }
        self = self.simplified();
        let fits = |all: &[Alternative]| {
            (1..=MOST_ALTERNATIVES).contains(&all.len())
                && all.iter().map(Alternative::weight).sum::<usize>() <= HEAVIEST
        };
        if fits(&self.alternatives) {
            return self;
        }
        let bases = self.alternatives.into_iter().map(|own| Alternative::of(own.base)).collect();
        let widened = Self { alternatives: bases, is_exact: false }.simplified();
        if fits(&widened.alternatives) { widened.expressible() } else { Self::unknown() }
    }

    /// The handle of an imported type, if that is all it is.
    pub(super) fn defined(&self) -> Option<&str> {
        match self.alternatives.as_slice() {
            [Alternative { base: Base::Defined(handle), .. }] => Some(handle),
            _ => None,
        }
    }

    /// Whether it is a builtin handle that only one type fits.
    pub(super) fn is_one_builtin(&self) -> bool {
        matches!(self.alternatives.as_slice(), [only] if ONLY_ONE_FITS.split(' ').any(|handle| handle == only.base.handle()))
    }

    /// The Rust type.
    pub(super) fn spell(&self, imports: &mut Imports) -> String {
        spell_set(&self.alternatives, imports)
    }
}

fn spell_set(all: &[Alternative], imports: &mut Imports) -> String {
    if let [scalars @ .., tensor, vector] = all {
        let container = |handle| Alternative { elements: scalars.to_vec(), ..Alternative::of(Base::named(handle)) };
        if !scalars.is_empty() && *tensor == container("TensorType") && *vector == container("VectorType") {
            return format!("{}<{}>", imports.add("constraints", "Like"), spell_set(scalars, imports));
        }
    }
    let spelled: Vec<_> = all.iter().map(|alternative| spell(alternative, imports)).collect();
    match spelled.as_slice() {
        [] => "Type".to_owned(),
        [only] => only.clone(),
        _ => format!("{}<({})>", imports.add("constraints", "AnyTypeOf"), spelled.join(", ")),
    }
}

fn spell(alternative: &Alternative, imports: &mut Imports) -> String {
    let builtin = match &alternative.base {
        Base::Builtin(index) => &BUILTINS[*index],
        Base::Defined(handle) => return handle.clone(),
    };
    let container = match builtin.handle {
        "RankedTensorType" if alternative.is_static => "StaticShapeTensorOf",
        "MemRefType" if alternative.is_static => "StaticShapeMemRefOf",
        _ if alternative.elements.is_empty() => "",
        _ => builtin.container,
    };
    let shaped = match container {
        "" => builtin.import(imports).to_owned(),
        _ => format!("{}<{}>", imports.add("constraints", container), spell_set(&alternative.elements, imports)),
    };
    match alternative.rank {
        Some(rank) => format!("{}<{shaped}, {rank}>", imports.add("constraints", "OfRank")),
        None => shaped,
    }
}

/// Reads a predicate. What it does not understand accepts any type.
struct Reader<'r, 'a> {
    catalog: &'r Catalog<'a>,
    namespace: &'r str,
    /// How many more predicates it reads. They share subtrees, so few records can make a vast tree.
    budget: usize,
}

impl Reader<'_, '_> {
    fn read(&mut self, predicate: Option<Record<'_>>, depth: usize) -> Constraint {
        const DEEPEST: usize = 40;
        let Some(predicate) = predicate else { return Constraint::among(&["Type"], true) };
        if self.budget == 0 || depth > DEEPEST {
            return Constraint::unknown();
        }
        self.budget -= 1;
        if predicate.is("CPred") {
            return self.leaf(&cpp::bare(predicate.text("predExpr"))).unwrap_or_else(Constraint::unknown);
        }
        let children = predicate.records("children");
        let mut read = |child: &Record<'_>| self.read(Some(*child), depth + 1);
        match (predicate.record("kind").map_or("", |kind| kind.name), children.as_slice()) {
            ("PredCombinerAnd", _) => {
                children.iter().fold(Constraint::among(&["Type"], true), |all, child| all.and(&read(child)))
            }
            ("PredCombinerOr", _) => {
                children.iter().fold(Constraint::among(&[], true), |any, child| any.or(read(child)))
            }
            ("PredCombinerSubstLeaves", [child]) => with_elements(predicate.text("replacement"), read(child)),
            // A lambda that is called with the element type, and that names it in place of `$_self`.
            ("PredCombinerConcat", [child]) if let [test] = child.records("children").as_slice() => {
                let suffix = cpp::bare(predicate.text("suffix"));
                with_elements(cpp::between(&suffix, ";}(", ")").unwrap_or_default(), read(test))
            }
            _ => Constraint::unknown(),
        }
    }

    fn leaf(&self, mut code: &str) -> Option<Constraint> {
        while let Some(inner) = cpp::between(code, "(", ")") {
            code = inner;
        }
        if code == "true" {
            return Some(Constraint::among(&["Type"], true));
        }
        if let Some(classes) = cpp::between(code, "isa<", ">($_self)") {
            return Some(classes.split(',').fold(Constraint::among(&[], true), |any, class| any.or(self.class(class))));
        }
        if let Some(method) = code.strip_prefix("$_self.") {
            return method_test(method);
        }
        let (_, query) = code.strip_prefix("cast<")?.split_once(">($_self).")?;
        let mut ranked = Constraint::among(&RANKED, true);
        for alternative in &mut ranked.alternatives {
            match query {
                "hasRank()" => {}
                "hasStaticShape()" => alternative.is_static = true,
                _ => alternative.rank = Some(query.strip_prefix("getRank()==")?.parse().ok()?),
            }
        }
        Some(ranked)
    }

    fn class(&self, class: &str) -> Constraint {
        if let Some(def) = self.catalog.def_of_class(self.namespace, class)
            && def.is_type()
        {
            return Constraint {
                alternatives: vec![Alternative::of(Base::Defined(def.handle.clone()))],
                is_exact: true,
            };
        }
        match BUILTINS.iter().find(|builtin| builtin.cpp == class && !class.is_empty()) {
            Some(builtin) => Constraint::among(&[builtin.handle], true),
            None if class == "FixedVectorType" || class == "ScalableVectorType" => {
                Constraint::among(&["VectorType"], false)
            }
            None if class.starts_with("Float") && class.ends_with("Type") => Constraint::among(&["FloatType"], false),
            None => Constraint::unknown(),
        }
    }
}

/// The types for which a method of `mlir::Type` holds.
fn method_test(method: &str) -> Option<Constraint> {
    if let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.cpp == method && method.ends_with(')')) {
        return Some(Constraint::among(&[builtin.handle], true));
    }
    let (name, argument) = method.strip_suffix(')')?.split_once('(')?;
    if !argument.chars().all(|c| c.is_ascii_digit()) {
        return None;
    }
    Some(match name {
        "isSignlessIntOrIndex" => Constraint::among(&["SignlessIntegerType", "IndexType"], true),
        "isIndex" => Constraint::among(&["IndexType"], true),
        "isBF16" => Constraint::among(&["Bf16Type"], true),
        "hasTrait<ValueSemantics>" => Constraint::among(&["TensorType", "VectorType"], true),
        "isSignlessInteger" => Constraint::among(&["SignlessIntegerType"], false),
        "isInteger" | "isSignedInteger" | "isUnsignedInteger" => Constraint::among(&["IntegerType"], false),
        "isF80" | "isF128" | "isTF32" => Constraint::among(&["FloatType"], false),
        _ => return None,
    })
}

/// The containers whose elements are among `elements`, if `accessor` is C++ for the element type of one.
fn with_elements(accessor: &str, elements: Constraint) -> Constraint {
    let accessor = cpp::bare(accessor);
    let class = cpp::between(&accessor, "cast<", ">($_self).getElementType()");
    let is_container = |builtin: &&Builtin| Some(builtin.cpp) == class && !builtin.container.is_empty();
    let Some(container) = BUILTINS.iter().find(is_container) else { return Constraint::unknown() };
    let elements = elements.expressible();
    let mut alternative = Alternative::of(Base::named(container.handle));
    if !matches!(elements.alternatives.as_slice(), [only] if only.base == Base::ANY && only.is_plain()) {
        alternative.elements = elements.alternatives;
    }
    Constraint { alternatives: vec![alternative], is_exact: elements.is_exact }
}
