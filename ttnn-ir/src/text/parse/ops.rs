//! Files and ops.

use std::ops::{Deref, DerefMut};

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Parsed;
use super::locations::Trailing;
use super::parser::{Access, Offset, Parser, Result};
use super::recovery::{Mode, Recovery};
use super::regions::Scope;
use super::values::{OperandName, Values};
use super::verbatim::PendingVerbatim;
use crate::builtin::{NamedAttribute, StringAttr};
use crate::diagnostic::{counted, suggestion};
use crate::op::Flags;
use crate::text::cursor::string_len;
use crate::{
    AttrHandle, Attribute, Block, Context, Diagnostic, ErrorKind, Location, OpInfo, Operation, OperationName,
    OperationState, Region, Value,
};

/// Reads operands, regions and successors, besides all that a [`Parser`] does. An op's hand-written syntax gets one.
pub struct OpParser<'a> {
    pub(super) parser: Parser<'a>,
    pub(super) file: StringAttr,
    pub(super) values: Values<'a>,
    /// One for each region that is open.
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) enclosing: Enclosing,
    /// By spelling, which for a generic op has its quotes. One without a prefix has the default dialect that it got.
    names: HashMap<&'a str, (Option<&'static str>, OperationName)>,
    /// What a dictionary of properties comes to for an op.
    pub(super) slots: HashMap<(OperationName, Attribute), Box<[Option<Attribute>]>>,
    /// Kept so that their buffers serve the next op.
    spare_states: Vec<OperationState>,
    pub(super) op_locations: Vec<(Operation, Trailing)>,
    pub(super) argument_locations: Vec<(Value, Trailing)>,
    pub(super) verbatim: Vec<PendingVerbatim<'a>>,
    pub(super) dropped: HashSet<(OperationName, StringAttr)>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) keep_unknown: bool,
    pub(super) recovery: Recovery,
}

/// What the ops around the one being read mean for it.
#[derive(Clone, Copy)]
pub(super) struct Enclosing {
    pub(super) default_dialect: &'static str,
    /// The op whose syntax is being read.
    pub(super) op: Option<&'static OpInfo>,
    /// Whether an op further out has a foreign body.
    pub(super) foreign: bool,
}

impl Enclosing {
    /// What holds while an op is read that stands here.
    #[inline]
    pub(super) fn inside(self, op: Option<&'static OpInfo>) -> Self {
        let foreign = self.foreign || self.op.is_some_and(|op| op.flags.has(Flags::FOREIGN_BODY));
        Self { op, foreign, ..self }
    }
}

