//! The steps by which generated code fills in an op's table.
//!
//! The tables' fields are private, and an op takes only the steps that it needs.

use super::info::{Interface, NamedRule};
use super::{
    Arity, AttrConstraint, AttrInfo, Codec, Effect, Field, Flags, Layout, OpInfo, PartInfo, TraitInfo, TypeConstraint,
    TypeRule, ValueInfo,
};
use crate::builtin::DenseI32ArrayAttr;
use crate::format::{OpFormat, parse_op, print_op};
use crate::{AttrHandle, Attribute, Context, TypeHandle};

/// Steps that store their argument.
macro_rules! steps {
    ($($step:ident($field:ident: $ty:ty);)*) => {$(
        pub const fn $step(mut self, $field: $ty) -> Self {
            self.$field = $field;
            self
        }
    )*};
}

#[doc(hidden)]
impl OpInfo {
    pub const fn new(name: &'static str, class: &'static str, doc: &'static str, fields: &'static [Field]) -> Self {
        Self {
            name,
            class,
            doc,
            fields,
            operands: &[],
            results: &[],
            attributes: &[],
            regions: &[],
            successors: &[],
            traits: &[],
            effects: &[],
            attribute_names: &[],
            format: None,
            operand_layout: Layout::Fixed,
            result_layout: Layout::Fixed,
            flags: Flags::empty(),
            type_rules: &[],
            interfaces: &[],
            rules: &[],
            annotations: &[],
            verify: None,
            verify_regions: None,
            verify_symbol_uses: None,
            fold: None,
            fold_in_place: None,
            canonicalize: None,
            infer: None,
            parse: None,
            print: None,
            default_dialect: "",
            result_name: None,
        }
    }

    steps! {
        with_operands(operands: &'static [ValueInfo]);
        with_results(results: &'static [ValueInfo]);
        with_attributes(attributes: &'static [AttrInfo]);
        with_attribute_names(attribute_names: &'static [&'static str]);
        with_regions(regions: &'static [PartInfo]);
        with_successors(successors: &'static [PartInfo]);
        with_effects(effects: &'static [Effect]);
        with_operand_layout(operand_layout: Layout);
        with_result_layout(result_layout: Layout);
        with_type_rules(type_rules: &'static [TypeRule]);
        with_interfaces(interfaces: &'static [Interface]);
        with_rules(rules: &'static [NamedRule]);
        with_default_dialect(default_dialect: &'static str);
    }

    pub const fn with_traits(mut self, traits: &'static [TraitInfo]) -> Self {
        self.traits = traits;
        self.flags = Flags::of(traits);
        self
    }

    pub const fn with_format(mut self, format: &'static OpFormat) -> Self {
        self.format = Some(format);
        self.parse = Some(parse_op);
        self.print = Some(print_op);
        self
    }
}

#[doc(hidden)]
impl ValueInfo {
    pub const fn new<T: TypeHandle>(name: &'static str, doc: &'static str) -> Self {
        let constraint = TypeConstraint::of::<T>();
        Self {
            name,
            doc,
            arity: Arity::Single,
            effects: &[],
            is_destination: false,
            constraint,
            sizes_slot: None,
            annotations: &[],
        }
    }

    steps! {
        with_arity(arity: Arity);
        with_effects(effects: &'static [Effect]);
        with_sizes_slot(sizes_slot: Option<usize>);
        with_destination(is_destination: bool);
    }
}

#[doc(hidden)]
impl AttrInfo {
    pub const fn new<A: AttrHandle>(name: &'static str, doc: &'static str, is_optional: bool) -> Self {
        Self {
            name,
            doc,
            is_optional,
            constraint: AttrConstraint::of::<A>(),
            default: None,
            codec: None,
            annotations: &[],
        }
    }

    pub const fn segment_sizes(name: &'static str) -> Self {
        Self::new::<DenseI32ArrayAttr>(name, "", false)
    }

    pub const fn with_codec(mut self, codec: &'static Codec) -> Self {
        self.codec = Some(codec);
        self
    }

    pub const fn with_default(mut self, make: fn(&Context) -> Attribute) -> Self {
        self.default = Some(make);
        self
    }
}

#[doc(hidden)]
impl PartInfo {
    pub const fn new(name: &'static str, doc: &'static str, arity: Arity) -> Self {
        Self { name, doc, arity, min_blocks: 0, max_blocks: None, annotations: &[] }
    }

    steps! {
        with_min_blocks(min_blocks: usize);
        with_max_blocks(max_blocks: Option<usize>);
    }
}
