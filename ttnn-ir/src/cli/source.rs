//! The file that a command reads.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use memchr::{memchr_iter, memmem, memrchr};

use crate::text::{self, ParseOptions, Parsed};
use crate::{Context, Diagnostic, SourceLines, bytecode};

/// A command reports no more errors than this for one program.
const MAX_ERRORS: usize = 100;

/// The bytes of a program, as text or as bytecode, with the name that diagnostics give it.
#[derive(Debug)]
pub struct Source<'a> {
    name: Cow<'a, str>,
    bytes: Cow<'a, [u8]>,
    pub(super) first_line: u32,
    /// Found when the first diagnostic needs them.
    lines: OnceLock<SourceLines>,
}

impl<'a> Source<'a> {
    /// A program that is already in memory, which diagnostics call `name`.
    pub fn new(name: impl Into<Cow<'a, str>>, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), first_line: 1, lines: OnceLock::new() }
    }

    /// Reads the file at `path`, or stdin if that is `-`.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn open(path: &'a Path) -> Result<Self, Diagnostic> {
        let (name, bytes) = if super::is_standard_stream(path) {
            let mut bytes = Vec::new();
            ("<stdin>".into(), std::io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.to_string_lossy(), std::fs::read(path))
        };
        let error = match bytes {
            Ok(bytes) => return Ok(Self::new(name, bytes)),
            Err(error) if path.is_dir() => Diagnostic::error("this is a folder; name a .mlir or .mlirbc file")
                .with_kind(crate::ErrorKind::Io)
                .caused_by(error),
            Err(error) => Diagnostic::io("cannot read this file", error),
        };
        Err(error.at_position(name, 0, 0))
    }

    /// The path as it was typed, or `<stdin>`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The contents as text.
    ///
    /// # Errors
    /// If they are not UTF-8.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        str::from_utf8(&self.bytes).map_err(|error| {
            let valid = &self.bytes[..error.valid_up_to()];
            let line = self.first_line as usize + memchr_iter(b'\n', valid).count();
            let column = valid.len() - memrchr(b'\n', valid).map_or(0, |newline| newline + 1) + 1;
            let message = "this file is neither MLIR bytecode nor UTF-8 text; if it is text, save it as UTF-8";
            Diagnostic::error(message).at_position(self.name(), line as u32, column as u32)
        })
    }

    /// The options under which [`text`](Self::text) gets the right file name and line numbers, and is read on
    /// after an error.
    pub fn parse_options(&self) -> ParseOptions {
        ParseOptions::new(self.name()).first_line(self.first_line).max_errors(MAX_ERRORS)
    }

    /// Reads and verifies the program. Bytecode is told from text by its magic number.
    ///
    /// # Errors
    /// The first fault in it, with the others as its [`later_errors`](Diagnostic::later_errors).
    pub fn read(&self, ctx: &mut Context) -> Result<Parsed, Diagnostic> {
        if bytecode::is_bytecode(&self.bytes) {
            let module = bytecode::read(ctx, &self.bytes, &bytecode::ReadOptions::new(self.name()))?;
            return Ok(Parsed { module, warnings: Vec::new() });
        }
        text::parse(ctx, self.text()?, &self.parse_options()).map_err(|error| self.with_advice_on_logs(error))
    }

    /// Adds the lines that `diagnostic` points at.
    pub fn with_excerpt(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.first_line != 1 || bytecode::is_bytecode(&self.bytes) {
            return diagnostic;
        }
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        diagnostic.with_lines(self.name(), text, self.lines.get_or_init(|| SourceLines::new(text)))
    }

    /// Points to the first module, where an error comes before it or the file has the headings of a pass log.
    fn with_advice_on_logs(&self, error: Diagnostic) -> Diagnostic {
        const ESCAPE: u8 = 0x1b;
        let error_line = error.position().map_or(0, |position| position.line);
        // A log may put a time or a colour code before each line.
        let starts_module = |line: &[u8]| {
            let module = [&b"module {"[..], b"module @", b"module attributes", b"\"builtin.module\"("];
            module.iter().any(|start| memmem::find(line, start).is_some())
        };
        let is_prose = |line: &[u8]| {
            let mlir = ["//", "#", "!", "%", "\"", "func.", "builtin.", "module", "}", " ", "\t", "\u{feff}"];
            !line.trim_ascii().is_empty() && !mlir.iter().any(|start| line.starts_with(start.as_bytes()))
        };
        let mut lines = (self.first_line..).zip(self.bytes.split(|&byte| byte == b'\n'));
        let Some((module_line, _)) = lines.clone().find(|(_, line)| starts_module(line)) else { return error };
        let is_log = lines.any(|(number, line)| number == error_line && is_prose(line))
            || self.bytes.contains(&ESCAPE)
            || memmem::find_iter(&self.bytes, b"IR Dump ").nth(1).is_some();
        if !is_log {
            return error;
        }
        let advice = "this looks like a log with IR inside; copy one module, with the '#' lines before and after it, into a \
                      file of its own, without prefixes or colour codes";
        error.with_note(Diagnostic::note(advice).at_position(self.name(), module_line, 1))
    }

    /// The parts between the lines that start with `marker`.
    pub(super) fn split(&self, marker: &str) -> Vec<Source<'_>> {
        let part = |range, first_line| Source {
            name: self.name().into(),
            bytes: Cow::Borrowed(&self.bytes[range]),
            first_line,
            lines: OnceLock::new(),
        };
        let mut parts = Vec::new();
        let mut start = 0;
        let mut first_line = self.first_line;
        let mut offset = 0;
        for (number, line) in (first_line..).zip(self.bytes.split_inclusive(|&byte| byte == b'\n')) {
            if line.trim_ascii_start().starts_with(marker.as_bytes()) && !bytecode::is_bytecode(&self.bytes) {
                parts.push(part(start..offset, first_line));
                start = offset + line.len();
                first_line = number + 1;
            }
            offset += line.len();
        }
        parts.push(part(start..offset, first_line));
        parts
    }
}
