//! The table of properties. Most ops repeat those of an earlier one, so each distinct set is encoded just once.

use foldhash::HashMap;

use super::Writer;
use super::numbering::Pool;
use crate::bytecode::wire::since;
use crate::{Attribute, Operation, OperationName};

/// One distinct set of properties.
#[derive(Clone, Copy)]
pub(super) struct SetId(u32);

struct Set {
    /// The first op that has it.
    op: Operation,
    /// How many others have it.
    repeats: u32,
    /// Its number in the file, once it is written.
    number: Option<usize>,
}

#[derive(Default)]
pub(super) struct Properties<'a> {
    ids: HashMap<(OperationName, &'a [Option<Attribute>]), SetId>,
    sets: Vec<Set>,
    /// The encodings. Ops of different kinds may share one.
    pub(super) encoded: Pool,
}

impl<'a> Properties<'a> {
    /// Notes the properties of `op`, if it has any. What they refer to is counted at once only if they are new.
    pub(super) fn count(&mut self, writer: &mut Writer<'a>, op: Operation) -> Option<SetId> {
        let ctx = writer.ctx();
        let slots = op.slots(ctx);
        let has_any = if op.info(ctx).is_some() { !slots.is_empty() } else { slots[0].is_some() };
        if !has_any || writer.version() < since::PROPERTIES {
            return None;
        }
        let next = SetId(self.sets.len() as u32);
        let id = *self.ids.entry((op.operation_name(ctx), slots)).or_insert(next);
        match self.sets.get_mut(id.0 as usize) {
            Some(set) => set.repeats += 1,
            None => {
                self.sets.push(Set { op, repeats: 0, number: None });
                encode(writer, op);
            }
        }
        Some(id)
    }

    /// Counts what [`count`](Self::count) has left out.
    pub(super) fn count_repeats(&self, writer: &mut Writer<'a>) {
        for set in self.sets.iter().filter(|set| set.repeats > 0) {
            writer.weight = set.repeats;
            encode(writer, set.op);
        }
        writer.weight = 1;
    }

    /// The number by which the file refers to a set.
    pub(super) fn number(&mut self, writer: &mut Writer<'a>, id: SetId) -> usize {
        let set = &mut self.sets[id.0 as usize];
        *set.number.get_or_insert_with(|| {
            let start = writer.out.len();
            encode(writer, set.op);
            let number = self.encoded.add(&writer.out[start..]);
            writer.out.truncate(start);
            number
        })
    }
}

fn encode(writer: &mut Writer<'_>, op: Operation) {
    let ctx = writer.ctx();
    match (op.info(ctx), op.slots(ctx)) {
        (Some(info), slots) => writer.slots(info, slots),
        (None, &[Some(attr)]) => writer.attribute(attr),
        (None, _) => {}
    }
}
