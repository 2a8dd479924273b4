//! Reads a pickle as inert data. A call in it is recorded and never made, so no file can run code.

use std::collections::HashMap;

use crate::error::{Error, ErrorKind, Result, bail, ensure};

/// An index into [`Pickle::objects`]. Objects may be shared, and may hold themselves.
pub(super) type Id = usize;

pub(super) enum Object {
    Integer(i64),
    Text(String),
    /// A tuple or a list.
    Sequence(Vec<Id>),
    /// Keys and values in turn.
    Dictionary(Vec<Id>),
    /// A class or a function, as `module.name`.
    Global(String),
    Call {
        callee: Id,
        arguments: Id,
    },
    /// Something that is stored outside the pickle.
    Persistent(Id),
    /// A value that says nothing about a tensor.
    Other,
}

pub(super) struct Pickle {
    pub objects: Vec<Object>,
    pub root: Id,
}

struct Machine<'a> {
    rest: &'a [u8],
    objects: Vec<Object>,
    stack: Vec<Id>,
    /// The heights of the stack at each open mark.
    marks: Vec<usize>,
    memo: HashMap<usize, Id>,
}

fn malformed() -> Error {
    Error::of(ErrorKind::Input, "its pickle is damaged or cut short")
}

impl Pickle {
    /// Takes what protocols 2 to 5 write for plain data.
    pub(super) fn read(bytes: &[u8]) -> Result<Self> {
        const STOP: u8 = b'.';
        let mut machine =
            Machine { rest: bytes, objects: Vec::new(), stack: Vec::new(), marks: Vec::new(), memo: HashMap::new() };
        loop {
            match machine.take(1)?[0] {
                STOP => return Ok(Self { root: machine.pop()?, objects: machine.objects }),
                opcode => machine.execute(opcode)?,
            }
        }
    }
}

