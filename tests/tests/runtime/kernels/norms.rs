//! Fused normalisations, and those whose rows are split among chips.

use ttnn_tests::running::Program;

use super::{assert_close, run, values};

const EPSILON: &str = "epsilon = 0.25 : f32";

/// Rows of `width`, as RMS normalisation leaves them, or layer normalisation if they are `centred`.
fn normalised(x: &[f32], width: usize, centred: bool) -> Vec<f32> {
    let one = |row: &[f32]| {
        let mean = if centred { row.iter().sum::<f32>() / width as f32 } else { 0.0 };
        let spread = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32 + 0.25).sqrt();
        row.iter().map(|x| (x - mean) / spread).collect::<Vec<_>>()
    };
    x.chunks(width).flat_map(one).collect()
}

#[test]
fn the_fused_norm_adds_the_residual_first_and_activates_last() {
    let x = values(24, 1);
    let residual = values(24, 2);
    let bias = values(8, 3);
    let sums: Vec<_> = x.iter().zip(&residual).map(|(x, y)| x + y).collect();
    let shifted = normalised(&sums, 8, false).into_iter().zip(bias.iter().cycle()).map(|(x, bias)| x + bias);
    let found = run(
        &[("%x: 3x8xf32", &x), ("%b: 8xf32", &bias), ("%r: 3x8xf32", &residual)],
        &format!(
            r#"dit_rms_norm_unary_fused(%x, %b, %r) {{{EPSILON}, activation = "silu", operandSegmentSizes = array<i32: 1, 0, 1, 1>}} : 3x8xf32"#
        ),
    );
    assert_close(&found, shifted.map(|x| x / (1.0 + (-x).exp())), 1e-5);
}

/// Runs `body` on two chips that each hold half of three rows of 16 in `%x` and `%r`, and half of `%w`.
#[track_caller]
fn check_split(body: &str, centred: bool) {
    let x = values(48, 1);
    let residual = values(48, 2);
    let weight = values(16, 3);
    let half =
        |whole: &[f32], chip: usize| whole.chunks(8).skip(chip).step_by(2).flatten().copied().collect::<Vec<_>>();
    let halves = [&x, &residual, &weight].map(|whole| [half(whole, 0), half(whole, 1)]);
    let shards = halves.each_ref().map(|[first, second]| [&first[..], &second[..]]);
    let text =
        format!("func main(%x: 3x8xf32, %r: 3x8xf32, %w: 8xf32)\n%device = get_device() : device\n{body}\nreturn %y");
    let program = Program::new("1x2", &text);
    let found = program.run(&shards.each_ref().map(|shards| &shards[..])).unwrap().remove(0);

    let sums: Vec<_> = x.iter().zip(&residual).map(|(x, y)| x + y).collect();
    let expected: Vec<_> =
        normalised(&sums, 16, centred).iter().zip(weight.iter().cycle()).map(|(x, w)| x * w).collect();
    assert_eq!(found.len(), 2);
    for (chip, shard) in found.iter().enumerate() {
        assert_close(shard, half(&expected, chip), 1e-5);
    }
    assert_eq!(program.dry_run().unwrap().profile().links().len(), 2);
}

#[test]
fn distributed_norms_see_whole_rows() {
    for (kind, segments) in [("rms", "1, 1, 1, 0, 0, 1"), ("layer", "1, 1, 0, 1, 1")] {
        let attributes = format!("{EPSILON}, cluster_axis = 1 : ui32, operandSegmentSizes = array<i32: {segments}>");
        let op = format!("%y = distributed_{kind}_norm(%x, %w, %r, %device) {{{attributes}}} : 3x8xf32");
        check_split(&op, kind == "layer");
    }
}

#[test]
fn a_layer_norm_can_gather_its_own_statistics() {
    let body = format!(
        "%own = layer_norm_pre_all_gather(%x, %r) {{operandSegmentSizes = array<i32: 1, 1, 0>}} : 3x64xf32
        %all = all_gather(%own) {{all_gather_dim = 1 : si32, cluster_axis = 1 : ui32}} : 3x128xf32
        %sum = add(%x, %r) : 3x8xf32
        %y = layer_norm_post_all_gather(%sum, %all, %w) {{{EPSILON}, operandSegmentSizes = array<i32: 1, 1, 1, 0>}} : 3x8xf32"
    );
    check_split(&body, true);
}
