//! Gives values and blocks the names that MLIR gives them.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::aliases::sanitize;
use super::printer::Printer;
use crate::op::Access;
use crate::{Block, BlockNames, Context, OpInfo, Operation, Region, Value};

#[derive(Clone, Copy, Default)]
enum Stem {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into `Names::words`.
    Word(u32),
}

/// Consecutive results that share a name print as `%name#0`, `%name#1` and so on.
#[derive(Clone, Copy, Default)]
struct Name {
    stem: Stem,
    member: u32,
    group_len: u32,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

#[derive(Default)]
pub(super) struct Names {
    /// By the id of the value.
    values: Vec<Name>,
    words: Vec<Rc<str>>,
    blocks: HashMap<Block, usize>,
    /// The blocks that their op gives a name.
    labels: HashMap<Block, String>,
}

/// Gives the name of an op's result, if it is to have one.
type NamingHook = fn(Operation, &Context, usize) -> Option<Cow<'static, str>>;

struct Namer<'a> {
    ctx: &'a Context,
    generic: bool,
    names: Names,
    next: Counters,
    /// The words that are in scope, as a set and in the order in which they came.
    taken: HashSet<Rc<str>>,
    taken_in_order: Vec<Rc<str>>,
}

impl Names {
    /// A region's values are named before those of the regions in it, and of sibling regions the last comes first. Each
    /// counts on from the end of its parent, except in the generic form, where no name is used twice.
    pub(super) fn new(ctx: &Context, root: Operation, generic: bool) -> Self {
        let mut namer = Namer {
            ctx,
            generic,
            names: Self::default(),
            next: Counters::default(),
            taken: HashSet::default(),
            taken_in_order: Vec::new(),
        };
        namer.results(root);
        let mut pending = Vec::new();
        let entry = |namer: &Namer<'_>, region: Region| (region, namer.next, namer.taken_in_order.len());
        pending.extend(root.regions(ctx).iter().map(|&region| entry(&namer, region)));
        while let Some((region, counters, in_scope)) = pending.pop() {
            if !generic {
                namer.next = counters;
            }
            for word in namer.taken_in_order.drain(in_scope..) {
                namer.taken.remove(&word);
            }
            namer.region(region);
            pending.extend(region.ops(ctx).flat_map(|op| op.regions(ctx)).map(|&region| entry(&namer, region)));
        }
        namer.names
    }

    fn name(&self, value: Value) -> Name {
        self.values.get(value.id()).copied().unwrap_or_default()
    }

    fn print_stem(&self, p: &mut Printer<'_>, stem: Stem) {
        match stem {
            Stem::Unknown => p.write("<<UNKNOWN SSA VALUE>>"),
            Stem::Number(number) | Stem::Argument(number) => {
                if matches!(stem, Stem::Argument(_)) {
                    p.write("%arg")
                } else {
                    p.write("%")
                }
                p.integer(number);
            }
            Stem::Word(index) => {
                p.write("%");
                p.write(&self.words[index as usize]);
            }
        }
    }

    pub(super) fn print_use(&self, p: &mut Printer<'_>, value: Value) {
        // The text of the first pass is thrown away.
        if p.survey.is_some() {
            return;
        }
        let name = self.name(value);
        self.print_stem(p, name.stem);
        if name.group_len > 1 {
            write!(p, "#{}", name.member);
        }
    }

    /// Prints `%a, %b:2`.
    pub(super) fn print_results(&self, p: &mut Printer<'_>, results: &[Value]) {
        p.separated(results.iter().map(|&result| self.name(result)).filter(|name| name.member == 0), |p, name| {
            self.print_stem(p, name.stem);
            if name.group_len > 1 {
                write!(p, ":{}", name.group_len);
            }
        });
    }

    pub(super) fn print_block(&self, p: &mut Printer<'_>, block: Block) {
        if let Some(label) = self.labels.get(&block) {
            return write!(p, "^{label}");
        }
        match self.blocks.get(&block) {
            Some(number) => write!(p, "^bb{number}"),
            None => p.write("^INVALIDBLOCK"),
        }
    }
}