/// The names before the `=` of an op, each with the number of results that it stands for.
type ResultNames = SmallVec<[(OperandName, u32); 1]>;

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for OpParser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'a> OpParser<'a> {
    pub(super) fn new(parser: Parser<'a>, keep_unknown: bool) -> Self {
        Self {
            file: StringAttr::get(parser.ctx(), parser.file),
            values: Values::new(parser.cursor.source.len()),
            parser,
            scopes: Vec::new(),
            enclosing: Enclosing { default_dialect: "builtin", op: None, foreign: false },
            names: HashMap::default(),
            slots: HashMap::default(),
            spare_states: Vec::new(),
            op_locations: Vec::new(),
            argument_locations: Vec::new(),
            verbatim: Vec::new(),
            dropped: HashSet::default(),
            warnings: Vec::new(),
            keep_unknown,
            recovery: Recovery::default(),
        }
    }

    /// The context, to make regions and blocks in.
    #[inline]
    pub fn ctx_mut(&mut self) -> &mut Context {
        match &mut self.parser.access {
            Access::Exclusive(ctx) => ctx,
            Access::Shared(_) => unreachable!("ops are read with exclusive access"),
        }
    }

    /// One or more of `item`, with commas between them.
    pub fn separated<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        super::parser::separated(self, |parser| parser, item)
    }

    /// Any number of `item` between `open` and `close`, with commas between them.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        super::parser::delimited(self, |parser| parser, open, close, item)
    }

    /// The entries of `{a = 1, b}`, if that is next.
    pub fn attr_dict(&mut self) -> Result<Vec<NamedAttribute>> {
        let dictionary = self.optional_dictionary()?;
        Ok(dictionary.map_or_else(Vec::new, |dictionary| dictionary.value(self.ctx()).to_vec()))
    }

    /// The entries of `attributes {a = 1, b}`, if that is next.
    pub fn attr_dict_with_keyword(&mut self) -> Result<Vec<NamedAttribute>> {
        if !self.eat("attributes") {
            return Ok(Vec::new());
        }
        if !self.at("{") {
            return Err(self.expected("'{'"));
        }
        self.attr_dict()
    }

    pub(super) fn location_of(&mut self, position: Offset) -> Location {
        let (line, column) = self.parser.lines.locate(self.parser.cursor.source, position.0);
        Location::file_line_column(self.ctx(), self.file, line, column)
    }

    pub(super) fn file(mut self) -> Result<Parsed> {
        let region = Region::new(self.ctx_mut());
        let block = region.add_block(self.ctx_mut());
        self.open_scope();
        while let Some(first) = self.peek() {
            self.top_level_item(first, block)?;
        }
        self.check_values_defined()?;
        self.close_scope()?;
        self.resolve_locations()?;
        self.fill_verbatim()?;

        let file = self.file;
        let module = region.into_module(self.ctx_mut(), file);
        Ok(Parsed { module, warnings: self.warnings })
    }

    /// Reads an alias, the metadata or an op, which begins with the byte `first`.
    pub(super) fn top_level_item(&mut self, first: u8, block: Block) -> Result<()> {
        match first {
            b'#' | b'!' => self.alias_definition(first.into()),
            _ if self.at("{-#") => self.file_metadata(),
            _ => self.operation(block),
        }
    }

    pub(super) fn resolve_locations(&mut self) -> Result<()> {
        for (argument, location) in std::mem::take(&mut self.argument_locations) {
            let location = self.resolve_location(location).or_else(|error| self.tolerate_location(location, error))?;
            let ctx = self.ctx_mut();
            if let Some(block) = argument.block(ctx) {
                block.set_argument_location(ctx, argument.index(ctx), location);
            }
        }
        for (op, location) in std::mem::take(&mut self.op_locations) {
            let location = self.resolve_location(location).or_else(|error| self.tolerate_location(location, error))?;
            let ctx = self.ctx_mut();
            op.set_origin(ctx, op.location(ctx));
            op.set_location(ctx, location);
        }
        Ok(())
    }

    /// Reads one op, and puts it at the end of `block`.
    pub(super) fn operation(&mut self, block: Block) -> Result<()> {
        let results = self.result_names()?;
        let start = self.position();
        let generic = self.at("\"");
        let outer = self.enclosing;
        let mut state = self.start_operation()?;
        let info = state.name.info(self.ctx());
        self.enclosing = outer.inside(info);
        let parsed = if generic { self.generic_form(&mut state) } else { self.custom_form(start, &mut state) };
        parsed.map_err(|error| self.place(start, error))?;
        self.enclosing = outer;

        let op = state.create(self.ctx_mut());
        self.spare_states.push(state);
        op.move_to_end(self.ctx_mut(), block);
        if let Some(location) = self.trailing_location()? {
            self.op_locations.push((op, location));
        }
        self.name_results(op, &results)
    }

    fn result_names(&mut self) -> Result<ResultNames> {
        let mut names = ResultNames::new();
        if !self.at("%") {
            return Ok(names);
        }
        loop {
            let name = self.value_name()?;
            let count = if self.eat(":") { self.integer()? } else { 1 };
            if count == 0 {
                return Err(self.error_at(name.position(), "expected named operation to have at least 1 result"));
            }
            names.push((name, count));
            if !self.eat(",") {
                self.expect("=")?;
                return Ok(names);
            }
        }
    }

    fn name_results(&mut self, op: Operation, names: &ResultNames) -> Result<()> {
        let Some((first, _)) = names.first() else { return Ok(()) };
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        let results = op.results(self.ctx()).len();
        if named != results as u64 {
            let message = format!("operation defines {} but was provided {named} to bind", counted(results, "result"));
            return Err(self.error_at(first.position(), message));
        }
        let members = names.iter().flat_map(|&(name, count)| (0..count).map(move |member| name.member(member)));
        for (index, name) in members.enumerate() {
            self.define(name, op.results(self.ctx())[index])?;
        }
        Ok(())
    }

    /// Reads the op's name, and returns an empty state for it.
    fn start_operation(&mut self) -> Result<OperationState> {
        let location = self.location_of(self.position());
        let name = self.operation_name()?;
        let mut state = self.spare_states.pop().unwrap_or_else(|| OperationState::new(name, location));
        state.reset(name, location);
        Ok(state)
    }

    fn operation_name(&mut self) -> Result<OperationName> {
        let start = self.position();
        let generic = self.at("\"");
        let len = if generic { string_len(self.cursor.rest()) } else { self.peek_keyword().map(str::len) };
        let len = len.ok_or_else(|| self.no_operation_name())?;
        let spelling = &self.cursor.source[start.0..][..len];
        let default_dialect = self.enclosing.default_dialect;
        if let Some(&(read_with, name)) = self.names.get(spelling)
            && read_with.is_none_or(|dialect| dialect == default_dialect)
        {
            self.cursor.skip(len);
            return Ok(name);
        }
        let mut text = self.keyword_or_string()?;
        let is_short = !generic && !text.contains('.');
        if is_short && !default_dialect.is_empty() {
            text = format!("{default_dialect}.{text}").into();
        }
        let name = OperationName::get(self.ctx(), &text);
        if name.info(self.ctx()).is_none() {
            self.check_unregistered(start, name, generic)?;
        }
        self.names.insert(spelling, (is_short.then_some(default_dialect), name));
        Ok(name)
    }

    #[cold]
    fn no_operation_name(&self) -> Diagnostic {
        let error = self.expected("operation name in quotes, or the name of an op with its own syntax");
        // MLIR blames the end of the line before, which lacks nothing unless it ends in the `=` of results.
        if self.recovery.mode == Mode::Strict || self.cursor.since(0).ends_with('=') {
            return error;
        }
        self.place(self.position(), error.unplaced())
    }

    fn check_unregistered(&mut self, start: Offset, name: OperationName, generic: bool) -> Result<()> {
        let ctx = self.parser.ctx();
        let text = name.as_str(ctx);
        let dialect = name.dialect(ctx);
        let near = || suggestion(text, ctx.registry.ops.keys().copied());
        let message = if text.is_empty() || text.contains('\0') {
            "an operation name cannot be empty or hold a null character".to_owned()
        } else if !generic && ctx.has_dialect(dialect) {
            format!("custom op '{}' is unknown{}", self.cursor.since(start.0), near())
        } else if !generic {
            format!(
                "custom op '{text}' is unknown: the dialect '{dialect}' is not registered, so only its generic form can be read"
            )
        } else if ctx.allows_unknown_ops(dialect) && !self.keep_unknown {
            self.warnings.push(self.parser.place(start, ctx.unknown_op_note(text)));
            return Ok(());
        } else if ctx.has_dialect(dialect) && !self.keep_unknown {
            format!("unregistered operation '{text}' found in dialect '{dialect}'{}", near())
        } else if ctx.has_dialect(dialect) || ctx.allows_unregistered_dialects() {
            return Ok(());
        } else {
            return Err(self.unregistered_dialect(start, text, dialect));
        };
        let kind = if ctx.has_dialect(dialect) {
            ErrorKind::Undefined(text.to_owned())
        } else {
            ErrorKind::UnregisteredDialect(dialect.to_owned())
        };
        Err(self.error_at(start, message).with_kind(kind))
    }

    fn custom_form(&mut self, start: Offset, state: &mut OperationState) -> Result<()> {
        let Some((info, parse)) = self.enclosing.op.and_then(|info| Some((info, info.parse?))) else {
            let name = state.name.as_str(self.ctx());
            return Err(
                self.error_at(start, format!("'{name}' has no custom assembly form; write it as \"{name}\"(...)"))
            );
        };
        self.enclosing.default_dialect = info.default_dialect;
        parse(self, state)
    }
}
