//! The lists of types and values that many ops have in their syntax.

use super::{OpPrinter, Printer};
use crate::builtin::{DYNAMIC, FunctionType};
use crate::{Block, Type, Value};

impl Printer<'_> {
    /// Prints what follows the arrow of a function type: one type, or any number in parentheses.
    pub fn result_types(&mut self, types: impl IntoIterator<Item = Type>) {
        let mut types = types.into_iter().peekable();
        match types.next() {
            Some(only) if types.peek().is_none() && !only.is::<FunctionType>(self.ctx) => self.ty(only),
            first => {
                self.write("(");
                self.types(first.into_iter().chain(types));
                self.write(")");
            }
        }
    }

    /// Prints ` -> type` or ` -> (type, type)`.
    #[doc(alias = "printArrowTypeList")]
    pub fn arrow_types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.write(" -> ");
        self.result_types(types);
    }

    /// As [`arrow_types`](Self::arrow_types), but prints nothing for no types.
    #[doc(alias = "printOptionalArrowTypeList")]
    pub fn optional_arrow_types(&mut self, types: impl IntoIterator<Item = Type>) {
        let mut types = types.into_iter().peekable();
        if types.peek().is_some() {
            self.arrow_types(types);
        }
    }

    /// Prints the types of `values`, with commas between them.
    pub fn types_of(&mut self, values: &[Value]) {
        let ctx = self.ctx;
        self.types(values.iter().map(|value| value.ty(ctx)));
    }
}

impl OpPrinter<'_> {
    /// Prints `^name`, or `^name(%a, %b : i32, f32)` if there are `values`.
    #[doc(alias = "printSuccessorAndUseList")]
    pub fn successor_with_arguments(&mut self, block: Block, values: &[Value]) {
        self.successor(block);
        if !values.is_empty() {
            self.write("(");
            self.operands(values.iter().copied());
            self.write(" : ");
            self.types_of(values);
            self.write(")");
        }
    }

    /// Prints `(%argument = %value, ...)`.
    pub fn assignments(&mut self, arguments: &[Value], values: &[Value]) {
        self.write("(");
        self.separated(arguments.iter().zip(values), |printer, (&argument, &value)| {
            printer.operand(argument);
            printer.write(" = ");
            printer.operand(value);
        });
        self.write(")");
    }

    /// Prints `entries` between `open` and `close`, with the next of `values` for each that is [`DYNAMIC`].
    #[doc(alias = "printDynamicIndexList")]
    pub fn dynamic_index_list(&mut self, open: &str, close: &str, values: &[Value], entries: &[i64]) {
        let mut values = values.iter();
        self.write(open);
        self.separated(entries, |printer, &entry| {
            if entry == DYNAMIC
                && let Some(&value) = values.next()
            {
                printer.operand(value);
            } else {
                printer.size(entry);
            }
        });
        self.write(close);
    }
}
