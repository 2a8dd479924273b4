//! Finding the IR in a log, or in text that was pasted from an issue.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem;
use regex_lite::Regex;

use super::graphs::{Dump, Wanted};
use super::scan::{self, Line};
use super::{lone_op, modules};
use crate::error::Result;

const DUMP_START: &str = "MLIR Module ";
const DUMP_END: &str = "END OF MLIR MODULE";
const ESCAPE: char = '\x1b';

/// What a line of IR starts with.
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(builtin\.)?module( @| attributes| \{)|"builtin\.module"|func\.func |[#!][\w.]+ = |%[\w:]+(, %\w+)* = |"tt\w+\.\w+"\("#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The wanted module of `bytes`. What the user should know of it is added to `notes`.
pub(super) fn extract<'a>(bytes: &'a [u8], wanted: Wanted<'_>, notes: &mut Vec<String>) -> Result<Cow<'a, [u8]>> {
    let is_plain = is_plain(bytes);
    let mut text = match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text.strip_prefix('\u{feff}').unwrap_or(text)),
        // The rest of a log may be in any encoding.
        Err(_) if !is_plain => String::from_utf8_lossy(bytes),
        Err(_) => return Ok(bytes.into()),
    };
    let keeps_modules = wanted.keeps_mlir && wanted.graph.is_none();
    let mut is_changed = false;
    if !is_plain && let Some(lines) = from_log_or_paste(&text, wanted)? {
        notes.push(format!("the IR is in lines {} to {}", lines[0].index + 1, lines[lines.len() - 1].index + 1));
        text = scan::join(&lines).into();
        is_changed = true;
    } else if !keeps_modules && let Some(lines) = modules::choose_in_text(&text, wanted)? {
        text = scan::join(&lines).into();
        is_changed = true;
    }

    let mentions = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    if is_changed || !wanted.keeps_mlir || mentions("\"ttnn.") || mentions("\"ttir.") {
        if let Some(repaired) = without_missing_locations(&text) {
            notes.push("some `#loc` aliases are not defined, so those locations are unknown".to_owned());
            text = repaired.into();
            is_changed = true;
        }
        if let Some(wrapped) = lone_op::wrap(&text, wanted.keeps_mlir) {
            text = wrapped.into();
            is_changed = true;
        }
    }
    Ok(if is_changed { text.into_owned().into_bytes().into() } else { bytes.into() })
}

/// Whether the file starts as MLIR does, and has no colours and no end of a dump or of a code block.
fn is_plain(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let first = bytes.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let last = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let [first, last] = [first, last].map(String::from_utf8_lossy);
    let ends_dump = !scan::is_comment_or_blank(&last) && (last.contains(DUMP_END) || is_fence(&last));
    let has_colours = memmem::find(bytes, b"\x1b[").is_some();
    first.is_empty() || (scan::starts_like_mlir(&first) && !has_colours && !ends_dump)
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start_matches([' ', '\t', '>']).starts_with(fence))
}

/// `None` if there is no IR to be seen, which the parser then reports.
fn from_log_or_paste(text: &str, wanted: Wanted<'_>) -> Result<Option<Vec<Line>>> {
    let lines: Vec<&str> = text.lines().collect();
    let dumps = dumps_in(&lines);
    if dumps.is_empty() {
        let ir = clean(&lines, 0..lines.len());
        if !ir.iter().any(|line| ANCHOR.is_match(&line.text)) {
            return Ok(None);
        }
        return Ok(Some(modules::choose(&ir, wanted)?.unwrap_or(ir)));
    }
    let describe = |range: &Range<usize>| modules::describe(range.start, lines[range.clone()].iter().copied());
    let ir = clean(&lines, wanted.choose_dump(&dumps, describe)?.clone());
    Ok((!ir.is_empty()).then_some(ir))
}

/// The lines of each dump in one of tt-xla's logs.
fn dumps_in(lines: &[&str]) -> Vec<Dump<Range<usize>>> {
    let mut dumps = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some((stage, _)) = line.split_once(DUMP_START).and_then(|(_, rest)| rest.split_once(':')) else { continue };
        let rest = &lines[index + 1..];
        let count = rest.iter().position(|line| line.contains(DUMP_END) || line.contains(DUMP_START));
        dumps.extend(Dump::new(stage, index + 1..index + 1 + count.unwrap_or(rest.len())));
    }
    dumps
}

