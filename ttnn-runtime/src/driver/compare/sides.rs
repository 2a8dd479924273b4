//! From the tensors of two runs to the ops that gave them, as users see those.

use ttnn_ir::{Context, Operation};

use super::blame::{Blame, Blamed};
use super::flow::{Dataflow, NodeId};
use crate::divergence::{Cause, OpSite, Pairing, Suspect};

/// One of the two programs, once it has run.
pub(super) struct Side<'a> {
    pub ctx: &'a Context,
    pub entry: Operation,
    pub flow: &'a Dataflow<'a>,
}

impl Side<'_> {
    pub(super) fn file(&self) -> Option<String> {
        self.entry.origin(self.ctx).file_position(self.ctx).map(|(file, _, _)| file.to_owned())
    }

    /// `None` for an argument.
    fn site(&self, node: NodeId) -> Option<OpSite> {
        let ctx = self.ctx;
        let (op, step) = self.flow.nodes[node].origin?;
        let position = op.origin(ctx).file_position(ctx);
        Some(OpSite {
            op: op.name(ctx).to_owned(),
            file: position.map(|(file, _, _)| file.to_owned()),
            line: position.map(|(_, line, _)| line),
            step,
            name: op.location(ctx).name(ctx).map(str::to_owned),
            text: None,
        })
    }
}

pub(super) struct Sides<'a> {
    pub ours: Side<'a>,
    pub theirs: Side<'a>,
}

impl Sides<'_> {
    /// A suspect stands beside the op that it was blamed against, and any other tensor beside its nearest.
    pub(super) fn pairings(&self, blame: &Blame<'_>, suspects: &[Blamed], cause: Option<Cause>) -> Vec<Pairing> {
        let nodes = &self.ours.flow.nodes;
        // An argument has no op, and so no place among the suspects that are listed.
        let listed: Vec<_> = suspects.iter().filter(|blamed| nodes[blamed.node].origin.is_some()).collect();
        let mut pairings = Vec::new();
        for node in 0..nodes.len() {
            let suspect = listed.iter().position(|blamed| blamed.node == node);
            let blamed = suspect.map_or_else(|| blame.with_pair(node), |place| *listed[place]);
            let Some(ops) = self.describe(&blamed) else { continue };
            let is_wrong = suspect.is_some() && cause == Some(Cause::WrongOp);
            pairings.push(Pairing { ops, is_explained: blame.is_sound(node) && !is_wrong, suspect });
        }
        pairings
    }

    pub(super) fn describe(&self, blamed: &Blamed) -> Option<Suspect> {
        Some(Suspect {
            site: self.ours.site(blamed.node)?,
            reference: blamed.counterpart.and_then(|node| self.theirs.site(node)),
            error_before: blamed.before,
            error_after: blamed.after,
            error_added: blamed.added,
            dtype: self.ours.flow.nodes[blamed.node].dtype.to_string(),
        })
    }
}
