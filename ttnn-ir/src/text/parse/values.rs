//! The names of values, which may be used before they are defined.

use foldhash::HashMap;

use super::OpParser;
use super::parser::{Offset, Parser, Result};
use super::record::Definition;
use crate::builtin::NoneType;
use crate::diagnostic::counted;
use crate::text::tokens::Token;
use crate::{Diagnostic, Type, Value};

/// `%name` or `%name#1`, before its type is known. [`OpParser::resolve`] gives the value.
#[derive(Clone, Copy, Debug)]
pub struct OperandName {
    start: usize,
    len: u32,
    member: u32,
}

impl OperandName {
    /// Where it stands.
    pub fn position(self) -> Offset {
        Offset(self.start)
    }

    pub(super) fn member(self, member: u32) -> Self {
        Self { member, ..self }
    }
}

type Key<'a> = (&'a str, u32);

/// A value, with where it was defined or first used.
type Known = (Value, Offset);

/// The names in scope.
#[derive(Default)]
struct Defined<'a> {
    /// `%0`, `%1` and so on, which are nearly all the names in a large file.
    numbered: Vec<Option<Known>>,
    others: HashMap<Key<'a>, Known>,
    /// Higher numbers go among the others, so that `numbered` cannot outgrow the file.
    limit: usize,
}

impl<'a> Defined<'a> {
    #[inline]
    fn number(&self, (name, member): Key<'_>) -> Option<usize> {
        let digits = &name.as_bytes()[1..];
        if member != 0 || digits.len() > 9 || matches!(digits, [b'0', _, ..]) {
            return None;
        }
        let add = |number: usize, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + usize::from(digit - b'0'));
        digits.iter().try_fold(0, add).filter(|&number| number < self.limit)
    }

    #[inline]
    fn get(&self, key: Key<'a>) -> Option<Known> {
        match self.number(key) {
            Some(number) => *self.numbered.get(number)?,
            None => self.others.get(&key).copied(),
        }
    }

    fn insert(&mut self, key: Key<'a>, known: Known) -> Option<Known> {
        let Some(number) = self.number(key) else { return self.others.insert(key, known) };
        if number >= self.numbered.len() {
            self.numbered.resize(number + 1, None);
        }
        self.numbered[number].replace(known)
    }

    fn remove(&mut self, key: Key<'a>) {
        match self.number(key) {
            Some(number) => self.numbered[number] = None,
            None => drop(self.others.remove(&key)),
        }
    }
}

pub(super) struct Values<'a> {
    defined: Defined<'a>,
    /// The keys of `defined` in order, so that the end of a region can forget its own.
    order: Vec<Key<'a>>,
    /// Placeholders.
    awaited: HashMap<Key<'a>, Known>,
}

impl Values<'_> {
    pub(super) fn new(source_len: usize) -> Self {
        let defined = Defined { limit: source_len / 16, ..Defined::default() };
        Self { defined, order: Vec::new(), awaited: HashMap::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.order.len()
    }

    pub(super) fn forget_from(&mut self, count: usize) {
        for key in self.order.drain(count..) {
            self.defined.remove(key);
        }
    }

    /// The names that were defined since there were `count`.
    pub(super) fn definitions_from(&self, count: usize) -> impl Iterator<Item = Definition> {
        let known = self.order[count..].iter().filter_map(|&key| self.defined.get(key));
        known.map(|(value, position)| Definition { start: position.0, value })
    }

    /// Stops waiting for the values that were first used at `start` or later.
    pub(super) fn forget_uses_from(&mut self, start: Offset) {
        self.awaited.retain(|_, (_, first_use)| *first_use < start);
    }
}

impl<'a> Parser<'a> {
    /// `%name`, without a result number.
    pub(super) fn value_name(&mut self) -> Result<OperandName> {
        let start = self.cursor.offset;
        let name = self.cursor.prefixed(b'%');
        let len = self.required(name.and_then(|name| u32::try_from(name.len() + 1).ok()), "SSA operand")?;
        Ok(OperandName { start, len, member: 0 })
    }

    /// `%name` or `%name#1`
    #[inline]
    pub(super) fn value_use(&mut self) -> Result<OperandName> {
        let name = self.value_name()?;
        let start = self.position();
        let Some(number) = self.cursor.prefixed(b'#') else { return Ok(name) };
        let member = number.parse().map_err(|_| self.error_at(start, "invalid SSA value result number"))?;
        Ok(name.member(member))
    }

    pub(super) fn key(&self, name: OperandName) -> Key<'a> {
        (&self.cursor.source[name.start..][..name.len as usize], name.member)
    }
}

