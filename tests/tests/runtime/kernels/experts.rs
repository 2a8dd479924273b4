//! Sparse layers of experts on a mesh, against the same layers computed densely.

use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_tests::running::{Program, assert_fails};

use super::{assert_close, values};

/// The tokens that each chip starts with.
const OWN: usize = 4;
/// The experts that each token chooses.
const SLOTS: usize = 2;
const TILE: usize = 32;

/// A mesh whose chips share the tokens out along one axis, and have copies of them along the other.
#[derive(Clone, Copy)]
struct Grid {
    rows: usize,
    columns: usize,
    axis: usize,
}

impl Grid {
    fn chips(self) -> usize {
        self.rows * self.columns
    }

    fn group(self) -> usize {
        [self.rows, self.columns][self.axis]
    }

    fn position(self, chip: usize) -> usize {
        [chip / self.columns, chip % self.columns][self.axis]
    }

    /// The chip at `position` of the group of `chip`.
    fn peer(self, chip: usize, position: usize) -> usize {
        if self.axis == 0 {
            position * self.columns + chip % self.columns
        } else {
            chip - chip % self.columns + position
        }
    }

    /// For each chip, the piece of `whole` that goes with its position.
    fn split(self, whole: &[f32]) -> Vec<Vec<f32>> {
        let size = whole.len() / self.group();
        (0..self.chips()).map(|chip| whole[self.position(chip) * size..][..size].to_vec()).collect()
    }

    /// A mapping with a row for each sender, where each position of a group holds `local` experts in a row.
    fn owners(self, local: usize) -> Vec<f32> {
        let row = |chip: usize| (0..local * self.group()).map(move |expert| self.peer(chip, expert / local) as f32);
        (0..self.chips()).flat_map(row).collect()
    }

    fn program(self, text: &str) -> Program {
        Program::new(&format!("{}x{}", self.rows, self.columns), text)
    }

    fn attributes(self) -> String {
        format!("cluster_axis = {} : i64, num_devices = {} : i64", self.axis, self.group())
    }
}

/// The first result on each chip. An argument has a list of values for each chip, or one for all.
fn run(program: &Program, arguments: &[Vec<Vec<f32>>]) -> Vec<Vec<f32>> {
    let shards: Vec<Vec<&[f32]>> = arguments.iter().map(|shards| shards.iter().map(Vec::as_slice).collect()).collect();
    program.run(&shards.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap().remove(0)
}

/// Different experts for the slots of each token.
fn choices(tokens: usize, experts: usize) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    (0..tokens).flat_map(|_| sample(&mut random, experts, SLOTS)).map(|expert| expert as f32).collect()
}

/// `gelu(x * weight[expert])`, weighted by the scores and added up over the experts, on one chip.
fn dense_layer(x: &[f32], weights: &[f32], scores: &[f32], [tokens, experts, width]: [usize; 3]) -> Vec<f32> {
    let text = format!(
        "func main(%x: 1x{tokens}x{width}xf32, %w: {experts}x{width}x{width}xf32, %s: 1x{tokens}x{experts}xf32)
        %product = matmul(%x, %w) : {experts}x{tokens}x{width}xf32
        %outputs = gelu(%product) : {experts}x{tokens}x{width}xf32
        %scores = permute(%s) {{permutation = array<i64: 2, 1, 0>}} : {experts}x{tokens}x1xf32
        %weighted = multiply(%outputs, %scores) : {experts}x{tokens}x{width}xf32
        %y = sum(%weighted) {{dim_arg = [0 : i32], keep_dim = false}} : {tokens}x{width}xf32
        return %y"
    );
    Program::new("1x1", &text).run(&[&[x], &[weights], &[scores]]).unwrap().remove(0).remove(0)
}

