//! Functions of any dialect.

use super::AsOperation;
use crate::builtin::{ArrayAttr, DictionaryAttr, FunctionType, FunctionTypeAttr, NamedAttribute};
use crate::func::match_signature;
use crate::{AttrHandle, Attribute, Context, Diagnostic, Location, Operation, Region, Type, Value, bail, ensure};

const FUNCTION_TYPE: &str = "function_type";
const ARGUMENT_ATTRS: &str = "arg_attrs";
const RESULT_ATTRS: &str = "res_attrs";

/// The types that a function takes and gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Those of its arguments.
    pub inputs: Vec<Type>,
    /// Those of its results.
    pub results: Vec<Type>,
}

/// A function: an op with a signature, and a body that is empty if it is only declared.
///
/// Every method is provided for an op that has one region and MLIR's usual attributes: `function_type`, and optionally
/// `arg_attrs` and `res_attrs`. A function whose type is not a [`FunctionType`] overrides
/// [`signature`](Self::signature) and [`set_signature`](Self::set_signature).
///
/// The verifier checks the entry block and the attributes of arguments and results against the signature. Edits keep
/// these three in step, and leave returns and calls to their caller.
#[doc(alias = "FunctionOpInterface", alias = "CallableOpInterface")]
pub trait FunctionLike: AsOperation {
    /// What it takes and gives. `None` only where the op does not verify.
    fn signature(&self, ctx: &Context) -> Option<Signature> {
        let attr = self.as_operation().attr(ctx, FUNCTION_TYPE)?;
        let ty = attr.cast::<FunctionTypeAttr>(ctx)?.value(ctx);
        Some(Signature { inputs: ty.inputs(ctx).to_vec(), results: ty.results(ctx).to_vec() })
    }

    /// Changes its type, and nothing else.
    fn set_signature(&self, ctx: &mut Context, signature: &Signature) {
        let ty = FunctionType::new(ctx, &signature.inputs, &signature.results);
        let attr = FunctionTypeAttr::get(ctx, ty);
        self.as_operation().set_attr(ctx, FUNCTION_TYPE, attr);
    }

    /// The region that runs when it is called.
    #[doc(alias = "getCallableRegion")]
    fn function_body(&self, ctx: &Context) -> Region {
        self.as_operation().regions(ctx)[0]
    }

    /// Whether it has no body.
    #[doc(alias = "isExternal")]
    fn is_declaration(&self, ctx: &Context) -> bool {
        self.function_body(ctx).entry_block(ctx).is_none()
    }

    /// The attributes of the argument at `index`.
    fn argument_attrs<'c>(&self, ctx: &'c Context, index: usize) -> &'c [NamedAttribute] {
        entries_at(ctx, self.as_operation(), ARGUMENT_ATTRS, index)
    }

    /// The attributes of the result at `index`.
    fn result_attrs<'c>(&self, ctx: &'c Context, index: usize) -> &'c [NamedAttribute] {
        entries_at(ctx, self.as_operation(), RESULT_ATTRS, index)
    }

    /// Replaces the attributes of the argument at `index`, which must exist.
    fn set_argument_attrs(&self, ctx: &mut Context, index: usize, attrs: &[NamedAttribute]) {
        let count = self.signature(ctx).unwrap_or_default().inputs.len();
        let attrs = DictionaryAttr::get(ctx, attrs);
        edit_dictionaries(ctx, self.as_operation(), ARGUMENT_ATTRS, count, |all| all[index] = attrs.into());
    }

    /// Replaces the attributes of the result at `index`, which must exist.
    fn set_result_attrs(&self, ctx: &mut Context, index: usize, attrs: &[NamedAttribute]) {
        let count = self.signature(ctx).unwrap_or_default().results.len();
        let attrs = DictionaryAttr::get(ctx, attrs);
        edit_dictionaries(ctx, self.as_operation(), RESULT_ATTRS, count, |all| all[index] = attrs.into());
    }

    /// Adds an argument at `index`, which must not be past the end. Returns its value, if the function has a body.
    fn insert_argument(&self, ctx: &mut Context, index: usize, ty: Type, location: Location) -> Option<Value> {
        let mut signature = self.signature(ctx).unwrap_or_default();
        let count = signature.inputs.len();
        signature.inputs.insert(index, ty);
        self.set_signature(ctx, &signature);
        let empty = DictionaryAttr::get(ctx, &[]);
        edit_dictionaries(ctx, self.as_operation(), ARGUMENT_ATTRS, count, |all| all.insert(index, empty.into()));
        let entry = self.function_body(ctx).entry_block(ctx)?;
        Some(entry.insert_argument(ctx, index, ty, location))
    }

    /// Removes the argument at `index`, which must exist. Verification reports any use of it that is left.
    fn erase_argument(&self, ctx: &mut Context, index: usize) {
        let mut signature = self.signature(ctx).unwrap_or_default();
        let count = signature.inputs.len();
        signature.inputs.remove(index);
        self.set_signature(ctx, &signature);
        edit_dictionaries(ctx, self.as_operation(), ARGUMENT_ATTRS, count, |all| _ = all.remove(index));
        if let Some(entry) = self.function_body(ctx).entry_block(ctx) {
            entry.erase_argument(ctx, index);
        }
    }

    /// Adds a result at `index`, which must not be past the end.
    fn insert_result(&self, ctx: &mut Context, index: usize, ty: Type) {
        let mut signature = self.signature(ctx).unwrap_or_default();
        let count = signature.results.len();
        signature.results.insert(index, ty);
        self.set_signature(ctx, &signature);
        let empty = DictionaryAttr::get(ctx, &[]);
        edit_dictionaries(ctx, self.as_operation(), RESULT_ATTRS, count, |all| all.insert(index, empty.into()));
    }

    /// Removes the result at `index`, which must exist.
    fn erase_result(&self, ctx: &mut Context, index: usize) {
        let mut signature = self.signature(ctx).unwrap_or_default();
        let count = signature.results.len();
        signature.results.remove(index);
        self.set_signature(ctx, &signature);
        edit_dictionaries(ctx, self.as_operation(), RESULT_ATTRS, count, |all| _ = all.remove(index));
    }
}

