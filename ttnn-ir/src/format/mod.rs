//! Reads and writes text as a declarative format says. The macros check a format and turn it into a table of
//! [`Element`]s; this is the one interpreter of those tables.

mod def;
mod dimensions;
mod element;
mod op;

pub(crate) use def::print_def;
pub use def::{Declared, DefField, left_unread, not_yet_read, read_into, read_some};
pub use dimensions::{at_dimension, parse_dimensions, parse_fixed_dimensions, print_fixed_dimensions};
pub use element::Element;
pub use op::{OpField, OpFormat, Part, Sort, parse_dimension_list, print_dimension_list};
pub(crate) use op::{attributes, parse_op, print_op};
