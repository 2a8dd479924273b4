//! Gives the ops of a comparison their lines of text.

use crate::divergence::{Divergence, OpSite, Suspect};
use crate::driver::LoadedProgram;

/// How many characters of a line are kept for the terminal.
const SUSPECT_WIDTH: usize = 150;
/// A page has room for an op's attributes and types too.
const PAIRING_WIDTH: usize = 600;

impl Divergence {
    /// Adds each op's line of text, from the two programs that were compared.
    pub fn quote(&mut self, reference: &LoadedProgram, program: &LoadedProgram) {
        let theirs = Lines::of(reference);
        let ours = Lines::of(program);
        let quote = |ops: &mut Suspect, width: usize| {
            ours.quote(&mut ops.site, width);
            if let Some(site) = &mut ops.reference {
                theirs.quote(site, width);
            }
        };
        for suspect in self.suspects.iter_mut().chain(&mut self.rounding) {
            quote(suspect, SUSPECT_WIDTH);
        }
        for pairing in &mut self.pairings {
            quote(&mut pairing.ops, PAIRING_WIDTH);
        }
    }
}

/// None for bytecode.
struct Lines<'a>(Vec<&'a str>);

impl<'a> Lines<'a> {
    fn of(program: &'a LoadedProgram) -> Self {
        Self(program.text().unwrap_or_default().lines().collect())
    }

    fn quote(&self, site: &mut OpSite, width: usize) {
        let index = site.line.and_then(|line| (line as usize).checked_sub(1));
        let Some(line) = index.and_then(|index| self.0.get(index)) else { return };
        // Control characters in a file must not reach the terminal.
        let mut letters = line.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
        let shown: String = letters.by_ref().take(width).collect();
        site.text = Some(if letters.next().is_some() { shown + "..." } else { shown });
    }
}
