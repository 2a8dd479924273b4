//! The arguments and results of the function that a plan runs.

use ttnn_ir::builtin::{ArrayAttr, DictionaryAttr, StringAttr};
use ttnn_ir::{AttrHandle, Attribute, Context, Operation};
use ttnn_ops::ttcore::{ArgumentType, ArgumentTypeAttr};

use crate::execute::Finished;
use crate::lower::Function;
use crate::target::TensorSpec;

/// One tensor that a function takes or returns.
#[derive(Clone, Debug)]
pub struct Port {
    name: String,
    label: Option<String>,
    spec: TensorSpec,
    is_weight: bool,
    has_kind: bool,
    is_updated: bool,
    is_aggregated: bool,
}

impl Port {
    /// Its name in tensor files: `arg0` or `result0`, and so on.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model calls it, if the program says so in `ttir.name`.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Its type.
    pub fn spec(&self) -> &TensorSpec {
        &self.spec
    }

    /// Whether it is an argument that the program updates in place.
    pub fn is_updated(&self) -> bool {
        self.is_updated
    }

    /// Whether it is a result that `aggregate_tensor` made from all chips, and so has no shards of its own on each.
    pub fn is_aggregated(&self) -> bool {
        self.is_aggregated
    }

    /// Whether it is a parameter or a constant of the model, and not an input.
    pub(crate) fn is_weight(&self) -> bool {
        self.is_weight
    }

    /// Whether the program says if it is an input, a parameter or a constant.
    pub(crate) fn has_kind(&self) -> bool {
        self.has_kind
    }

    fn new(name: String, spec: &TensorSpec) -> Self {
        Self {
            name,
            label: None,
            spec: spec.clone(),
            is_weight: false,
            has_kind: false,
            is_updated: false,
            is_aggregated: false,
        }
    }
}

/// The arguments and the results. A value that is no tensor has no port, but takes a number.
pub(crate) fn of(ctx: &Context, function: &Function, rehearsed: Option<&Finished>) -> (Vec<Port>, Vec<Port>) {
    let mut arguments = Vec::new();
    for (slot, spec) in function.parameter_specs().enumerate().filter(|(_, spec)| spec.is_tensor()) {
        let attr = |name| argument_attr(ctx, function.op, function.values[slot].index(ctx), name);
        let label = attr("ttir.name").and_then(|attr| attr.cast::<StringAttr>(ctx)).map(|name| name.value(ctx));
        let kind = attr("ttcore.argument_type").and_then(|attr| attr.cast::<ArgumentTypeAttr>(ctx));
        let is_parameter =
            kind.is_some_and(|kind| matches!(kind.value(ctx), ArgumentType::Parameter | ArgumentType::Constant));
        arguments.push(Port {
            label: label.map(str::to_owned),
            is_weight: is_parameter || label.is_some_and(|label| label.contains("weight")),
            has_kind: kind.is_some(),
            is_updated: rehearsed.is_some_and(|run| run.updated[arguments.len()]),
            ..Port::new(format!("arg{slot}"), spec)
        });
    }
    let mut results = Vec::new();
    for (index, spec) in function.return_specs().enumerate().filter(|(_, spec)| spec.is_tensor()) {
        let is_aggregated = rehearsed.is_some_and(|run| run.aggregated[index]);
        results.push(Port { is_aggregated, ..Port::new(format!("result{index}"), spec) });
    }
    (arguments, results)
}

fn argument_attr(ctx: &Context, function: Operation, index: usize, name: &str) -> Option<Attribute> {
    let all = function.attr(ctx, "arg_attrs")?.cast::<ArrayAttr>(ctx)?;
    all.value(ctx).get(index)?.cast::<DictionaryAttr>(ctx)?.lookup(ctx, name)
}
