//! Taking one type or attribute apart, and putting it together again.

use super::Nested;
use crate::builtin::storage::{AttrData, TypeData};
use crate::builtin::validate::{validate_sparse, validate_type};
use crate::builtin::{
    ArrayAttr, ComplexType, DenseElementsAttr, DenseResourceElementsAttr, DictionaryAttr, FloatAttr, FunctionType,
    IndexType, IntegerAttr, IntegerType, MemRefType, NamedAttribute, OpaqueAttr, RankedTensorType, ShapedType,
    SparseElementsAttr, StringAttr, TupleType, TypeAttr, UnrankedMemRefType, UnrankedTensorType, VectorType,
};
use crate::{AttrHandle, Attribute, Context, Diagnostic, Location, Type, TypeHandle};

/// Is shown each type and attribute that a value holds directly, and may change it. See
/// [`Parameter::visit_parts`](crate::Parameter::visit_parts).
pub struct Parts<'a> {
    ctx: &'a Context,
    replace: &'a mut dyn FnMut(Nested) -> Nested,
    changed: bool,
    error: Option<Diagnostic>,
}

impl Parts<'_> {
    /// Shows a type.
    pub fn ty<T: TypeHandle>(&mut self, ty: &mut T) {
        let fits = |ctx: &Context, new: Nested| new.ty().is_some_and(|new| new.is::<T>(ctx));
        if let Some(Nested::Type(new)) = self.visit(Nested::Type((*ty).into()), fits, T::SUMMARY) {
            *ty = T::wrap(new);
        }
    }

    /// Shows an attribute.
    pub fn attribute<A: AttrHandle>(&mut self, attr: &mut A) {
        let fits = |ctx: &Context, new: Nested| new.attribute().is_some_and(|new| new.is::<A>(ctx));
        if let Some(Nested::Attribute(new)) = self.visit(Nested::Attribute((*attr).into()), fits, A::SUMMARY) {
            *attr = A::wrap(new);
        }
    }

    /// What takes the place of `old`, if anything does.
    fn visit(&mut self, old: Nested, fits: fn(&Context, Nested) -> bool, expected: &str) -> Option<Nested> {
        if self.error.is_some() {
            return None;
        }
        let new = (self.replace)(old);
        if new == old {
            return None;
        }
        if !fits(self.ctx, new) {
            let message = format!(
                "cannot replace {} with {} where {expected} is expected",
                old.describe(self.ctx),
                new.describe(self.ctx)
            );
            self.error = Some(Diagnostic::error(message));
            return None;
        }
        self.changed = true;
        Some(new)
    }

    /// Whether the whole has to be made anew.
    pub(crate) fn changed(&self) -> bool {
        self.changed && self.error.is_none()
    }

    fn new_type<T: TypeHandle>(&mut self, mut ty: T) -> T {
        self.ty(&mut ty);
        ty
    }

    fn new_attr<A: AttrHandle>(&mut self, mut attr: A) -> A {
        self.attribute(&mut attr);
        attr
    }

    fn new_types(&mut self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|&ty| self.new_type(ty)).collect()
    }

    fn new_optional(&mut self, attr: Option<Attribute>) -> Option<Attribute> {
        attr.map(|attr| self.new_attr(attr))
    }
}

/// What `whole` holds directly.
pub(super) fn of(ctx: &Context, whole: Nested) -> Vec<Nested> {
    let mut parts = Vec::new();
    let unchanged = rebuild(ctx, whole, &mut |part| {
        parts.push(part);
        part
    });
    debug_assert_eq!(unchanged, Ok(whole));
    parts
}

/// `whole` with `replace` applied to what it holds directly.
pub(super) fn rebuild(
    ctx: &Context,
    whole: Nested,
    replace: &mut dyn FnMut(Nested) -> Nested,
) -> Result<Nested, Diagnostic> {
    let mut parts = Parts { ctx, replace, changed: false, error: None };
    let rebuilt = match whole {
        Nested::Type(ty) => rebuild_type(ctx, ty, &mut parts).map(Nested::Type),
        Nested::Attribute(attr) => rebuild_attr(ctx, attr, &mut parts).map(Nested::Attribute),
    };
    if let Some(error) = parts.error {
        return Err(error);
    }
    if !parts.changed {
        return Ok(whole);
    }
    rebuilt.map_err(|cause| Diagnostic::error(format!("cannot replace part of {}: {cause}", whole.describe(ctx))))
}

fn rebuild_type(ctx: &Context, ty: Type, parts: &mut Parts<'_>) -> Result<Type, String> {
    let rebuilt = match ty.data(ctx) {
        TypeData::Complex(element) => ComplexType::new(ctx, parts.new_type(*element)).into(),
        TypeData::Tuple(types) => TupleType::new(ctx, &parts.new_types(types)).into(),
        TypeData::Function { inputs, results } => {
            FunctionType::new(ctx, &parts.new_types(inputs), &parts.new_types(results)).into()
        }
        TypeData::RankedTensor { shape, element, encoding } => {
            RankedTensorType::new(ctx, shape, parts.new_type(*element), parts.new_optional(*encoding)).into()
        }
        TypeData::UnrankedTensor { element } => UnrankedTensorType::new(ctx, parts.new_type(*element)).into(),
        TypeData::MemRef { shape, element, layout, memory_space } => {
            let element = parts.new_type(*element);
            MemRefType::new(ctx, shape, element, parts.new_optional(*layout), parts.new_optional(*memory_space)).into()
        }
        TypeData::UnrankedMemRef { element, memory_space } => {
            UnrankedMemRefType::new(ctx, parts.new_type(*element), parts.new_optional(*memory_space)).into()
        }
        TypeData::Vector { shape, element, scalable } => {
            VectorType::new(ctx, shape, parts.new_type(*element), scalable).into()
        }
        TypeData::Dialect(value) => return Ok(value.rebuild(ctx, parts)?.and_then(Nested::ty).unwrap_or(ty)),
        _ => return Ok(ty),
    };
    validate_type(ctx, rebuilt)?;
    Ok(rebuilt)
}

