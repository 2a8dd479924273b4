//! What a module tells the linker and the code generator.

use ttnn_ir::Parameter;
use ttnn_ir::builtin::{ArrayAttr, FlatSymbolRefAttr, FloatAttr, IntegerAttr, StringAttr};
use ttnn_ir::prelude::*;

use super::all_are;

/// What the linker does when two modules have a flag of one name.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FlagBehavior {
    /// `error`
    Error = 1,
    /// `warning`
    Warning = 2,
    /// `require`
    Require = 3,
    /// `override`
    Override = 4,
    /// `append`
    Append = 5,
    /// `append_unique`
    AppendUnique = 6,
    /// `max`
    Max = 7,
    /// `min`
    Min = 8,
}

/// One named setting of a module.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.mlir.module_flag", verify, format = "`<` params `>`")]
pub struct ModuleFlag {
    /// How it is merged.
    pub behavior: FlagBehavior,
    /// Its name.
    pub key: String,
    /// An integer or a string, except for the two flags that hold a profile.
    pub value: Attribute,
}

impl Verify for ModuleFlagAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ModuleFlag { key, value, .. } = self.value(ctx);
        let (fits, expected) = match key.as_str() {
            "CG Profile" => {
                let entries = value.cast::<ArrayAttr>(ctx).map(|array| array.value(ctx));
                (
                    entries.is_some_and(|entries| all_are::<CallCountAttr>(ctx, entries)),
                    "an array of #llvm.cgprofile_entry",
                )
            }
            "ProfileSummary" => (value.is::<ProfileSummaryAttr>(ctx), "a #llvm.profile_summary"),
            _ => (value.is::<IntegerAttr>(ctx) || value.is::<StringAttr>(ctx), "an integer or a string"),
        };
        ensure!(fits, "the value of {key:?} must be {expected}");
        Ok(())
    }
}

/// How often one function was seen to call another.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.cgprofile_entry", format = "`<` struct(params) `>`")]
pub struct CallCount {
    /// The caller.
    pub from: Option<FlatSymbolRefAttr>,
    /// The callee.
    pub to: Option<FlatSymbolRefAttr>,
    /// The number of calls.
    pub count: u64,
}

/// How a profile was recorded.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ProfileFormat {
    /// `SampleProfile`
    #[ttnn_attr(name = "SampleProfile")]
    Sampled,
    /// `InstrProf`
    #[ttnn_attr(name = "InstrProf")]
    Instrumented,
    /// `CSInstrProf`
    #[ttnn_attr(name = "CSInstrProf")]
    ContextSensitive,
}

/// The totals of a profile.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.profile_summary", format = "`<` struct(params) `>`")]
pub struct ProfileSummary {
    /// How it was recorded.
    pub format: ProfileFormat,
    /// The sum of all counters.
    pub total_count: u64,
    /// The highest counter.
    pub max_count: u64,
    /// The highest that is not at a function's entry.
    pub max_internal_count: u64,
    /// The highest that is.
    pub max_function_count: u64,
    /// How many counters there are.
    pub num_counts: u64,
    /// How many functions.
    pub num_functions: u64,
    /// 1 if it covers only some of the program.
    pub is_partial_profile: Option<u64>,
    /// How much it covers.
    pub partial_profile_ratio: Option<FloatAttr>,
    /// How the counts are distributed.
    pub detailed_summary: Vec<ProfileCutoffAttr>,
}

/// The hottest counters that together reach a share of a profile's total.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.profile_summary_detailed", format = "`<` struct(params) `>`")]
pub struct ProfileCutoff {
    /// The share, in millionths.
    pub cut_off: u32,
    /// The lowest of those counters.
    pub min_count: u64,
    /// How many they are.
    pub num_counts: u32,
}

/// The libraries that a module must be linked with.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.dependent_libraries", format = "`<` $libs `>`")]
pub struct DependentLibraries {
    /// Their names.
    pub libs: Vec<String>,
}
