//! Choosing the function to run.

use std::collections::HashSet;

use ttnn_ir::builtin::SymbolRefAttr;
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Operation};
use ttnn_ops::ttcore::CPUModuleOp;

use crate::error::{Result, bail};

/// The function called `name`, or else the one public function that no op refers to.
pub(crate) fn find(ctx: &Context, module: Operation, name: Option<&str>) -> Result<Operation> {
    let on_device = |op: &Operation| !op.ancestors(ctx).any(|parent| parent.is::<CPUModuleOp>(ctx));
    let functions = module.walk(ctx).filter(|op| op.is::<FuncOp>(ctx) && body(ctx, *op).is_some()).filter(on_device);
    let functions: Vec<_> = functions.collect();
    if let Some(name) = name.map(|name| name.strip_prefix('@').unwrap_or(name)) {
        return match functions.iter().find(|&&function| name_of(ctx, function) == name) {
            Some(&function) => Ok(function),
            None => bail!("there is no function called '{name}'{}", choices(ctx, &entries(ctx, module, &functions))),
        };
    }
    match entries(ctx, module, &functions)[..] {
        [entry] => Ok(entry),
        _ if functions.is_empty() => bail!("the module has no function to run"),
        [] => bail!("every function is private or is called; name the entry{}", choices(ctx, &functions)),
        ref several => bail!("there are {} functions to run; name the entry{}", several.len(), choices(ctx, several)),
    }
}

pub(crate) fn body(ctx: &Context, function: Operation) -> Option<ttnn_ir::Block> {
    function.regions(ctx).first()?.entry_block(ctx)
}

pub(crate) fn name_of(ctx: &Context, function: Operation) -> &str {
    function.symbol_name(ctx).map_or("", |name| name.value(ctx))
}

fn entries(ctx: &Context, module: Operation, functions: &[Operation]) -> Vec<Operation> {
    let attrs = module.walk(ctx).flat_map(|op| {
        let inherent = op.info(ctx).into_iter().flat_map(|info| info.attributes());
        let discardable = op.discardable_attrs(ctx).iter().map(|named| named.value);
        inherent.filter_map(move |attr| op.attr(ctx, attr.name())).chain(discardable)
    });
    let referred: HashSet<_> = attrs.filter_map(|attr| Some(attr.cast::<SymbolRefAttr>(ctx)?.leaf(ctx))).collect();
    let is_entry = |function: &Operation| {
        function.symbol_visibility(ctx) == "public"
            && !function.symbol_name(ctx).is_some_and(|name| referred.contains(&name))
    };
    functions.iter().copied().filter(is_entry).collect()
}

fn choices(ctx: &Context, functions: &[Operation]) -> String {
    const SHOWN: usize = 20;
    let names: Vec<_> = functions.iter().take(SHOWN).map(|&function| name_of(ctx, function)).collect();
    match functions.len() {
        0 => String::new(),
        1..=SHOWN => format!(" (--entry): {}", names.join(", ")),
        count => format!(" (--entry): {} and {} more", names.join(", "), count - SHOWN),
    }
}
