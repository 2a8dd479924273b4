//! The line of source that is shown under a diagnostic.

use super::Position;

/// The most characters that are shown before the column, and in all.
const BEFORE: usize = 40;
const WIDTH: usize = 110;

/// Enough bytes for one character, with room for those that a cut in the middle of one spoils.
const BYTES_PER_CHARACTER: usize = 8;

/// Where each line of a file starts, for [`Diagnostic::with_lines`](super::Diagnostic::with_lines).
#[derive(Clone, Debug)]
pub struct SourceLines {
    starts: Vec<usize>,
}

impl SourceLines {
    /// Finds the lines of `source`.
    pub fn new(source: &[u8]) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', source).map(|newline| newline + 1);
        Self { starts: std::iter::once(0).chain(after_newlines).collect() }
    }

    /// Where the line with this index starts.
    pub(crate) fn start(&self, index: usize) -> Option<usize> {
        self.starts.get(index).copied()
    }

    /// One line of `source`, trimmed around the column, over a mark as wide as the range.
    pub(super) fn excerpt(&self, source: &[u8], position: &Position) -> Option<String> {
        let index = position.line.checked_sub(1)? as usize;
        let start = self.start(index)?;
        let end = self.starts.get(index + 1).copied().unwrap_or(source.len());
        let line = source.get(start..end)?.trim_ascii_end();
        let column = position.column.saturating_sub(1) as usize;
        let (left, right) = line.split_at(column.min(line.len()));
        let marked_bytes = position.end_column.saturating_sub(position.column) as usize;
        let marked = visible(&right[..marked_bytes.min(right.len())]).len();

        let mut left = visible(&left[left.len().saturating_sub(BYTES_PER_CHARACTER * BEFORE)..]);
        let mut right = visible(&right[..right.len().min(BYTES_PER_CHARACTER * WIDTH)]);
        if left.len() > BEFORE {
            left.splice(..left.len() - BEFORE, "...".chars());
        }
        if left.len() + right.len() > WIDTH {
            right.splice(WIDTH - left.len().., "...".chars());
        }
        let text: String = left.iter().chain(&right).collect();
        let tail = "~".repeat(marked.min(right.len()).saturating_sub(1));
        Some(format!("{text}\n{:indent$}^{tail}", "", indent = left.len()))
    }
}

/// Control characters in a file must not reach the terminal.
fn visible(bytes: &[u8]) -> Vec<char> {
    String::from_utf8_lossy(bytes).chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}
