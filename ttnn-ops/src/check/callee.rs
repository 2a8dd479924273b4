//! Rules about the function that an op names.

use smallvec::SmallVec;
use ttnn_ir::builtin::{FunctionType, StringAttr};
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Operation, SymbolTables, Type, Value, bail, ensure};

use super::Checked;

pub(crate) type Types = SmallVec<[Type; 8]>;

/// A function, and the attribute that refers to it.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'c> {
    ctx: &'c Context,
    field: &'static str,
    pub(crate) name: &'c str,
    pub(crate) func: FuncOp,
}

impl<'c> Callee<'c> {
    /// The function that the attribute `field` of `user` calls `name`.
    pub(crate) fn find(
        ctx: &'c Context,
        symbols: &mut SymbolTables,
        user: Operation,
        field: &'static str,
        name: StringAttr,
    ) -> Checked<Self> {
        let name = name.value(ctx);
        let found = user.nearest_symbol_table(ctx).and_then(|table| symbols.lookup_in(ctx, table, name));
        match found.and_then(|op| op.cast(ctx)) {
            Some(func) => Ok(Self { ctx, field, name, func }),
            None => bail!("`{field}` is @{name}, expected the name of a function in this module"),
        }
    }

    pub(crate) fn ty(self) -> FunctionType {
        self.func.function_type(self.ctx)
    }

    pub(crate) fn takes(self, expected: &[Type]) -> Checked {
        self.has("argument", self.ty().inputs(self.ctx), expected)
    }

    pub(crate) fn returns(self, expected: &[Type]) -> Checked {
        self.has("result", self.ty().results(self.ctx), expected)
    }

    /// `found`, the types of its arguments or its results, are the `expected` ones.
    pub(crate) fn has(self, part: &str, found: &[Type], expected: &[Type]) -> Checked {
        let count = expected.len();
        ensure!(found.len() == count, "the number of {part}s of {self} is {}, expected {count}", found.len());
        for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
            let show = |ty: Type| ty.display(self.ctx);
            ensure!(found == expected, "{part} {index} of {self} is {}, expected {}", show(found), show(expected));
        }
        Ok(())
    }
}

impl std::fmt::Display for Callee<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` (@{})", self.field, self.name)
    }
}

pub(crate) fn types_of(ctx: &Context, values: &[Value]) -> Types {
    values.iter().map(|value| value.ty(ctx)).collect()
}
