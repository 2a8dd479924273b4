//! What a card rule leaves behind: the script that the executor replays, and the op's figures.

use smallvec::SmallVec;
use ttnn_ops::ttnn::MathFidelity;

use crate::error::Error;
use crate::target::{Chip, TensorSpec};

/// What one op asks of a card.
#[derive(Default)]
pub(crate) struct Demand {
    /// In order. [`Request::Results`] is there exactly once.
    pub requests: SmallVec<[Request; 2]>,
    pub cost: Cost,
    pub is_unchecked: bool,
    /// Whether the rule looked at the L1 that is free, so that this holds only while that stays the same.
    pub depends_on_l1: bool,
}

pub(crate) enum Request {
    /// Allocates the op's results.
    Results,
    /// Allocates the next temporary. They are numbered from 0.
    Allocate(TensorSpec),
    /// Frees the temporary with this number.
    Free(usize),
    /// Frees the memory of the operand that the op would otherwise free when it ends.
    FreeInput,
    /// Allocates for good, unless that was done before under this key.
    Keep(u64, TensorSpec),
    /// Runs a program with this many bytes of circular buffers.
    Run(u64),
    Refuse(Error),
}

/// What one execution of an op costs one chip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// The circular buffers on the fullest core, in the largest of the op's programs.
    pub circular_buffer_bytes: u64,
    /// Its arithmetic. A multiply-add counts as two.
    pub flops: u64,
    /// The fidelity of its matrix products, if it has any.
    pub fidelity: Option<MathFidelity>,
    /// The bytes of its operands and results that it reads from DRAM or writes to it.
    pub dram_bytes: u64,
    /// The same for L1.
    pub l1_bytes: u64,
    /// The time that the DRAM's bandwidth or the cores' peak rate allows, whichever is longer. A card takes more.
    pub floor_seconds: f64,
}

/// The arithmetic of an op, and the cycles that it would take on one core.
#[derive(Default)]
pub(super) struct Work {
    flops: u64,
    fidelity: Option<MathFidelity>,
    cycles: f64,
}

impl Work {
    /// An 8x16 by 16x16 product, for one pass over the mantissas.
    const MATRIX_FLOPS_PER_CYCLE: f64 = 4096.0;
    /// The matrix unit reduces a 16x16 face in a cycle, and nothing else that is not a product is as fast.
    const VECTOR_FLOPS_PER_CYCLE: f64 = 256.0;

    pub(super) fn add_matrix(&mut self, flops: u64, fidelity: MathFidelity) {
        let passes = match fidelity {
            MathFidelity::Lofi => 1.0,
            MathFidelity::Hifi2 => 2.0,
            MathFidelity::Hifi3 => 3.0,
            MathFidelity::Hifi4 => 4.0,
        };
        self.flops = self.flops.saturating_add(flops);
        self.fidelity = Some(fidelity);
        self.cycles += flops as f64 * passes / Self::MATRIX_FLOPS_PER_CYCLE;
    }

    pub(super) fn add_vector(&mut self, flops: u64) {
        self.flops = self.flops.saturating_add(flops);
        self.cycles += flops as f64 / Self::VECTOR_FLOPS_PER_CYCLE;
    }

    /// Completes `cost`, which has its bytes.
    pub(super) fn complete(&self, cost: Cost, chip: &Chip) -> Cost {
        let computing = self.cycles / (chip.cores as f64 * chip.clock);
        let moving = cost.dram_bytes as f64 / chip.dram_bandwidth;
        Cost { flops: self.flops, fidelity: self.fidelity, floor_seconds: computing.max(moving), ..cost }
    }
}
