//! Edits to the text of attributes, so that today's parser can read them. No edit moves a line.

mod layouts;
mod programs;
mod system;
mod tree;

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use ttnn_ir::text::ParseOptions;
use ttnn_ir::{Context, Diagnostic};

use super::{Report, refusal};
use tree::{Group, Item};

/// It edits the group if that is in a form that it knows.
type Edit = fn(&mut Editor<'_>, &Group<'_>) -> Result<(), Diagnostic>;

const RULES: &[(&str, Edit)] = &[
    ("chip descriptors given today's fields", system::chip),
    ("devices given a `dramGrid`", system::device),
    ("grids given the inverse of their map", system::grid),
    ("`runtime_tensor_sharding` split into `shard_status` and `local_shape`", system::tensor_sharding),
    ("attributes moved from `ttnn` to `ttcore`", system::moved_to_ttcore),
    ("layouts: grid maps and `exactGrid` turned into `core_ranges`", layouts::ttnn_layout),
    ("flags and specs given their keyword", layouts::keywords),
    ("`ttcore` layouts given today's fields", layouts::ttcore_layout),
    ("`in_place` dropped from convolution configs", programs::conv2d_config),
    ("kernels given `rt_args`", programs::kernel),
    ("programs whose semaphores were given an `id`", programs::semaphores),
    ("fabric configs given a `routing_mode`", programs::fabric),
];

pub(super) fn respell<'s>(
    ctx: &Context,
    source: &'s str,
    options: &ParseOptions,
    report: &mut Report,
) -> Result<Cow<'s, str>, Diagnostic> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut editor = Editor { ctx, source, options, report, edits: Vec::new(), chip: system::Chip::WORMHOLE };
    let bytes = source.as_bytes();
    let mut at = 0;
    while let Some(found) = memchr::memchr3(b'"', b'/', b'<', &bytes[at..]) {
        at += found;
        if bytes[at] != b'<' || !may_be_old(source, at) {
            at = tree::end_of_token(bytes, at);
            continue;
        }
        // The parser will say what is wrong with the brackets.
        let Some(group) = Group::read(source, at, 0) else { break };
        editor.visit(&group)?;
        at = group.close;
    }
    Ok(editor.finish(source))
}

/// Whether the `<` at `open` belongs to an attribute of Tenstorrent's dialects.
fn may_be_old(source: &str, open: usize) -> bool {
    let before =
        source[..open].trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let is_named = before.ends_with(['#', '!']) && source[before.len()..].starts_with("tt");
    is_named || source[open + 1..].trim_start().starts_with("workerGrid")
}

struct Editor<'a> {
    ctx: &'a Context,
    source: &'a str,
    options: &'a ParseOptions,
    report: &'a mut Report,
    edits: Vec<(Range<usize>, String)>,
    /// The last one that was described.
    chip: system::Chip,
}

impl Editor<'_> {
    fn visit(&mut self, group: &Group<'_>) -> Result<(), Diagnostic> {
        if group.head.starts_with("#tt.") || group.head.starts_with("!tt.") {
            return Err(self.refuse(group, "the `tt` dialect was renamed in June 2025, and upgrades begin in October"));
        }
        system::identity_shard_type(self, group);
        for (summary, edit) in RULES {
            let before = self.edits.len();
            edit(self, group)?;
            if self.edits.len() > before {
                self.report.count(summary);
            }
        }
        for inner in group.items.iter().flat_map(|item| &item.groups) {
            self.visit(inner)?;
        }
        Ok(())
    }

    fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.edits.push((span, text.into()));
    }

    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    fn insert_after(&mut self, item: &Item<'_>, text: impl Display) {
        self.insert(item.span.end, format!(", {text}"));
    }

    /// Removes `item` and a comma beside it.
    fn remove(&mut self, group: &Group<'_>, item: &Item<'_>) {
        let index = group.items.partition_point(|other| other.span.start < item.span.start);
        let span = match (group.items[..index].last(), group.items.get(index + 1)) {
            (Some(previous), _) => previous.span.end..item.span.end,
            (None, Some(next)) => item.span.start..next.span.start,
            (None, None) => item.span.clone(),
        };
        self.replace(span, "");
    }

    fn refuse(&self, group: &Group<'_>, why: impl Display) -> Diagnostic {
        self.options.place(self.source, group.start, refusal(why))
    }

    fn warn(&mut self, group: &Group<'_>, message: &str) {
        self.report.warn(message.into(), || self.options.place(self.source, group.start, Diagnostic::warning(message)));
    }

    fn finish<'s>(mut self, source: &'s str) -> Cow<'s, str> {
        if self.edits.is_empty() {
            return source.into();
        }
        self.edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mut edited = String::with_capacity(source.len());
        let mut copied = 0;
        for (span, text) in self.edits {
            // An edit inside text that is gone has nothing left to change.
            if span.start >= copied {
                edited.extend([&source[copied..span.start], &text]);
                edited.extend(source[span.clone()].matches('\n'));
                copied = span.end;
            }
        }
        (edited + &source[copied..]).into()
    }
}
