//! Who refers to a symbol, and renaming.

use foldhash::{HashMap, HashSet};

use super::symbols::{SYMBOL_NAME, names};
use super::{Operation, SymbolTables};
use crate::builtin::storage::AttrData;
use crate::builtin::{FlatSymbolRefAttr, StringAttr, SymbolRefAttr};
use crate::nested::{Nested, Replacer};
use crate::{AttrHandle, Attribute, Context, Diagnostic};

/// A reference to a symbol, and the op that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolUse {
    /// The op among whose attributes it is.
    pub user: Operation,
    /// The reference as it is written. The symbol may be any of its names: `@a::@b` uses both `a` and `b`.
    pub reference: SymbolRefAttr,
}

/// Finds references inside attributes, and looks into each attribute once.
#[derive(Debug, Default)]
struct References {
    known: HashMap<Attribute, Vec<SymbolRefAttr>>,
    /// What is known to hold no reference, so that other attributes that hold it need not look there.
    barren: HashSet<Nested>,
}

impl References {
    /// Those that `op` itself holds, each once.
    fn of(&mut self, ctx: &Context, op: Operation) -> Vec<SymbolRefAttr> {
        let mut references = Vec::new();
        for &attr in op.slots(ctx).iter().flatten() {
            self.add_inside(ctx, attr, &mut references);
        }
        for entry in op.discardable_attrs(ctx) {
            self.add_inside(ctx, entry.value, &mut references);
        }
        if references.len() > 1 {
            let mut seen = HashSet::default();
            references.retain(|&reference| seen.insert(reference));
        }
        references
    }

    fn add_inside(&mut self, ctx: &Context, attr: Attribute, references: &mut Vec<SymbolRefAttr>) {
        match attr.data(ctx) {
            AttrData::SymbolRef { .. } => references.push(SymbolRefAttr::wrap(attr)),
            AttrData::Integer { .. }
            | AttrData::Float { .. }
            | AttrData::String(_)
            | AttrData::DenseArray { .. }
            | AttrData::AffineMap(_) => {}
            _ => references.extend(&*self.known.entry(attr).or_insert_with(|| search(ctx, attr, &mut self.barren))),
        }
    }
}

fn search(ctx: &Context, attr: Attribute, barren: &mut HashSet<Nested>) -> Vec<SymbolRefAttr> {
    let parts: Vec<Nested> = Nested::Attribute(attr).walk_except(ctx, |part| barren.contains(&part)).collect();
    let references: Vec<_> = parts.iter().filter_map(|part| part.attribute()?.cast(ctx)).collect();
    if references.is_empty() {
        barren.extend(parts);
    }
    references
}

/// The ops that the names of `reference` lead to, one by one, as far as they exist.
fn path(ctx: &Context, tables: &mut SymbolTables, user: Operation, reference: SymbolRefAttr) -> Vec<Operation> {
    let Some(mut table) = user.nearest_symbol_table(ctx) else { return Vec::new() };
    // The attributes of a symbol table may also name what stands beside it.
    if table == user
        && tables.step(ctx, table, reference.root(ctx)).is_none()
        && let Some(outer) = user.parent_op(ctx).and_then(|parent| parent.nearest_symbol_table(ctx))
    {
        table = outer;
    }
    let mut path = Vec::new();
    for name in names(ctx, reference) {
        let Some(symbol) = tables.step(ctx, table, name) else { break };
        path.push(symbol);
        table = symbol;
    }
    path
}

/// The users of every symbol, found in one walk. It follows its own [`rename`](Self::rename), and no other edit.
#[derive(Debug)]
#[doc(alias = "SymbolUserMap")]
pub struct SymbolUsers {
    tables: SymbolTables,
    references: References,
    users: HashMap<Operation, Vec<Operation>>,
}

impl SymbolUsers {
    /// Indexes the references that `root` and the ops inside it hold.
    pub fn new(ctx: &Context, root: Operation) -> Self {
        let mut index =
            Self { tables: SymbolTables::new(), references: References::default(), users: HashMap::default() };
        for user in root.walk(ctx) {
            for reference in index.references.of(ctx, user) {
                for symbol in path(ctx, &mut index.tables, user, reference) {
                    let users = index.users.entry(symbol).or_default();
                    if users.last() != Some(&user) {
                        users.push(user);
                    }
                }
            }
        }
        index
    }

