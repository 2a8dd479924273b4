//! Sets of worker cores.

use std::collections::BTreeMap;
use std::fmt;

use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{AttrDef, AttrHandle, Context, Diagnostic, Verify, ensure};

use crate::syntax::parse_pair;

/// The position of a core, column first.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.core_coord", format = "`<` params `>`")]
pub struct CoreCoord {
    /// Its column.
    pub x: u64,
    /// Its row.
    pub y: u64,
}

/// A rectangle of cores.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.core_range",
    verify,
    format = "`<` custom<Corner>($start_coord) `,` custom<Corner>($end_coord) `>`"
)]
pub struct CoreRange {
    /// The first corner.
    pub start_coord: CoreCoordAttr,
    /// The opposite corner, which is included.
    pub end_coord: CoreCoordAttr,
}

/// Rectangles of cores that do not overlap.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug, Default)]
#[ttnn_attr(name = "ttnn.core_range_set", verify, format = "`<` (`[` qualified($core_ranges)^ `]`)? `>`")]
pub struct CoreRangeSet {
    /// The rectangles.
    #[ttnn_attr(default)]
    pub core_ranges: Vec<CoreRangeAttr>,
}

fn parse_corner(parser: &mut Parser<'_>) -> Result<CoreCoordAttr, Diagnostic> {
    let (x, y) = parse_pair(parser)?;
    Ok(CoreCoordAttr::get(parser.ctx(), &CoreCoord { x, y }))
}

fn print_corner(printer: &mut Printer<'_>, corner: &CoreCoordAttr) {
    let CoreCoord { x, y } = *corner.value(printer.ctx());
    write!(printer, "({x},{y})");
}

impl fmt::Display for CoreCoord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.x, self.y)
    }
}

impl CoreRangeAttr {
    /// The first corner and the last.
    pub fn corners(self, ctx: &Context) -> (CoreCoord, CoreCoord) {
        let CoreRange { start_coord, end_coord } = self.value(ctx);
        (*start_coord.value(ctx), *end_coord.value(ctx))
    }
}

impl CoreRangeSetAttr {
    /// The number of cores, up to `u64::MAX`.
    pub fn core_count(self, ctx: &Context) -> u64 {
        let span = |start: u64, end: u64| end.checked_sub(start).map_or(0, |span| span.saturating_add(1));
        let ranges = self.value(ctx).core_ranges.iter().map(|range| range.corners(ctx));
        ranges
            .map(|(start, end)| span(start.x, end.x).saturating_mul(span(start.y, end.y)))
            .fold(0, u64::saturating_add)
    }

    /// The corners of the smallest rectangle around the cores, if there are any.
    pub fn bounding_box(self, ctx: &Context) -> Option<(CoreCoord, CoreCoord)> {
        self.value(ctx).core_ranges.iter().map(|range| range.corners(ctx)).reduce(|(low, high), (start, end)| {
            let low = CoreCoord { x: low.x.min(start.x), y: low.y.min(start.y) };
            (low, CoreCoord { x: high.x.max(end.x), y: high.y.max(end.y) })
        })
    }
}

impl Verify for CoreRangeAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let (start, end) = self.corners(ctx);
        ensure!(start.x <= end.x && start.y <= end.y, "`start_coord` {start} lies past `end_coord` {end}");
        Ok(())
    }
}

impl Verify for CoreRangeSetAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let mut ranges: Vec<_> = self.value(ctx).core_ranges.iter().map(|range| range.corners(ctx)).collect();
        ranges.sort_by_key(|(start, _)| start.x);
        // A sweep from left to right. The ranges in `passed`, by their first row, share no row with one another.
        let mut passed = BTreeMap::<u64, (CoreCoord, CoreCoord)>::new();
        for (start, end) in ranges {
            while let Some((&row, &(other_start, other_end))) = passed.range(..=end.y).next_back()
                && other_end.y >= start.y
            {
                ensure!(
                    other_end.x < start.x,
                    "`core_ranges` {other_start} to {other_end} and {start} to {end} overlap, expected no core in both"
                );
                passed.remove(&row);
            }
            passed.insert(start.y, (start, end));
        }
        Ok(())
    }
}
