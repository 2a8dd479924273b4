//! Ops that were cut out of their function.

use std::collections::HashSet;

use super::scan;

/// One op in the generic form.
struct LoneOp<'a> {
    /// Each with its type.
    operands: Vec<(&'a str, &'a str)>,
    results: Vec<(String, &'a str)>,
}

/// Puts a function around text that has only aliases and generic ops. It takes the values that no op defines, and
/// returns those that none uses. `None` for other text, and with `keeps_mlir` for ops that need no such values.
pub(super) fn wrap(text: &str, keeps_mlir: bool) -> Option<String> {
    let is_around = |line: &str| scan::is_comment_or_blank(line) || scan::alias_name(line).is_some();
    let start: usize = text.split_inclusive('\n').take_while(|line| is_around(line)).map(str::len).sum();
    if !text[start..].trim_start().starts_with(['%', '"']) || scan::starts_module(&text[start..]) {
        return None;
    }
    let after: usize = text.split_inclusive('\n').rev().take_while(|line| is_around(line)).map(str::len).sum();
    let end = text.len() - after;

    // An op runs from a line that starts one to the next such line.
    let mut statements = Vec::<String>::new();
    for line in text[start..end].lines().filter(|line| !scan::is_comment_or_blank(line)) {
        match statements.last_mut() {
            Some(last) if !line.trim_start().starts_with(['%', '"']) => *last += line,
            _ => statements.push(line.to_owned()),
        }
    }
    let ops = statements.iter().map(|statement| parse(statement)).collect::<Option<Vec<_>>>()?;

    let mut known: HashSet<&str> = ops.iter().flat_map(|op| &op.results).map(|(name, _)| name.as_str()).collect();
    let mut used = HashSet::new();
    let mut arguments = Vec::new();
    let mut renamed = Vec::new();
    for &(name, ty) in ops.iter().flat_map(|op| &op.operands) {
        used.insert(name);
        if known.insert(name) {
            // An argument cannot be called `%5#1`.
            let plain = if name.contains('#') { name.replace('%', "%v").replace('#', "_") } else { name.to_owned() };
            arguments.push(format!("{plain}: {ty}"));
            if plain != name {
                renamed.push((name, plain));
            }
        }
    }
    if keeps_mlir && arguments.is_empty() {
        return None;
    }
    let returned = ops.iter().flat_map(|op| &op.results).filter(|(name, _)| !used.contains(name.as_str()));
    let (names, types): (Vec<&str>, Vec<&str>) = returned.map(|(name, ty)| (name.as_str(), *ty)).unzip();
    let types = types.join(", ");
    let terminator =
        if names.is_empty() { "return".to_owned() } else { format!("return {} : {types}", names.join(", ")) };

    let mut body = text[start..end].trim_end().to_owned();
    // The longer names go first, since `%5#1` is a part of `%5#10`.
    renamed.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    for (name, plain) in renamed {
        body = body.replace(name, &plain);
    }
    // The header shares the first op's line, so that no line moves.
    let header = format!("func.func @main({}) -> ({types}) {{", arguments.join(", "));
    Some(format!("{}{header} {body}\n{terminator} }} {}", &text[..start], &text[end..]))
}

fn parse(statement: &str) -> Option<LoneOp<'_>> {
    let (names, rest) = statement.split_once('"')?;
    let (op_name, rest) = rest.split_once('"')?;
    if !op_name.starts_with("tt") {
        return None;
    }
    let (operands, rest) = rest.trim_start().strip_prefix('(')?.split_once(')')?;
    let signature = &rest[outermost(rest, b':').next()? + 1..];
    let arrow = outermost(signature, b'-').next()?;
    let mut result_types = signature[arrow..].strip_prefix("->")?;
    if let Some(location) = outermost(result_types, b'l').find(|&at| result_types[at..].starts_with("loc(")) {
        result_types = &result_types[..location];
    }

    let mut results = Vec::new();
    let result_types = list(result_types);
    for name in list(names.trim().trim_end_matches('=')) {
        match name.split_once(':') {
            Some((name, count)) => {
                let count = count.trim().parse::<usize>().ok()?.min(result_types.len());
                results.extend((0..count).map(|index| format!("{name}#{index}")));
            }
            None => results.push(name.to_owned()),
        }
    }
    Some(LoneOp {
        operands: list(operands).into_iter().zip(list(&signature[..arrow])).collect(),
        results: results.into_iter().zip(result_types).collect(),
    })
}

/// The offsets of `wanted` outside all brackets.
fn outermost(text: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    scan::code(text).filter_map(move |(at, byte)| {
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b'>' if text[..at].ends_with('-') => {}
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (byte == wanted && depth == 0).then_some(at)
    })
}

/// The items between commas, with or without parentheses around them.
fn list(text: &str) -> Vec<&str> {
    let text = &text[..scan::code(text).last().map_or(0, |(at, _)| at + 1)];
    let text = text.trim();
    let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    let mut items = Vec::new();
    let mut start = 0;
    for end in outermost(text, b',').chain([text.len()]) {
        items.push(text[start..end].trim());
        start = end + 1;
    }
    items.retain(|item| !item.is_empty());
    items
}
