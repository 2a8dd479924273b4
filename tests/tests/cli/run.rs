//! `ttnn run`.

use std::fs;

use tempfile::TempDir;
use ttnn_runtime::{DType, Tensor, TensorFile};
use ttnn_tests::shorthand::mlir;

use crate::{Finished, ttnn, ttnn_in};

/// On each of two chips, the sum of `a / b` over both.
const SUM_OF_RATIOS: &str = "
    func main(%a: 1x2xf32, %b: 1x2xf32)
      %ratio = divide(%a, %b) : 1x2xf32
      %sum = all_reduce(%ratio) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 1x2xf32
      return %sum, %ratio";

/// A folder with that program as `sum.mlir`, and its inputs as `in.npz`.
struct Folder(TempDir);

impl Folder {
    fn new(divisors: [f32; 2]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.0.path().join("sum.mlir"), mlir("1x2", SUM_OF_RATIOS)).unwrap();
        folder.write("in.npz", &[("arg0", &[2, 1, 2], &[2., 4., 6., 8.]), ("arg1", &[1, 2], &divisors)]);
        folder
    }

    fn write(&self, file: &str, tensors: &[(&str, &[usize], &[f32])]) {
        let tensors: Vec<_> =
            tensors.iter().map(|(name, shape, values)| (name, Tensor::from_slice(shape, values).unwrap())).collect();
        TensorFile::write(self.0.path().join(file), tensors.iter().map(|(name, tensor)| (name, tensor))).unwrap();
    }

    fn read(&self, file: &str, name: &str) -> (Vec<usize>, Vec<f32>) {
        let tensor = TensorFile::open(self.0.path().join(file)).unwrap().tensor(name, DType::F32).unwrap();
        (tensor.shape().to_vec(), tensor.to_f32_vec().unwrap())
    }

    fn run(&self, flags: &str) -> Finished {
        ttnn_in(self.0.path(), &format!("run sum.mlir {flags}"), "")
    }
}

#[test]
fn it_summarises_results_memory_and_traffic() {
    let expected = "\
result0: 1x2 f32, the same on 2 chips; min 3, max 4, mean 3.5
  [4, 3]
result1: 1x2 f32 on each of 2 chips; min 1, max 3, mean 1.75
  chip 0: [1, 1]
  chip 1: [3, 2]
peak DRAM per chip: 1.9 KiB of 12.0 GiB (160 B in each of 12 banks), at 'ttnn.all_reduce' (sum.mlir:3:8)
peak L1 per chip: 0 B of 81.3 MiB
peak circular buffers per core: 24.0 KiB of 1.3 MiB, at 'ttnn.divide' (sum.mlir:2:10)
time floor: 1.0ns, for 3 flops and 160 B moved per chip; a card takes longer
not checked against a card's rules: 1 op (1 ttnn.all_reduce)
link traffic: 16 B in all, at most 8 B from one chip to another (0 to 1, one of 2 that tie)
";
    let folder = Folder::new([2., 4.]);
    assert_eq!(folder.run("--inputs in.npz").output(), expected);
    assert_eq!(folder.run("--dry-run").output(), &expected[expected.find("peak").unwrap()..]);
}

#[test]
fn what_a_card_would_refuse_fails_a_dry_run_and_lets_a_run_with_data_go_on() {
    let program =
        mlir("1x1", "func main(%x: 32x32xbf16)\n%y = softmax(%x) {dimension = 1 : si32} : 32x32xbf16\nreturn %y");
    ttnn("run - --dry-run", &program).assert_fails(1, "error: 'ttnn.softmax' op is refused on a card");
    let with_data = ttnn("run -", &program);
    assert!(with_data.output().contains("result0: 32x32 bf16"), "{with_data:#?}");
    assert_eq!(
        with_data.stderr.matches("warning: 'ttnn.softmax' op is refused on a card").count(),
        1,
        "{with_data:#?}"
    );
}

#[test]
fn seeded_inputs_depend_on_the_seed_alone() {
    let run = |flags: &str| ttnn(&format!("run - {flags}"), mlir("1x2", SUM_OF_RATIOS)).output().to_owned();
    assert_eq!(run("--seed 3 --threads 1"), run("--seed 3 --threads 2"));
    assert_ne!(run("--seed 3"), run("--seed 4"));
}

#[test]
fn outputs_have_an_entry_for_each_chip() {
    let folder = Folder::new([2., 4.]);
    for file in ["out.safetensors", "out.npz"] {
        assert_eq!(folder.run(&format!("--inputs in.npz --outputs {file}")).output(), "");
        assert_eq!(folder.read(file, "result1"), (vec![2, 1, 2], vec![1., 1., 3., 2.]));
    }
}

