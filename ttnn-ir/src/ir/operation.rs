//! The untyped op.

use super::storage::OpData;
use super::{Block, OperationName, Region, Use, Value};
use crate::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use crate::id::id;
use crate::{AttrHandle, Attribute, Context, Diagnostic, Field, Location, Op, OpInfo};

id! {
    /// An op of any kind. [`cast`](Operation::cast) gives the typed handle.
    ///
    /// Every method but [`is_erased`](Operation::is_erased) panics on an op that was erased.
    Operation
}

impl Operation {
    #[inline]
    #[track_caller]
    pub(super) fn data(self, ctx: &Context) -> &OpData {
        let data = &ctx.ir.ops[self];
        if data.erased {
            self.used_after_erase(ctx, None);
        }
        data
    }

    #[track_caller]
    pub(super) fn data_mut(self, ctx: &mut Context) -> &mut OpData {
        self.data(ctx);
        &mut ctx.ir.ops[self]
    }

    #[cold]
    #[track_caller]
    pub(crate) fn used_after_erase(self, ctx: &Context, field: Option<Field>) -> ! {
        let data = &ctx.ir.ops[self];
        let name = data.name.as_str(ctx);
        match data.name.info(ctx).zip(field).map(|(info, field)| info.field_name(field)) {
            Some(field) => panic!("cannot reach '{field}' of this '{name}' op: it was erased"),
            None => panic!("this '{name}' op was erased"),
        }
    }

    /// Whether it was erased, by itself or with an op around it.
    #[inline]
    pub fn is_erased(self, ctx: &Context) -> bool {
        ctx.ir.ops[self].erased
    }

    /// Its name, such as `ttnn.add`.
    pub fn name(self, ctx: &Context) -> &str {
        self.operation_name(ctx).as_str(ctx)
    }

    /// Its interned name.
    #[inline]
    pub fn operation_name(self, ctx: &Context) -> OperationName {
        self.data(ctx).name
    }