impl OpParser<'_> {
    /// The use of a value.
    pub fn operand(&mut self) -> Result<OperandName> {
        self.value_use()
    }

    /// The use of a value, if one is next.
    pub fn optional_operand(&mut self) -> Result<Option<OperandName>> {
        if self.at("%") { self.operand().map(Some) } else { Ok(None) }
    }

    /// Any number of uses, with commas between them.
    pub fn operands(&mut self) -> Result<Vec<OperandName>> {
        if self.at("%") { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// The value called `name`, which must have the type `ty`. It may be defined further down.
    pub fn resolve(&mut self, name: OperandName, ty: impl Into<Type>) -> Result<Value> {
        let key = self.key(name);
        let ty = ty.into();
        if let Some((value, earlier)) = self.values.defined.get(key).or_else(|| self.values.awaited.get(&key).copied())
        {
            if value.ty(self.ctx()) == ty {
                return Ok(value);
            }
            return self.misused(value, ty, |parser| parser.different_types(name, ty, value, earlier));
        }
        if let Some((first, _)) = self.values.defined.get((key.0, 0)) {
            let message = || format!("reference to invalid result number {} of '{}'", key.1, key.0);
            return self.misused(first, ty, |parser| parser.error_at(name.position(), message()));
        }
        let placeholder = Value::placeholder(self.ctx_mut(), ty);
        self.values.awaited.insert(key, (placeholder, name.position()));
        Ok(placeholder)
    }

    /// [`resolve`](Self::resolve)s each name with its type. Unequal counts are an error at `position`.
    pub fn resolve_all(&mut self, names: &[OperandName], types: &[Type], position: Offset) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(names.len());
        self.resolve_into(names, types, position, &mut values)?;
        Ok(values)
    }

    pub(super) fn resolve_into(
        &mut self,
        names: &[OperandName],
        types: &[Type],
        position: Offset,
        values: &mut Vec<Value>,
    ) -> Result<()> {
        if names.len() != types.len() {
            let message = format!("expected {} but had {}", counted(names.len(), "operand type"), types.len());
            return Err(self.error_at(position, message));
        }
        for (&name, &ty) in names.iter().zip(types) {
            values.push(self.resolve(name, ty)?);
        }
        Ok(())
    }

    pub(super) fn define(&mut self, name: OperandName, value: Value) -> Result<()> {
        let key = self.key(name);
        if let Some((first, earlier)) = self.values.defined.insert(key, (value, name.position())) {
            self.values.defined.insert(key, (first, earlier));
            // A later use may mean either.
            self.recovery.untyped.insert(first);
            let error = self.error_at(name.position(), format!("redefinition of SSA value '{}'", key.0));
            return Err(error.with_note(self.place(earlier, Diagnostic::note("previously defined here"))));
        }
        self.values.order.push(key);
        if !self.values.awaited.is_empty()
            && let Some((placeholder, earlier)) = self.values.awaited.remove(&key)
        {
            let ty = value.ty(self.ctx());
            if placeholder.ty(self.ctx()) != ty {
                return self.tolerate(self.different_types(name, ty, placeholder, earlier));
            }
            placeholder.replace_all_uses_with(self.ctx_mut(), value);
        }
        Ok(())
    }

    /// Fails for a use of `value` as a `ty`. Where reading goes on, it gives a stand-in, and says so only once.
    #[cold]
    fn misused(&mut self, value: Value, ty: Type, error: impl FnOnce(&Self) -> Diagnostic) -> Result<Value> {
        if !self.recovery.is_known_misuse(value, ty) {
            self.tolerate(error(self))?;
        }
        Ok(Value::placeholder(self.ctx_mut(), ty))
    }

    #[cold]
    fn different_types(&self, name: OperandName, ty: Type, value: Value, earlier: Offset) -> Diagnostic {
        let ctx = self.ctx();
        let text = self.key(name).0;
        let ty = ty.display(ctx);
        let before = value.ty(ctx).display(ctx);
        let message = format!("use of value '{text}' expects different type than prior uses: '{ty}' vs '{before}'");
        self.error_at(name.position(), message).with_note(self.place(earlier, Diagnostic::note("prior use here")))
    }

    pub(super) fn check_values_defined(&self) -> Result<()> {
        match self.values.awaited.iter().min_by_key(|(_, (_, position))| position) {
            Some(((name, _), &(_, position))) => Err(self.undeclared(name, position)),
            None => Ok(()),
        }
    }

    fn undeclared(&self, name: &str, position: Offset) -> Diagnostic {
        self.error_at(position, format!("use of undeclared SSA value name '{name}'"))
    }
}

/// What reading needs of names to go on after an error.
impl<'a> OpParser<'a> {
    /// Defines a name whose definition could not be read, unless it is defined. A use may give it any type.
    pub(super) fn define_untyped(&mut self, name: Token<'a>) {
        let key = (name.text, 0);
        if self.values.defined.get(key).is_some() {
            return;
        }
        let ty = NoneType::new(self.ctx()).into();
        let value = Value::placeholder(self.ctx_mut(), ty);
        self.recovery.untyped.insert(value);
        self.values.defined.insert(key, (value, Offset(name.start)));
        self.values.order.push(key);
        self.values.awaited.remove(&key);
        let mut member = 1;
        while self.values.awaited.remove(&(name.text, member)).is_some() {
            member += 1;
        }
    }

    /// Reports each value that was first used at `start` or later and is still not defined, unless an error before it
    /// may have cost it its name.
    pub(super) fn report_undeclared_from(&mut self, start: Offset) -> Result<()> {
        let lost = self.recovery.first_lost_name.take_if(|lost| *lost >= start);
        if self.values.awaited.is_empty() {
            return Ok(());
        }
        let late = self.values.awaited.extract_if(|_, (_, first_use)| *first_use >= start);
        let mut uses: Vec<_> = late.map(|((name, _), (_, position))| (position, name)).collect();
        uses.sort_unstable();
        for (position, name) in uses {
            if self.recovery.is_muted || lost.is_some_and(|lost| lost < position) {
                break;
            }
            self.tolerate(self.undeclared(name, position))?;
        }
        Ok(())
    }
}
