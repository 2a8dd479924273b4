//! Heads, rotary embeddings, caches and what attention refuses.

use ttnn_tests::running::{Program, assert_fails};

use super::{assert_close, run, try_run, values};

#[test]
fn heads_are_cut_from_the_users_of_a_slice() {
    let x = values(4 * 8, 1);
    let body = "%q, %k, %v = nlp_create_qkv_heads_decode(%x, %first) {num_heads = 2 : ui32, num_kv_heads = 1 : ui32, slice_size = 2 : ui32} : 1x2x2x2xf32, 1x2x1x2xf32, 1x2x1x2xf32
        return %q, %k, %v";
    let split = |first: f32| try_run(&[("%x: 1x1x4x8xf32", &x), ("%first: 1xsi32", &[first])], body);
    let expected = [0..4, 4..6, 6..8].map(|columns| [&x[8..][columns.clone()], &x[16..][columns]].concat());
    assert_eq!(split(1.0).unwrap(), expected);
    assert_fails(split(3.0), &["takes 2 users from user 3 on, but there are 4"]);
}

#[test]
fn joined_heads_lie_side_by_side() {
    let x = values(24, 1);
    let arguments = [("%x: 1x2x3x4xf32", &x[..])];
    let by_position = (0..24).map(|at| x[at / 4 % 2 * 12 + at / 8 * 4 + at % 4]);
    assert_close(&run(&arguments, "nlp_concat_heads(%x) : 1x1x3x8xf32"), by_position, 0.0);
    let by_user = (0..32 * 8).map(|at| if at < 16 { x[at / 8 * 12 + at % 8] } else { 0.0 });
    assert_close(&run(&arguments, "nlp_concat_heads_decode(%x) {num_heads = 2 : ui32} : 1x1x32x8xf32"), by_user, 0.0);
}

#[test]
fn rotary_embedding_turns_halves_and_pads_its_rows() {
    let x = values(3 * 8, 1);
    let cos = values(5 * 8, 2);
    let sin = values(5 * 8, 3);
    let arguments = [("%x: 1x1x3x8xf32", &x[..]), ("%c: 1x1x5x8xf32", &cos[..]), ("%s: 1x1x5x8xf32", &sin[..])];
    for (attributes, position) in [("", None), ("{token_index = 4 : ui32}", Some(4))] {
        let turned = (0..24).map(|at| {
            let angle = position.unwrap_or(at / 8) * 8 + at % 8;
            x[at] * cos[angle] + sin[angle] * if at % 8 < 4 { -x[at + 4] } else { x[at - 4] }
        });
        let found = run(&arguments, &format!("rotary_embedding(%x, %c, %s) {attributes} : 1x1x32x8xf32"));
        assert_close(&found, turned.chain([0.0; 29 * 8]), 0.0);
    }
}

#[test]
fn rotary_embedding_llama_turns_by_its_matrix() {
    let x = values(2 * 3 * 64, 1);
    let cos = values(3 * 64, 2);
    let sin = values(3 * 64, 3);
    let matrix = values(32 * 32, 4);
    let found = run(
        &[
            ("%x: 1x2x3x64xbf16/tiled", &x),
            ("%c: 1x1x3x64xbf16/tiled", &cos),
            ("%s: 1x1x3x64xbf16/tiled", &sin),
            ("%m: 1x1x32x32xbf16/tiled", &matrix),
        ],
        "rotary_embedding_llama(%x, %c, %s, %m) : 1x2x3x64xbf16/tiled",
    );
    let turned = |at: usize| (0..32).map(|k| x[at / 32 * 32 + k] * matrix[k * 32 + at % 32]).sum::<f32>();
    assert_close(&found, (0..x.len()).map(|at| x[at] * cos[at % 192] + turned(at) * sin[at % 192]), 0.004);
}

#[test]
fn update_cache_takes_a_row_for_each_user_from_its_offset_on() {
    let mut cache = values(2 * 2 * 4 * 2, 1);
    let new = values(2 * 3 * 2, 2);
    let update = |cache: &[f32], position: f32, offset: i32| {
        let arguments = [("%cache: 2x2x4x2xf32", cache), ("%new: 1x2x3x2xf32", &new), ("%at: 1xsi32", &[position])];
        try_run(
            &arguments,
            &format!("update_cache(%cache, %new, %at) {{batch_offset = {offset} : i32}}\nreturn %cache"),
        )
    };
    assert_fails(update(&cache, 4.0, 1), &["cache position 4 is out of range"]);
    assert_fails(update(&cache, 3.0, 2), &["batch_offset", "is 4, expected at most 3"]);
    let found = update(&cache, 3.0, 1).unwrap();
    for user in 0..2 {
        for head in 0..2 {
            cache[((user * 2 + head) * 4 + 3) * 2..][..2].copy_from_slice(&new[(head * 3 + 1 + user) * 2..][..2]);
        }
    }
    assert_eq!(found, [cache]);
}

#[test]
fn each_chip_of_an_indexer_has_later_queries() {
    let text = "func main(%q: 1x1x2x1xf32, %k: 1x1x6x1xf32)
        %y = indexer_score_dsa(%q, %k, %q) {chunk_start_idx = 1 : ui32, cluster_axis = 0 : ui32} : 1x1x2x6xf32
        return %y";
    let scores = Program::new("2x2", text).run(&[&[&[1.0]], &[&[1.0]]]).unwrap().remove(0);
    let seen = |scores: &Vec<f32>| scores.chunks(6).map(|row| row.iter().filter(|&&x| x == 1.0).count()).collect();
    assert_eq!(scores.iter().map(seen).collect::<Vec<Vec<_>>>(), [[2, 3], [2, 3], [4, 5], [4, 5]]);
}

#[test]
fn attention_refuses_what_it_cannot_honour() {
    let refuses = |op: &str, attributes: &str, cause: &str| {
        let body = format!("%y = {op}(%x, %x, %x) {{{attributes}}} : 1x1x1x8xf32\nreturn %y");
        assert_fails(try_run(&[("%x: 1x1x1x8xf32", &[1.0])], &body), &["test.mlir:3:", cause]);
    };
    refuses("sdpa_fw", "dropout_probability = 0.5 : f32", "only 0 is supported");
    let decode = "scaled_dot_product_attention_decode";
    let bare = "operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0>";
    refuses(decode, bare, "`cur_pos_tensor` is missing");
    refuses(decode, &format!("{bare}, is_causal = false, sliding_window_size = 2 : ui32"), "only in causal decoding");
}
