//! Where an op came from.

use foldhash::HashSet;

use super::StringAttr;
use super::handle::{attr_handle, unpack};
use super::storage::{AttrData, FileRange};
use crate::{AttrHandle, Attribute, Context};

attr_handle! {
    /// Where an op or a block argument came from: a place in a file, a name, a call, several of these, or unknown.
    Location("a location", "LocationAttr") if |ctx, attr| matches!(
        attr.data(ctx),
        AttrData::UnknownLoc
            | AttrData::FileLoc(_)
            | AttrData::NameLoc { .. }
            | AttrData::CallSiteLoc { .. }
            | AttrData::FusedLoc { .. }
    );
}

impl Location {
    /// `loc(unknown)`
    pub fn unknown(ctx: &Context) -> Self {
        Self(Attribute::intern(ctx, AttrData::UnknownLoc))
    }

    /// `loc("file":line:column)`
    pub fn file_line_column(ctx: &Context, file: StringAttr, line: u32, column: u32) -> Self {
        Self::file_numbers(ctx, file, &[line, column])
    }

    /// `loc("file":1:2 to 3:4)`, where `start` and `end` are each a line and a column.
    pub fn file_range(ctx: &Context, file: StringAttr, start: (u32, u32), end: (u32, u32)) -> Self {
        Self::file_numbers(ctx, file, &[start.0, start.1, end.0, end.1])
    }

    /// A place given by as many numbers as its text has, in that order: `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`.
    #[inline]
    pub(crate) fn file_numbers(ctx: &Context, file: StringAttr, numbers: &[u32]) -> Self {
        let (line, column, end_line, end_column) = match *numbers {
            [] => (0, 0, 0, 0),
            [line] => (line, 0, line, 0),
            [line, column] => (line, column, line, column),
            [line, column, end_column] => (line, column, line, end_column),
            [line, column, end_line, end_column, ..] => (line, column, end_line, end_column),
        };
        let range = FileRange { file, line, column, end_line, end_column, given: numbers.len() as u8 };
        if numbers.len() != 2 {
            return Self(Attribute::intern(ctx, AttrData::FileLoc(range)));
        }
        let series = Attribute::from(file).id();
        let rank = |data: &AttrData| unpack!(data, AttrData::FileLoc(range) => (range.line, range.column));
        Self(Attribute::from_index(ctx.attributes.intern_ranked(series, AttrData::FileLoc(range), rank)))
    }

    /// `loc("name"(child))`
    pub fn named(ctx: &Context, name: StringAttr, child: Self) -> Self {
        Self(Attribute::intern(ctx, AttrData::NameLoc { name, child }))
    }

    /// `loc(callsite(callee at caller))`
    pub fn call_site(ctx: &Context, callee: Self, caller: Self) -> Self {
        Self(Attribute::intern(ctx, AttrData::CallSiteLoc { callee, caller }))
    }

    /// `loc(fused<metadata>[..])`, simplified as MLIR does: repeated and unknown members are dropped, fused members
    /// with the same metadata are opened, and a lone member without metadata stands for itself.
    pub fn fused(ctx: &Context, locations: &[Self], metadata: Option<Attribute>) -> Self {
        let mut seen = HashSet::default();
        let members = locations.iter().flat_map(|location| match location.0.data(ctx) {
            AttrData::FusedLoc { locations, metadata: inner } if *inner == metadata => locations,
            AttrData::UnknownLoc => &[][..],
            _ => std::slice::from_ref(location),
        });
        let members: Vec<Self> = members.copied().filter(|&member| seen.insert(member)).collect();
        let locations = match (&*members, metadata) {
            ([], None) => return Self::unknown(ctx),
            ([only], None) => return *only,
            ([], Some(_)) => [Self::unknown(ctx)].into(),
            _ => members.into(),
        };
        Self(Attribute::intern(ctx, AttrData::FusedLoc { locations, metadata }))
    }

    /// Whether this is `loc(unknown)`.
    pub fn is_unknown(self, ctx: &Context) -> bool {
        matches!(self.0.data(ctx), AttrData::UnknownLoc)
    }

    /// The file, line and column of the first place in a file that this mentions. A callee comes before its caller.
    pub fn file_position(self, ctx: &Context) -> Option<(&str, u32, u32)> {
        self.find(ctx, |data| match data {
            AttrData::FileLoc(range) => Some((range.file.value(ctx), range.line, range.column)),
            _ => None,
        })
    }

    /// The first name that this mentions.
    pub fn name(self, ctx: &Context) -> Option<&str> {
        self.find(ctx, |data| match data {
            AttrData::NameLoc { name, .. } => Some(name.value(ctx)),
            _ => None,
        })
    }

    /// Searches depth first. Members may be shared many times over, so each is visited once.
    fn find<T>(self, ctx: &Context, pick: impl Fn(&AttrData) -> Option<T>) -> Option<T> {
        let mut pending = Vec::new();
        let mut seen = HashSet::default();
        let mut location = self;
        loop {
            let data = location.0.data(ctx);
            if let Some(found) = pick(data) {
                return Some(found);
            }
            match data {
                _ if !seen.insert(location) => {}
                AttrData::NameLoc { child, .. } => pending.push(*child),
                AttrData::CallSiteLoc { callee, caller } => pending.extend([*caller, *callee]),
                AttrData::FusedLoc { locations, .. } => pending.extend(locations.iter().rev()),
                _ => {}
            }
            location = pending.pop()?;
        }
    }
}
