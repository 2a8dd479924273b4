//! Card rules: what Tenstorrent's library would do with an op, beyond computing its values.

mod demand;
mod evaluate;

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

use foldhash::quality::FixedState;
use smallvec::SmallVec;
use ttnn_ops::ttnn::MathFidelity;

pub use self::demand::Cost;
use self::demand::Work;
pub(crate) use self::demand::{Demand, Request};
pub(crate) use self::evaluate::{Rule, Subject};
use super::OpTypes;
use crate::target::TensorSpec;
use crate::target::memory::{FreeL1, MemoryKind};

/// The card that a [rule](crate::Registered::card) acts on. It derefs to the op's [`OpTypes`].
///
/// A rule does what the library does for the op, in the library's order: it checks the operands, allocates, and runs
/// programs. Each execution of the op then repeats that on the chip's memory.
pub struct Card<'a> {
    subject: &'a Subject<'a>,
    /// As the op starts.
    l1: &'a FreeL1,
    requests: SmallVec<[Request; 2]>,
    temporaries: usize,
    work: Work,
    /// The operands and results that are not moved whole.
    touched: SmallVec<[(&'a TensorSpec, u64); 2]>,
    is_unchecked: bool,
    depends_on_l1: Cell<bool>,
}

/// A tensor that an op has [allocated](Card::allocate) for itself.
#[derive(Clone, Copy, Debug)]
pub struct Temporary(usize);

impl Card<'_> {
    /// Whether the results are views of the operands, so that the op needs no memory and runs no program.
    pub fn is_view(&self) -> bool {
        self.subject.is_view
    }

    /// Runs one program, which has `circular_buffer_bytes` on its fullest core.
    ///
    /// Buffers that lie over a sharded tensor do not count. The op fails if the others exceed [`free_l1`](Self::free_l1).
    pub fn run(&mut self, circular_buffer_bytes: u64) {
        self.requests.push(Request::Run(circular_buffer_bytes));
    }

    /// The room for circular buffers at this point: from the bottom of L1 up to the lowest tensor, or else to the top.
    pub fn free_l1(&self) -> u64 {
        self.depends_on_l1.set(true);
        let mut l1 = self.l1.trial(self.chip());
        let mut temporaries = Vec::new();
        for request in &self.requests {
            match request {
                Request::Results => {
                    for result in self.subject.fresh_results() {
                        l1.allocate(result);
                    }
                }
                Request::Allocate(spec) => temporaries.push(l1.allocate(spec)),
                &Request::Free(index) => l1.free(temporaries[index].take()),
                Request::FreeInput | Request::Keep(..) | Request::Run(_) | Request::Refuse(_) => {}
            }
        }
        l1.room()
    }

    /// Allocates the op's results now, unless that is done. Without this call they come just before the last program.
    pub fn allocate_results(&mut self) {
        if !self.has_results() {
            self.requests.push(Request::Results);
        }
    }

    /// Allocates a tensor, which lasts until it is [freed](Self::free) or the op ends.
    pub fn allocate(&mut self, spec: &TensorSpec) -> Temporary {
        self.requests.push(Request::Allocate(spec.clone()));
        self.temporaries += 1;
        Temporary(self.temporaries - 1)
    }

    /// Frees a temporary, unless that is done.
    pub fn free(&mut self, temporary: Temporary) {
        self.requests.push(Request::Free(temporary.0));
    }

    /// Frees now the operand that the op's `BufferRule` says it frees, if there is one.
    pub fn free_input(&mut self) {
        self.requests.push(Request::FreeInput);
    }

    /// Allocates what the program cache keeps for good. Of all ops that give one `key`, only the first allocates.
    pub fn keep(&mut self, key: impl Hash, spec: &TensorSpec) {
        self.requests.push(Request::Keep(FixedState::default().hash_one(key), spec.clone()));
    }

    /// The type of an interleaved buffer that is no tensor.
    pub fn buffer(&self, memory: MemoryKind, pages: u64, page_bytes: u64) -> TensorSpec {
        let any = self.subject.specs().next().expect("a rule runs only for an op with a tensor");
        any.plain_buffer(memory, pages, page_bytes)
    }

    /// Counts matrix products. A multiply-add is two `flops`.
    pub fn matrix_flops(&mut self, flops: u64, fidelity: MathFidelity) {
        self.work.add_matrix(flops, fidelity);
    }

    /// Counts any other arithmetic.
    pub fn vector_flops(&mut self, flops: u64) {
        self.work.add_vector(flops);
    }

    /// Says that only `bytes` of an operand or a result are read or written. By default all of each is.
    ///
    /// `tensor` has to be the reference that the adaptor or the card gave. A clone of it has no effect.
    pub fn touches(&mut self, tensor: &TensorSpec, bytes: u64) {
        if let Some(own) = self.subject.specs().find(|&spec| std::ptr::eq(spec, tensor)) {
            self.touched.push((own, bytes));
        }
    }

    /// Says that the rule does not know all that a card does with this op, so that it counts as not checked.
    pub fn unchecked(&mut self) {
        self.is_unchecked = true;
    }

    fn has_results(&self) -> bool {
        self.requests.iter().any(|request| matches!(request, Request::Results))
    }
}

impl<'a> Deref for Card<'a> {
    type Target = OpTypes<'a>;

    fn deref(&self) -> &OpTypes<'a> {
        &self.subject.types
    }
}

impl fmt::Debug for Card<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Card").field(&self.subject.types).finish()
    }
}
