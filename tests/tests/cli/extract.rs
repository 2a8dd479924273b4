//! `ttnn extract`, and the ops that use files.

use crate::folder::{Folder, tensor};

const PROGRAM: &str = "
    func main(%x: 1x2xf32, %total: 1x2xf32, %i: 1x1xsi32)
      %twice = add(%x, %x) : 1x2xf32
      %sum = all_reduce(%twice) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 1x2xf32
      copy(%sum, %total)
      %row = embedding(%i, %x) : 1x1x2xf32
      return %row";

fn folder() -> Folder {
    let folder = Folder::with_program("1x2", PROGRAM);
    folder.save("in.npz", &[("arg0", tensor(&[2, 1, 2], &[1, 2, 3, 4])), ("arg2", tensor(&[1, 1], &[5]))]);
    folder
}

const EXTRACT: &str = "extract p.mlir --inputs in.npz --seed-rest -o op --line";
const RUN: &str = "run op/op.mlir --inputs op/inputs.safetensors";

#[test]
fn an_op_is_written_with_its_inputs_and_its_result() {
    let folder = folder();
    folder.ttnn(&format!("{EXTRACT} 3")).assert_fails(0, "extracted 'ttnn.all_reduce'");
    assert_eq!(folder.values("op/inputs.safetensors", "arg0"), [2.0, 4.0, 6.0, 8.0]);
    assert_eq!(folder.values("op/expected.safetensors", "result0"), [8.0, 12.0, 8.0, 12.0]);
    folder.ttnn(&format!("{RUN} --expect op/expected.safetensors --tolerance 0")).output();

    folder.ttnn(&format!("{EXTRACT} 4")).output();
    assert_eq!(folder.names("op/expected.safetensors"), ["arg1"]);
    folder.ttnn(&format!("{RUN} --expect op/expected.safetensors --tolerance 0")).output();
}

#[test]
fn an_op_that_fails_is_extracted_too() {
    let folder = folder();
    folder.ttnn(&format!("{EXTRACT} 5")).assert_fails(0, "the op has no result, since it fails");
    folder.ttnn(RUN).assert_fails(1, "'ttnn.embedding' op");
    folder.ttnn(&format!("{EXTRACT} 99")).assert_fails(1, "runs no op on line 99");
    folder.ttnn("extract op/op.mlir --line 3 -o op").assert_fails(1, "would overwrite");
}

fn round_trip(ty: &str, file: &str) -> Folder {
    let program = format!(
        "func main(%x: {ty})
           dump_tensor(%x) {{file_path = \"{file}\"}}
           %device = get_device() : device
           %y = load_tensor(%device) {{file_path = \"{file}\"}} : {ty}
           return %y"
    );
    let folder = Folder::with_program("1x2", &program);
    folder.write("files/other", "");
    folder
}

#[test]
fn tensors_are_dumped_and_loaded_inside_the_named_folder() {
    let values: Vec<f32> = (0..2 * 33 * 40).map(|index| (index % 13 - 6) as f32).collect();
    for ty in ["33x40xf32", "33x40xbf16/tiled", "33x40xbfp_bf8/tiled", "33x40xbfp_bf4/tiled"] {
        let folder = round_trip(ty, "deep/x.tensorbin");
        folder.save("in.npz", &[("arg0", tensor(&[2, 33, 40], &values))]);
        folder.run("--inputs in.npz").assert_fails(1, "ttnn.dump_tensor");
        folder.run("--inputs in.npz --tensor-folder files --outputs out.npz").output();
        assert_eq!(folder.values("out.npz", "result0"), folder.values("in.npz", "arg0"), "{ty}");
        assert_eq!(folder.values("files/deep", "x"), folder.values("in.npz", "arg0"), "{ty}");
    }
}

#[test]
#[cfg(unix)]
fn no_file_outside_the_folder_is_reached() {
    round_trip("2xf32", "../x.tensorbin").run("--tensor-folder files").assert_fails(1, "is outside");
    let outside = Folder::new();
    let absolute = outside.path("x.tensorbin");
    round_trip("2xf32", absolute.to_str().unwrap()).run("--tensor-folder files").assert_fails(1, "is outside");
    for (link, target, file) in
        [("out", outside.path(""), "out/x.tensorbin"), ("x.tensorbin", absolute.clone(), "x.tensorbin")]
    {
        let folder = round_trip("2xf32", file);
        std::os::unix::fs::symlink(target, folder.path("files").join(link)).unwrap();
        folder.run("--tensor-folder files").assert_fails(1, "a link leads out");
    }
    assert!(!absolute.exists());
}
