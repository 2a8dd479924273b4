//! The free ranges of one memory, in a tree that finds the first fit in logarithmic time.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use smallvec::SmallVec;

/// The end of the address range that a search starts from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Search {
    BottomUp,
    TopDown,
}

/// A treap, ordered by address, whose nodes know the largest hole below them. No two holes touch.
#[derive(Default)]
pub(super) struct Holes {
    root: Tree,
    /// Hashed into the priority of the next node.
    nodes_made: u64,
}

type Tree = Option<Box<Node>>;

struct Node {
    hole: Range<u64>,
    /// The size of the largest hole in this subtree.
    largest: u64,
    priority: u64,
    lower: Tree,
    higher: Tree,
}

impl Holes {
    pub(super) fn largest(&self) -> u64 {
        largest(&self.root)
    }

    /// Up to `count` holes, from the lowest address on.
    pub(super) fn lowest(&self, count: usize) -> SmallVec<[Range<u64>; 4]> {
        let mut holes = SmallVec::new();
        collect(&self.root, count, &mut holes);
        holes
    }

    /// Cuts `size` bytes, which must be at least 1, from the first hole that has them. Gives their address.
    pub(super) fn take(&mut self, size: u64, search: Search) -> Option<u64> {
        take(&mut self.root, size, search)
    }

    /// Adds a free range, and joins it to the holes that it touches.
    pub(super) fn give_back(&mut self, mut range: Range<u64>) {
        let (mut lower, mut higher) = split(self.root.take(), range.start);
        let before = remove_last_if_it_ends_at(&mut lower, range.start);
        let after = remove_first_if_it_starts_at(&mut higher, range.end);
        if let Some(before) = &before {
            range.start = before.hole.start;
        }
        if let Some(after) = &after {
            range.end = after.hole.end;
        }
        let mut node = before.or(after).unwrap_or_else(|| self.new_node());
        node.hole = range;
        node.refresh();
        self.root = join(join(lower, Some(node)), higher);
    }

    fn new_node(&mut self) -> Box<Node> {
        self.nodes_made += 1;
        let priority = FixedState::default().hash_one(self.nodes_made);
        Box::new(Node { hole: 0..0, largest: 0, priority, lower: None, higher: None })
    }
}

impl Node {
    fn size(&self) -> u64 {
        self.hole.end - self.hole.start
    }

    fn refresh(&mut self) {
        self.largest = self.size().max(largest(&self.lower)).max(largest(&self.higher));
    }

    /// Cuts `size` bytes from the near end of this node's own hole, if it has them.
    fn cut(&mut self, size: u64, search: Search) -> Option<u64> {
        if self.size() < size {
            return None;
        }
        match search {
            Search::BottomUp => {
                self.hole.start += size;
                Some(self.hole.start - size)
            }
            Search::TopDown => {
                self.hole.end -= size;
                Some(self.hole.end)
            }
        }
    }
}

fn largest(tree: &Tree) -> u64 {
    tree.as_ref().map_or(0, |node| node.largest)
}

fn collect(tree: &Tree, count: usize, holes: &mut SmallVec<[Range<u64>; 4]>) {
    let Some(node) = tree else { return };
    collect(&node.lower, count, holes);
    if holes.len() < count {
        holes.push(node.hole.clone());
        collect(&node.higher, count, holes);
    }
}

fn take(tree: &mut Tree, size: u64, search: Search) -> Option<u64> {
    let node = tree.as_mut().filter(|node| node.largest >= size)?;
    let address = match search {
        Search::BottomUp => take(&mut node.lower, size, search)
            .or_else(|| node.cut(size, search))
            .or_else(|| take(&mut node.higher, size, search)),
        Search::TopDown => take(&mut node.higher, size, search)
            .or_else(|| node.cut(size, search))
            .or_else(|| take(&mut node.lower, size, search)),
    };
    if node.hole.is_empty() {
        remove_root(tree);
    } else {
        node.refresh();
    }
    address
}

/// The holes that start below `address`, and the others.
fn split(tree: Tree, address: u64) -> (Tree, Tree) {
    let Some(mut node) = tree else { return (None, None) };
    if node.hole.start < address {
        let (lower, higher) = split(node.higher.take(), address);
        node.higher = lower;
        node.refresh();
        (Some(node), higher)
    } else {
        let (lower, higher) = split(node.lower.take(), address);
        node.lower = higher;
        node.refresh();
        (lower, Some(node))
    }
}

/// One tree of two, where all of `lower` lies below all of `higher`.
fn join(lower: Tree, higher: Tree) -> Tree {
    match (lower, higher) {
        (None, tree) | (tree, None) => tree,
        (Some(mut lower), Some(higher)) if lower.priority > higher.priority => {
            lower.higher = join(lower.higher.take(), Some(higher));
            lower.refresh();
            Some(lower)
        }
        (lower, Some(mut higher)) => {
            higher.lower = join(lower, higher.lower.take());
            higher.refresh();
            Some(higher)
        }
    }
}

/// Takes out the root, and gives it without children.
fn remove_root(tree: &mut Tree) -> Tree {
    let mut root = tree.take()?;
    *tree = join(root.lower.take(), root.higher.take());
    Some(root)
}

fn remove_last_if_it_ends_at(tree: &mut Tree, address: u64) -> Tree {
    let node = tree.as_mut()?;
    if node.hole.end == address {
        return remove_root(tree);
    }
    let removed = remove_last_if_it_ends_at(&mut node.higher, address);
    node.refresh();
    removed
}

fn remove_first_if_it_starts_at(tree: &mut Tree, address: u64) -> Tree {
    let node = tree.as_mut()?;
    if node.hole.start == address {
        return remove_root(tree);
    }
    let removed = remove_first_if_it_starts_at(&mut node.lower, address);
    node.refresh();
    removed
}
