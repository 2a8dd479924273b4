//! Regions, blocks and their arguments.

use foldhash::HashMap;

use super::locations::Trailing;
use super::parser::{Offset, Result};
use super::recovery::Mode;
use super::{OpParser, OperandName};
use crate::builtin::DictionaryAttr;
use crate::{Block, Diagnostic, Region, Type};

/// An argument of an entry block that an op's syntax declares before the region, as a function's does.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    name: OperandName,
    /// Its type.
    pub ty: Type,
    /// The dictionary after its type, which is the op's to store.
    pub attrs: Option<DictionaryAttr>,
    location: Option<Trailing>,
}

impl Argument {
    /// The argument for a name and a type that were read apart.
    pub fn new(name: OperandName, ty: impl Into<Type>) -> Self {
        Self { name, ty: ty.into(), attrs: None, location: None }
    }
}

/// The names that belong to one region.
pub(super) struct Scope<'a> {
    /// Each block, with where it was first named.
    pub(super) blocks: HashMap<&'a str, (Block, Offset)>,
    pub(super) values_before: usize,
}

impl<'a> OpParser<'a> {
    /// `%name: type {attributes} loc(...)`, of which the last two are optional.
    pub fn argument(&mut self) -> Result<Argument> {
        let name = self.value_name()?;
        self.expect(":")?;
        Ok(Argument { name, ty: self.ty()?, attrs: self.optional_dictionary()?, location: self.trailing_location()? })
    }

    /// `%name loc(...)`, an argument whose type is not written. The location is optional.
    pub fn argument_of_type(&mut self, ty: impl Into<Type>) -> Result<Argument> {
        let name = self.value_name()?;
        let location = self.trailing_location()?;
        Ok(Argument { name, ty: ty.into(), attrs: None, location })
    }

    /// Skips `loc(...)` if it is next, for the argument of a function that has no body.
    pub fn skip_location(&mut self) -> Result<()> {
        self.trailing_location().map(drop)
    }

    /// `{ ... }`. With `arguments`, the entry block gets them and has no label of its own.
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        if self.at_foreign_module() { self.foreign_region(arguments) } else { self.region_of_ops(arguments) }
    }

    pub(super) fn region_of_ops(&mut self, arguments: &[Argument]) -> Result<Region> {
        if self.recovery.mode != Mode::Strict {
            return self.tolerant_region(arguments);
        }
        self.expect("{")?;
        let region = Region::new(self.ctx_mut());
        if arguments.is_empty() && self.eat("}") {
            return Ok(region);
        }
        self.descend()?;
        self.open_scope();
        let mut block = self.entry_block(region, arguments)?;
        while !self.eat("}") {
            match self.peek() {
                Some(b'^') => block = self.labelled_block(region)?,
                Some(_) => self.operation(block)?,
                None => return Err(self.unclosed_region()),
            }
        }
        self.close_scope()?;
        self.ascend();
        Ok(region)
    }

    pub(super) fn unclosed_region(&self) -> Diagnostic {
        self.expected("'}' to close a region")
    }

    /// A region, if one is next.
    pub fn optional_region(&mut self, arguments: &[Argument]) -> Result<Option<Region>> {
        if self.at("{") { self.region(arguments).map(Some) } else { Ok(None) }
    }

    /// `^name`. The block may be defined further down.
    pub fn successor(&mut self) -> Result<Block> {
        let start = self.position();
        let name = self.cursor.prefixed(b'^');
        let name = self.required(name, "block name")?;
        if let Some(&(block, _)) = self.blocks().get(name) {
            return Ok(block);
        }
        let block = Block::new(self.ctx_mut());
        self.blocks().insert(name, (block, start));
        Ok(block)
    }

    /// The name of a block, if one is next.
    pub fn optional_successor(&mut self) -> Result<Option<Block>> {
        if self.at("^") { self.successor().map(Some) } else { Ok(None) }
    }

    fn blocks(&mut self) -> &mut HashMap<&'a str, (Block, Offset)> {
        &mut self.scopes.last_mut().expect("the file itself is a scope").blocks
    }

    fn entry_block(&mut self, region: Region, arguments: &[Argument]) -> Result<Block> {
        if self.at("^") {
            self.check_entry_label(arguments)?;
            return self.labelled_block(region);
        }
        let block = region.add_block(self.ctx_mut());
        for argument in arguments {
            self.add_argument(block, argument)?;
        }
        Ok(block)
    }

    pub(super) fn check_entry_label(&self, arguments: &[Argument]) -> Result<()> {
        if arguments.is_empty() { Ok(()) } else { Err(self.error("invalid block name in region with named arguments")) }
    }

    /// `^name(%a: i32):`
    pub(super) fn labelled_block(&mut self, region: Region) -> Result<Block> {
        let start = self.position();
        let block = self.successor()?;
        if block.region(self.ctx()).is_some() {
            return Err(self.error_at(start, format!("redefinition of block '{}'", self.cursor.since(start.0))));
        }
        region.push_block(self.ctx_mut(), block);
        if self.at("(") {
            self.delimited("(", ")", |parser| match parser.argument()? {
                Argument { name, attrs: Some(_), .. } => {
                    Err(parser.error_at(name.position(), "a block's argument has no attributes"))
                }
                argument => parser.add_argument(block, &argument),
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    pub(super) fn add_argument(&mut self, block: Block, argument: &Argument) -> Result<()> {
        let location = self.location_of(argument.name.position());
        let value = block.add_argument(self.ctx_mut(), argument.ty, location);
        if let Some(location) = argument.location {
            self.argument_locations.push((value, location));
        }
        self.define(argument.name, value)
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.push(Scope { blocks: HashMap::default(), values_before: self.values.count() });
    }

    pub(super) fn close_scope(&mut self) -> Result<()> {
        let Some(scope) = self.scopes.pop() else { return Ok(()) };
        self.values.forget_from(scope.values_before);
        let undefined = scope.blocks.iter().filter(|(_, (block, _))| block.region(self.ctx()).is_none());
        match undefined.min_by_key(|(_, (_, position))| position) {
            Some((name, &(_, position))) => Err(self.undefined_block(name, position)),
            None => Ok(()),
        }
    }

    pub(super) fn undefined_block(&self, name: &str, position: Offset) -> Diagnostic {
        self.error_at(position, format!("reference to an undefined block '^{name}'"))
    }
}
