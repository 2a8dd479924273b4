//! Text that is read once and then looked up: aliases, and spellings that repeat.
//!
//! A lookup skips the work that the limits are there to bound, so each entry records what it would have cost.

use foldhash::HashMap;

use super::parser::{Parser, Result};
use crate::ErrorKind;
use crate::text::MAX_NESTING;

/// How far to look for the end of a spelling. Longer ones are rare, and are simply read again.
const LOOKAHEAD: usize = 4096;

/// A value, with how deep it nests and how many bytes the aliases in it stand for.
#[derive(Clone, Copy)]
pub(super) struct Weighed<T> {
    pub(super) value: T,
    depth: u32,
    bytes: u64,
}

/// What some pieces of text were read as.
pub(super) type Spellings<'a, T> = HashMap<&'a [u8], Weighed<T>>;

pub(super) struct Memo<'a, T> {
    pub(super) aliases: HashMap<&'a str, Weighed<T>>,
    pub(super) spellings: Spellings<'a, T>,
}

impl<T> Default for Memo<'_, T> {
    fn default() -> Self {
        Self { aliases: HashMap::default(), spellings: HashMap::default() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Budget {
    depth: u32,
    deepest: u32,
    expanded: u64,
    /// The most that one alias may stand for.
    alias_limit: u64,
    /// The most that all uses of aliases may stand for.
    total_limit: u64,
}

impl Budget {
    pub(super) fn new(source_len: usize) -> Self {
        let len = source_len as u64;
        Self {
            depth: 0,
            deepest: 0,
            expanded: 0,
            alias_limit: (16 << 20) + 4 * len,
            total_limit: (64 << 20) + 256 * len,
        }
    }

    /// Leaves the levels that an error was in.
    pub(super) fn return_to_depth_of(&mut self, earlier: Self) {
        self.depth = earlier.depth;
    }
}

impl<'a> Parser<'a> {
    /// Runs `parse` one level deeper, or fails past [`MAX_NESTING`]. Syntax that calls itself other than through
    /// [`attribute`](Self::attribute) or [`ty`](Self::ty) needs it.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let parsed = parse(self);
        self.ascend();
        parsed
    }

    pub(super) fn descend(&mut self) -> Result<()> {
        self.reach(1)?;
        self.budget.depth += 1;
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.budget.depth -= 1;
    }

    /// Accounts for something that nests `levels` below here.
    #[inline]
    pub(super) fn reach(&mut self, levels: u32) -> Result<()> {
        let depth = self.budget.depth + levels;
        self.budget.deepest = self.budget.deepest.max(depth);
        if depth as usize > MAX_NESTING {
            let message = format!("this is nested too deeply: the limit is {MAX_NESTING} levels");
            return Err(self.error(message).with_kind(ErrorKind::Limit));
        }
        Ok(())
    }

    /// Accounts for `bytes` that the text stands for without spelling them out.
    #[inline]
    pub(super) fn expand(&mut self, bytes: u64) -> Result<()> {
        self.budget.expanded += bytes;
        if self.budget.expanded > self.budget.total_limit {
            return Err(self.expands_past("the text up to here", self.budget.total_limit));
        }
        Ok(())
    }

    #[cold]
    fn expands_past(&self, what: &str, limit: u64) -> crate::Diagnostic {
        let position = super::Offset(self.cursor.previous_end);
        let message = format!("{what} expands to more than {} MiB, the limit for a file of this size", limit >> 20);
        self.error_at(position, message).with_kind(ErrorKind::Limit)
    }

    #[inline]
    pub(super) fn spend<T>(&mut self, entry: Weighed<T>) -> Result<T> {
        self.reach(entry.depth)?;
        self.expand(entry.bytes)?;
        Ok(entry.value)
    }

    fn weigh<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<Weighed<T>> {
        let Budget { depth, deepest, expanded, .. } = self.budget;
        self.budget.deepest = depth;
        let value = parse(self)?;
        let weighed = Weighed { value, depth: self.budget.deepest - depth, bytes: self.budget.expanded - expanded };
        self.budget.deepest = self.budget.deepest.max(deepest);
        Ok(weighed)
    }

    /// Reads what an alias stands for. It counts against the total only where it is used.
    pub(super) fn alias_value<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<Weighed<T>> {
        let start = self.cursor.offset;
        let mut entry = self.weigh(parse)?;
        self.budget.expanded -= entry.bytes;
        entry.bytes += self.cursor.since(start).len() as u64;
        // The level of the value itself is counted again where the alias is used.
        entry.depth = entry.depth.saturating_sub(1);
        if entry.bytes > self.budget.alias_limit {
            return Err(self.expands_past("this alias", self.budget.alias_limit));
        }
        Ok(entry)
    }

    /// Runs `parse`, unless the same text was read before. `guess` says how long that text probably is. A wrong guess
    /// only costs time, since an entry is made just when `parse` stops exactly there.
    #[inline(always)]
    pub(super) fn memoized<T: Copy>(
        &mut self,
        memo: for<'p> fn(&'p mut Self) -> &'p mut Spellings<'a, T>,
        guess: fn(&[u8]) -> Option<usize>,
        parse: fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let rest = self.cursor.rest();
        let Some(len) = guess(&rest[..rest.len().min(LOOKAHEAD)]) else { return parse(self) };
        if let Some(&entry) = memo(self).get(&rest[..len]) {
            self.cursor.skip(len);
            return self.spend(entry);
        }
        self.memorize(memo, &rest[..len], parse)
    }

    #[inline(never)]
    fn memorize<T: Copy>(
        &mut self,
        memo: for<'p> fn(&'p mut Self) -> &'p mut Spellings<'a, T>,
        guessed: &'a [u8],
        parse: fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = self.cursor.offset + guessed.len();
        let entry = self.weigh(parse)?;
        if self.cursor.previous_end == end {
            memo(self).insert(guessed, entry);
        }
        Ok(entry.value)
    }
}

/// The length up to the `>` that closes the first `<`.
pub(super) fn through_angles(text: &[u8]) -> Option<usize> {
    let mut open = 0usize;
    for at in memchr::memchr2_iter(b'<', b'>', text) {
        if text[at] == b'<' {
            open += 1;
        } else if !text[..at].ends_with(b"-") {
            open = open.checked_sub(1)?;
            if open == 0 {
                return Some(at + 1);
            }
        }
    }
    None
}

/// The length up to the first `}`.
pub(super) fn through_brace(text: &[u8]) -> Option<usize> {
    Some(memchr::memchr(b'}', text)? + 1)
}

/// The length up to the end of the line, or to the location that ends it.
pub(super) fn through_signature(text: &[u8]) -> Option<usize> {
    let line = text[..memchr::memchr(b'\n', text)?].trim_ascii_end();
    let last_open = if line.ends_with(b")") { memchr::memrchr(b'(', line) } else { None };
    Some(last_open.and_then(|open| line[..open].strip_suffix(b" loc")).unwrap_or(line).len())
}