    /// The ops that refer to `symbol`, each once, in the order in which they are printed.
    pub fn of(&self, symbol: Operation) -> &[Operation] {
        self.users.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// The references to `symbol`.
    pub fn uses(&mut self, ctx: &Context, symbol: Operation) -> Vec<SymbolUse> {
        let mut uses = Vec::new();
        for &user in self.users.get(&symbol).into_iter().flatten() {
            for reference in self.references.of(ctx, user) {
                if path(ctx, &mut self.tables, user, reference).contains(&symbol) {
                    uses.push(SymbolUse { user, reference });
                }
            }
        }
        uses
    }

    /// Gives `symbol` another name, and rewrites every reference to it.
    ///
    /// # Errors
    /// If it is no symbol, the name is taken, or an attribute that holds a reference refuses the new one. Nothing has
    /// changed then.
    pub fn rename(&mut self, ctx: &mut Context, symbol: Operation, name: &str) -> Result<(), Diagnostic> {
        let old = symbol.symbol_name(ctx).ok_or_else(|| symbol.error(ctx, "is no symbol: it has no 'sym_name'"))?;
        let new = StringAttr::get(ctx, name);
        if old == new {
            return Ok(());
        }
        let table = symbol.parent_op(ctx);
        if let Some(table) = table
            && let Some(other) = self.tables.lookup_in(ctx, table, name)
        {
            let note = Diagnostic::note("it is defined here").at(ctx, other.origin(ctx));
            return Err(symbol.error(ctx, format!("cannot be renamed to '{name}', which is taken")).with_note(note));
        }

        let mut edits = Vec::new();
        for &user in self.users.get(&symbol).into_iter().flatten() {
            let renamed = |ctx: &Context, attr: Attribute| {
                let reference = attr.cast::<SymbolRefAttr>(ctx)?;
                let position = path(ctx, &mut self.tables, user, reference).iter().position(|&op| op == symbol)?;
                Some(with_name(ctx, reference, position, new).into())
            };
            edits.push(Replacer::new().attrs(renamed).attribute_edit(ctx, user)?);
        }
        for edit in edits {
            edit.apply(ctx);
        }
        if let Some(table) = table {
            let symbols = &mut self.tables.table(ctx, table).symbols;
            symbols.remove(&old);
            symbols.insert(new, symbol);
        }
        symbol.set_attr(ctx, SYMBOL_NAME, new);
        Ok(())
    }
}

/// `reference` with `name` in the place of its name number `position`.
fn with_name(ctx: &Context, reference: SymbolRefAttr, position: usize, name: StringAttr) -> SymbolRefAttr {
    let mut names: Vec<_> = names(ctx, reference).collect();
    names[position] = name;
    let nested: Vec<_> = names[1..].iter().map(|&name| FlatSymbolRefAttr::new(ctx, name)).collect();
    SymbolRefAttr::new(ctx, names[0], &nested)
}

impl Operation {
    /// The symbol references in its own attributes, at any depth, each once. Its regions are left out.
    pub fn symbol_references(self, ctx: &Context) -> Vec<SymbolRefAttr> {
        References::default().of(ctx, self)
    }

    /// The references to this symbol that `root` and the ops inside it hold. To ask about many symbols, make one
    /// [`SymbolUsers`].
    #[doc(alias = "getSymbolUses")]
    pub fn symbol_uses(self, ctx: &Context, root: Operation) -> Vec<SymbolUse> {
        SymbolUsers::new(ctx, root).uses(ctx, self)
    }

    /// Gives this symbol another name, and rewrites every reference to it in the outermost op around it. To rename many
    /// symbols, make one [`SymbolUsers`].
    ///
    /// # Errors
    /// As [`SymbolUsers::rename`].
    #[doc(alias = "replaceAllSymbolUses")]
    pub fn rename_symbol(self, ctx: &mut Context, name: &str) -> Result<(), Diagnostic> {
        let root = self.ancestors(ctx).last().unwrap_or(self);
        SymbolUsers::new(ctx, root).rename(ctx, self, name)
    }
}
