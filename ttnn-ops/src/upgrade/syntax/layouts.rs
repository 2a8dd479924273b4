//! Tensor encodings and memory configs.

use ttnn_ir::builtin::{AffineMap, AffineMapAttr};
use ttnn_ir::{AttrHandle, Context, Diagnostic, text};

use super::{Editor, Group, Item};

/// Many times what a chip has. Each core is looked up in the grid's map.
const MAX_CORES: i64 = 1024;

/// The grid of a layout carried a map to the cores that hold its shards, or was those cores if it was `exactGrid`.
pub(super) fn ttnn_layout(editor: &mut Editor<'_>, layout: &Group<'_>) -> Result<(), Diagnostic> {
    let ("#ttnn.ttnn_layout", [_, grid, rest @ ..]) = (layout.head, &layout.items[..]) else { return Ok(()) };
    let [grid] = &grid.groups[..] else { return Ok(()) };
    let [shape, maps @ ..] = &grid.items[..] else { return Ok(()) };
    if !grid.head.is_empty() {
        editor.replace(grid.start..grid.start + grid.head.len(), "");
    }
    for map in maps {
        editor.remove(grid, map);
    }
    if let Some(exact) = layout.field("exactGrid") {
        editor.remove(layout, exact);
    }
    let is_ignored = rest.last().is_some_and(|last| last.key() != Some("exactGrid") && last.value() == "true");
    if let Some(sharding) = rest.iter().find(|item| is_sharding(item))
        && layout.field("core_ranges").is_none()
        && !(is_ignored && maps.is_empty())
    {
        let placement = match (layout.field("exactGrid").map(Item::value), maps.first()) {
            (Some("true"), _) => Placement::InPlace,
            (_, Some(map)) => Placement::Mapped(map.value()),
            _ if sharding.text.ends_with("<block_sharded>") => Placement::InPlace,
            _ => Placement::InRowsOf(editor.chip.columns),
        };
        let Some(cores) = cores(editor.ctx, shape.text, placement) else {
            let why = format_args!("expected a grid of two axes, which maps to at most {MAX_CORES} cores of one chip");
            return Err(editor.refuse(grid, why));
        };
        let range = |Rectangle { first: [y, x], last: [last_y, last_x] }| {
            format!("#ttnn.core_range<({x},{y}), ({last_x},{last_y})>")
        };
        let ranges: Vec<_> = rectangles(&cores).into_iter().map(range).collect();
        editor.insert_after(sharding, format_args!("core_ranges = <[{}]>", ranges.join(", ")));
    }
    Ok(())
}

fn is_sharding(item: &Item<'_>) -> bool {
    ["<height_sharded>", "<width_sharded>", "<block_sharded>"].iter().any(|kind| item.text.ends_with(kind))
}

fn affine_map<'c>(ctx: &'c Context, map: &str) -> Option<&'c AffineMap> {
    Some(text::parse_attribute(ctx, &format!("affine_map<{map}>")).ok()?.cast::<AffineMapAttr>(ctx)?.value(ctx))
}

/// How the shards of a grid find their cores.
enum Placement<'a> {
    InPlace,
    Mapped(&'a str),
    /// A single row or column of shards fills the chip's rows one after another.
    InRowsOf(i64),
}

/// The row and column of the core of each shard, in the order of the shards.
fn cores(ctx: &Context, shape: &str, placement: Placement<'_>) -> Option<Vec<[i64; 2]>> {
    let (rows, columns) = shape.split_once('x')?;
    let rows: i64 = rows.trim().parse().ok()?;
    let columns: i64 = columns.trim().parse().ok()?;
    let count = rows.checked_mul(columns).filter(|&count| count <= MAX_CORES)?;
    let in_rows_of = |width: i64| (0..count).map(move |shard| [shard / width, shard % width]);
    let map = match placement {
        Placement::InRowsOf(width) if rows == 1 || columns == 1 => return Some(in_rows_of(width).collect()),
        Placement::InRowsOf(_) | Placement::InPlace => return Some(in_rows_of(columns).collect()),
        Placement::Mapped(map) => affine_map(ctx, map)?,
    };
    let core = |shard: [i64; 2]| match map.evaluate(&shard, &[])?[..] {
        [0, row @ 0..MAX_CORES, column @ 0..MAX_CORES] => Some([row, column]),
        _ => None,
    };
    in_rows_of(columns).map(core).collect()
}

