//! Immediate dominators, by Lengauer and Tarjan's algorithm, which no shape of graph makes quadratic.

use foldhash::HashMap;

use crate::{Block, Context};

/// The blocks that can be reached from `entry` in depth-first order, each with the position of its immediate dominator,
/// which comes before it. The entry is first, and has its own.
pub(super) fn immediate_dominators(ctx: &Context, entry: Block) -> Vec<(Block, usize)> {
    let search = Search::from(ctx, entry);
    let count = search.blocks.len();
    let mut forest = Forest { ancestors: vec![None; count], best: (0..count).collect(), semi: (0..count).collect() };
    let mut dominators = vec![0; count];
    // For each block, those of which it is the semidominator.
    let mut waiting = vec![Vec::new(); count];
    for block in (1..count).rev() {
        for &predecessor in &search.predecessors[block] {
            let best = forest.evaluate(predecessor);
            forest.semi[block] = forest.semi[block].min(forest.semi[best]);
        }
        waiting[forest.semi[block]].push(block);
        let parent = search.parents[block];
        forest.ancestors[block] = Some(parent);
        for below in std::mem::take(&mut waiting[parent]) {
            let best = forest.evaluate(below);
            dominators[below] = if forest.semi[best] < parent { best } else { parent };
        }
    }
    for block in 1..count {
        if dominators[block] != forest.semi[block] {
            dominators[block] = dominators[dominators[block]];
        }
    }
    search.blocks.into_iter().zip(dominators).collect()
}

/// A depth-first search, which numbers the blocks as it meets them.
struct Search {
    blocks: Vec<Block>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn from(ctx: &Context, entry: Block) -> Self {
        let mut search = Self { blocks: Vec::new(), parents: Vec::new(), predecessors: Vec::new() };
        let mut numbers = HashMap::default();
        let mut edges = vec![(0, entry)];
        while let Some((from, block)) = edges.pop() {
            let number = *numbers.entry(block).or_insert(search.blocks.len());
            if number == search.blocks.len() {
                search.blocks.push(block);
                search.parents.push(from);
                search.predecessors.push(Vec::new());
                edges.extend(block.successors(ctx).iter().rev().map(|&successor| (number, successor)));
            }
            search.predecessors[number].push(from);
        }
        search
    }
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<Option<usize>>,
    /// The block with the least semidominator on the way to that ancestor.
    best: Vec<usize>,
    semi: Vec<usize>,
}

impl Forest {
    /// The block with the least semidominator between `block` and the root of its tree. It shortens that path.
    fn evaluate(&mut self, block: usize) -> usize {
        let mut path = Vec::new();
        let mut current = block;
        while let Some(ancestor) = self.ancestors[current]
            && self.ancestors[ancestor].is_some()
        {
            path.push((current, ancestor));
            current = ancestor;
        }
        for (current, ancestor) in path.into_iter().rev() {
            if self.semi[self.best[ancestor]] < self.semi[self.best[current]] {
                self.best[current] = self.best[ancestor];
            }
            self.ancestors[current] = self.ancestors[ancestor];
        }
        self.best[block]
    }
}
