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

impl DefInfo {
    pub(crate) fn dialect(&self) -> &'static str {
        self.name.split_once('.').unwrap_or_default().0
    }

    pub(crate) fn mnemonic(&self) -> &'static str {
        self.name.split_once('.').unwrap_or_default().1
    }

    pub(crate) fn parse_attr(
        &'static self,
        p: &mut crate::text::Parser<'_>,
    ) -> Result<crate::Attribute, crate::Diagnostic> {
        Err(p.error("this attribute has no syntax"))
    }

    pub(crate) fn parse_type(&'static self, p: &mut crate::text::Parser<'_>) -> Result<crate::Type, crate::Diagnostic> {
        Err(p.error("this type has no syntax"))
    }
}

impl DialectValue {
    pub(crate) fn print(&self, _: &mut crate::text::Printer<'_>) {}

    pub(crate) fn alias(&self, _: &crate::Context) -> Option<std::borrow::Cow<'static, str>> {
        None
    }
}
