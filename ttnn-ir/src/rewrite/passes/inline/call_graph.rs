//! Which functions can call themselves.

use foldhash::{HashMap, HashSet};

use crate::interfaces::{CallLike, FunctionLike};
use crate::{Context, Operation, SymbolTables};

type Edges = HashMap<Operation, Vec<Operation>>;

/// The functions inside `root` that are on a cycle of calls.
pub(super) fn recursive_functions(ctx: &Context, root: Operation, symbols: &mut SymbolTables) -> HashSet<Operation> {
    let mut callers = Vec::new();
    let mut callees_of = Edges::default();
    let mut callers_of = Edges::default();
    for op in root.walk(ctx) {
        if let Some(call) = op.interface::<dyn CallLike>(ctx)
            && let Some(callee) = call.resolve_callee(ctx, symbols)
            && let Some(caller) = op.ancestors(ctx).find(|outer| outer.implements::<dyn FunctionLike>(ctx))
        {
            callers.push(caller);
            callees_of.entry(caller).or_default().push(callee);
            callers_of.entry(callee).or_default().push(caller);
        }
    }

    // Kosaraju's algorithm: each search of the reversed graph, in this order, finds one strongly connected component.
    let mut seen = HashSet::default();
    let order: Vec<Operation> = callers.iter().flat_map(|&start| postorder(start, &callees_of, &mut seen)).collect();
    seen.clear();
    let mut recursive = HashSet::default();
    for &function in order.iter().rev() {
        let component = postorder(function, &callers_of, &mut seen);
        if component.len() > 1 || callees_of.get(&function).is_some_and(|callees| callees.contains(&function)) {
            recursive.extend(component);
        }
    }
    recursive
}

/// What can be reached from `start` and was not `seen` before, each after all that it leads to.
fn postorder(start: Operation, edges: &Edges, seen: &mut HashSet<Operation>) -> Vec<Operation> {
    let mut order = Vec::new();
    let mut path = Vec::new();
    if seen.insert(start) {
        path.push((start, 0));
    }
    while let Some((function, taken)) = path.pop() {
        let Some(&next) = edges.get(&function).and_then(|targets| targets.get(taken)) else {
            order.push(function);
            continue;
        };
        path.push((function, taken + 1));
        if seen.insert(next) {
            path.push((next, 0));
        }
    }
    order
}
