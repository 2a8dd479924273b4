//! Files and ops.

use std::fmt;
use std::ops::{Deref, DerefMut};

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::aliases::{Alias, Survey};
use super::names::Names;
use super::printer::LONGEST_KEPT;
use super::{PrintOptions, Printer};
use crate::builtin::verbatim::{Piece, VerbatimOp};
use crate::{AttrHandle, Attribute, Context, Location, Operation, OperationName, Value};

/// How much text is gathered before it is written.
const CHUNK: usize = 1 << 16;

/// All that decides the text of an op's properties.
type PropertiesKey<'a> = (OperationName, &'a [Option<Attribute>]);

/// Prints operands, regions and successors, besides all that a [`Printer`] does. An op's hand-written syntax gets one.
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) names: Names,
    pub(super) options: PrintOptions,
    pub(super) indent: usize,
    pub(super) default_dialect: &'static str,
    /// The properties whose aliases have been found.
    surveyed: HashSet<PropertiesKey<'a>>,
    printed: HashMap<PropertiesKey<'a>, Box<str>>,
    has_met_broken_op: bool,
    /// Whether the search for aliases has shown every op to be [sound](is_sound).
    is_all_sound: bool,
    sink: &'a mut dyn FnMut(&str) -> fmt::Result,
    pub(super) outcome: fmt::Result,
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

