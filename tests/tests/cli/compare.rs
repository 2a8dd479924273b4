//! `ttnn compare`.

use serde_json::Value;
use ttnn_tests::shorthand::mlir;

use crate::Finished;
use crate::folder::Folder;

pub(crate) const LAYER: &str = "
    func main(%x: 32x32xbf16/tiled, %w: 32x32xbf16/tiled {ttir.name = \"weight\"})
      %packed = typecast(%w) : 32x32xbf16/tiled
      %h = matmul(%x, %packed) : 32x32xbf16/tiled
      %a = gelu(%h) : 32x32xbf16/tiled
      %d = subtract(%a, %x) : 32x32xbf16/tiled
      %t = permute(%d) {permutation = array<i64: 1, 0>} : 32x32xbf16/tiled
      %s = softmax(%t) {dimension = 1 : si32} : 32x32xbf16/tiled
      %y = matmul(%s, %x) : 32x32xbf16/tiled
      return %y";

fn compare(program: &str, flags: &str) -> Finished {
    let folder = Folder::with_program("1x1", program);
    folder.write("reference.mlir", mlir("1x1", LAYER));
    folder.ttnn(&format!("compare reference.mlir p.mlir {flags}"))
}

fn findings(program: &str) -> Value {
    let finished = compare(program, "--json");
    let findings: Value = serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
    assert_eq!(finished.status, i32::from(findings["agrees"] == false));
    findings
}

#[test]
fn a_wrong_op_is_named_alone() {
    for (right, wrong, line) in [
        ("gelu", "relu", 4),
        ("subtract(%a, %x)", "subtract(%x, %a)", 5),
        ("i64: 1, 0", "i64: 0, 1", 6),
        ("dimension = 1", "dimension = 0", 7),
    ] {
        let findings = findings(&LAYER.replace(right, wrong));
        assert_eq!(findings["cause"], "wrong_op", "{findings}");
        let [suspect] = &findings["suspects"].as_array().unwrap()[..] else { panic!("{findings}") };
        assert_eq!([&suspect["line"], &suspect["reference"]["line"]], [line, line], "{findings}");
        assert!(suspect["error_before"] == 0.0 && suspect["error_after"].as_f64() > Some(0.05), "{findings}");
    }
    let text = compare(&LAYER.replace("gelu", "relu"), "").stdout;
    assert!(text.contains("they part at 'ttnn.relu' (p.mlir:4)") && text.contains("%a = \"ttnn.gelu\"(%h)"), "{text}");
}

#[test]
fn the_same_values_in_another_order_are_no_fault() {
    let swap = "{permutation = array<i64: 1, 0>} : 32x32xbf16/tiled";
    let early = format!("%u = permute(%a) {swap}\n%v = permute(%x) {swap}\n%t = subtract(%u, %v) : 32x32xbf16/tiled\n");
    let program = [&LAYER[..LAYER.find("%d =").unwrap()], &early, &LAYER[LAYER.find("%s =").unwrap()..]].concat();
    let findings = findings(&program);
    assert_eq!(findings["agrees"], true, "{findings}");
    assert_eq!(findings["paired"], findings["tensors"]);
}

#[test]
fn padding_the_rows_of_a_prefill_to_whole_tiles_is_no_fault() {
    let header = "func main(%cache: 1x1x64x32xbf16/tiled, %new: 1x1x17x32xbf16/tiled)";
    let fill = |rows: &str| format!("fill_cache(%cache, {rows}) {{batch_offset = 0 : i32}}\nreturn %cache");
    let padding = "padding = array<i32: 0, 0, 0, 0, 0, 15, 0, 0>, use_multicore = true, value = 0.0 : f32";
    let pad = format!("%padded = pad(%new) {{{padding}}} : 1x1x32x32xbf16/tiled");
    let folder = Folder::with_program("1x1", &format!("{header}\n{pad}\n{}", fill("%padded")));
    folder.write("reference.mlir", mlir("1x1", &format!("{header}\n{}", fill("%new"))));
    assert!(folder.ttnn("compare reference.mlir p.mlir").output().contains("the two agree"));
}

#[test]
fn rounding_is_told_from_a_wrong_op_and_ranked() {
    let program = LAYER.replace("typecast(%w) : 32x32xbf16", "typecast(%w) : 32x32xbfp_bf4");
    let finished = compare(&program, "--json --tolerance 0.02");
    let findings: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(findings["cause"], "rounding", "{findings}");
    assert_eq!(findings["suspects"][0]["line"], 2, "{findings}");
    assert_eq!(findings["suspects"][0]["dtype"], "bfp_bf4");
    assert!(compare(&program, "--tolerance 0.5").output().contains("the two agree"));
}

#[test]
fn a_report_has_the_error_of_each_tensor() {
    let folder = Folder::with_program("1x1", &LAYER.replace("gelu", "relu"));
    folder.write("reference.mlir", mlir("1x1", LAYER));
    let finished = folder.ttnn("compare reference.mlir p.mlir --json --report out.json");
    finished.assert_fails(1, "it differs from reference.mlir");
    assert_eq!(folder.text("out.json"), finished.stdout);
    let findings: Value = serde_json::from_str(&finished.stdout).unwrap();
    let [_, before, wrong, ..] = &findings["pairings"].as_array().unwrap()[..] else { panic!("{findings}") };
    assert!(before["error_after"] == 0.0 && before["is_explained"] == true && before["suspect"].is_null(), "{before}");
    assert!(wrong["line"] == 4 && wrong["is_explained"] == false && wrong["suspect"] == 0, "{wrong}");
    assert_eq!(wrong["error_after"], findings["suspects"][0]["error_after"]);

    folder.ttnn("compare reference.mlir p.mlir --inputs absent.npz --report out.json").assert_fails(1, "absent.npz");
    assert!(folder.text("out.json").contains("absent.npz"));
    folder.write("p.json", mlir("1x1", LAYER));
    folder.ttnn("compare p.json p.mlir --report p.json").assert_fails(1, "which is read as the reference");
}

#[test]
fn a_call_that_is_the_first_op_hides_no_wrong_op_inside_it() {
    let reference = "
        func inner(%x: 32x32xbf16/tiled)
          %y = gelu(%x) : 32x32xbf16/tiled
          return %y
        func main(%x: 32x32xbf16/tiled)
          %y = func.call(%x) {callee = @inner} : 32x32xbf16/tiled
          return %y";
    let folder = Folder::with_program("1x1", &reference.replace("gelu", "neg"));
    folder.write("reference.mlir", mlir("1x1", reference));
    let findings: Value = serde_json::from_str(&folder.ttnn("compare reference.mlir p.mlir --json").stdout).unwrap();
    let [only] = &findings["pairings"].as_array().unwrap()[..] else { panic!("{findings}") };
    assert!(only["op"] == "ttnn.neg" && only["suspect"] == 0, "{only}");
}

#[test]
fn the_error_of_block_floats_is_no_fault_unless_a_limit_is_given() {
    let header = "func main(%x: 32x256xbf16/tiled, %w: 256x32xbf16/tiled)";
    let program = |op: &str| {
        format!(
            "{header}
             %packed = typecast(%w) : 256x32xbfp_bf4/tiled
             %h = matmul(%x, %packed) : 32x32xbf16/tiled
             %y = {op}(%h) : 32x32xbf16/tiled
             return %y"
        )
    };
    let against_exact = |program: &str, flags: &str| {
        let folder = Folder::with_program("1x1", program);
        folder.write("reference.mlir", mlir("1x1", &program.replace("bfp_bf4", "bf16").replace("abs", "neg")));
        folder.ttnn(&format!("compare reference.mlir p.mlir {flags}"))
    };
    let rounded = program("neg");
    assert!(against_exact(&rounded, "").output().contains("agree as far as the program's block floats allow"));
    against_exact(&rounded, "--tolerance 0.05").assert_fails(1, "it differs");
    against_exact(&program("abs"), "").assert_fails(1, "it differs");
}

#[test]
fn what_a_cards_matrix_unit_loses_is_rounding() {
    let header = "func main(%x: 32x4096xbf16/tiled, %w: 4096x32xbf16/tiled)";
    let config = "{compute_config = #ttnn.device_compute_kernel_config<math_fidelity = hifi4>}";
    let program = format!("{header}\n%y = matmul(%x, %w) {config} : 32x32xbf16/tiled\nreturn %y");
    let source = "func main(%x: tensor<32x4096xbf16>, %w: tensor<4096x32xbf16>)
                    %y = ttir.matmul(%x, %w) : tensor<32x32xbf16>
                    return %y";
    let folder = Folder::with_program("1x1", &program);
    folder.write("source.mlir", mlir("1x1", source));
    let findings = folder.ttnn("compare source.mlir p.mlir --arithmetic card --json").stdout;
    assert_eq!(serde_json::from_str::<Value>(&findings).unwrap()["cause"], "rounding", "{findings}");

    let extracted = folder.ttnn("extract p.mlir --line 2 -o case --arithmetic card").stderr;
    let (_, command) = extracted.split_once("  ttnn ").unwrap();
    folder.ttnn(command.trim()).output();
}

#[test]
fn a_compiler_may_use_one_position_for_all_layers() {
    let program = |first: &str| {
        format!(
            "func main(%k: 1x1x64x32xbf16/tiled, %v: 1x1x64x32xbf16/tiled, %row: 1x1x1x32xbf16/tiled, %p: 1xsi32, %q: 1xsi32)
               update_cache(%k, %row, {first}) {{batch_offset = 0 : i32}}
               update_cache(%v, %row, %q) {{batch_offset = 0 : i32}}
               return %k, %v"
        )
    };
    let folder = Folder::with_program("1x1", &program("%q"));
    folder.write("reference.mlir", mlir("1x1", &program("%p")));
    assert!(folder.ttnn("compare reference.mlir p.mlir").output().contains("the two agree"));
}

#[test]
fn made_up_weights_do_not_overflow_a_softmax_that_skips_the_maximum() {
    let program = |is_stable: bool| {
        format!(
            "func main(%x: 32x4096xf32/tiled, %w: 4096x32xf32/tiled)
               %scores = matmul(%x, %w) : 32x32xf32/tiled
               %y = softmax(%scores) {{dimension = 1 : si32, numericStable = {is_stable}}} : 32x32xf32/tiled
               return %y"
        )
    };
    let folder = Folder::with_program("1x1", &program(false));
    folder.write("reference.mlir", mlir("1x1", &program(true)));
    assert!(folder.ttnn("compare reference.mlir p.mlir").output().contains("the two agree"));
}

#[test]
fn a_dry_run_compares_counts_and_peaks() {
    let table = compare(&LAYER.replace("gelu", "relu"), "--dry-run");
    let rows: Vec<Vec<&str>> = table.output().lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[5..], [["ops", "7", "7"], ["ttnn.gelu", "1", "0"], ["ttnn.relu", "0", "1"]]);
    let figures: Value = serde_json::from_str(compare(LAYER, "--dry-run --json").output()).unwrap();
    assert!(figures["program"]["peak_dram"].as_u64() > Some(0) && figures["program"] == figures["reference"]);
}

#[test]
fn programs_that_cannot_be_compared_are_refused() {
    compare("func main(%x: 2xf32)\nreturn %x", "").assert_fails(1, "has 1 arguments, but the reference has 2");
    Folder::with_program("1x1", LAYER).ttnn("compare p.mlir").assert_fails(1, "this is one program");
}

#[test]
fn the_example_is_held_against_its_source_alone_or_in_an_export_folder() {
    let compiled = include_str!("../../../examples/run-and-compare/mlp.mlir");
    let folder = Folder::new();
    folder.write("export/irs/ttir_1.mlir", include_str!("../../../examples/run-and-compare/mlp.ttir.mlir"));
    folder.write("export/irs/ttnn_2.mlir", compiled);
    for arguments in ["export", "export/irs/ttir_1.mlir export/irs/ttnn_2.mlir"] {
        let finished = folder.ttnn(&format!("compare {arguments} --json"));
        finished.assert_fails(1, "it differs from export/irs/ttir_1.mlir");
        let suspect = &serde_json::from_str::<Value>(&finished.stdout).unwrap()["suspects"][0];
        assert_eq!([&suspect["line"], &suspect["reference"]["line"]], [6, 6], "{suspect}");
    }
    folder.write("export/irs/ttnn_2.mlir", compiled.replace("(%x, %up) :", "(%x, %up) <{transpose_b = true}> :"));
    assert!(folder.ttnn("compare export").output().contains("the two agree"));
}