    /// Its definition, unless it is unregistered.
    #[inline]
    pub fn info(self, ctx: &Context) -> Option<&'static OpInfo> {
        self.data(ctx).name.info(ctx)
    }

    /// Whether it is an `O`.
    pub fn is<O: Op>(self, ctx: &Context) -> bool {
        self.info(ctx) == Some(O::INFO)
    }

    /// This op as an `O`, if it is one.
    pub fn cast<O: Op>(self, ctx: &Context) -> Option<O> {
        self.is::<O>(ctx).then(|| O::wrap(self))
    }

    /// Its location.
    #[inline]
    pub fn location(self, ctx: &Context) -> Location {
        self.data(ctx).location
    }

    /// Changes its location.
    pub fn set_location(self, ctx: &mut Context, location: Location) {
        self.data_mut(ctx).location = location;
    }

    /// Where it stands in the text that it was read from, or else its location. Diagnostics point here, because the
    /// location of an op in a compiler's dump names a file that the reader does not have.
    pub fn origin(self, ctx: &Context) -> Location {
        self.data(ctx).origin.unwrap_or(self.location(ctx))
    }

    /// Changes where diagnostics about it point.
    pub fn set_origin(self, ctx: &mut Context, origin: Location) {
        self.data_mut(ctx).origin = Some(origin);
    }

    /// An error at this op, whose message starts with its name.
    pub fn error(self, ctx: &Context, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).for_op(ctx, self)
    }

    /// All its operands.
    #[inline]
    pub fn operands(self, ctx: &Context) -> &[Value] {
        &ctx.ir.operands[self.data(ctx).operands.range()]
    }

    /// Its operand at `index`, as something that can be changed.
    pub fn operand_use(self, index: usize) -> Use {
        Use::new(self, index)
    }

    /// Replaces all its operands. It leaves segment sizes as they are; a typed op's `x_mut` keeps them right.
    pub fn set_operands(self, ctx: &mut Context, values: &[Value]) {
        let count = self.operands(ctx).len();
        ctx.ir.splice_operands(self, 0..count, values);
    }

    /// All its results.
    #[inline]
    pub fn results(self, ctx: &Context) -> &[Value] {
        &ctx.ir.value_ids[self.data(ctx).results.range()]
    }

    /// All its regions.
    #[inline]
    pub fn regions(self, ctx: &Context) -> &[Region] {
        ctx.ir.extras(self.data(ctx)).map_or(&[], |extras| &ctx.ir.op_regions[extras.regions.range()])
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(self, ctx: &Context) -> &[Block] {
        ctx.ir.extras(self.data(ctx)).map_or(&[], |extras| &ctx.ir.successors[extras.successors.range()])
    }

    /// A slot for each attribute of the op's table. An unregistered op has one, for the attribute between `<` and `>`.
    #[inline]
    pub(crate) fn slots(self, ctx: &Context) -> &[Option<Attribute>] {
        &ctx.ir.properties[self.data(ctx).properties()]
    }

    pub(crate) fn slots_mut(self, ctx: &mut Context) -> &mut [Option<Attribute>] {
        let range = self.data(ctx).properties();
        &mut ctx.ir.properties[range]
    }

    /// Its properties as the generic form shows them between `<` and `>`. For a registered op that is a dictionary.
    pub fn properties_attr(self, ctx: &Context) -> Option<Attribute> {
        match self.info(ctx) {
            Some(info) => info.slots_to_attr(ctx, self.slots(ctx)).map(Into::into),
            None => self.slots(ctx)[0],
        }
    }

    /// Replaces its properties.
    ///
    /// # Errors
    /// If the op is registered and `properties` is not a dictionary of its attributes.
    pub fn set_properties_attr(self, ctx: &mut Context, properties: Option<Attribute>) -> Result<(), Diagnostic> {
        let mut slots = vec![None; self.slots(ctx).len()];
        match self.info(ctx) {
            Some(info) => {
                if let Some(properties) = properties {
                    info.slots_from_attr(ctx, properties, &mut slots).map_err(|error| error.for_op(ctx, self))?;
                }
                info.populate_defaults(ctx, &mut slots);
            }
            None => slots[0] = properties,
        }
        self.slots_mut(ctx).copy_from_slice(&slots);
        Ok(())
    }

    /// The attributes that are not part of its definition, sorted by name.
    #[inline]
    pub fn discardable_attrs(self, ctx: &Context) -> &[NamedAttribute] {
        self.discardable_dictionary(ctx).map_or(&[], |dictionary| dictionary.value(ctx))
    }

    /// Replaces all the attributes that are not part of its definition.
    pub fn set_discardable_attrs(self, ctx: &mut Context, attrs: &[NamedAttribute]) {
        self.data_mut(ctx).attributes = (!attrs.is_empty()).then(|| DictionaryAttr::get(ctx, attrs));
    }

    /// It is never an empty dictionary.
    #[inline]
    pub(crate) fn discardable_dictionary(self, ctx: &Context) -> Option<DictionaryAttr> {
        self.data(ctx).attributes
    }

    /// The property or else the discardable attribute called `name`.
    pub fn attr(self, ctx: &Context, name: &str) -> Option<Attribute> {
        let property = match self.info(ctx) {
            Some(info) => info.slot_of(name).and_then(|slot| self.slots(ctx)[slot]),
            None => self.slots(ctx)[0].and_then(|attr| attr.cast::<DictionaryAttr>(ctx)?.lookup(ctx, name)),
        };
        property.or_else(|| self.discardable_dictionary(ctx)?.lookup(ctx, name))
    }

    /// Sets the property called `name` if the op's definition has one, and else a discardable attribute.
    pub fn set_attr(self, ctx: &mut Context, name: &str, value: impl Into<Attribute>) {
        self.replace_attr(ctx, name, Some(value.into()));
    }

    /// Removes what [`set_attr`](Self::set_attr) would set, and returns it.
    pub fn remove_attr(self, ctx: &mut Context, name: &str) -> Option<Attribute> {
        self.replace_attr(ctx, name, None)
    }

    fn replace_attr(self, ctx: &mut Context, name: &str, value: Option<Attribute>) -> Option<Attribute> {
        if let Some(slot) = self.info(ctx).and_then(|info| info.slot_of(name)) {
            return std::mem::replace(&mut self.slots_mut(ctx)[slot], value);
        }
        let name = StringAttr::get(ctx, name);
        let mut entries = self.discardable_attrs(ctx).to_vec();
        let old = entries.iter().position(|entry| entry.name == name).map(|index| entries.remove(index).value);
        if let Some(value) = value {
            entries.push(NamedAttribute { name, value });
        }
        self.data_mut(ctx).attributes = (!entries.is_empty()).then(|| DictionaryAttr::get(ctx, &entries));
        old
    }
}
