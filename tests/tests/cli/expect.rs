//! `--expect`.

use serde_json::Value;
use ttnn_runtime::Stack;
use ttnn_runtime::Tensor;

use crate::Finished;
use crate::folder::{Folder, tensor};

/// Holds `actual`, which a program only returns, against `expected`.
fn judge(actual: Tensor, expected: Tensor, flags: &str) -> Finished {
    let extents: String = actual.shape().iter().map(|extent| format!("{extent}x")).collect();
    let folder = Folder::with_program("1x1", &format!("func main(%x: {extents}{})\nreturn %x", actual.dtype()));
    folder.save("in.npz", &[("arg0", actual)]);
    folder.save("want.npz", &[("result0", expected)]);
    folder.run(&format!("--inputs in.npz --expect want.npz {flags}"))
}

#[test]
fn integers_are_compared_exactly_and_counted() {
    let wrong = judge(tensor(&[3], &[50_000, 7, 300]), tensor(&[3], &[50_001_i64, 7, 301]), "--tolerance 9");
    wrong.assert_fails(1, "integers are wrong in result0");
    assert!(wrong.stdout.contains("2 of 3 integers are wrong; the first at [0]: 50000, expected 50001"), "{wrong:?}");
    judge(tensor(&[1], &[u32::MAX]), tensor(&[1], &[i64::from(u32::MAX)]), "").output();
    judge(tensor(&[1], &[u32::MAX]), tensor(&[1], &[-1]), "").assert_fails(1, "result0");
    judge(tensor(&[1], &[2]), tensor(&[1], &[2.01_f32]), "").assert_fails(1, "result0");
}

#[test]
fn one_wrong_row_among_thousands_fails_and_is_named() {
    let right: Vec<f32> = (0..4096 * 8).map(|index| (index as f32).sin()).collect();
    let mut wrong = right.clone();
    wrong[100 * 8..][..8].fill(0.0);
    let finished = judge(tensor(&[2, 2048, 8], &wrong), tensor(&[2, 2048, 8], &right), "");
    finished.assert_fails(1, "a row's error is above");
    assert!(finished.stdout.contains("at [0, 100]; largest difference at [0, 100, "), "{finished:?}");
}

#[test]
fn rounding_in_a_row_near_zero_passes() {
    let expected = [1.0, 2.0, -1.0, 3.0, 1e-4, 0.0_f32];
    judge(tensor(&[3, 2], &[1.0, 2.0, -1.0, 3.0, -2e-3, 1e-3_f32]), tensor(&[3, 2], &expected), "").output();
}

#[test]
fn a_mask_hides_nothing() {
    for mask in [-1e4, -1e9, f32::MIN] {
        let expected = || tensor(&[6], &[mask, mask, mask, mask, 5.0, 7.0]);
        judge(tensor(&[6], &[mask, mask, mask, mask * 0.999, 5.01, 7.0]), expected(), "").output();
        judge(tensor(&[6], &[mask, mask, mask, mask, 7.0, 5.0]), expected(), "").assert_fails(1, "result0");
        judge(tensor(&[6], &[mask, mask, mask, mask, 7.0, 5.0]), expected(), "--pcc 0.99").assert_fails(1, "--pcc");
        judge(tensor(&[6], &[mask, mask, mask, 0.0, 5.0, 7.0]), expected(), "").assert_fails(1, "result0");
    }
}

#[test]
fn pcc_stands_in_for_the_tolerance_unless_both_are_given() {
    let check = |actual: &[f32], flags| judge(tensor(&[3], actual), tensor(&[3], &[1.0, 2.0, 4.0_f32]), flags);
    check(&[1.1, 2.2, 4.4], "--pcc 0.99").output();
    check(&[1.1, 2.2, 4.4], "--pcc 0.99 --tolerance 0.05").assert_fails(1, "(--tolerance)");
    check(&[2.0, 1.0, 4.0], "--pcc 0.99").assert_fails(1, "the correlation is below 0.99");
    check(&[1.0, 2.0, f32::NAN], "--pcc 0").assert_fails(1, "out of place");
    check(&[1.0, 2.0, 4.0], "--pcc 1").output();
    check(&[1.0, 2.0, 4.0], "--pcc 99").assert_fails(2, "from 0 to 1");
}