/// The same layer as tt-mlir lowers it, with `local` experts on each chip.
fn sparse_layer(grid: Grid, local: usize, width: usize) -> Program {
    let chips = grid.chips();
    let experts = local * chips;
    let tokens = OWN * grid.group();
    let runs = tokens / 2;
    let axis = grid.axis;
    let other_axis = 1 - axis;
    let group = grid.attributes();
    grid.program(&format!(
        "func main(%x: {OWN}x1x1x{width}xf32, %i: {OWN}x1x1x{SLOTS}xui16, %s: 1x{OWN}x1x{experts}xf32, %map: 1x1x{experts}x{chips}xui16, %w: 1x{local}x{width}x{width}xf32)
        %tokens, %meta = all_to_all_dispatch(%x, %i, %map) {{{group}}} : 1x{tokens}x1x{width}xf32, 1x{tokens}x1x{SLOTS}xui16
        %all = all_gather(%s) {{all_gather_dim = 1 : si32, cluster_axis = {axis} : ui32}} : 1x{tokens}x1x{experts}xf32
        %own, %needed = moe_expert_token_remap(%all, %map, %meta) {{reduction_size = 2 : i64}} : 1x{tokens}x1x{local}xf32, 1x1x{runs}x{local}xui16
        %runs = reshape(%tokens) {{shape = [1 : i32, {runs} : i32, 2 : i32, {width} : i32]}} : 1x{runs}x2x{width}xf32
        %sparsity = reshape(%needed) {{shape = [1 : i32, {runs} : i32, 1 : i32, {local} : i32]}} : 1x{runs}x1x{local}xui16
        %product = sparse_matmul(%runs, %w, %sparsity) {{is_input_a_sparse = false, is_input_b_sparse = true}} : 1x{runs}x1x{local}x2x{width}xf32
        %sorted = permute(%product) {{permutation = array<i64: 3, 0, 1, 2, 4, 5>}} : {local}x1x{runs}x1x2x{width}xf32
        %rows = reshape(%sorted) {{shape = [{local} : i32, {tokens} : i32, 1 : i32, {width} : i32]}} : {local}x{tokens}x1x{width}xf32
        %outputs = gelu(%rows) : {local}x{tokens}x1x{width}xf32
        %scores = permute(%own) {{permutation = array<i64: 3, 1, 2, 0>}} : {local}x{tokens}x1x1xf32
        %weighted = multiply(%outputs, %scores) : {local}x{tokens}x1x{width}xf32
        %back = all_to_all_combine(%weighted, %meta, %map) {{{group}, num_experts_per_tok = {SLOTS} : i64, output_shard_dim = 1 : i64}} : {SLOTS}x{OWN}x1x{width}xf32
        %part = sum(%back) {{dim_arg = [0 : i32], keep_dim = true}} : 1x{OWN}x1x{width}xf32
        %y = all_reduce(%part) {{cluster_axis = {other_axis} : ui32, reduce_type = #ttcore.reduce_type<sum>}} : 1x{OWN}x1x{width}xf32
        return %y"
    ))
}

#[test]
fn a_sparse_layer_on_a_mesh_equals_the_dense_layer_on_one_chip() {
    const WIDTH: usize = 8;
    const LOCAL: usize = 2;
    for (rows, axis) in [(1, 1), (2, 0), (2, 1)] {
        let grid = Grid { rows, columns: 4, axis };
        let chips = grid.chips();
        let experts = LOCAL * chips;
        let tokens = OWN * grid.group();
        let x = values(tokens * WIDTH, 2);
        let weights = values(experts * WIDTH * WIDTH, 3);
        let indices = choices(tokens, experts);
        let mut scores = vec![0.0; tokens * experts];
        for (at, &expert) in indices.iter().enumerate() {
            scores[at / SLOTS * experts + expert as usize] = 1.0 + at as f32 / 16.0;
        }
        let expected = dense_layer(&x, &weights, &scores, [tokens, experts, WIDTH]);

        // The experts are dealt out in turn, so that no chip's ids follow each other.
        let mapping = (0..experts * chips).map(|at| f32::from(at / chips % chips == at % chips)).collect();
        let own_weights = |chip| weights.chunks(WIDTH * WIDTH).skip(chip).step_by(chips).flatten().copied().collect();
        let arguments = [
            grid.split(&x),
            grid.split(&indices),
            grid.split(&scores),
            vec![mapping],
            (0..chips).map(own_weights).collect(),
        ];
        let program = sparse_layer(grid, LOCAL, WIDTH);
        for (found, expected) in run(&program, &arguments).iter().zip(grid.split(&expected)) {
            assert_close(found, expected, 1e-5);
        }
        assert!(!program.dry_run().unwrap().profile().links().is_empty());
    }
}

#[test]
fn a_chip_gets_only_the_tokens_of_its_own_experts() {
    let program = |devices: usize| {
        let rows = 2 * devices;
        let text = format!(
            "func main(%x: 2x1x1x1xf32, %i: 2x1x1x1xui16, %map: 1x1x2x2xui16)
            %tokens, %meta = all_to_all_dispatch(%x, %i, %map) {{cluster_axis = 1 : i64, num_devices = {devices} : i64}} : 1x{rows}x1x1xf32, 1x{rows}x1x1xui16
            return %tokens, %meta"
        );
        Program::new("1x2", &text)
    };
    let dispatch =
        |last: f32| program(2).run(&[&[&[1., 2.], &[3., 4.]], &[&[0., 1.], &[1., last]], &[&[0., 1., 1., 0.]]]);
    let found = dispatch(1.0).unwrap();
    assert_eq!(found[0], [[0., 2., 3., 4.], [1., 0., 0., 0.]]);
    assert_eq!(found[1], [[0., 1., 1., 1.]; 2]);
    assert_fails(dispatch(2.0), &["expert 2 is out of range"]);
    assert_fails(program(4).dry_run(), &["num_devices", "4"]);
}

/// For each expert, a matrix and then a row of biases. Sixteenths up to 3, which `bfp_bf4` holds.
struct Weights {
    inputs: usize,
    outputs: usize,
    values: Vec<f32>,
}

impl Weights {
    fn new(experts: usize, inputs: usize, outputs: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let values = (0..experts * (inputs + 1) * outputs).map(|_| random.random_range(-3..=3) as f32 / 16.0).collect();
        Self { inputs, outputs, values }
    }

    fn row(&self, expert: usize, row: usize) -> &[f32] {
        &self.values[(expert * (self.inputs + 1) + row) * self.outputs..][..self.outputs]
    }

    fn apply(&self, expert: usize, x: &[f32]) -> Vec<f32> {
        let mut sums = self.row(expert, self.inputs).to_vec();
        for (row, x) in x.iter().enumerate() {
            for (sum, weight) in sums.iter_mut().zip(self.row(expert, row)) {
                *sum += x * weight;
            }
        }
        sums
    }

    /// All the matrices, and all the biases.
    fn parts(&self) -> [Vec<f32>; 2] {
        let experts = self.values.chunks((self.inputs + 1) * self.outputs);
        let (matrices, biases): (Vec<_>, Vec<_>) =
            experts.map(|expert| expert.split_at(self.inputs * self.outputs)).unzip();
        [matrices.concat(), biases.concat()]
    }
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

fn swiglu(gate: f32, up: f32) -> f32 {
    gate.min(7.0) * sigmoid(1.702 * gate.min(7.0)) * (up.clamp(-7.0, 7.0) + 1.0)
}

/// Checks that each chip has `[slots, own tokens, width]`: what the expert in each slot makes of each token.
fn check_outputs(
    grid: Grid,
    found: &[Vec<f32>],
    x: &[f32],
    indices: &[f32],
    weights: &[Weights; 3],
    gating: fn(f32, f32) -> f32,
) {
    let [gate, up, down] = weights;
    for (chip, found) in found.iter().enumerate() {
        let mut expected = Vec::new();
        for slot in 0..SLOTS {
            for token in (grid.position(chip) * OWN..).take(OWN) {
                let expert = indices[token * SLOTS + slot] as usize;
                let x = &x[token * gate.inputs..][..gate.inputs];
                let pairs = gate.apply(expert, x).into_iter().zip(up.apply(expert, x));
                expected.extend(down.apply(expert, &pairs.map(|(gate, up)| gating(gate, up)).collect::<Vec<_>>()));
            }
        }
        assert_close(found, expected, 1e-3);
    }
}

/// The start of a fused layer with two experts on each chip, which takes `weights` as further arguments.
fn dispatching(grid: Grid, width: usize, weights: &str) -> String {
    let chips = grid.chips();
    let experts = 2 * grid.group();
    let tokens = OWN * grid.group();
    let group = grid.attributes();
    format!(
        "func main(%x: 1x1x{OWN}x{width}xf32, %i: 1x1x{OWN}x{SLOTS}xui16, %s: 1x1x{OWN}x{SLOTS}xbf16, %map: {chips}x{experts}xui16, {weights})
        %tokens, %indices, %scores = all_to_all_dispatch_metadata(%x, %i, %s, %map) {{{group}, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0, 0, 0>}} : 1x{tokens}x{width}xf32, 1x{tokens}x{SLOTS}xui16, 1x{tokens}x{SLOTS}xbf16"
    )
}

/// Tokens large enough to reach the limits of SwiGLU.
fn large_tokens(count: usize) -> Vec<f32> {
    values(count, 2).iter().map(|x| 6.0 * x).collect()
}

#[test]
fn moe_compute_gives_each_token_the_outputs_of_its_experts() {
    let grid = Grid { rows: 2, columns: 4, axis: 1 };
    let x = large_tokens(4 * OWN * 32);
    let indices = choices(4 * OWN, 8);
    let weights = [Weights::new(8, 32, 64, 3), Weights::new(8, 32, 64, 4), Weights::new(8, 64, 32, 5)];
    let mut arguments = vec![grid.split(&x), grid.split(&indices), vec![vec![0.5]], vec![grid.owners(2)]];
    arguments.extend(weights.iter().flat_map(Weights::parts).map(|part| grid.split(&part)));

    let signature =
        "%w0: 1x2x32x64xf32, %b0: 1x2x64xf32, %w1: 1x2x32x64xf32, %b1: 1x2x64xf32, %w2: 1x2x64x32xf32, %b2: 1x2x32xf32";
    let start = dispatching(grid, 32, signature);
    let sizes = "hidden_size = 32 : ui32, intermediate_size = 64 : ui32";
    let program = |activation: &str, prepared: &str| {
        grid.program(&format!(
            "{start}
            %device = get_device() : device
            %gate_up = prepare_moe_compute_w0_w1_weights(%w0, %w1, %b0, %b1, %device) {{{sizes}, operandSegmentSizes = array<i32: 1, 1, 1, 1, 1>}} : 1x2x32x64xbf16
            %down = prepare_moe_compute_w2_weights(%w2, %b2, %device) {{{sizes}}} : 1x2x64x32xbf16
            %y = moe_compute(%tokens, %indices, %scores, %map, {prepared}, %device) {{activation_function = #ttcore.moe_activation_function<{activation}>, cluster_axis = 1 : ui32, has_bias = true, intermediate_size = 64 : ui32, layer_id = 0 : ui32, mux_core_range_set = #ttnn.core_range_set<[#ttnn.core_range<(1,1), (3,3)>]>, operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1, 0, 0, 1>, output_height_shard_dim = 4 : ui32}} : {SLOTS}x{OWN}x32xf32
            return %y"
        ))
    };
    let silu = |gate: f32, up: f32| gate * sigmoid(gate) * up;
    check_outputs(grid, &run(&program("silu", "%gate_up, %down"), &arguments), &x, &indices, &weights, silu);
    check_outputs(grid, &run(&program("swiglu", "%gate_up, %down"), &arguments), &x, &indices, &weights, swiglu);

    let zeros: &[&[f32]] = &[&[0.0]];
    let mapping = grid.owners(2);
    let mut inputs = [zeros; 10];
    let mapping = [&mapping[..]];
    inputs[3] = &mapping;
    assert_fails(program("silu", "%w0, %w2").run(&inputs), &["prepare_moe_compute"]);
}

/// The tiles across a matrix of width 192 that each of four cores has.
const RUNS: [std::ops::Range<usize>; 4] = [0..2, 2..4, 4..5, 5..6];

/// `[cores, 1, 2 experts, 1 strip, 224, 128]`, for the experts from `first` on. `kinds` take turns across the strip.
fn packed(kinds: &[&Weights], first: usize, rows_of_core: impl Fn(usize) -> Vec<usize>) -> Vec<f32> {
    let mut packed = Vec::new();
    for (core, run) in RUNS.iter().enumerate() {
        for expert in [first, first + 1] {
            for row in rows_of_core(core).into_iter().chain([192]) {
                for tile in run.clone() {
                    for weights in kinds {
                        packed.extend(&weights.row(expert, row)[tile * TILE..][..TILE]);
                    }
                }
                packed.resize(packed.len().next_multiple_of(4 * TILE), 0.0);
            }
            packed.resize(packed.len() + 31 * 4 * TILE, 0.0);
        }
    }
    packed
}

#[test]
fn moe_gpt_and_its_combine_give_each_token_the_outputs_of_its_experts() {
    let grid = Grid { rows: 2, columns: 2, axis: 0 };
    let x = large_tokens(2 * OWN * 192);
    let indices = choices(2 * OWN, 4);
    let weights = [3, 4, 5].map(|seed| Weights::new(4, 192, 192, seed));
    let [gate, up, down] = &weights;
    let in_order = |_| (0..192).collect();
    let round_the_ring = |core: usize| {
        let order = [[0, 3, 2, 1], [1, 0, 3, 2], [2, 1, 0, 3], [3, 2, 1, 0]][core];
        order.iter().flat_map(|&from| RUNS[from].start * TILE..RUNS[from].end * TILE).collect()
    };
    let gate_up = (0..4).map(|chip| packed(&[gate, up], 2 * grid.position(chip), in_order)).collect();
    let down = (0..4).map(|chip| packed(&[down], 2 * grid.position(chip), round_the_ring)).collect();
    let arguments = [grid.split(&x), grid.split(&indices), vec![vec![0.5]], vec![grid.owners(2)], gate_up, down];

    let start = dispatching(grid, 192, "%gate_up: 4x1x2x1x224x128xbfp_bf4/tiled, %down: 4x1x2x1x224x128xbfp_bf4/tiled");
    let program = grid.program(&format!(
        "{start}
        %counts, %records, %lists, %tiles, %rows = moe_gpt(%tokens, %indices, %scores, %map, %gate_up, %down) {{cluster_axis = 0 : ui32, hidden_size = 192 : ui32}} : 1x4xui32, 1x72xui32, 2x36xui32, 12x2x2x192xf32/tiled, 12x2x2x192xf32
        %y = selective_reduce_combine(%rows, %records, %lists, %counts) {{batch_size = 8 : ui32, experts = 4 : ui32, hidden_size = 192 : ui32, select_experts_k = {SLOTS} : ui32, seq_size = 1 : ui32}} : {SLOTS}x{OWN}x192xf32
        return %y"
    ));
    check_outputs(grid, &run(&program, &arguments), &x, &indices, &weights, swiglu);
}
