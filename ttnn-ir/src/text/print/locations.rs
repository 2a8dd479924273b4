//! Locations. They are printed without recursion, so that a call stack of any depth fits.

use smallvec::{SmallVec, smallvec};

use super::aliases::Visit;
use super::printer::{Item, Printer};
use crate::builtin::storage::{AttrData, FileRange};
use crate::{Attribute, Location};

/// What is still to do, last first.
type Steps = SmallVec<[Step; 8]>;

enum Step {
    Text(&'static str),
    /// By its alias, if it has one.
    Inner(Location),
    /// Ends the first pass's visit to a location.
    Leave(Visit),
}

impl Printer<'_> {
    /// Prints `loc(...)`, with aliases only for the locations inside.
    pub(super) fn inline_location(&mut self, location: Location) {
        self.write("loc(");
        let mut steps = Steps::new();
        self.start_location(location, &mut steps);
        self.finish_location(steps);
        self.write(")");
    }

    /// Prints what stands between the brackets of `loc(...)`.
    pub(super) fn inner_location(&mut self, location: Location) {
        self.finish_location(smallvec![Step::Inner(location)]);
    }

    fn finish_location(&mut self, mut steps: Steps) {
        while let Some(step) = steps.pop() {
            match step {
                Step::Text(text) => self.write(text),
                Step::Leave(visit) => self.leave(visit),
                Step::Inner(location) if self.is_finding_aliases() => {
                    if let Some(visit) = self.enter(Item::Attribute(location.into())) {
                        steps.push(Step::Leave(visit));
                        self.start_location(location, &mut steps);
                    }
                }
                Step::Inner(location) => {
                    if !self.attribute_alias(location) {
                        self.start_location(location, &mut steps);
                    }
                }
            }
        }
    }

    /// Prints `location` up to the first location inside it, and adds the rest to `steps`.
    fn start_location(&mut self, location: Location, steps: &mut Steps) {
        let ctx = self.ctx;
        match *Attribute::from(location).data(ctx) {
            AttrData::FileLoc(range) => self.file_range(range),
            AttrData::NameLoc { name, child } => {
                self.string(name.bytes(ctx));
                if !child.is_unknown(ctx) {
                    self.write("(");
                    steps.extend([Step::Text(")"), Step::Inner(child)]);
                }
            }
            AttrData::CallSiteLoc { callee, caller } => {
                self.write("callsite(");
                steps.extend([Step::Text(")"), Step::Inner(caller), Step::Text(" at "), Step::Inner(callee)]);
            }
            AttrData::FusedLoc { ref locations, metadata } => {
                match metadata {
                    Some(metadata) => self.angled("fused", |printer| printer.attribute(metadata)),
                    None => self.write("fused"),
                }
                self.write("[");
                steps.push(Step::Text("]"));
                for (index, &member) in locations.iter().enumerate().rev() {
                    steps.push(Step::Inner(member));
                    if index > 0 {
                        steps.push(Step::Text(", "));
                    }
                }
            }
            _ => self.write("unknown"),
        }
    }

    fn file_range(&mut self, FileRange { file, line, column, end_line, end_column, .. }: FileRange) {
        self.string(file.bytes(self.ctx));
        write!(self, ":{line}:{column}");
        if end_line != line {
            write!(self, " to {end_line}:{end_column}");
        } else if end_column != column {
            write!(self, " to :{end_column}");
        }
    }
}
