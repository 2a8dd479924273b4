//! Finding ops by their symbol names.

use foldhash::HashMap;

use super::Operation;
use crate::builtin::{ModuleOp, StringAttr, SymbolRefAttr};
use crate::op::Flags;
use crate::traits::Symbol;
use crate::{AttrHandle, Attribute, Context, Diagnostic};

pub(super) const SYMBOL_NAME: &str = "sym_name";
const VISIBILITY: &str = "sym_visibility";

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anyone, so not all uses are in the IR.
    Public,
    /// Ops in its own symbol table.
    Private,
    /// Ops in its own symbol table and in those around it.
    Nested,
}

impl Operation {
    /// Whether it defines a symbol: it has a name, and is a module or has the trait [`Symbol`].
    pub fn is_symbol(self, ctx: &Context) -> bool {
        (self.has_trait::<Symbol>(ctx) || self.is::<ModuleOp>(ctx)) && self.symbol_name(ctx).is_some()
    }

    /// Whether it is a symbol that is not public, and so may be erased once nothing refers to it.
    #[doc(alias = "canDiscardOnUseEmpty")]
    pub fn is_discardable_symbol(self, ctx: &Context) -> bool {
        self.is_symbol(ctx) && self.symbol_visibility(ctx) != "public"
    }

    /// Its `sym_name`, if it has one.
    pub fn symbol_name(self, ctx: &Context) -> Option<StringAttr> {
        self.attr(ctx, SYMBOL_NAME)?.cast(ctx)
    }

    /// Its `sym_visibility`: `public` unless it says `private` or `nested`.
    pub fn symbol_visibility(self, ctx: &Context) -> &str {
        let visibility = self.attr(ctx, VISIBILITY).and_then(|attr| attr.cast::<StringAttr>(ctx));
        visibility.map_or("public", |visibility| visibility.value(ctx))
    }

    /// Changes its `sym_visibility`.
    pub fn set_symbol_visibility(self, ctx: &mut Context, visibility: Visibility) {
        let keyword = match visibility {
            Visibility::Public => {
                self.remove_attr(ctx, VISIBILITY);
                return;
            }
            Visibility::Private => StringAttr::get(ctx, "private"),
            Visibility::Nested => StringAttr::get(ctx, "nested"),
        };
        self.set_attr(ctx, VISIBILITY, keyword);
    }

    /// The closest op that is a symbol table, this one included.
    pub fn nearest_symbol_table(self, ctx: &Context) -> Option<Operation> {
        std::iter::once(self).chain(self.ancestors(ctx)).find(|op| op.has_flag(ctx, Flags::SYMBOL_TABLE))
    }
}

/// The symbols directly inside one op.
#[derive(Debug, Default)]
pub(super) struct Table {
    pub(super) symbols: HashMap<StringAttr, Operation>,
    /// The suffix to try next, so that many symbols of one name are told apart in linear time.
    next_suffix: usize,
}

/// Looks up symbols. It indexes each table once, so add and erase symbols through it, or make a new one afterwards.
#[derive(Debug, Default)]
#[doc(alias = "SymbolTableCollection")]
pub struct SymbolTables {
    tables: HashMap<Operation, Table>,
}

impl SymbolTables {
    /// An index of no tables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The op called `name` directly inside `table`.
    pub fn lookup_in(&mut self, ctx: &Context, table: Operation, name: &str) -> Option<Operation> {
        self.table(ctx, table).symbols.get(&StringAttr::get(ctx, name)).copied()
    }

    /// The op that the symbol reference `symbol` means when `from` holds it.
    pub fn lookup(&mut self, ctx: &Context, from: Operation, symbol: impl Into<Attribute>) -> Option<Operation> {
        let symbol = symbol.into().cast::<SymbolRefAttr>(ctx)?;
        let mut found = from.nearest_symbol_table(ctx)?;
        for name in names(ctx, symbol) {
            found = self.step(ctx, found, name)?;
        }
        Some(found)
    }

    /// Moves `symbol`, which is in no block, to the end of `table`, but before any terminator. If its name is taken, it
    /// gets a suffix. Returns the name that it has then.
    ///
    /// # Errors
    /// If `symbol` has no name, or `table` has no block.
    pub fn insert(&mut self, ctx: &mut Context, table: Operation, symbol: Operation) -> Result<StringAttr, Diagnostic> {
        let wanted = symbol.symbol_name(ctx).ok_or_else(|| symbol.error(ctx, "is no symbol: it has no 'sym_name'"))?;
        let block = table.regions(ctx).first().and_then(|region| region.entry_block(ctx));
        let block = block.ok_or_else(|| table.error(ctx, "has no block to hold a symbol"))?;

        let index = self.table(ctx, table);
        let mut name = wanted;
        while index.symbols.contains_key(&name) {
            name = StringAttr::get(ctx, &format!("{}_{}", wanted.value(ctx), index.next_suffix));
            index.next_suffix += 1;
        }
        index.symbols.insert(name, symbol);
        symbol.set_attr(ctx, SYMBOL_NAME, name);
        match block.last_op(ctx) {
            Some(last) if last.has_flag(ctx, Flags::TERMINATOR) => symbol.move_before(ctx, last),
            _ => symbol.move_to_end(ctx, block),
        }
        Ok(name)
    }

    /// Erases `symbol`, whether or not anything refers to it.
    pub fn erase(&mut self, ctx: &mut Context, symbol: Operation) {
        if let Some(table) = symbol.parent_op(ctx)
            && let Some(name) = symbol.symbol_name(ctx)
        {
            self.table(ctx, table).symbols.remove(&name);
        }
        symbol.erase(ctx);
    }

    /// Learns of `op`, which has just been built, if it is a symbol of a table that has been indexed.
    pub(crate) fn note_new(&mut self, ctx: &Context, op: Operation) {
        if let Some(table) = op.parent_op(ctx).and_then(|parent| self.tables.get_mut(&parent))
            && let Some(name) = op.symbol_name(ctx)
        {
            table.symbols.insert(name, op);
        }
    }

    /// Follows one name of a reference.
    pub(super) fn step(&mut self, ctx: &Context, table: Operation, name: StringAttr) -> Option<Operation> {
        if !table.has_flag(ctx, Flags::SYMBOL_TABLE) {
            return None;
        }
        self.table(ctx, table).symbols.get(&name).copied()
    }

    pub(super) fn table(&mut self, ctx: &Context, table: Operation) -> &mut Table {
        self.tables.entry(table).or_insert_with(|| {
            let mut index = Table::default();
            for op in table.regions(ctx).iter().flat_map(|region| region.ops(ctx)) {
                if let Some(name) = op.symbol_name(ctx) {
                    index.symbols.entry(name).or_insert(op);
                }
            }
            index
        })
    }
}

/// The names of `reference`, outermost first.
pub(super) fn names(ctx: &Context, reference: SymbolRefAttr) -> impl Iterator<Item = StringAttr> {
    let nested = reference.nested(ctx).iter().map(|name| name.name(ctx));
    std::iter::once(reference.root(ctx)).chain(nested)
}