#[test]
fn an_index_that_a_near_tie_flipped_passes() {
    let folder = Folder::with_program(
        "1x1",
        "func main(%x: 2x4xf32)
           %best = argmax(%x) {dim = 1 : si32, keep_dim = true} : 2x1xui32
           %signed = typecast(%best) : 2x1xsi32
           %flat = reshape(%signed) {shape = [2 : i32]} : 2xsi32
           return %flat",
    );
    folder.save("in.npz", &[("arg0", tensor(&[2, 4], &[0.0, 5.0, 4.99, -1e9, 1.0, 5.0, 3.0, -1e9_f32]))]);
    let check = |tokens: [i32; 2], flags: &str| {
        folder.save("want.npz", &[("result0", tensor(&[2], &tokens))]);
        folder.run(&format!("--inputs in.npz --expect want.npz {flags}"))
    };
    assert_eq!(check([2, 1], "").output(), "result0: 0 of 2 integers are wrong; 1 differ only through a near tie\n");
    check([2, 1], "--tolerance 0").assert_fails(1, "result0");
    // The tie is in the first row, and excuses nothing in the second.
    check([1, 2], "").assert_fails(1, "result0");
    check([9, 1], "").assert_fails(1, "result0");
}

#[test]
fn a_file_that_matches_no_output_fails() {
    let folder = Folder::with_program("1x1", "func main(%x: 1xf32)\nreturn %x");
    folder.save("want.npz", &[("logits", tensor(&[1], &[0_f32]))]);
    folder.run("--expect want.npz").assert_fails(1, "expected for logits");
    folder.save("want.npz", &[]);
    folder.run("--expect want.npz").assert_fails(1, "has no tensors");
}

#[test]
fn the_report_has_the_verdict() {
    let finished = judge(tensor(&[2], &[1, 2]), tensor(&[2], &[1, 3]), "--json");
    finished.assert_fails(1, "result0: 1 of 2 integers are wrong");
    let verdict = &serde_json::from_str::<Value>(&finished.stdout).unwrap()["expect"];
    assert_eq!(verdict["passed"], false);
    assert_eq!(verdict["tensors"][0]["mismatches"], 1);
    assert_eq!(verdict["tensors"][0]["worst_at"][0], 1);
}

#[test]
fn what_save_wrote_can_be_expected() {
    let program = "func main(%x: 4xf32)\n%1 = exp(%x) : 4xf32\n%2 = neg(%1) : 4xf32\n%3 = abs(%2) : 4xf32\nreturn %3";
    let folder = Folder::with_program("1x2", program);
    let saved = |ops: &str| {
        folder.run(&format!("--save {ops} --save-to steps.npz")).output();
        folder.names("steps.npz").iter().map(|name| name.split('.').nth(2).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(saved("%2"), ["neg"]);
    assert_eq!(saved("%2-%3"), ["neg", "abs"]);
    assert_eq!(saved("2-3"), ["exp", "neg"]);
    assert_eq!(saved("all"), ["exp", "neg", "abs"]);
    folder.run("--expect steps.npz --tolerance 0").output();
    folder.run("--expect steps.npz --seed 1").assert_fails(1, "in step0.ttnn.exp.result0");
    folder.run("--save %9 --save-to steps.npz").assert_fails(1, "no op matches --save %9");
}

#[test]
fn a_stack_is_written_as_one_tensor() {
    let folder = Folder::new();
    let stack = Stack::new(vec![tensor(&[2], &[1, 2]), tensor(&[2], &[3, 4])]).unwrap();
    for file in ["a.npz", "a.safetensors"] {
        ttnn_runtime::TensorFile::write_stacks(folder.path(file), [("x", stack.clone())]).unwrap();
        assert_eq!(folder.values(file, "x"), [1.0, 2.0, 3.0, 4.0]);
    }
}