/// Whether an op's hooks can use its accessors. One that is broken prints in the generic form.
pub(super) fn is_sound(ctx: &Context, op: Operation) -> bool {
    op.info(ctx).is_some_and(|info| crate::verify::structure(ctx, op, info).is_ok())
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(ctx: &'a Context, options: PrintOptions, sink: &'a mut dyn FnMut(&str) -> fmt::Result) -> Self {
        Self {
            printer: Printer::new(ctx),
            names: Names::default(),
            options,
            indent: 0,
            default_dialect: "builtin",
            surveyed: HashSet::default(),
            printed: HashMap::default(),
            has_met_broken_op: false,
            is_all_sound: false,
            sink,
            outcome: Ok(()),
        }
    }

    /// Prints `op`, with the names that its values have within `scope`.
    pub(super) fn file(mut self, op: Operation, scope: Operation) -> fmt::Result {
        self.names = Names::new(self.ctx, scope, self.options.generic);
        if self.options.local_scope {
            self.operation(op);
        } else {
            self.survey = Some(Survey::default());
            self.operation(op);
            self.is_all_sound = !self.has_met_broken_op;
            let aliases = self.name_aliases();
            self.alias_definitions(&aliases, false);
            self.operation(op);
            self.write("\n");
            self.alias_definitions(&aliases, true);
            self.file_metadata();
        }
        self.flush(0);
        self.outcome
    }

    fn alias_definitions(&mut self, aliases: &[Alias<'_>], deferred: bool) {
        for alias in aliases.iter().filter(|alias| alias.deferred == deferred) {
            self.alias_definition(alias.item);
            self.flush(CHUNK);
        }
    }

    #[inline]
    fn flush(&mut self, at_least: usize) {
        if self.out.len() >= at_least {
            if self.survey.is_none() && self.outcome.is_ok() {
                self.outcome = (self.sink)(&self.printer.out);
            }
            self.out.clear();
        }
    }

    /// Starts a new line at the op's indentation.
    pub fn newline(&mut self) {
        const BLANKS: &str = "                ";
        self.write("\n");
        let end = self.out.len() + 2 * self.indent;
        // Copying whole runs and cutting them back is quicker than copying a varying length.
        while self.out.len() < end {
            self.write(BLANKS);
        }
        self.out.truncate(end);
    }

    /// Prints the name of a value.
    pub fn operand(&mut self, value: impl Into<Value>) {
        self.names.print_use(&mut self.printer, value.into());
    }

    /// Prints the names of values, with commas between them.
    pub fn operands(&mut self, values: impl IntoIterator<Item = Value>) {
        self.printer.separated(values, |printer, value| self.names.print_use(printer, value));
    }

    /// Calls `print` for each item, with commas between them.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            print(self, item);
        }
    }

    /// Prints ` {a = 1}` with the properties and other attributes of `op` that are not in `elided`, if there are any.
    pub fn attr_dict(&mut self, op: Operation, elided: &[&str]) {
        self.remaining_attributes(" ", op, elided);
    }

    /// As [`attr_dict`](Self::attr_dict), but prints ` attributes {a = 1}`.
    pub fn attr_dict_with_keyword(&mut self, op: Operation, elided: &[&str]) {
        self.remaining_attributes(" attributes ", op, elided);
    }

    fn remaining_attributes(&mut self, prefix: &str, op: Operation, elided: &[&str]) {
        let mut entries = all_attributes(self.ctx, op);
        entries.retain(|(name, _)| !elided.iter().any(|elided| elided.as_bytes() == *name));
        if !entries.is_empty() {
            self.write(prefix);
            self.entries(entries.into_iter());
        }
    }

    pub(super) fn operation(&mut self, op: Operation) {
        let ctx = self.ctx;
        let surveying = self.survey.is_some();
        if let Some(verbatim) = op.cast::<VerbatimOp>(ctx)
            && is_sound(ctx, op)
        {
            return self.verbatim(verbatim);
        }
        if surveying {
            self.op_location(op.location(ctx));
        } else if let results @ [_, ..] = op.results(ctx) {
            self.names.print_results(&mut self.printer, results);
            self.write(" = ");
        }
        match op.info(ctx).and_then(|info| info.print) {
            Some(print) if !self.options.generic && self.can_use_hooks(op) => {
                let name = op.name(ctx);
                let mnemonic = name.strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
                self.write(mnemonic.filter(|mnemonic| !mnemonic.contains('.')).unwrap_or(name));
                print(op, self);
            }
            _ if surveying => self.survey_generic(op),
            _ => self.generic(op),
        }
        if !surveying {
            self.op_location(op.location(ctx));
        }
        self.flush(CHUNK);
    }

    fn can_use_hooks(&mut self, op: Operation) -> bool {
        let is_sound = self.is_all_sound || is_sound(self.ctx, op);
        self.has_met_broken_op |= !is_sound;
        is_sound
    }

    #[inline]
    fn op_location(&mut self, location: Location) {
        if !self.options.debug_info {
            return;
        }
        if self.survey.is_some() {
            self.visit_op_location(location);
        } else {
            self.write(" loc(");
            self.inner_location(location);
            self.write(")");
        }
    }

    /// MLIR looks for the aliases of a generic op in another order than it prints, and not at all in the properties of
    /// an unregistered one.
    fn survey_generic(&mut self, op: Operation) {
        let ctx = self.ctx;
        for &region in op.regions(ctx) {
            self.generic_region(region);
        }
        for value in op.operands(ctx).iter().chain(op.results(ctx)) {
            self.ty(value.ty(ctx));
        }
        let is_known = |this: &mut Self| {
            op.slots(ctx).is_empty() || !this.surveyed.insert((op.operation_name(ctx), op.slots(ctx)))
        };
        if op.discardable_dictionary(ctx).is_some() || !is_known(self) {
            for &(_, value) in &all_attributes(ctx, op) {
                self.attribute(value);
            }
        }
    }

    fn generic(&mut self, op: Operation) {
        let ctx = self.ctx;
        match op.info(ctx) {
            // The derive allows no name that would need escapes.
            Some(info) => {
                self.write("\"");
                self.write(info.name);
                self.write("\"");
            }
            None => self.string(op.name(ctx)),
        }
        self.write("(");
        self.operands(op.operands(ctx).iter().copied());
        self.write(")");
        if let successors @ [_, ..] = op.successors(ctx) {
            self.write("[");
            self.separated(successors.iter().copied(), Self::successor);
            self.write("]");
        }
        self.properties(op);
        if let regions @ [_, ..] = op.regions(ctx) {
            self.write(" (");
            self.separated(regions.iter().copied(), Self::generic_region);
            self.write(")");
        }
        if let Some(dictionary) = op.discardable_dictionary(ctx) {
            self.write(" ");
            self.attribute(dictionary);
        }
        self.write(" : ");
        let types = |values: &'a [Value]| values.iter().map(|value| value.ty(ctx));
        self.function_type(types(op.operands(ctx)), types(op.results(ctx)));
    }

    fn properties(&mut self, op: Operation) {
        let ctx = self.ctx;
        match (op.info(ctx), op.slots(ctx)) {
            (None, &[Some(attr)]) => self.angled(" ", |printer| printer.attribute(attr)),
            (Some(_), slots) if properties(ctx, op).next().is_some() => {
                let key = (op.operation_name(ctx), slots);
                let start = self.out.len();
                if let Some(text) = self.printed.get(&key) {
                    return self.printer.write(text);
                }
                self.angled(" ", |printer| printer.entries(sorted(properties(ctx, op)).into_iter()));
                if self.out.len() - start <= LONGEST_KEPT {
                    self.printed.insert(key, self.printer.out[start..].into());
                }
            }
            _ => {}
        }
    }

    fn verbatim(&mut self, op: VerbatimOp) {
        let ctx = self.ctx;
        for &stored in op.pieces(ctx) {
            match Piece::load(ctx, stored) {
                Piece::Text(text) => self.indented_text(text.value(ctx)),
                Piece::Attribute(attr) => self.attribute(attr),
                Piece::Resource(resource) => self.resource(resource),
                Piece::Type(ty) => self.ty(ty),
                Piece::Location(location) => self.op_location(location),
                Piece::InlineLocation(location) => self.argument_location(location),
            }
        }
    }

    fn indented_text(&mut self, text: &str) {
        let mut lines = text.split('\n').peekable();
        while let Some(line) = lines.next() {
            self.write(line);
            match lines.peek() {
                Some(&"") => self.write("\n"),
                Some(_) => self.newline(),
                None => {}
            }
            self.flush(CHUNK);
        }
    }
}

type Entries<'a> = SmallVec<[(&'a [u8], Attribute); 12]>;

/// The properties of a registered op that are set.
fn properties(ctx: &Context, op: Operation) -> impl Iterator<Item = (&[u8], Attribute)> {
    let names = op.info(ctx).map_or(&[][..], |info| info.attributes);
    names
        .iter()
        .zip(op.slots(ctx))
        .filter_map(move |(attribute, &slot)| Some((attribute.name.as_bytes(), attribute.generic_form(ctx, slot)?)))
}

fn all_attributes(ctx: &Context, op: Operation) -> Entries<'_> {
    sorted(
        properties(ctx, op).chain(op.discardable_attrs(ctx).iter().map(|entry| (entry.name.bytes(ctx), entry.value))),
    )
}

fn sorted<'a>(entries: impl Iterator<Item = (&'a [u8], Attribute)>) -> Entries<'a> {
    let mut entries: Entries<'a> = entries.collect();
    entries.sort_unstable_by_key(|&(name, _)| name);
    entries
}
