//! Enums whose variants have a keyword and a number.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use super::value::wrong_kind;
use crate::builtin::{IntegerAttr, IntegerType};
use crate::diagnostic::suggestion;
use crate::text::{Offer, Parser};
use crate::{Attribute, Context, Diagnostic};

/// An enum without fields that derives `AttrDef`, `TypeDef` or `Parameter`. It displays as its keyword.
pub trait Enum: Copy + Eq + Hash + Debug + Display + Send + Sync + 'static {
    /// Every variant, in order.
    const ALL: &'static [Self];

    #[doc(hidden)]
    const INFO: &'static EnumInfo;

    /// The variant's discriminant.
    fn number(self) -> i64;

    /// The variant with this discriminant.
    fn from_number(number: i64) -> Option<Self> {
        Some(Self::ALL[Self::INFO.index_of(number)?])
    }

    /// How the variant is written.
    fn keyword(self) -> &'static str {
        Self::INFO.keyword(self.number())
    }

    /// The variant that is written `keyword`.
    fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_number(Self::INFO.cases.iter().find(|case| case.keyword == keyword)?.number)
    }
}

#[doc(hidden)]
pub struct EnumInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub cases: &'static [EnumCase],
    /// Set for flags.
    pub separator: Option<&'static str>,
}

#[doc(hidden)]
pub struct EnumCase {
    pub name: &'static str,
    pub keyword: &'static str,
    pub doc: &'static str,
    pub number: i64,
}

#[doc(hidden)]
impl EnumInfo {
    pub(crate) fn case(&self, number: i64) -> Option<&'static EnumCase> {
        self.cases.iter().find(|case| case.number == number)
    }

    fn index_of(&self, number: i64) -> Option<usize> {
        self.cases.iter().position(|case| case.number == number)
    }

    fn keyword(&self, number: i64) -> &'static str {
        self.case(number).map_or("", |case| case.keyword)
    }

    pub(crate) fn is_valid(&self, number: i64) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().fold(number, |rest, case| rest & !case.number) == 0,
            None => self.case(number).is_some(),
        }
    }

    pub fn describes_attr(&self, ctx: &Context, attr: Attribute, width: u32) -> bool {
        attr.cast::<IntegerAttr>(ctx).is_some_and(|attr| {
            attr.ty(ctx) == IntegerType::signless(ctx, width).into() && self.is_valid(self.number_in(ctx, attr))
        })
    }

    /// Flags are unsigned, so that bit 31 of an `i32` is one flag and not thirty-three.
    pub(crate) fn number_in(&self, ctx: &Context, attr: IntegerAttr) -> i64 {
        if self.separator.is_some() { attr.words(ctx)[0].cast_signed() } else { attr.to_i64(ctx) }
    }

    fn index_in(&self, ctx: &Context, attr: Attribute) -> usize {
        attr.cast(ctx).and_then(|attr| self.index_of(self.number_in(ctx, attr))).unwrap_or_else(|| wrong_kind())
    }

    pub fn is_next(&self, parser: &Parser<'_>) -> bool {
        parser.offer(|| self.cases.iter().map(Offer::Case));
        parser.peek() == Some(b'"') || self.cases.iter().any(|case| parser.at(case.keyword))
    }

    /// Reads a keyword or a string. A string may hold several flags.
    pub(crate) fn parse_word(&self, parser: &mut Parser<'_>, as_flags: bool) -> Result<i64, Diagnostic> {
        let start = parser.position();
        let keywords = || self.cases.iter().map(|case| case.keyword);
        let choices = || format!("one of {}", keywords().collect::<Vec<_>>().join(", "));
        if parser.peek() != Some(b'"') && parser.peek_keyword().is_none() {
            parser.offer(|| self.cases.iter().map(Offer::Case));
            return Err(parser.expected(choices()));
        }
        let text = parser.keyword_or_string()?;
        let number = |word: &str| {
            let case = self.cases.iter().find(|case| case.keyword == word);
            case.map(|case| case.number).ok_or_else(|| {
                let hint = Some(suggestion(word, keywords())).filter(|hint| !hint.is_empty());
                let hint = hint.unwrap_or_else(|| format!("; expected {}", choices()));
                parser.error_at(start, format!("'{word}' is no {}{hint}", self.name))
            })
        };
        match self.separator {
            Some(separator) if as_flags => {
                let mut words = text.split(separator.trim()).map(str::trim).filter(|word| !word.is_empty());
                words.try_fold(0, |flags, word| Ok(flags | number(word)?))
            }
            _ => number(&text),
        }
    }

    /// Reads a variant, and returns its place in [`Enum::ALL`].
    fn parse_index(&self, parser: &mut Parser<'_>) -> Result<usize, Diagnostic> {
        Ok(self.index_of(self.parse_word(parser, false)?).expect("a word is that of a case"))
    }

    /// The keyword, or for flags the keywords with separators between them. Groups of flags come first.
    pub(crate) fn spell(&self, number: i64) -> String {
        let (None, Some(separator)) = (self.case(number), self.separator) else {
            return self.keyword(number).to_owned();
        };
        let groups = self.cases.iter().rev().filter(|case| case.number.count_ones() > 1);
        let singles = self.cases.iter().filter(|case| case.number.count_ones() == 1);
        let mut rest = number;
        let mut keywords = Vec::new();
        for case in groups.chain(singles) {
            if rest & case.number == case.number {
                rest &= !case.number;
                keywords.push(case.keyword);
            }
        }
        keywords.join(separator)
    }
}

/// The plain value of an enum that is stored as an integer attribute.
#[doc(hidden)]
pub trait Numbered {
    fn to_number(self) -> i64;
    fn from_attr(ctx: &Context, attr: Attribute) -> Self;
}

impl<E: Enum> Numbered for E {
    fn to_number(self) -> i64 {
        self.number()
    }

    fn from_attr(ctx: &Context, attr: Attribute) -> Self {
        E::ALL[E::INFO.index_in(ctx, attr)]
    }
}

#[doc(hidden)]
pub fn parse_variant<E: Enum>(parser: &mut Parser<'_>) -> Result<E, Diagnostic> {
    Ok(E::ALL[E::INFO.parse_index(parser)?])
}

#[doc(hidden)]
pub fn number_attr(ctx: &Context, width: u32, number: i64) -> Attribute {
    IntegerAttr::new(ctx, IntegerType::signless(ctx, width), number).into()
}

/// Implements `Parameter` and `Display` for an [`Enum`].
#[doc(hidden)]
#[macro_export]
macro_rules! __enum_parameter {
    ($name:ty) => {
        impl $crate::Parameter for $name {
            #[inline]
            fn parse(parser: &mut $crate::text::Parser<'_>) -> ::core::result::Result<Self, $crate::Diagnostic> {
                $crate::__private::def::parse_variant(parser)
            }

            #[inline]
            fn print(&self, printer: &mut $crate::text::Printer<'_>) {
                printer.keyword_or_string($crate::Enum::keyword(*self));
            }

            #[inline]
            fn is_next(parser: &$crate::text::Parser<'_>) -> ::core::primitive::bool {
                <Self as $crate::Enum>::INFO.is_next(parser)
            }

            const KIND: $crate::__private::def::ParameterKind =
                $crate::__private::def::ParameterKind::Enum(<Self as $crate::Enum>::INFO);
        }

        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad($crate::Enum::keyword(*self))
            }
        }
    };
}
