//! Attributes and types that a dialect defines.

mod enums;
mod flags;
mod handles;
mod info;
mod late;
mod parameter;
mod rebuild;
mod value;

pub use enums::{Enum, EnumCase, EnumInfo, Numbered, number_attr, parse_variant};
pub use flags::Flags;
pub(crate) use handles::parse_stripped_type;
pub use handles::{AttrSyntax, parse_type_parameter, print_type_parameter, type_is_next};
pub use info::{
    DefInfo, DefKind, DefSyntax, Defined, ParameterInfo, SelfType, Syntax, alias_from, info_of, print_nothing,
};
pub use late::Late;
pub use parameter::{Codec, NoCodec, Parameter, ParameterKind, Probe};
pub(crate) use value::DialectValue;
pub use value::{Erased, attr_data, type_data};