/// The lines of `range` that are IR, without colours, and with blanks for what a logger put before each.
fn clean(all: &[&str], range: Range<usize>) -> Vec<Line> {
    let without_colours = |index: usize| {
        // The crate would drop tabs too.
        let text = if all[index].contains(ESCAPE) {
            strip_ansi_escapes::strip_str(all[index].replace('\t', " "))
        } else {
            all[index].to_owned()
        };
        Line { index, text }
    };
    let mut lines = inside_fences(range.map(without_colours).collect());
    let prefix = commonest_prefix(&lines);
    let mut depth = 0;
    let mut is_continued = false;
    lines.retain_mut(|line| {
        if let Some(end) = prefix_end(&line.text, &prefix) {
            blank(&mut line.text, end);
        }
        if depth == 0 && !is_continued && !scan::starts_like_mlir(&line.text) {
            // A logger may prefix only the first line of a message.
            match ANCHOR.find(&line.text) {
                Some(found) if line.text.trim_end().ends_with('{') || found.as_str().starts_with('#') => {
                    let end = found.start();
                    blank(&mut line.text, end);
                }
                _ if line.text.trim_start().starts_with([':', '<', '{']) && line.text.contains(" -> ") => {}
                _ if line.text.trim_end().ends_with('{') => {}
                _ => return false,
            }
        }
        depth = scan::depth_after(&line.text, depth);
        is_continued = line.text.trim_end().ends_with([',', '(', ':']) && !scan::is_comment_or_blank(&line.text);
        true
    });
    lines
}

fn blank(text: &mut String, end: usize) {
    text.replace_range(..end, &" ".repeat(end));
}

/// The code blocks that have IR in them, if there is one. A first fence that follows IR closes a block.
fn inside_fences(lines: Vec<Line>) -> Vec<Line> {
    let parts: Vec<&[Line]> = lines.split(|line| is_fence(&line.text)).collect();
    let has_ir = |part: &&&[Line]| part.iter().any(|line| ANCHOR.is_match(&line.text));
    let blocks: Vec<Line> = parts.iter().skip(1).step_by(2).filter(has_ir).flat_map(|part| part.to_vec()).collect();
    if blocks.is_empty() { lines } else { blocks }
}

/// What most lines of IR start with, without blanks and with a `0` for each run of digits.
fn commonest_prefix(lines: &[Line]) -> String {
    const SAMPLED: usize = 200;
    let mut counts = BTreeMap::<String, usize>::new();
    let prefixes = lines.iter().filter_map(|line| Some(&line.text[..ANCHOR.find(&line.text)?.start()]));
    for prefix in prefixes.filter(|prefix| !prefix.trim_start().starts_with("//")).take(SAMPLED) {
        let mut pattern = String::new();
        let mut follows_digit = false;
        for letter in prefix.chars() {
            match letter {
                '0'..='9' if follows_digit => {}
                '0'..='9' => pattern.push('0'),
                _ if letter.is_whitespace() => {}
                _ => pattern.push(letter),
            }
            follows_digit = letter.is_ascii_digit();
        }
        *counts.entry(pattern).or_default() += 1;
    }
    // Of equally common ones the first wins, which is the empty one if it occurs.
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(pattern, _)| pattern).unwrap_or_default()
}

/// Where the prefix ends, if `line` has one of this pattern.
fn prefix_end(line: &str, pattern: &str) -> Option<usize> {
    let mut rest = line;
    for letter in pattern.chars() {
        rest = rest.trim_start();
        rest = match letter {
            '0' => {
                rest.strip_prefix(|it: char| it.is_ascii_digit())?.trim_start_matches(|it: char| it.is_ascii_digit())
            }
            _ => rest.strip_prefix(letter)?,
        };
    }
    Some(line.len() - rest.len())
}

/// `text` with `unknown` for each `#loc` alias that it uses and does not define. `None` if there is none.
fn without_missing_locations(text: &str) -> Option<String> {
    let name_at = |text: &'_ str, start: usize| -> Option<Range<usize>> {
        let rest = text[start..].strip_prefix("#loc")?.trim_start_matches(|letter: char| letter.is_ascii_digit());
        (!rest.starts_with(scan::is_name_letter)).then_some(start..text.len() - rest.len())
    };
    let mut missing = HashSet::default();
    let mut defined = HashSet::default();
    for name in memmem::find_iter(text.as_bytes(), "#loc").filter_map(|start| name_at(text, start)) {
        let names = if text[name.end..].trim_start().starts_with('=') { &mut defined } else { &mut missing };
        names.insert(&text[name]);
    }
    missing.retain(|name| !defined.contains(name));
    if missing.is_empty() {
        return None;
    }
    let mut repaired = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut copied = 0;
        for (start, _) in scan::code(line).filter(|&(_, byte)| byte == b'#') {
            if let Some(name) = name_at(line, start).filter(|name| missing.contains(&line[name.clone()])) {
                repaired.extend([&line[copied..name.start], "unknown"]);
                copied = name.end;
            }
        }
        repaired += &line[copied..];
    }
    (repaired != text).then_some(repaired)
}
