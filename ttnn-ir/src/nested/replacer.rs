//! Replacing types and attributes wherever they occur.

use foldhash::HashMap;

use super::{Nested, parts};
use crate::builtin::NamedAttribute;
use crate::{Attribute, Context, Diagnostic, Operation, Type};

type Rule<'a, T> = Box<dyn FnMut(&Context, T) -> Option<T> + 'a>;

/// Replaces types and attributes, however deep inside others they are.
///
/// Each one is offered to the rules, outer before inner and only once. The first answer stands, and is not looked into.
/// If no rule answers, what it holds is replaced. A number keeps its value when its type changes, rounded if it is a
/// float. A dense constant cannot change its element type that way, so a rule has to replace it whole.
#[derive(Default)]
#[doc(alias = "AttrTypeReplacer")]
pub struct Replacer<'a> {
    type_rules: Vec<Rule<'a, Type>>,
    attr_rules: Vec<Rule<'a, Attribute>>,
    known: HashMap<Nested, Nested>,
}

/// New attributes for an op, which are not set yet.
pub(crate) struct AttributeEdit {
    op: Operation,
    slots: Vec<Option<Attribute>>,
    discardable: Vec<NamedAttribute>,
}

impl AttributeEdit {
    pub(crate) fn apply(self, ctx: &mut Context) {
        self.op.slots_mut(ctx).copy_from_slice(&self.slots);
        self.op.set_discardable_attrs(ctx, &self.discardable);
    }
}

impl<'a> Replacer<'a> {
    /// A replacer with no rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule for types. It returns `None` for those that it leaves alone.
    #[must_use]
    pub fn types(mut self, rule: impl FnMut(&Context, Type) -> Option<Type> + 'a) -> Self {
        self.type_rules.push(Box::new(rule));
        self.known.clear();
        self
    }

    /// Adds a rule for attributes. It returns `None` for those that it leaves alone.
    #[must_use]
    pub fn attrs(mut self, rule: impl FnMut(&Context, Attribute) -> Option<Attribute> + 'a) -> Self {
        self.attr_rules.push(Box::new(rule));
        self.known.clear();
        self
    }

    /// What `ty` becomes.
    ///
    /// # Errors
    /// If a replacement does not fit the type or attribute around it.
    pub fn replace_type(&mut self, ctx: &Context, ty: impl Into<Type>) -> Result<Type, Diagnostic> {
        let ty = ty.into();
        Ok(self.replace(ctx, ty.into())?.ty().unwrap_or(ty))
    }

    /// What `attr` becomes.
    ///
    /// # Errors
    /// If a replacement does not fit the type or attribute around it.
    pub fn replace_attr(&mut self, ctx: &Context, attr: impl Into<Attribute>) -> Result<Attribute, Diagnostic> {
        let attr = attr.into();
        Ok(self.replace(ctx, attr.into())?.attribute().unwrap_or(attr))
    }

    /// Replaces in the attributes, result types and block argument types of `root` and of all ops inside it. Locations
    /// stay as they are, and so does an attribute whose op would not accept the new one, such as an `I64Attr` when `i64`
    /// is replaced. Whether the ops accept their new types is for the verifier to say.
    ///
    /// # Errors
    /// If a replacement does not fit the type or attribute around it. Nothing has changed then.
    #[doc(alias = "recursivelyReplaceElementsIn")]
    pub fn replace_in(&mut self, ctx: &mut Context, root: impl Into<Operation>) -> Result<(), Diagnostic> {
        let mut edits = Vec::new();
        let mut retyped = Vec::new();
        for op in root.into().walk(ctx) {
            edits.push(self.attribute_edit(ctx, op)?);
            let blocks = op.regions(ctx).iter().flat_map(|region| region.blocks(ctx));
            for &value in op.results(ctx).iter().chain(blocks.flat_map(|block| block.arguments(ctx))) {
                let ty = self.replace_type(ctx, value.ty(ctx)).map_err(|error| error.for_op(ctx, op))?;
                retyped.push((value, ty));
            }
        }
        for edit in edits {
            edit.apply(ctx);
        }
        for (value, ty) in retyped {
            value.set_type(ctx, ty);
        }
        Ok(())
    }

    pub(crate) fn attribute_edit(&mut self, ctx: &Context, op: Operation) -> Result<AttributeEdit, Diagnostic> {
        let mut edit =
            AttributeEdit { op, slots: op.slots(ctx).to_vec(), discardable: op.discardable_attrs(ctx).to_vec() };
        for (index, slot) in edit.slots.iter_mut().enumerate() {
            let Some(old) = *slot else { continue };
            let new = self.replace_attr(ctx, old).map_err(|error| error.for_op(ctx, op))?;
            // A definition that asks for `axis = 1 : i64` keeps it, whatever becomes of the program's `i64`.
            if op.info(ctx).is_none_or(|info| (info.attributes()[index].constraint.matches)(ctx, new)) {
                *slot = Some(new);
            }
        }
        for entry in &mut edit.discardable {
            entry.value = self.replace_attr(ctx, entry.value).map_err(|error| error.for_op(ctx, op))?;
        }
        Ok(edit)
    }

    /// It keeps a stack of its own, since locations nest to any depth.
    fn replace(&mut self, ctx: &Context, root: Nested) -> Result<Nested, Diagnostic> {
        let mut steps = vec![Step::Offer(root)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Offer(old) if self.known.contains_key(&old) => {}
                Step::Offer(old) => match self.answer(ctx, old) {
                    Some(new) => _ = self.known.insert(old, new),
                    None => {
                        steps.push(Step::Rebuild(old));
                        steps.extend(parts::of(ctx, old).into_iter().rev().map(Step::Offer));
                    }
                },
                Step::Rebuild(old) => {
                    let new = parts::rebuild(ctx, old, &mut |part| self.known.get(&part).copied().unwrap_or(part))?;
                    self.known.insert(old, new);
                }
            }
        }
        Ok(self.known[&root])
    }

    fn answer(&mut self, ctx: &Context, old: Nested) -> Option<Nested> {
        match old {
            Nested::Type(ty) => self.type_rules.iter_mut().find_map(|rule| rule(ctx, ty)).map(Nested::Type),
            Nested::Attribute(attr) => {
                self.attr_rules.iter_mut().find_map(|rule| rule(ctx, attr)).map(Nested::Attribute)
            }
        }
    }
}

enum Step {
    /// Asks the rules.
    Offer(Nested),
    /// Puts together what no rule answered for, once its parts are known.
    Rebuild(Nested),
}
