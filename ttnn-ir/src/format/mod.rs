//! Reads and writes text as a declarative format says. The macros check a format and turn it into a table of
//! [`Element`]s; this is the one interpreter of those tables.

mod def;
mod dimensions;
mod element;
mod op;

pub use def::DefField;
pub(crate) use def::{parse_def, print_def};
pub use dimensions::{at_dimension, parse_dimensions, parse_fixed_dimensions, print_fixed_dimensions};
pub use element::Element;
pub use op::{OpField, OpFormat, Part, Sort, parse_dimension_list, parse_op, print_dimension_list, print_op, single};
