//! Files of several modules, each with its aliases before it and its locations after it.

use std::collections::HashSet;

use memchr::memmem;

use super::graphs::Wanted;
use super::scan::{self, Line};
use crate::error::Result;

/// As [`choose`], for text that is all IR.
pub(super) fn choose_in_text(text: &str, wanted: Wanted<'_>) -> Result<Option<Vec<Line>>> {
    // Most files have one module, and are not taken apart to find that out.
    let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([0]);
    let is_outer_module =
        |start: usize| !text[start..].starts_with([' ', '\t', '\n', '\r']) && scan::starts_module(&text[start..]);
    if line_starts.filter(|&start| is_outer_module(start)).nth(1).is_none() {
        wanted.check_only_graph()?;
        return Ok(None);
    }
    let lines: Vec<_> = text.lines().enumerate().map(|(index, text)| Line { index, text: text.to_owned() }).collect();
    choose(&lines, wanted)
}

/// The lines of the wanted module. `None` unless there are several, and nothing else.
pub(super) fn choose(lines: &[Line], wanted: Wanted<'_>) -> Result<Option<Vec<Line>>> {
    let Some(modules) = split(lines).filter(|modules| modules.len() > 1) else {
        wanted.check_only_graph()?;
        return Ok(None);
    };
    let index = match with_entry(&modules, wanted) {
        Some(index) => index,
        None => wanted.choose_graph(modules.len(), |index| {
            let module = modules[index].iter().skip_while(|line| !scan::starts_module(&line.text));
            describe(module.clone().next().map_or(0, |line| line.index), module.map(|line| line.text.as_str()))
        })?,
    };
    // Aliases at the top of a file serve every module that brings none of its own.
    let aliases = |module: &[Line]| -> Vec<Line> {
        let is_shared = |line: &&Line| scan::alias_name(&line.text).is_some_and(|name| !name.starts_with("#loc"));
        module.iter().filter(is_shared).cloned().collect()
    };
    let mut chosen = if aliases(modules[index]).is_empty() { aliases(modules[0]) } else { Vec::new() };
    chosen.extend_from_slice(modules[index]);
    Ok(Some(chosen))
}

fn with_entry(modules: &[&[Line]], wanted: Wanted<'_>) -> Option<usize> {
    if wanted.graph.is_some() {
        return None;
    }
    let signature = format!("@{}(", wanted.entry?.trim_start_matches('@'));
    let defines = |line: &Line| line.text.contains("func.func") && line.text.contains(&signature);
    let found: Vec<_> = (0..modules.len()).filter(|&index| modules[index].iter().any(defines)).collect();
    if let [only] = found[..] { Some(only) } else { None }
}

/// `None` if an op other than a module is outermost.
fn split(lines: &[Line]) -> Option<Vec<&[Line]>> {
    let mut modules = Vec::new();
    let mut start = 0;
    let mut has_module = false;
    let mut defined = HashSet::new();
    let mut depth = 0;
    for (number, Line { text, .. }) in lines.iter().enumerate() {
        let is_outermost = depth == 0;
        depth = scan::depth_after(text, depth);
        if !is_outermost || scan::is_comment_or_blank(text) || text.trim_start().starts_with("{-#") {
            continue;
        }
        let alias = scan::alias_name(text);
        if alias.is_none() && !scan::starts_module(text) {
            return None;
        }
        let follows_module = alias.is_some_and(|name| name.starts_with("#loc") && !defined.contains(name));
        if has_module && !follows_module {
            modules.push(&lines[start..number]);
            start = number;
            has_module = false;
            defined.clear();
        }
        match alias {
            Some(name) => _ = defined.insert(name),
            None => has_module = true,
        }
    }
    if has_module {
        modules.push(&lines[start..]);
    }
    Some(modules)
}

/// For example `line 89: @SyncTensorsGraph.4, 12 ops`, for the module whose `lines` start at `index`.
pub(super) fn describe<'a>(index: usize, lines: impl Iterator<Item = &'a str>) -> String {
    let mut name = None;
    let mut ops = 0;
    for line in lines {
        if name.is_none() {
            let symbol = line.split_once("module @").or_else(|| line.split_once("func.func @"));
            name = symbol.and_then(|(_, rest)| rest.split(|letter| !scan::is_name_letter(letter)).next());
        }
        ops +=
            usize::from(["\"ttnn.", "\"ttir."].iter().any(|op| memmem::find(line.as_bytes(), op.as_bytes()).is_some()));
    }
    let name = name.map_or("a module".to_owned(), |name| format!("@{name}"));
    let plural = if ops == 1 { "" } else { "s" };
    format!("line {}: {name}, {ops} op{plural}", index + 1)
}
