//! Every error of a file, with its range. Text is read tolerantly only once the strict reader has refused it.

use foldhash::HashSet;

use super::parser::{Access, Parser, Result};
use super::record::Record;
use super::{OpParser, ParseOptions};
use crate::text::tokens::extent;
use crate::verify::{self, Gaps};
use crate::{Context, Diagnostic, Operation, Position, SourceLines};

/// What is left of a file with any number of errors.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Reading {
    /// It lacks the ops that are broken, so it is fit to be asked about and for nothing else.
    pub(crate) module: Operation,
    /// In the order of the text.
    pub(crate) errors: Vec<Diagnostic>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Whether the text was read to its end.
    pub(crate) is_whole: bool,
    pub(crate) record: Record,
}

/// Reads and verifies as much as can be. `source` has no byte order mark.
pub(crate) fn read_tolerantly(ctx: &mut Context, source: &str, options: &ParseOptions) -> Reading {
    let parser = Parser::new(Access::Exclusive(ctx), source, &options.file, options.first_line);
    let mut parser = OpParser::new(parser, options.keep_unknown);
    let module = parser.tolerant_file(options.max_errors);
    let mut recovery = std::mem::take(&mut parser.recovery);
    let mut warnings = std::mem::take(&mut parser.warnings);
    recovery.record.offers = parser.offers.take();
    drop(parser);

    let mut errors = recovery.errors;
    if options.verify && !recovery.gave_up {
        if !errors.is_empty() {
            errors.extend(verify::all_errors(ctx, module, recovery.gaps));
        } else if let Err(error) = options.verify_module(ctx, module) {
            errors.extend(error.into_errors());
        }
    }
    errors.sort_by_key(line_and_column);
    errors.truncate(options.max_errors);
    add_ranges(&mut errors, source, options);
    add_ranges(&mut warnings, source, options);
    Reading { module, errors, warnings, is_whole: !recovery.gave_up, record: recovery.record }
}

fn line_and_column(diagnostic: &Diagnostic) -> Option<(u32, u32)> {
    diagnostic.position().map(|position| (position.line, position.column))
}

/// Adds the other errors of `source` to `first`, at which the strict reader stopped.
#[cold]
pub(super) fn after_syntax_error(
    ctx: &mut Context,
    source: &str,
    options: &ParseOptions,
    first: Diagnostic,
) -> Diagnostic {
    if options.max_errors <= 1 {
        return first;
    }
    let mut errors = read_tolerantly(ctx, source, options).errors;
    if errors.is_empty() {
        return first;
    }
    let at_same_place = errors.iter().position(|error| line_and_column(error) == line_and_column(&first));
    if let Some(twin) = at_same_place.or_else(|| errors.iter().position(|error| error.message() == first.message())) {
        errors.remove(twin);
        return options.joined(first, errors);
    }
    // It followed from a missing brace or a mistyped name, which now has an error of its own.
    let first = errors.remove(0);
    options.joined(first, errors)
}

impl ParseOptions {
    /// Verifies a module that was read with these options. If that fails, the module may have lost ops.
    #[doc(hidden)]
    pub fn verify_module(&self, ctx: &mut Context, module: Operation) -> Result<()> {
        let Err(first) = module.verify(ctx) else { return Ok(()) };
        if self.max_errors <= 1 {
            return Err(first);
        }
        let known: HashSet<_> = std::iter::once(&first).chain(first.later_errors()).map(line_and_column).collect();
        let mut further = verify::all_errors(ctx, module, Gaps::default());
        further.retain(|error| !known.contains(&line_and_column(error)));
        further.sort_by_key(line_and_column);
        Err(self.joined(first, further))
    }

    fn joined(&self, first: Diagnostic, further: Vec<Diagnostic>) -> Diagnostic {
        let room = self.max_errors.saturating_sub(1 + first.later_errors().len());
        let is_full = further.len() >= room;
        let mut further: Vec<_> = further.into_iter().take(room).map(Diagnostic::into_further).collect();
        if is_full && let Some(last) = further.pop() {
            let note = format!("there may be more errors: no more than {} are reported", self.max_errors);
            further.push(last.with_note(Diagnostic::note(note)));
        }
        first.followed_by(further)
    }
}

/// Makes each place in `source` span what stands there.
pub(super) fn add_ranges(diagnostics: &mut [Diagnostic], source: &str, options: &ParseOptions) {
    if diagnostics.is_empty() {
        return;
    }
    let lines = SourceLines::new(source.as_bytes());
    let start_of = |position: &Position| {
        let line_start = lines.start(position.line.checked_sub(options.first_line)? as usize)?;
        let start = line_start + position.column.checked_sub(1)? as usize;
        (position.file == options.file && source.is_char_boundary(start)).then_some(start)
    };
    let widen = |position: &mut Position| {
        if let Some(start) = start_of(position) {
            let len = u32::try_from(extent(source, start) - start).unwrap_or(u32::MAX);
            position.end_column = position.column.saturating_add(len);
        }
    };
    for diagnostic in diagnostics {
        diagnostic.edit_positions(&widen);
    }
}
