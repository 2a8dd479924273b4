//! Spans of text that lie inside one another.

use std::ops::Range;

/// It knows each span by its index.
pub(super) struct Nesting {
    spans: Vec<Range<usize>>,
    parents: Vec<Option<usize>>,
}

impl Nesting {
    /// `spans` are in the order of their starts.
    pub(super) fn new(spans: Vec<Range<usize>>) -> Self {
        let mut parents = Vec::with_capacity(spans.len());
        let mut open: Vec<usize> = Vec::new();
        for (index, span) in spans.iter().enumerate() {
            while open.pop_if(|outer| spans[*outer].end <= span.start).is_some() {}
            parents.push(open.last().copied());
            open.push(index);
        }
        Self { spans, parents }
    }

    /// The span with this index, and then those around it.
    pub(super) fn outwards(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&inner| self.parents[inner])
    }

    /// The spans that hold `offset`, the innermost first.
    pub(super) fn around(&self, offset: usize) -> impl Iterator<Item = usize> {
        let last_begun = self.spans.partition_point(|span| span.start <= offset).checked_sub(1);
        last_begun
            .into_iter()
            .flat_map(|index| self.outwards(index))
            .filter(move |&index| offset < self.spans[index].end)
    }

    /// The first span that starts inside `outer`.
    pub(super) fn first_within(&self, outer: &Range<usize>) -> Option<usize> {
        let index = self.spans.partition_point(|span| span.start <= outer.start);
        (self.spans.get(index)?.start < outer.end).then_some(index)
    }
}
