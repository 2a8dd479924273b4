//! Attributes and types that a dialect defines.

mod value;

pub(crate) use value::DialectValue;

/// The static description of one attribute or type of a dialect.
#[derive(Debug)]
pub struct DefInfo {
    /// The dialect and the mnemonic, such as `ttnn.shape`.
    #[doc(hidden)]
    pub name: &'static str,
}
