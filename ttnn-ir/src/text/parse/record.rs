//! Where things stand in the text, which the IR does not keep. A tolerant reading notes it for an editor.

#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use std::ops::Range;

use super::Parser;
use crate::def::{EnumCase, ParameterInfo};
use crate::text::Item;
use crate::{OpInfo, Operation, Value};

/// Uses of names are not here: the tokens give those, even in text that could not be read.
#[derive(Default)]
pub(crate) struct Record {
    /// Each before those around it.
    pub(crate) statements: Vec<Statement>,
    /// Each before those around it. The last is the file itself.
    pub(crate) regions: Vec<RegionNames>,
    pub(crate) aliases: Vec<Alias>,
    pub(crate) offers: Vec<Offer>,
}

/// The text of an op.
pub(crate) struct Statement {
    pub(crate) span: Range<usize>,
    /// With its quotes, in the generic form.
    pub(crate) name: Range<usize>,
    pub(crate) info: Option<&'static OpInfo>,
    /// Missing if it could not be read.
    pub(crate) op: Option<Operation>,
}

/// What one region defines.
pub(crate) struct RegionNames {
    pub(crate) span: Range<usize>,
    /// Whether its `}` was found.
    pub(crate) is_closed: bool,
    /// The dialect whose prefix its ops may leave out.
    pub(crate) default_dialect: &'static str,
    /// The results of `%name:2` have one start.
    pub(crate) values: Vec<Definition>,
    /// Where the label of each block starts.
    pub(crate) labels: Vec<usize>,
}

pub(crate) struct Definition {
    pub(crate) start: usize,
    /// It belongs to nothing if its definition could not be read.
    pub(crate) value: Value,
}

pub(crate) struct Alias {
    pub(crate) span: Range<usize>,
    /// Missing if it could not be read.
    pub(crate) value: Option<Item>,
}

/// A word that would have been taken where the text ends.
#[derive(Clone, Copy)]
pub(crate) enum Offer {
    Case(&'static EnumCase),
    Parameter(&'static ParameterInfo),
}

impl Parser<'_> {
    /// Notes what could come next, if nothing does. An editor asks by cutting the text off at its cursor.
    #[inline]
    pub(crate) fn offer<I: Iterator<Item = Offer>>(&self, offers: impl FnOnce() -> I) {
        if self.peek().is_none() {
            self.offers.borrow_mut().extend(offers());
        }
    }
}
