//! What an export covers, in an order where nothing comes before what it uses.

use crate::def::{AttrSyntax, EnumInfo, ParameterInfo, ParameterKind};
use crate::diagnostic::suggestion;
use crate::{Context, DefInfo, Diagnostic, DialectInfo, OpInfo, ensure};

pub(super) struct Outline<'c> {
    pub(super) ctx: &'c Context,
    pub(super) dialects: Vec<Section>,
}

/// A dialect, with its revisions applied. Its lists are sorted by name.
pub(super) struct Section {
    pub(super) info: &'static DialectInfo,
    /// Whether it is here only because another depends on it.
    pub(super) is_dependency: bool,
    pub(super) depends: Vec<&'static str>,
    pub(super) ops: Vec<&'static OpInfo>,
    pub(super) attrs: Vec<&'static DefInfo>,
    pub(super) types: Vec<&'static DefInfo>,
    /// Those that it is the first to use: a dialect does not list its enums.
    pub(super) enums: Vec<UsedEnum>,
}

#[derive(Clone, Copy)]
pub(super) struct UsedEnum {
    pub(super) info: &'static EnumInfo,
    /// The width of the integer attribute that holds it, if one does.
    pub(super) stored_width: Option<u32>,
}

impl<'c> Outline<'c> {
    pub(super) fn new(ctx: &'c Context, names: &[&str]) -> Result<Self, Diagnostic> {
        let registered = || ctx.dialects().iter().map(|dialect| dialect.name);
        for name in names {
            ensure!(ctx.has_dialect(name), "there is no dialect '{name}'{}", suggestion(name, registered()));
        }
        let plain = Context::new();
        let is_wanted = |name: &str| if names.is_empty() { !plain.has_dialect(name) } else { names.contains(&name) };
        let mut order = Vec::new();
        for name in registered().filter(|name| is_wanted(name)) {
            add_after_dependencies(ctx, name, &mut Vec::new(), &mut order);
        }
        // MLIR has its own definitions of the dialects that every context knows.
        order.retain(|name| is_wanted(name) || !plain.has_dialect(name));

        let mut outline = Self { ctx, dialects: Vec::new() };
        for info in order.into_iter().filter_map(|name| ctx.registry.named(name).next()) {
            let registry = &ctx.registry;
            outline.dialects.push(Section {
                info,
                is_dependency: !is_wanted(info.name),
                depends: dependencies(ctx, info.name).collect(),
                ops: of_dialect(&registry.ops, info.name),
                attrs: of_dialect(&registry.attrs, info.name),
                types: of_dialect(&registry.types, info.name),
                enums: Vec::new(),
            });
            outline.collect_enums();
        }
        Ok(outline)
    }

    /// Gives the last dialect the enums that no earlier one uses.
    fn collect_enums(&mut self) {
        let Some(index) = self.dialects.len().checked_sub(1) else { return };
        let last = &self.dialects[index];
        let parameters = last.attrs.iter().chain(&last.types).flat_map(|def| def.parameters);
        let attributes = last.ops.iter().flat_map(|op| op.attributes);
        let kinds =
            parameters.map(kind_of).chain(attributes.map(|attr| ParameterKind::Attribute(attr.constraint.syntax)));
        let mut found = Vec::new();
        for kind in kinds {
            enums_in(&kind, &mut found);
        }
        found.sort_by_key(|used| used.info.name);
        for used in found {
            let mut known = self.dialects.iter_mut().flat_map(|section| &mut section.enums);
            match known.find(|known| std::ptr::eq(known.info, used.info)) {
                Some(known) => known.stored_width = known.stored_width.or(used.stored_width),
                None => self.dialects[index].enums.push(used),
            }
        }
    }

    /// The dialect that an enum is listed under.
    pub(super) fn home_of(&self, info: &EnumInfo) -> &'static str {
        let has_it = |section: &&Section| section.enums.iter().any(|used| std::ptr::eq(used.info, info));
        self.dialects.iter().find(has_it).map_or("", |section| section.info.name)
    }

    pub(super) fn covers(&self, dialect: &str) -> bool {
        self.dialects.iter().any(|section| section.info.name == dialect)
    }

    /// The default of a parameter as MLIR text, which is empty for `None` and for an empty list.
    pub(super) fn default_text(&self, parameter: &ParameterInfo) -> Option<String> {
        Some(crate::text::display(self.ctx, parameter.default?).to_string())
    }
}

pub(super) fn kind_of(parameter: &ParameterInfo) -> ParameterKind {
    parameter.codec.map_or(ParameterKind::Other, |codec| codec.kind)
}

fn dependencies<'a>(ctx: &'a Context, name: &'a str) -> impl Iterator<Item = &'static str> + 'a {
    let all = ctx.registry.named(name).flat_map(|dialect| dialect.depends).map(|dependency| dependency().name);
    all.filter(move |dependency| *dependency != name)
}

fn add_after_dependencies(
    ctx: &Context,
    name: &'static str,
    open: &mut Vec<&'static str>,
    order: &mut Vec<&'static str>,
) {
    if !open.contains(&name) && !order.contains(&name) {
        open.push(name);
        for dependency in dependencies(ctx, name) {
            add_after_dependencies(ctx, dependency, open, order);
        }
        order.push(name);
    }
}

fn of_dialect<T: Copy>(table: &foldhash::HashMap<&'static str, T>, dialect: &str) -> Vec<T> {
    let belongs = |name: &str| name.split_once('.').is_some_and(|(prefix, _)| prefix == dialect);
    let mut entries: Vec<_> = table.iter().filter(|(name, _)| belongs(name)).collect();
    entries.sort_by_key(|(name, _)| **name);
    entries.into_iter().map(|(_, &entry)| entry).collect()
}

fn enums_in(kind: &ParameterKind, found: &mut Vec<UsedEnum>) {
    match *kind {
        ParameterKind::Enum(info) => found.push(UsedEnum { info, stored_width: None }),
        ParameterKind::Attribute(AttrSyntax::Keyword(info, width)) => {
            found.push(UsedEnum { info, stored_width: Some(width) })
        }
        ParameterKind::Attribute(AttrSyntax::OneOf(choices)) => {
            for &choice in choices {
                enums_in(&ParameterKind::Attribute(choice), found);
            }
        }
        ParameterKind::List(inner) | ParameterKind::Optional(inner) => enums_in(inner, found),
        _ => {}
    }
}
