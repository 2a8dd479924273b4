//! The generic form of an op: `(operands) [successors] <properties> (regions) {attributes} : type`.

use smallvec::SmallVec;

use super::memo::{through_angles, through_signature};
use super::parser::{Offset, Parser, Result};
use super::{OpParser, OperandName};
use crate::builtin::{DictionaryAttr, FunctionType};
use crate::{AttrHandle, Attribute, OperationState, Type, TypeHandle};

/// What follows an op's operands, up to its regions if it has any. It names no value, so most ops repeat an earlier
/// one's word for word.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    properties: Option<Attribute>,
    /// `None` if regions come first.
    signature: Option<Signature>,
}

/// `{attributes} : type`
#[derive(Clone, Copy)]
struct Signature {
    attributes: Option<DictionaryAttr>,
    ty: FunctionType,
    /// The length of the type's text.
    type_len: usize,
}

impl Parser<'_> {
    fn ending(&mut self) -> Result<Ending> {
        let mut properties = None;
        if self.at("<") {
            let parse = Self::angled_attribute;
            properties = Some(self.memoized(|parser| &mut parser.attributes.spellings, through_angles, parse)?);
        }
        let signature = if self.at("(") { None } else { Some(self.signature()?) };
        Ok(Ending { properties, signature })
    }

    fn angled_attribute(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let attr = self.attribute()?;
        self.expect(">")?;
        Ok(attr)
    }

    fn signature(&mut self) -> Result<Signature> {
        let attributes = self.optional_dictionary()?;
        self.expect(":")?;
        let start = self.cursor.offset;
        let ty = if self.at("(") {
            FunctionType::wrap(self.memoized(|parser| &mut parser.types.spellings, through_signature, Self::ty)?)
        } else {
            self.function_type()?
        };
        Ok(Signature { attributes, ty, type_len: self.cursor.previous_end - start })
    }
}

impl OpParser<'_> {
    /// Reads what follows the op's name.
    pub(super) fn generic_form(&mut self, state: &mut OperationState) -> Result<()> {
        let mut operands = SmallVec::<[OperandName; 6]>::new();
        let mut more = self.open_list("(", ")")?;
        while more {
            operands.push(self.value_use()?);
            more = self.continue_list(")")?;
        }
        if self.eat("[") {
            state.successors = self.separated(Self::successor)?;
            self.expect("]")?;
        }
        let start = self.position();
        let ending = self.memoized(|parser| &mut parser.endings, through_signature, Parser::ending)?;
        if let Some(properties) = ending.properties {
            self.add_properties(start, properties, state)?;
        }
        let signature = match ending.signature {
            Some(signature) => signature,
            None => {
                self.generic_regions(state)?;
                self.signature()?
            }
        };
        if let Some(dictionary) = signature.attributes {
            self.add_attributes(dictionary, state);
        }
        state.result_types.extend(signature.ty.results(self.ctx()));
        let inputs = SmallVec::<[Type; 8]>::from_slice(signature.ty.inputs(self.ctx()));
        let type_start = Offset(self.cursor.previous_end - signature.type_len);
        self.resolve_into(&operands, &inputs, type_start, &mut state.operands)
    }

    fn generic_regions(&mut self, state: &mut OperationState) -> Result<()> {
        let mut more = self.eat("(");
        while more {
            state.regions.push(self.region(&[])?);
            more = self.continue_list(")")?;
        }
        Ok(())
    }

    /// `start` is where they stand.
    fn add_properties(&mut self, start: Offset, properties: Attribute, state: &mut OperationState) -> Result<()> {
        let Some(info) = self.enclosing.op else {
            state.slots.push(Some(properties));
            return Ok(());
        };
        let key = (state.name, properties);
        if let Some(slots) = self.slots.get(&key) {
            state.slots.extend_from_slice(slots);
            return Ok(());
        }
        let ctx = self.parser.ctx();
        let Some(properties) = properties.cast::<DictionaryAttr>(ctx) else {
            return Err(self.error_at(start, format!("the properties of '{}' must be a dictionary", info.name)));
        };
        state.slots.resize(info.attributes.len(), None);
        let mut kept = Vec::new();
        for entry in properties.value(ctx) {
            let name = entry.name.value(ctx);
            if let Some(slot) = info.property_slot(current_spelling(name)) {
                let stored = info.attributes[slot].stored_form(ctx, entry.value);
                state.slots[slot] = stored.map_err(|error| self.parser.place(start, error.for_op_named(info.name)))?;
            } else if self.keep_unknown {
                kept.push(*entry);
            } else if let Some(warning) =
                ctx.drop_property(info, *entry).map_err(|error| self.parser.place(start, error))?
                && self.dropped.insert((state.name, entry.name))
            {
                self.warnings.push(self.parser.place(start, warning));
            }
        }
        if kept.is_empty() {
            self.slots.insert(key, state.slots.as_slice().into());
        } else {
            state.set_attr(ctx, super::UNKNOWN_PROPERTIES, DictionaryAttr::get(ctx, &kept));
        }
        Ok(())
    }

    /// Where `<{...}>` and `{...}` both give a property, the first wins.
    fn add_attributes(&self, dictionary: DictionaryAttr, state: &mut OperationState) {
        let ctx = self.ctx();
        let info = self.enclosing.op;
        for &entry in dictionary.value(ctx) {
            match info.and_then(|info| Some((info, info.slot_of(current_spelling(entry.name.value(ctx)))?))) {
                Some((info, slot)) => {
                    state.slots.resize(info.attributes.len(), None);
                    state.slots[slot].get_or_insert(entry.value);
                }
                None => state.attributes.push(entry),
            }
        }
    }
}

/// MLIR still reads the names that segment sizes had before they became properties.
fn current_spelling(name: &str) -> &str {
    match name {
        "operand_segment_sizes" => "operandSegmentSizes",
        "result_segment_sizes" => "resultSegmentSizes",
        _ => name,
    }
}
