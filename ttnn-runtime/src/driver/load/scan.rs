//! Looking at MLIR text without parsing it.

use ttnn_ir::Diagnostic;

/// A line of the user's file, as far as it is IR.
#[derive(Clone)]
pub(super) struct Line {
    /// Counted from 0.
    pub index: usize,
    pub text: String,
}

/// `lines` at their places, with empty ones between.
pub(super) fn join(lines: &[Line]) -> String {
    let mut text = String::new();
    let mut index = 0;
    for line in lines {
        text.extend(std::iter::repeat_n('\n', line.index - index));
        text += &line.text;
        index = line.index;
    }
    text + "\n"
}

/// The bytes of `line` that are outside strings and comments, with their offsets.
pub(super) fn code(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = line.as_bytes();
    let mut next = 0;
    std::iter::from_fn(move || {
        while *bytes.get(next)? == b'"' {
            next += 1;
            while *bytes.get(next)? != b'"' {
                next += if bytes[next] == b'\\' { 2 } else { 1 };
            }
            next += 1;
        }
        if bytes[next..].starts_with(b"//") {
            return None;
        }
        next += 1;
        Some((next - 1, bytes[next - 1]))
    })
}

/// How many braces are open after `line`, if `depth` were before it.
pub(super) fn depth_after(line: &str, depth: usize) -> usize {
    code(line).fold(depth, |depth, (_, byte)| match byte {
        b'{' => depth + 1,
        b'}' => depth.saturating_sub(1),
        _ => depth,
    })
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.$-".contains(letter)
}

/// The name that `line` defines, with its `#` or `!`, if it is the definition of an alias.
pub(super) fn alias_name(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line.strip_prefix(['#', '!'])?.trim_start_matches(is_name_letter);
    let name = &line[..line.len() - rest.len()];
    (name.len() > 1 && rest.trim_start().starts_with('=')).then_some(name)
}

pub(super) fn is_comment_or_blank(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with("//")
}

pub(super) fn starts_module(line: &str) -> bool {
    let line = line.trim_start();
    let rest = ["module", "builtin.module", "\"builtin.module\""].iter().find_map(|start| line.strip_prefix(start));
    rest.is_some_and(|rest| {
        let rest = rest.trim_start();
        rest.is_empty() || rest.starts_with(['{', '@', '(']) || rest.starts_with("attributes")
    })
}

/// Whether an op, an alias or a comment could start as `line` does.
pub(super) fn starts_like_mlir(line: &str) -> bool {
    let line = line.trim_start();
    let first_word = &line[..line.len() - line.trim_start_matches(is_name_letter).len()];
    let is_op_name = first_word.starts_with(char::is_lowercase)
        && first_word.trim_end_matches('.').contains('.')
        && !line[first_word.len()..].starts_with([':', '/', ',']);
    is_op_name
        || starts_module(line)
        || alias_name(line).is_some()
        || ["%", "\"", "//", "{-#", "}"].iter().any(|start| line.starts_with(start))
}

pub(super) fn as_text<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, Diagnostic> {
    str::from_utf8(bytes).map_err(|error| {
        let valid = &bytes[..error.valid_up_to()];
        let line = 1 + memchr::memchr_iter(b'\n', valid).count();
        let column = valid.len() - memchr::memrchr(b'\n', valid).map_or(0, |newline| newline + 1) + 1;
        let message = "this file is neither MLIR bytecode nor UTF-8 text; if it is text, save it as UTF-8";
        Diagnostic::error(message).at_position(name, line as u32, column as u32)
    })
}
