//! Converting the types of an op that stays what it is.

use super::{ConversionRewriter, TypeConverter};
use crate::builtin::{ArrayAttr, DenseI32ArrayAttr, DictionaryAttr, NamedAttribute};
use crate::interfaces::{CallLike, FunctionLike, ReturnLike, Signature, SuccessorOperands};
use crate::ir::OpParts;
use crate::{AttrHandle, Context, Operation, Type, Value};

/// Whether `op` is a function, or passes values into, out of or around one.
pub(super) fn has_signature(ctx: &Context, op: Operation) -> bool {
    let is_in_function = || op.parent_op(ctx).is_some_and(|parent| parent.implements::<dyn FunctionLike>(ctx));
    let passes_values = op.has_trait::<ReturnLike>(ctx) || op.implements::<dyn SuccessorOperands>(ctx);
    op.implements::<dyn FunctionLike>(ctx) || op.implements::<dyn CallLike>(ctx) || (passes_values && is_in_function())
}

pub(super) fn needs_retyping(ctx: &Context, types: &TypeConverter, op: Operation) -> bool {
    let signature = op.interface::<dyn FunctionLike>(ctx).and_then(|function| function.signature(ctx));
    let Signature { inputs, results } = signature.unwrap_or_default();
    !types.has_legal_types(ctx, op) || inputs.iter().chain(&results).any(|&ty| !types.is_legal(ctx, ty))
}

impl ConversionRewriter<'_> {
    /// Makes `op` take and give values of the converted types, and converts the arguments of its blocks. A function
    /// gets the converted signature. It returns `true`, so that a pattern can end with it.
    pub fn retype(&mut self, op: impl Into<Operation>) -> bool {
        let op = op.into();
        for region in op.regions(self.ctx()).to_vec() {
            self.convert_region_arguments(region);
        }
        match op.interface::<dyn FunctionLike>(self.ctx()) {
            Some(function) => self.convert_signature(&*function),
            None => self.rebuild(op),
        }
        true
    }

    /// Each value that an argument or a result becomes gets its attributes.
    fn convert_signature(&mut self, function: &dyn FunctionLike) {
        let ctx = self.ctx();
        let old = function.signature(ctx).unwrap_or_default();
        let mut new = Signature::default();
        let mut argument_attrs: Vec<Vec<NamedAttribute>> = Vec::new();
        let mut result_attrs: Vec<Vec<NamedAttribute>> = Vec::new();
        for (index, &ty) in old.inputs.iter().enumerate() {
            new.inputs.extend(self.types.expand(ctx, ty));
            argument_attrs.resize(new.inputs.len(), function.argument_attrs(ctx, index).to_vec());
        }
        for (index, &ty) in old.results.iter().enumerate() {
            new.results.extend(self.types.expand(ctx, ty));
            result_attrs.resize(new.results.len(), function.result_attrs(ctx, index).to_vec());
        }
        let op = function.as_operation();
        self.modify(op, |ctx| {
            function.set_signature(ctx, &new);
            set_dictionaries(ctx, op, "arg_attrs", &argument_attrs);
            set_dictionaries(ctx, op, "res_attrs", &result_attrs);
        });
    }

    fn rebuild(&mut self, op: Operation) {
        let old_operands = op.operands(self.ctx()).to_vec();
        let operands: Vec<Vec<Value>> = old_operands.into_iter().map(|operand| self.converted(operand)).collect();
        let old_regions = op.regions(self.ctx()).to_vec();
        let regions: Vec<_> = old_regions.into_iter().map(|region| self.take_region(region)).collect();
        let ctx = self.ctx();
        let types: Vec<Vec<Type>> =
            op.results(ctx).iter().map(|result| self.types.expand(ctx, result.ty(ctx))).collect();
        let slots = op.slots(ctx).to_vec();
        let successors = op.successors(ctx).to_vec();
        let parts = OpParts {
            name: op.operation_name(ctx),
            location: op.location(ctx),
            operands: &operands.concat(),
            result_types: &types.concat(),
            slots: &slots,
            attributes: op.discardable_dictionary(ctx),
            regions: &regions,
            successors: &successors,
        };
        let new = parts.create(self.ctx_mut());
        self.insert(new);
        let ctx = self.ctx_mut();
        regroup(ctx, new, "operandSegmentSizes", "arg_attrs", operands.iter().map(Vec::len).collect());
        regroup(ctx, new, "resultSegmentSizes", "res_attrs", types.iter().map(Vec::len).collect());

        let mut results = new.results(ctx).iter().copied();
        let groups: Vec<Vec<Value>> = types.iter().map(|group| results.by_ref().take(group.len()).collect()).collect();
        self.replace_with_groups(op, &groups);
    }
}

/// As in MLIR, the attribute is absent while all the dictionaries are empty.
fn set_dictionaries(ctx: &mut Context, op: Operation, name: &str, dictionaries: &[Vec<NamedAttribute>]) {
    if dictionaries.iter().all(Vec::is_empty) {
        op.remove_attr(ctx, name);
        return;
    }
    let attrs: Vec<_> = dictionaries.iter().map(|entries| DictionaryAttr::get(ctx, entries).into()).collect();
    op.set_attr(ctx, name, ArrayAttr::get(ctx, &attrs));
}

/// Adapts the attributes that count the operands or results of `op`, each of which became `counts` values.
fn regroup(ctx: &mut Context, op: Operation, segment_sizes: &str, dictionaries: &str, counts: Vec<usize>) {
    if counts.iter().all(|&count| count == 1) {
        return;
    }
    op.remove_attr(ctx, dictionaries);
    let Some(old) = op.attr(ctx, segment_sizes).and_then(|attr| attr.cast::<DenseI32ArrayAttr>(ctx)) else { return };
    let mut counts = counts.into_iter();
    let new: Vec<i32> =
        old.value(ctx).iter().map(|&size| counts.by_ref().take(size as usize).sum::<usize>() as i32).collect();
    op.set_attr(ctx, segment_sizes, DenseI32ArrayAttr::get(ctx, &new));
}