#[test]
fn a_bad_input_is_located_and_leaves_the_output_alone() {
    let folder = Folder::new([2., 4.]);
    fs::write(folder.0.path().join("out.npz"), "precious").unwrap();
    folder.write("short.npz", &[("arg0", &[1, 2], &[1., 2.])]);
    folder.write("odd.npz", &[("arg0", &[3, 1, 2], &[0.; 6]), ("arg1", &[1, 2], &[1., 2.])]);
    for (file, cause) in [("short.npz", "needs `arg1`"), ("odd.npz", "as 1x2, or as 2x1x2 with an entry for each chip")]
    {
        let finished = folder.run(&format!("--inputs {file} --outputs out.npz"));
        finished.assert_fails(1, "sum.mlir:1:");
        finished.assert_fails(1, cause);
    }
    folder.run("--inputs absent.npz --outputs out.npz").assert_fails(1, "absent.npz");
    assert_eq!(fs::read(folder.0.path().join("out.npz")).unwrap(), b"precious");
}

#[test]
fn expect_gives_the_error_and_the_verdict() {
    let folder = Folder::new([2., 4.]);
    let check = |name: &str, shape: &[usize], values: &[f32], flags: &str| {
        folder.write("want.npz", &[(name, shape, values)]);
        folder.run(&format!("--inputs in.npz --expect want.npz {flags}"))
    };
    let right = check("result0", &[2, 1, 2], &[4., 3., 4., 3.], "--tolerance 0");
    assert!(right.output().starts_with("result0: relative error 0.00e0, correlation 1.000000\nresult1: not compared"));
    let swapped = check("result0", &[2, 1, 2], &[3., 4., 3., 4.], "");
    swapped.assert_fails(1, "above 0.05 (--tolerance) in result0");
    assert!(swapped.stdout.contains("relative error 2.83e-1, correlation -1.000000"), "{swapped:?}");
    check("result0", &[2, 1, 2], &[3., 4., 3., 4.], "--tolerance 0.3").output();
    check("result0", &[2, 1, 2], &[4., 3., 4., f32::NAN], "--tolerance 9").assert_fails(1, "result0");
    check("result0", &[1, 2], &[4., 3.], "").output();
    check("result0", &[2], &[4., 3.], "").assert_fails(1, "the shape is 2x1x2, but 2 is expected");
    check("result2", &[1], &[0.], "").assert_fails(1, "expected for result2");
}

#[test]
fn repeat_times_the_runs_and_keeps_the_first_outputs() {
    let folder = Folder::new([0., 0.]);
    let accumulate =
        "func main(%total: 1x2xf32, %step: 1x2xf32)\n%sum = add(%total, %step) : 1x2xf32\ncopy(%sum, %total)\nreturn";
    fs::write(folder.0.path().join("sum.mlir"), mlir("1x1", accumulate)).unwrap();
    folder.write("in.npz", &[("arg0", &[1, 2], &[10., 20.]), ("arg1", &[1, 2], &[1., 2.])]);
    let finished = folder.run("--inputs in.npz --outputs out.npz --repeat 4");
    assert!(
        finished.output().contains("first run: ") && finished.output().contains("(the median of 3)"),
        "{finished:?}"
    );
    assert_eq!(folder.read("out.npz", "arg0"), (vec![1, 2], vec![11., 22.]));
}

#[test]
fn the_op_that_went_wrong_can_be_found_and_saved() {
    let folder = Folder::new([2., 0.]);
    let stopped = folder.run("--inputs in.npz --stop-at-nan --save divide --save-to steps.npz");
    stopped.assert_fails(1, "sum.mlir:2:10: error: 'ttnn.divide' op gives inf on chip 0 at [0, 1] of result #0");
    assert_eq!(folder.read("steps.npz", "step0.ttnn.divide.result0").1, [1., f32::INFINITY, 3., f32::INFINITY]);

    folder.run("--inputs in.npz --stop-at-nan --allow-infinity --save 3 --save-to steps.npz").output();
    assert_eq!(folder.read("steps.npz", "step1.ttnn.all_reduce.result0").1[0], 4.);
    folder.run("--save softmax --save-to steps.npz").assert_fails(1, "no op matches --save softmax");
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::new([1., 1.]);
    folder.run("--system n151").assert_fails(2, "n150, n300");
    folder.run("--dry-run --inputs in.npz").assert_fails(2, "--inputs");
    folder.run("--repeat 0").assert_fails(2, "--repeat");
    folder.run("--system n150").assert_fails(1, "n150 has 1");
}