fn dictionaries<'c>(ctx: &'c Context, op: Operation, name: &str) -> Option<&'c [Attribute]> {
    Some(op.attr(ctx, name)?.cast::<ArrayAttr>(ctx)?.value(ctx))
}

fn entries_at<'c>(ctx: &'c Context, op: Operation, name: &str, index: usize) -> &'c [NamedAttribute] {
    let dictionary = dictionaries(ctx, op, name).and_then(|all| all.get(index)?.cast::<DictionaryAttr>(ctx));
    dictionary.map_or(&[], |dictionary| dictionary.value(ctx))
}

/// Edits the `count` dictionaries in the attribute `name`. As in MLIR, it is absent while all of them are empty.
fn edit_dictionaries(
    ctx: &mut Context,
    op: Operation,
    name: &str,
    count: usize,
    edit: impl FnOnce(&mut Vec<Attribute>),
) {
    let empty = Attribute::from(DictionaryAttr::get(ctx, &[]));
    let mut all = dictionaries(ctx, op, name).unwrap_or_default().to_vec();
    all.resize(count, empty);
    edit(&mut all);
    if all.iter().all(|&attrs| attrs == empty) {
        op.remove_attr(ctx, name);
    } else {
        let array = ArrayAttr::get(ctx, &all);
        op.set_attr(ctx, name, array);
    }
}

pub(super) fn verify(ctx: &Context, function: &dyn FunctionLike) -> Result<(), Diagnostic> {
    let op = function.as_operation();
    let Some(signature) = function.signature(ctx) else {
        bail!("is a function, so it needs a function type in the attribute '{FUNCTION_TYPE}'");
    };
    verify_dictionaries(ctx, "argument", dictionaries(ctx, op, ARGUMENT_ATTRS), signature.inputs.len())?;
    verify_dictionaries(ctx, "result", dictionaries(ctx, op, RESULT_ATTRS), signature.results.len())?;
    let Some(entry) = function.function_body(ctx).entry_block(ctx) else { return Ok(()) };
    match_signature(ctx, "entry block argument", entry.arguments(ctx), &signature.inputs, "the function's signature")
}

fn verify_dictionaries(ctx: &Context, noun: &str, all: Option<&[Attribute]>, count: usize) -> Result<(), Diagnostic> {
    let Some(all) = all else { return Ok(()) };
    ensure!(
        all.len() == count,
        "needs one dictionary of attributes for each {noun}, so {count}, but has {}",
        all.len()
    );
    for (index, attr) in all.iter().enumerate() {
        let Some(dictionary) = attr.cast::<DictionaryAttr>(ctx) else {
            bail!("needs a dictionary for {noun} {index}, but has {}", attr.display(ctx));
        };
        for entry in dictionary.value(ctx) {
            let name = entry.name.value(ctx);
            ensure!(
                name.contains('.'),
                "{noun}s may only have dialect attributes, but '{name}' has no dialect's prefix"
            );
        }
    }
    Ok(())
}
