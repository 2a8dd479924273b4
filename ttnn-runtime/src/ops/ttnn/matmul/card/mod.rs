//! What a card does for a matmul.
//!
//! The library takes a program config from the op or chooses one, checks the tensors against it, and runs its program.
//! What that program cannot do, such as adding a bias, other programs do before or after it.

mod buffers;
mod checks;
mod choice;
mod config;
mod shards;

use ttnn_tensor::compute::matrix_unit::MatrixUnit;

pub(super) use self::config::Config;
use self::config::Scheme;
use super::precision::Precision;
use crate::error::{Result, ensure};
use crate::model::{Card, OpTypes, Temporary};
use crate::ops::ttnn::movement::card::Route;
use crate::target::{Chip, ShardKind, TILE, TensorSpec};

/// One call of the library's `matmul` or `linear`.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Product<'a> {
    a: &'a TensorSpec,
    b: &'a TensorSpec,
    bias: Option<&'a TensorSpec>,
    output: &'a TensorSpec,
    chip: &'a Chip,
    settings: Settings,
}

/// The attributes of a [`Product`].
#[derive(Clone, Copy)]
pub(in crate::ops) struct Settings {
    pub(super) transpose_a: bool,
    pub(super) transpose_b: bool,
    /// Whether there is an activation outside the program config.
    pub(super) has_activation: bool,
    pub(super) config: Option<Config>,
    pub(super) precision: Precision,
}

impl Settings {
    /// No transposes, no activation and no program config.
    pub(in crate::ops) fn plain(precision: Precision) -> Self {
        Self { transpose_a: false, transpose_b: false, has_activation: false, config: None, precision }
    }
}

impl<'a> Product<'a> {
    /// The product that gives the result of the op with these `types`.
    pub(in crate::ops) fn new(
        types: &OpTypes<'a>,
        [a, b]: [&'a TensorSpec; 2],
        bias: Option<&'a TensorSpec>,
        settings: Settings,
    ) -> Self {
        Self { a, b, bias, output: types.result(), chip: types.chip(), settings }
    }

    pub(super) fn flops(&self) -> u64 {
        let matrices = batch(self.a).max(batch(self.b));
        product([2, matrices, self.height(), self.depth(), self.width()])
    }

    /// The matrix unit of the program that the library chooses while L1 is empty.
    pub(super) fn unit(&self) -> MatrixUnit {
        let config = self.with_fused_bias().config(u64::MAX).ok();
        let in_blocks = config.filter(|config| config.scheme != Scheme::TileByTile);
        self.settings.precision.unit(in_blocks.map_or(u64::MAX, |config| config.block.depth.saturating_mul(TILE)))
    }

    /// Runs all its programs, of which the last makes the op's result. It counts no flops.
    pub(in crate::ops) fn run(&self, card: &mut Card<'_>) -> Result<()> {
        let Settings { transpose_a, transpose_b, has_activation, .. } = self.settings;
        ensure!(
            !has_activation || !(self.a.is_sharded() || self.b.is_sharded()),
            Refused: "it has an 'activation' and a sharded operand, so the activation has to move to the \
            'fused_activation' of a program config"
        );
        if !self.is_known() {
            card.unchecked();
            return self.check_operands();
        }
        if !(transpose_a || transpose_b) || self.config(card.free_l1())?.scheme != Scheme::TileByTile {
            return self.run_programs(card);
        }
        let a = transposed_if(transpose_a, card, self.a)?;
        let b = transposed_if(transpose_b, card, self.b)?;
        let settings = Settings { transpose_a: false, transpose_b: false, ..self.settings };
        Product { a: &a, b: &b, settings, ..*self }.run_programs(card)
    }

    /// Whether the rules here cover it.
    fn is_known(&self) -> bool {
        let tensors = [self.a, self.b, self.output];
        let has_plain_shards = |tensor: &TensorSpec| tensor.is_in_l1() && tensor.shard_kind() != Some(ShardKind::Nd);
        let are_plain = tensors.iter().all(|it| it.on_device() && (!it.is_sharded() || has_plain_shards(it)));
        let is_scheme_known = match self.settings.config.map(|config| config.scheme) {
            Some(Scheme::Other) => false,
            // It depends on the order of the shards, which a type does not state.
            Some(Scheme::Grid { is_transposed: true }) => self.is_interleaved(),
            _ => true,
        };
        let transposes_shards = self.settings.transpose_a && self.a.is_sharded();
        let has_vector_beside_batch = self.a.rank() == 1 && batch(self.b) > 1;
        let reshapes_shards =
            self.output.is_sharded() && [self.height(), self.width()] != [-2, -1].map(|dim| self.output.dim(dim));
        are_plain && is_scheme_known && !transposes_shards && !has_vector_beside_batch && !reshapes_shards
    }

    fn run_programs(&self, card: &mut Card<'_>) -> Result<()> {
        let fused = self.with_fused_bias();
        let later_bias = if fused.bias.is_some() { None } else { self.bias };
        let has_activation = self.settings.has_activation;
        let config = fused.config(card.free_l1())?;

        // Each program makes such a tensor. The last is the op's result, unless the op declares other shards for that.
        let made = self.made_output(&config)?;
        let is_as_declared = made.same_memory_config(self.output);
        let allocate = |card: &mut Card<'_>, is_last: bool| {
            if is_last && is_as_declared {
                card.allocate_results();
                return None;
            }
            Some(card.allocate(&made))
        };
        // An elementwise program may work on shards where they lie.
        let streamed = if made.is_sharded() { 0 } else { 4 * made.tile_bytes() };
        let follow = |card: &mut Card<'_>, input: Option<Temporary>, buffers: u64, is_last: bool| {
            let output = allocate(card, is_last);
            card.run(buffers);
            if let Some(input) = input {
                card.free(input);
            }
            output
        };