fn advance(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

impl Namer<'_> {
    fn region(&mut self, region: Region) {
        let ctx = self.ctx;
        self.names_from_owner(region);
        for (number, &block) in region.blocks(ctx).iter().enumerate() {
            self.names.blocks.insert(block, number);
            for &argument in block.arguments(ctx) {
                if matches!(self.names.name(argument).stem, Stem::Word(_)) {
                    continue;
                }
                let stem =
                    if number == 0 { self.entry_argument() } else { Stem::Number(advance(&mut self.next.value)) };
                self.group(&[argument], stem);
            }
            for op in block.ops(ctx) {
                self.results(op);
            }
        }
    }

    /// Takes the names that the op around `region` gives its blocks and their arguments.
    fn names_from_owner(&mut self, region: Region) {
        let ctx = self.ctx;
        if self.generic {
            return;
        }
        let Some(owner) = region.parent_op(ctx) else { return };
        let Some(hook) = owner.interface::<dyn BlockNames>(ctx) else { return };
        if !super::ops::is_sound(ctx, owner) {
            return;
        }
        let mut labels: HashSet<String> = (0..region.blocks(ctx).len()).map(|number| format!("bb{number}")).collect();
        for &block in region.blocks(ctx) {
            if let Some(name) = hook.block_name(ctx, block).filter(|name| !name.is_empty()) {
                let label = sanitize(&name, "$._-");
                if labels.insert(label.clone()) {
                    self.names.labels.insert(block, label);
                }
            }
            for &argument in block.arguments(ctx) {
                if let Some(name) = hook.argument_name(ctx, argument).filter(|name| !name.is_empty()) {
                    let stem = self.word(&name);
                    self.group(&[argument], stem);
                }
            }
        }
    }

    fn entry_argument(&mut self) -> Stem {
        let number = advance(&mut self.next.argument);
        match (!self.taken.is_empty()).then(|| format!("arg{number}")) {
            Some(word) if self.taken.contains(&*word) => self.word(&word),
            _ => Stem::Argument(number),
        }
    }

    /// Each result that the op names starts a group.
    fn results(&mut self, op: Operation) {
        let ctx = self.ctx;
        let results = op.results(self.ctx);
        if results.is_empty() {
            return;
        }
        let hook = self.naming_hook(op);
        let mut start = 0;
        let mut stem = None;
        for index in 0..results.len() {
            let name = hook.and_then(|hook| hook(op, ctx, index)).filter(|name| !name.is_empty());
            if let Some(name) = name {
                self.finish_group(&results[start..index], stem);
                start = index;
                stem = Some(self.word(&name));
            }
        }
        self.finish_group(&results[start..], stem);
    }

    fn naming_hook(&self, op: Operation) -> Option<NamingHook> {
        if self.generic {
            return None;
        }
        let info = op.info(self.ctx)?;
        let hook = match info.result_name {
            Some(hook) => hook,
            None if names_its_fields(info) => field_name,
            None => return None,
        };
        super::ops::is_sound(self.ctx, op).then_some(hook)
    }

    fn finish_group(&mut self, values: &[Value], stem: Option<Stem>) {
        if !values.is_empty() {
            let stem = stem.unwrap_or_else(|| Stem::Number(advance(&mut self.next.value)));
            self.group(values, stem);
        }
    }

    fn group(&mut self, values: &[Value], stem: Stem) {
        for (member, value) in (0..).zip(values) {
            if self.names.values.len() <= value.id() {
                self.names.values.resize(value.id() + 1, Name::default());
            }
            self.names.values[value.id()] = Name { stem, member, group_len: values.len() as u32 };
        }
    }

    fn word(&mut self, wanted: &str) -> Stem {
        let wanted = sanitize(wanted, "$._-");
        let argument = wanted.strip_prefix("arg").and_then(|number| number.parse::<u32>().ok());
        let mut clashes = argument.is_some_and(|number| number < self.next.argument);
        let mut word = Rc::<str>::from(&*wanted);
        while std::mem::take(&mut clashes) || !self.taken.insert(word.clone()) {
            word = format!("{wanted}_{}", advance(&mut self.next.conflict)).into();
        }
        self.taken_in_order.push(word.clone());
        self.names.words.push(word);
        Stem::Word(self.names.words.len() as u32 - 1)
    }
}

/// As in ODS, an op with several result fields names them, unless it has a say in its own printing.
fn names_its_fields(info: &OpInfo) -> bool {
    info.results.len() > 1 && info.default_dialect.is_empty()
}

/// The name of the field that result `index` is the first of.
fn field_name(op: Operation, ctx: &Context, index: usize) -> Option<Cow<'static, str>> {
    let starts_here = |group: usize| Access(op).result_span(ctx, group).next() == Some(index);
    let (_, field) = op.info(ctx)?.results.iter().enumerate().find(|&(group, _)| starts_here(group))?;
    Some(field.name.into())
}
