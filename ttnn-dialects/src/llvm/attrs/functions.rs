//! What is known of a function, an argument or a result.

use ttnn_ir::builtin::{IntegerAttr, IntegerType, TypeAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{DefSyntax, Parameter};

use super::ModRef;

/// What a function may do to each kind of memory.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.memory_effects", class = MemoryEffectsAttr, custom_format)]
pub struct MemoryAccess {
    /// All that is not listed below.
    pub other: ModRef,
    /// What its pointer arguments reach.
    pub arg_mem: ModRef,
    /// What the module cannot reach.
    pub inaccessible_mem: ModRef,
    /// `errno`.
    pub errno_mem: ModRef,
    /// The first kind of state that only the target knows.
    pub target_mem0: ModRef,
    /// The second such kind.
    pub target_mem1: ModRef,
}

const MEMORY_KINDS: [&str; 6] = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];

impl DefSyntax for MemoryAccess {
    /// Dumps from before LLVM 22 lack the last three kinds, which were then part of the first and the third.
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let mut given = [None; MEMORY_KINDS.len()];
        parser.delimited("<", ">", |parser| {
            let start = parser.position();
            let key = parser.keyword()?;
            let Some(index) = MEMORY_KINDS.iter().position(|&kind| kind == key) else {
                return Err(parser.error_at(start, format!("expected one of {}", MEMORY_KINDS.join(", "))));
            };
            parser.expect("=")?;
            match given[index].replace(ModRef::parse(parser)?) {
                Some(_) => Err(parser.error_at(start, format!("`{key}` is given twice"))),
                None => Ok(()),
            }
        })?;
        let [Some(other), Some(arg_mem), Some(inaccessible_mem), errno_mem, target_mem0, target_mem1] = given else {
            bail!("#llvm.memory_effects needs `other`, `argMem` and `inaccessibleMem`");
        };
        Ok(Self {
            other,
            arg_mem,
            inaccessible_mem,
            errno_mem: errno_mem.unwrap_or(other),
            target_mem0: target_mem0.unwrap_or(inaccessible_mem),
            target_mem1: target_mem1.unwrap_or(inaccessible_mem),
        })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        let values =
            [self.other, self.arg_mem, self.inaccessible_mem, self.errno_mem, self.target_mem0, self.target_mem1];
        printer.write("<");
        printer
            .separated(MEMORY_KINDS.iter().zip(values), |printer, (kind, value)| write!(printer, "{kind} = {value}"));
        printer.write(">");
    }
}

/// The integers from `lower` up to but without `upper`, wrapping around: `#llvm.constant_range<i32, 0, 8>`.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.constant_range", custom_format)]
pub struct ConstantRange {
    /// The first that is in it.
    pub lower: IntegerAttr,
    /// The first that is not, of the same type.
    pub upper: IntegerAttr,
}

impl DefSyntax for ConstantRange {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let ty = IntegerType::parse(parser)?;
        let mut bound = || {
            parser.expect(",")?;
            let start = parser.position();
            let attr = parser.attribute_of_type(ty)?;
            let integer = attr.cast::<IntegerAttr>(parser.ctx()).filter(|bound| bound.ty(parser.ctx()) == ty.into());
            integer.ok_or_else(|| parser.error_at(start, "expected an integer"))
        };
        let range = Self { lower: bound()?, upper: bound()? };
        parser.expect(">")?;
        Ok(range)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        printer.ty(self.lower.ty(printer.ctx()));
        for bound in [self.lower, self.upper] {
            printer.write(", ");
            printer.attribute_without_type(bound);
        }
        printer.write(">");
    }
}

/// How much memory can be read through a pointer.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.dereferenceable", format = "`<` struct(params) `>`")]
pub struct Dereferenceable {
    /// The size in bytes.
    pub bytes: u64,
    /// Whether the pointer may be null instead.
    #[ttnn_attr(name = "mayBeNull", default)]
    pub may_be_null: bool,
}

/// The factors that scalable vectors may have at run time.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.vscale_range", format = "`<` struct(params) `>`")]
pub struct VscaleRange {
    /// The least.
    #[ttnn_attr(name = "minRange")]
    pub min_range: IntegerAttr,
    /// The greatest, or 0 for no bound.
    #[ttnn_attr(name = "maxRange")]
    pub max_range: IntegerAttr,
}

/// The type that an OpenCL kernel mostly computes with.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.vec_type_hint", format = "`<` struct(params) `>`")]
pub struct VecTypeHint {
    /// The type.
    pub hint: TypeAttr,
    /// Whether its integers are signed.
    #[ttnn_attr(default)]
    pub is_signed: bool,
}

/// The shared memory of a GPU workgroup that an argument stands for.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.mlir.workgroup_attribution", format = "`<` params `>`")]
pub struct WorkgroupAttribution {
    /// How many elements it has.
    pub num_elements: IntegerAttr,
    /// Their type.
    pub element_type: TypeAttr,
}

/// Features of the processor that are switched on or off: `#llvm.target_features<["+avx", "-sse4a"]>`.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.target_features", verify, format = "`<` `[` $features `]` `>`")]
pub struct TargetFeatures {
    /// Each with its sign.
    pub features: Vec<String>,
}

impl Verify for TargetFeaturesAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        for feature in &self.value(ctx).features {
            let is_one_feature = feature.starts_with(['+', '-']) && !feature.contains(',');
            ensure!(is_one_feature, "{feature:?} must be one feature, with '+' or '-' before it");
        }
        Ok(())
    }
}

/// The machine that code is compiled for.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.target", format = "`<` struct(params) `>`")]
pub struct Target {
    /// Its architecture, vendor and system.
    pub triple: String,
    /// Its processor.
    pub chip: String,
    /// How it differs from that processor's defaults.
    pub features: Option<TargetFeaturesAttr>,
}

/// One of LLVM's address spaces, as the memory space of another dialect's type.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.address_space", format = "`<` $number `>`")]
pub struct AddressSpace {
    /// Which one.
    pub number: u32,
}