impl<'a> Machine<'a> {
    /// The opcodes are named as in Python's `pickletools`.
    fn execute(&mut self, opcode: u8) -> Result<()> {
        match opcode {
            // PROTO, FRAME
            0x80 => _ = self.take(1)?,
            0x95 => _ = self.take(8)?,
            // MARK
            b'(' => self.marks.push(self.stack.len()),
            // BINPUT, LONG_BINPUT, MEMOIZE
            b'q' | b'r' | 0x94 => {
                let key = match opcode {
                    b'q' => self.unsigned(1)?,
                    b'r' => self.unsigned(4)?,
                    _ => self.memo.len(),
                };
                self.memo.insert(key, self.top()?);
            }
            // BINGET, LONG_BINGET
            b'h' | b'j' => {
                let key = self.unsigned(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key).ok_or_else(malformed)?);
            }
            // APPEND, SETITEM
            b'a' | b's' => {
                let items = self.pop_many(if opcode == b'a' { 1 } else { 2 })?;
                self.extend_top(items)?;
            }
            // APPENDS, SETITEMS, ADDITEMS
            b'e' | b'u' | 0x90 => {
                let items = self.pop_to_mark()?;
                self.extend_top(items)?;
            }
            // BUILD: the attributes of an object, such as the `_metadata` of a state dict, hold no weights.
            b'b' => _ = self.pop()?,
            _ => {
                let object = self.make(opcode)?;
                self.stack.push(self.objects.len());
                self.objects.push(object);
            }
        }
        Ok(())
    }

    fn make(&mut self, opcode: u8) -> Result<Object> {
        Ok(match opcode {
            // NONE, NEWTRUE, NEWFALSE, EMPTY_SET
            b'N' | 0x88 | 0x89 | 0x8f => Object::Other,
            // BINFLOAT
            b'G' => {
                self.take(8)?;
                Object::Other
            }
            // SHORT_BINBYTES, BINBYTES
            b'C' | b'B' => {
                self.counted(if opcode == b'C' { 1 } else { 4 })?;
                Object::Other
            }
            // BININT1, BININT2, BININT, LONG1
            b'K' => Object::Integer(self.unsigned(1)? as i64),
            b'M' => Object::Integer(self.unsigned(2)? as i64),
            b'J' => signed(self.take(4)?),
            0x8a => signed(self.counted(1)?),
            // SHORT_BINUNICODE, SHORT_BINSTRING, BINUNICODE, BINSTRING
            0x8c | b'U' => Object::Text(String::from_utf8_lossy(self.counted(1)?).into_owned()),
            b'X' | b'T' => Object::Text(String::from_utf8_lossy(self.counted(4)?).into_owned()),
            // EMPTY_DICT, EMPTY_TUPLE, EMPTY_LIST, TUPLE, FROZENSET, TUPLE1 to TUPLE3
            b'}' => Object::Dictionary(Vec::new()),
            b')' | b']' => Object::Sequence(Vec::new()),
            b't' | 0x91 => Object::Sequence(self.pop_to_mark()?),
            0x85..=0x87 => Object::Sequence(self.pop_many(usize::from(opcode - 0x84))?),
            // GLOBAL, STACK_GLOBAL
            b'c' => Object::Global(format!("{}.{}", self.line()?, self.line()?)),
            0x93 => {
                let parts = self.pop_many(2)?;
                match (&self.objects[parts[0]], &self.objects[parts[1]]) {
                    (Object::Text(module), Object::Text(name)) if module.len() + name.len() < 1000 => {
                        Object::Global(format!("{module}.{name}"))
                    }
                    _ => return Err(malformed()),
                }
            }
            // REDUCE, NEWOBJ
            b'R' | 0x81 => {
                let arguments = self.pop()?;
                let callee = self.pop()?;
                match &self.objects[callee] {
                    Object::Global(name) if name == "collections.OrderedDict" => Object::Dictionary(Vec::new()),
                    _ => Object::Call { callee, arguments },
                }
            }
            // BINPERSID
            b'Q' => Object::Persistent(self.pop()?),
            _ => bail!(Input: "its pickle has the opcode {opcode:#04x}, which no state dict needs"),
        })
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(malformed)
    }

    fn unsigned(&mut self, width: usize) -> Result<usize> {
        Ok(self.take(width)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    /// Bytes that follow their count, which takes `width` bytes.
    fn counted(&mut self, width: usize) -> Result<&'a [u8]> {
        let count = self.unsigned(width)?;
        self.take(count)
    }

    fn line(&mut self) -> Result<String> {
        let end = self.rest.iter().position(|&byte| byte == b'\n').ok_or_else(malformed)?;
        Ok(String::from_utf8_lossy(&self.take(end + 1)?[..end]).into_owned())
    }

    fn top(&self) -> Result<Id> {
        self.stack.last().copied().ok_or_else(malformed)
    }

    fn pop(&mut self) -> Result<Id> {
        self.stack.pop().ok_or_else(malformed)
    }

    fn pop_many(&mut self, count: usize) -> Result<Vec<Id>> {
        let height = self.stack.len().checked_sub(count).ok_or_else(malformed)?;
        Ok(self.stack.split_off(height))
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Id>> {
        let height = self.marks.pop().ok_or_else(malformed)?;
        ensure!(height <= self.stack.len(), Input: "{}", malformed());
        Ok(self.stack.split_off(height))
    }

    fn extend_top(&mut self, items: Vec<Id>) -> Result<()> {
        let top = self.top()?;
        if let Object::Sequence(held) | Object::Dictionary(held) = &mut self.objects[top] {
            held.extend(items);
        }
        Ok(())
    }
}

/// A little-endian integer in two's complement.
fn signed(bytes: &[u8]) -> Object {
    if bytes.len() > size_of::<i64>() {
        return Object::Other;
    }
    let sign = if bytes.last().is_some_and(|&top| top >= 0x80) { -1 } else { 0 };
    Object::Integer(bytes.iter().rev().fold(sign, |value, &byte| value << 8 | i64::from(byte)))
}
