//! Opening what engineers have: logs, folders, flatbuffers and pasted IR.

use ttnn_runtime::{Loader, Plan};

use crate::folder::Folder;

/// A module whose result has `width` elements, with its aliases around it as a dump has them.
fn dump(width: usize) -> String {
    format!(
        r#"#loc1 = loc("p0")
!row = tensor<{width}xf32>
module @graph{width} {{
  func.func @main{width}(%arg0: !row loc(#loc1)) -> !row {{
    %0 = "ttnn.neg"(%arg0) : (!row) -> !row loc(#loc2)
    return %0 : !row loc(#loc)
  }} loc(#loc)
}} loc(#loc)
#loc = loc(unknown)
#loc2 = loc("neg.1")
"#
    )
}

fn prefixed(text: &str, prefix: impl Fn(usize) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| format!("{}{line}\n", prefix(number))).collect()
}

/// Checks that `run` finds the module of this `width` in `text`, and that an error in it has the file's own line.
#[track_caller]
fn opens(text: &str, flags: &str, width: usize) {
    let folder = Folder::new();
    folder.write("p.mlir", text);
    assert!(folder.run(flags).output().starts_with(&format!("result0: {width} f32")), "{text}");
    let printed = folder.ttnn(&format!("opt p.mlir {flags}"));
    assert_eq!(printed.output().matches("ttnn.neg").count(), 1, "{text}");

    folder.write("p.mlir", text.replace("ttnn.neg", "ttnn.nag"));
    let finished = folder.run(flags);
    let line: usize = finished.stderr.split("p.mlir:").find_map(|rest| rest.split(':').next()?.parse().ok()).unwrap();
    assert!(text.lines().nth(line - 1).unwrap().contains("ttnn.neg"), "{finished:?}");
}

#[test]
fn pasted_ir_opens() {
    let ir = dump(3);
    for text in [
        format!("# Wrong result\n\nIt fails, see `module {{`:\n```sh\npytest -x test.py\n```\n```mlir\n{ir}```\nThanks! }}"),
        format!("\u{feff}```\r\n{}```", ir.replace('\n', "\r\n")),
        prefixed(&ir, |line| format!("2026-05-14T11:30:{}.79Z ", 8 + line)),
        prefixed(&ir, |line| format!("\x1b[32m[rank0] {line:3} | INFO |\x1b[0m\t")),
        prefixed(&ir, |_| "> ".to_owned()),
        format!("starting up\n12:00:01 INFO compiled: {ir}test.py:12: done\n"),
        ir.lines().filter(|line| !line.starts_with("#loc")).collect::<Vec<_>>().join("\n"),
        "func.func private @f(%x: tensor<3xf32>) -> tensor<3xf32> {\n%0 = \"ttnn.neg\"(%x) : (tensor<3xf32>) -> \
         tensor<3xf32>\nreturn %0 : tensor<3xf32>\n}"
            .to_owned(),
        "\n  %41 = \"ttnn.neg\"(%7#1) : (tensor<3xf32>) -> tensor<3xf32> loc(#loc12)".to_owned(),
        "!t = tensor<3xf32>\n%1 = \"ttnn.add\"(%a, %a) : (!t, !t) -> !t // first\n%2 = \"ttnn.neg\"(%1)\n : (!t) -> !t\n"
            .to_owned(),
    ] {
        opens(&text, "", 3);
    }
}

#[test]
fn several_modules_are_listed_or_chosen() {
    let text = format!("{}// -----// IR Dump After Canonicalizer //----- //\n{}", dump(3), dump(4));
    opens(&text, "--graph 1", 3);
    opens(&text, "--graph 2", 4);
    let folder = Folder::new();
    folder.write("p.mlir", text);
    folder
        .run("")
        .assert_fails(1, "there are 2 graphs; choose one with --graph N:\n   1  line 3: @graph3, 1 op\n   2  line 14");
    folder.run("--graph 3").assert_fails(1, "there is no graph 3");
    folder.run("--entry main4").assert_fails(0, "ran @main4");
    folder.write("p.mlir", dump(3));
    folder.run("--graph 2").assert_fails(1, "only one graph");
}

#[test]
fn a_log_gives_the_last_stage_of_a_graph() {
    let stage = |name: &str, ir: &str| {
        format!("11:30:42 builder.cc:12 1| MLIR Module {name}:\n{ir}------ END OF MLIR MODULE ------\nnoise {{\n")
    };
    let vhlo = stage("vhlo", "module @early {\n}\n");
    let log =
        [&vhlo, &stage("ttnn", &dump(2)), &stage("ttnn_runtime", &dump(3)), &vhlo, &vhlo, &stage("ttnn", &dump(4))];
    let log = log.map(String::as_str).concat();
    opens(&log, "--graph 1", 3);
    opens(&prefixed(&log, |line| format!("[{line}] ")), "--graph 3", 4);
    let folder = Folder::new();
    folder.write("p.mlir", [b"\xff\n", log.as_bytes()].concat());
    folder.run("").assert_fails(1, "there are 3 graphs");
    folder.run("--graph 2").assert_fails(1, "graph 2 has no dump of TTIR or TTNN");
}

/// A `.ttnn` file with nothing but its text. Each table follows its vtable.
fn flatbuffer(text: &str) -> Vec<u8> {
    let words = |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|word| word.to_le_bytes()).collect() };
    let root = words(&[16 | 8 << 16, 0, 0, 4, 16, 12]);
    let mlir = words(&[8 | 8 << 16, 4 << 16, 8, 4, text.len() as u32]);
    [&words(&[0, 24])[..], b"TTNN", &root, &mlir, text.as_bytes()].concat()
}

#[test]
fn a_flatbuffer_and_an_export_folder_open() {
    let folder = Folder::new();
    let binary = flatbuffer(&dump(3));
    folder.write("export/fb_model_g0_12.ttnn", &binary);
    assert!(folder.ttnn("run export/fb_model_g0_12.ttnn").output().starts_with("result0: 3 f32"));
    assert!(folder.ttnn("opt export").output().contains("@graph3"));
    for length in 12..binary.len() - 1 {
        assert!(Loader::new().load_bytes("cut.ttnn", &binary[..length]).is_err(), "{length}");
    }

    folder.write("export/irs/ttnn_model_g0_10.mlir", dump(3));
    folder.write("export/irs/shlo_compiler_cleaned_9.mlir", "");
    folder.write("export/irs/ttnn_model_g1_100.mlir", dump(4));
    folder.ttnn("run export").assert_fails(1, "1  irs/ttnn_model_g0_10.mlir (ttnn)\n   2  irs/ttnn_model_g1_100.mlir");
    assert!(folder.ttnn("run export --graph 2").output().starts_with("result0: 4 f32"));
    folder.ttnn("run export --graph 2 --outputs export/irs/ttnn_model_g1_100.mlir").assert_fails(1, "the program");
    folder.ttnn("run export/irs --graph 1 --system export/fb_model_g0_12.ttnn").assert_fails(1, "no .ttsys");
}

#[test]
fn a_plan_may_outlive_its_program() {
    let mut plan: Plan<'static> = Loader::new().load_bytes("p", dump(3)).unwrap().planner().plan().unwrap();
    let mut arguments = plan.seeded_arguments().unwrap();
    assert_eq!(plan.run(&mut arguments).unwrap()[0].shape(), [3]);
}

#[test]
#[ignore = "needs the corpus"]
fn system_descriptors_agree_with_the_named_systems() {
    for name in ["n150", "n300", "p150"] {
        let path = ttnn_tests::corpus().join(format!("exports/systems/{name}.ttsys"));
        let described = ttnn_runtime::System::from_descriptor(path).unwrap();
        let named: ttnn_runtime::System = name.parse().unwrap();
        let figures = |system: ttnn_runtime::System| {
            let chip = system.chip();
            (system.chips(), chip.arch, chip.dram_banks, chip.l1_size, chip.dram_alignment)
        };
        assert_eq!(figures(described), figures(named));
    }
}