struct Rectangle {
    first: [i64; 2],
    last: [i64; 2],
}

/// Covers `cores` in their order: neighbours join into rows, and equal rows into rectangles.
fn rectangles(cores: &[[i64; 2]]) -> Vec<Rectangle> {
    let mut joined = Vec::<Rectangle>::new();
    for row in cores.chunk_by(|&[y, x], &next| next == [y, x + 1]) {
        let first = row[0];
        let last = row[row.len() - 1];
        match joined.last_mut() {
            Some(above) if above.first[1] == first[1] && above.last == [last[0] - 1, last[1]] => above.last = last,
            _ => joined.push(Rectangle { first, last }),
        }
    }
    joined
}

pub(super) fn keywords(editor: &mut Editor<'_>, group: &Group<'_>) -> Result<(), Diagnostic> {
    let Some(last) = group.items.last().filter(|last| last.key().is_none()) else { return Ok(()) };
    match (group.head, &last.groups[..]) {
        ("#ttnn.ttnn_layout", []) if matches!(last.text, "true" | "false") => {
            editor.insert(last.span.start, "ignorePhysicalLayout = ");
        }
        // An ordinary shard spec has three parts.
        ("#ttnn.memory_config", [spec]) if spec.items.len() == 4 => editor.insert(last.span.start, "ndShardSpec = "),
        _ => {}
    }
    Ok(())
}

/// These layouts once held index maps, which today are attributes of the ops of another dialect.
pub(super) fn ttcore_layout(editor: &mut Editor<'_>, layout: &Group<'_>) -> Result<(), Diagnostic> {
    match (layout.head, &layout.items[..]) {
        ("#ttcore.metal_layout", [_, _, intervals, rest @ ..]) => metal_layout(editor, layout, intervals, rest)?,
        ("#ttcore.shard", [stride]) => editor.insert_after(stride, "1"),
        ("#ttcore.shard", [_, _, map]) => {
            identity_rank(editor, layout, map)?;
            editor.remove(layout, map);
        }
        ("#ttcore.view", [map]) if !map.groups.is_empty() => {
            let rank = identity_rank(editor, layout, map)?;
            editor.replace(map.span.clone(), rank.to_string());
        }
        ("#ttcore.cb_layout", [_, _, grid]) if grid.key() == Some("grid") => {
            editor.warn(layout, "the `grid` of a #ttcore.cb_layout has no counterpart today, so it is dropped");
            editor.remove(layout, grid);
        }
        _ => {}
    }
    Ok(())
}

fn metal_layout(
    editor: &mut Editor<'_>,
    layout: &Group<'_>,
    intervals: &Item<'_>,
    rest: &[Item<'_>],
) -> Result<(), Diagnostic> {
    let [padding, rest @ ..] = rest else { return Ok(()) };
    if !matches!(padding.text, "undef" | "zero" | "one" | "inf" | "neginf") {
        return Ok(());
    }
    if padding.text != "undef" {
        editor.warn(layout, "the padding value of a #ttcore.metal_layout has no counterpart today, so it is dropped");
    }
    if let Some(map) = layout.field("index_map") {
        identity_rank(editor, layout, map)?;
    }
    let mut space = "l1";
    let mut memory_layout = "sharded";
    for item in rest.iter().filter(|item| item.key().is_none()) {
        *if matches!(item.text, "sharded" | "interleaved") { &mut memory_layout } else { &mut space } = item.text;
    }
    editor.replace(intervals.span.end..layout.close, format!(", {space}, {memory_layout}"));
    Ok(())
}

/// The rank of a map that changes nothing. `map(2)` was short for one.
fn identity_rank(editor: &Editor<'_>, layout: &Group<'_>, map: &Item<'_>) -> Result<u32, Diagnostic> {
    let rank = match map.value().strip_prefix("map(") {
        Some(rank) => rank.trim_end_matches(')').parse().ok(),
        None => affine_map(editor.ctx, map.value()).filter(|map| map.is_identity()).map(AffineMap::num_dims),
    };
    rank.ok_or_else(|| editor.refuse(layout, format_args!("today's {} holds no index map", layout.head)))
}