        let mut latest = allocate(card, later_bias.is_none() && !has_activation);
        fused.check(&config)?;
        card.run(fused.buffers(&config));
        if let Some(bias) = later_bias {
            let mut route = Route::new(bias);
            route.tilize();
            route.into_temporary(card)?;
            latest = follow(card, latest, streamed + 2 * bias.tile_bytes(), !has_activation);
        }
        if has_activation {
            latest = follow(card, latest, streamed, true);
        }
        if let Some(stand_in) = latest {
            card.free(stand_in);
            card.allocate_results();
        }
        Ok(())
    }

    /// The same, without a bias that the matmul's own program does not add.
    fn with_fused_bias(&self) -> Self {
        let is_one_row = |bias: &TensorSpec| bias.is_tiled() && bias.element_count() as u64 == bias.dim(-1);
        let is_fusable = |bias: &&TensorSpec| is_one_row(bias) && bias.dim(-1) == self.width();
        // Unless it is sure of a program that can add a bias, the library adds it afterwards.
        let can_fuse = match self.settings.config {
            Some(config) => config.scheme != Scheme::Apart,
            None => !self.output.is_in_l1() && (self.a.is_sharded() || self.is_all_in_dram()),
        };
        let bias = if can_fuse && batch(self.b) == 1 { self.bias.filter(is_fusable) } else { None };
        Self { bias, ..*self }
    }

    fn height(&self) -> u64 {
        self.a.dim(if self.settings.transpose_a && self.a.rank() > 1 { -1 } else { -2 })
    }

    fn depth(&self) -> u64 {
        self.a.dim(if self.settings.transpose_a && self.a.rank() > 1 { -2 } else { -1 })
    }

    fn width(&self) -> u64 {
        self.b.dim(if self.settings.transpose_b || self.b.rank() == 1 { -2 } else { -1 })
    }

    /// The tiles of one matrix product.
    fn tiles(&self) -> Tiles {
        let [height, width, depth] = [self.height(), self.width(), self.depth()].map(|side| side.div_ceil(TILE).max(1));
        Tiles { height, width, depth }
    }

    /// The rows of tiles that are dealt to the cores, if a batch `is_fused` into one tall matrix or not.
    fn dealt_height(&self, is_fused: bool) -> u64 {
        self.tiles().height.saturating_mul(if is_fused { batch(self.a) } else { 1 })
    }

    fn is_interleaved(&self) -> bool {
        [self.a, self.b, self.output].iter().all(|tensor| !tensor.is_sharded())
    }

    fn is_all_in_dram(&self) -> bool {
        self.is_interleaved() && [self.a, self.b, self.output].iter().all(|tensor| !tensor.is_in_l1())
    }

    /// Whether one matrix of `a` meets several of `b`.
    fn repeats_a(&self) -> bool {
        batch(self.a) == 1 && batch(self.b) > 1
    }
}

/// The size in tiles of a product, or of a part of one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tiles {
    height: u64,
    width: u64,
    /// Along the sums.
    depth: u64,
}

fn transposed_if(transpose: bool, card: &mut Card<'_>, operand: &TensorSpec) -> Result<TensorSpec> {
    let mut route = Route::new(operand);
    if transpose && let rank @ 2.. = operand.rank() {
        let mut order: Vec<usize> = (0..rank).collect();
        order.swap(rank - 2, rank - 1);
        route.permute(&order, operand);
    }
    route.into_temporary(card)
}

fn batch_shape(tensor: &TensorSpec) -> &[usize] {
    &tensor.shape()[..tensor.rank().saturating_sub(2)]
}

/// The number of matrices in `tensor`, and at least 1.
fn batch(tensor: &TensorSpec) -> u64 {
    batch_shape(tensor).iter().fold(1, |count: u64, &extent| count.saturating_mul(extent as u64)).max(1)
}

/// A program config may hold any numbers.
fn product<const N: usize>(factors: [u64; N]) -> u64 {
    factors.into_iter().fold(1, u64::saturating_mul)
}

fn sum<const N: usize>(terms: [u64; N]) -> u64 {
    terms.into_iter().fold(0, u64::saturating_add)
}