fn rebuild_attr(ctx: &Context, attr: Attribute, parts: &mut Parts<'_>) -> Result<Attribute, String> {
    Ok(match attr.data(ctx) {
        AttrData::Type(ty) => TypeAttr::get(ctx, parts.new_type(*ty)).into(),
        AttrData::Array(elements) => {
            let elements: Vec<_> = elements.iter().map(|&element| parts.new_attr(element)).collect();
            ArrayAttr::get(ctx, &elements).into()
        }
        AttrData::Dictionary(entries) => {
            let rebuild =
                |entry: &NamedAttribute| NamedAttribute { name: entry.name, value: parts.new_attr(entry.value) };
            DictionaryAttr::get(ctx, &entries.iter().map(rebuild).collect::<Vec<_>>()).into()
        }
        AttrData::Integer { ty, .. } | AttrData::WideInteger { ty, .. } => {
            retype_integer(ctx, IntegerAttr::wrap(attr), parts.new_type(*ty))?.into()
        }
        AttrData::Float { ty, .. } => {
            let new = parts.new_type(*ty);
            if !parts.changed() {
                return Ok(attr);
            }
            let value = FloatAttr::wrap(attr).to_f64(ctx);
            FloatAttr::new(ctx, new, value).ok_or("the new type cannot hold the number")?.into()
        }
        AttrData::UnusualString(string) => {
            StringAttr::from_bytes(ctx, &string.bytes, string.ty.map(|ty| parts.new_type(ty))).into()
        }
        AttrData::Opaque { dialect, body, ty } => {
            OpaqueAttr::new(ctx, dialect.value(ctx), body, ty.map(|ty| parts.new_type(ty))).into()
        }
        AttrData::DenseElements { ty, .. }
        | AttrData::DenseStrings { ty, .. }
        | AttrData::DenseResource { ty, .. }
        | AttrData::Sparse { ty, .. } => retype_elements(ctx, attr, *ty, parts.new_type(*ty))?,
        AttrData::NameLoc { name, child } => Location::named(ctx, *name, parts.new_attr(*child)).into(),
        AttrData::CallSiteLoc { callee, caller } => {
            Location::call_site(ctx, parts.new_attr(*callee), parts.new_attr(*caller)).into()
        }
        AttrData::FusedLoc { locations, metadata } => {
            let locations: Vec<_> = locations.iter().map(|&location| parts.new_attr(location)).collect();
            Location::fused(ctx, &locations, parts.new_optional(*metadata)).into()
        }
        AttrData::Dialect(value) => value.rebuild(ctx, parts)?.and_then(Nested::attribute).unwrap_or(attr),
        _ => attr,
    })
}

/// The same number in another type.
fn retype_integer(ctx: &Context, old: IntegerAttr, ty: Type) -> Result<IntegerAttr, String> {
    if ty == old.ty(ctx) {
        return Ok(old);
    }
    if !ty.is::<IntegerType>(ctx) && !ty.is::<IndexType>(ctx) {
        return Err(format!("an integer cannot have the type {}", ty.display(ctx)));
    }
    let value = old.to_i64(ctx);
    let new = IntegerAttr::new(ctx, ty, value);
    if IntegerAttr::new(ctx, old.ty(ctx), value) != old || new.to_i64(ctx) != value {
        return Err(format!("the number does not fit {}", ty.display(ctx)));
    }
    Ok(new)
}

/// The same elements under a type that may differ in its shape or encoding.
fn retype_elements(ctx: &Context, attr: Attribute, old: ShapedType, new: ShapedType) -> Result<Attribute, String> {
    if old == new {
        return Ok(attr);
    }
    let misfit = || format!("its elements do not make a {}; replace the whole constant", Type::from(new).display(ctx));
    if old.element_type(ctx) != new.element_type(ctx) || old.element_count(ctx) != new.element_count(ctx) {
        return Err(misfit());
    }
    let retyped: Option<Attribute> = match attr.data(ctx) {
        AttrData::DenseElements { data, .. } => DenseElementsAttr::from_raw(ctx, new, data).map(Into::into),
        AttrData::DenseStrings { strings, .. } => DenseElementsAttr::from_strings(ctx, new, strings).map(Into::into),
        AttrData::DenseResource { resource, .. } => Some(DenseResourceElementsAttr::new(ctx, new, *resource).into()),
        AttrData::Sparse { indices, values, .. } => {
            let sparse = SparseElementsAttr::new(ctx, new, *indices, *values);
            validate_sparse(ctx, sparse)?;
            Some(sparse.into())
        }
        _ => None,
    };
    retyped.ok_or_else(misfit)
}
