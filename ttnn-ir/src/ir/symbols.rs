//! Finding ops by their symbol names.

use foldhash::HashMap;

use super::Operation;
use crate::builtin::{StringAttr, SymbolRefAttr};
use crate::op::Flags;
use crate::{AttrHandle, Attribute, Context};

impl Operation {
    /// Its `sym_name`, if it has one.
    pub fn symbol_name(self, ctx: &Context) -> Option<StringAttr> {
        self.attr(ctx, "sym_name")?.cast(ctx)
    }

    /// Its `sym_visibility`: `public` unless it says `private` or `nested`.
    pub fn symbol_visibility(self, ctx: &Context) -> &str {
        self.attr(ctx, "sym_visibility")
            .and_then(|attr| attr.cast::<StringAttr>(ctx))
            .map_or("public", |v| v.value(ctx))
    }

    /// The closest op that is a symbol table, this one included.
    pub fn nearest_symbol_table(self, ctx: &Context) -> Option<Operation> {
        std::iter::once(self).chain(self.ancestors(ctx)).find(|op| op.has_flag(ctx, Flags::SYMBOL_TABLE))
    }
}

/// Looks up symbols. It indexes each table once, so make a new one after symbols are added, renamed or erased.
#[derive(Debug, Default)]
pub struct SymbolTables {
    tables: HashMap<Operation, HashMap<StringAttr, Operation>>,
}

impl SymbolTables {
    /// An index of no tables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The op called `name` directly inside `table`.
    pub fn lookup_in(&mut self, ctx: &Context, table: Operation, name: &str) -> Option<Operation> {
        self.find(ctx, table, StringAttr::get(ctx, name))
    }

    /// The op that the symbol reference `symbol` means when `from` holds it.
    pub fn lookup(&mut self, ctx: &Context, from: Operation, symbol: impl Into<Attribute>) -> Option<Operation> {
        let symbol = symbol.into().cast::<SymbolRefAttr>(ctx)?;
        let root = self.find(ctx, from.nearest_symbol_table(ctx)?, symbol.root(ctx))?;
        symbol.nested(ctx).iter().try_fold(root, |table, &name| {
            table
                .has_flag(ctx, Flags::SYMBOL_TABLE)
                .then(|| self.find(ctx, table, SymbolRefAttr::from(name).root(ctx)))?
        })
    }

    fn find(&mut self, ctx: &Context, table: Operation, name: StringAttr) -> Option<Operation> {
        let index = self.tables.entry(table).or_insert_with(|| {
            let mut index = HashMap::default();
            for op in table.regions(ctx).iter().flat_map(|region| region.ops(ctx)) {
                if let Some(name) = op.symbol_name(ctx) {
                    index.entry(name).or_insert(op);
                }
            }
            index
        });
        index.get(&name).copied()
    }
}
