//! The lists of types and values that many ops have in their syntax.

use super::parser::{Offset, Parser, Result};
use super::{Argument, OpParser, OperandName};
use crate::builtin::DYNAMIC;
use crate::diagnostic::counted;
use crate::{Block, Type, Value};

/// `%argument = %value`, which gives an argument of a region its first value.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// The name that the region knows.
    pub argument: OperandName,
    /// The op's operand.
    pub value: OperandName,
}

impl Parser<'_> {
    /// `: type`
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// `: type, type`, with at least one.
    pub fn colon_types(&mut self) -> Result<Vec<Type>> {
        self.expect(":")?;
        self.types()
    }

    /// What follows the arrow of a function type: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at("(") { self.delimited("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `-> type` or `-> (type, type)`
    #[doc(alias = "parseArrowTypeList")]
    pub fn arrow_types(&mut self) -> Result<Vec<Type>> {
        self.expect("->")?;
        self.result_types()
    }

    /// The types after an arrow, or none if no arrow is next.
    #[doc(alias = "parseOptionalArrowTypeList")]
    pub fn optional_arrow_types(&mut self) -> Result<Vec<Type>> {
        if self.at("->") { self.arrow_types() } else { Ok(Vec::new()) }
    }
}

impl OpParser<'_> {
    /// [`resolve`](Self::resolve)s values that all have the type `ty`.
    pub fn resolve_each(&mut self, names: &[OperandName], ty: impl Into<Type>) -> Result<Vec<Value>> {
        let ty = ty.into();
        names.iter().map(|&name| self.resolve(name, ty)).collect()
    }

    /// `(%a, %b : i32, f32)`, if that is next: the values that a branch passes, with as many types.
    pub fn optional_typed_operands(&mut self) -> Result<(Vec<OperandName>, Vec<Type>)> {
        if !self.eat("(") || self.eat(")") {
            return Ok((Vec::new(), Vec::new()));
        }
        let names = self.separated(Self::operand)?;
        let start = self.position();
        let types = self.colon_types()?;
        if names.len() != types.len() {
            let message = format!("expected {} but had {}", counted(names.len(), "operand type"), types.len());
            return Err(self.error_at(start, message));
        }
        self.expect(")")?;
        Ok((names, types))
    }

    /// `^name` or `^name(%a, %b : i32, f32)`
    #[doc(alias = "parseSuccessorAndUseList")]
    pub fn successor_with_arguments(&mut self) -> Result<(Block, Vec<Value>)> {
        let block = self.successor()?;
        let start = self.position();
        let (names, types) = self.optional_typed_operands()?;
        Ok((block, self.resolve_all(&names, &types, start)?))
    }

    /// `(%argument = %value, ...)`. The types mostly come later, for [`resolve_assignments`](Self::resolve_assignments).
    #[doc(alias = "parseAssignmentList")]
    pub fn assignments(&mut self) -> Result<Vec<Assignment>> {
        self.delimited("(", ")", |parser| {
            let argument = parser.value_name()?;
            parser.skip_location()?;
            parser.expect("=")?;
            Ok(Assignment { argument, value: parser.operand()? })
        })
    }

    /// Gives each assignment its type, and returns the region's arguments and the op's operands. Unequal counts are
    /// an error at `position`.
    pub fn resolve_assignments(
        &mut self,
        assignments: &[Assignment],
        types: &[Type],
        position: Offset,
    ) -> Result<(Vec<Argument>, Vec<Value>)> {
        let names: Vec<_> = assignments.iter().map(|assignment| assignment.value).collect();
        let values = self.resolve_all(&names, types, position)?;
        let typed = assignments.iter().zip(types);
        Ok((typed.map(|(assignment, &ty)| Argument::new(assignment.argument, ty)).collect(), values))
    }

    /// Integers and values between `open` and `close`, such as `[0, %i, 4]`.
    ///
    /// Returns the values, and all the entries with [`DYNAMIC`] in the place of each value.
    #[doc(alias = "parseDynamicIndexList")]
    pub fn dynamic_index_list(&mut self, open: &str, close: &str) -> Result<(Vec<OperandName>, Vec<i64>)> {
        let mut names = Vec::new();
        let entries = self.delimited(open, close, |parser| {
            if let Some(name) = parser.optional_operand()? {
                names.push(name);
                return Ok(DYNAMIC);
            }
            let start = parser.position();
            match parser.optional_integer()? {
                Some(DYNAMIC) => Err(parser.error_at(start, "this integer is reserved: it marks the place of a value")),
                Some(entry) => Ok(entry),
                None => Err(parser.expected("SSA value or integer")),
            }
        })?;
        Ok((names, entries))
    }
}
