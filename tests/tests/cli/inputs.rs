//! Where arguments come from: files, names, and the seed.

use std::collections::BTreeSet;

use crate::folder::{Folder, tensor};

/// A program that returns scalars with these names in the model.
fn returning(labels: &[&str]) -> Folder {
    let argument = |(index, label)| format!("%a{index}: 1xf32 {{ttir.name = \"{label}\"}}");
    let arguments: Vec<_> = labels.iter().enumerate().map(argument).collect();
    let names: Vec<_> = (0..labels.len()).map(|index| format!("%a{index}")).collect();
    Folder::with_program("1x1", &format!("func main({})\nreturn {}", arguments.join(", "), names.join(", ")))
}

/// Saves 1, 2, 3 and so on under `keys`.
fn save_numbered(folder: &Folder, file: &str, keys: &[&str]) {
    let tensors: Vec<_> = keys.iter().zip(1..).map(|(&key, number)| (key, tensor(&[1], &[number as f32]))).collect();
    folder.save(file, &tensors);
}

fn results(folder: &Folder, flags: &str) -> Vec<f64> {
    folder.run(&format!("{flags} --outputs out.npz")).output();
    folder.names("out.npz").iter().flat_map(|name| folder.values("out.npz", name)).collect()
}

#[test]
fn keys_match_through_pytorchs_manglings() {
    let folder = returning(&[
        "l__self___model_layers__modules__0___mlp_up_proj_weight",
        "model.layers.1.mlp.up_proj.parametrizations.weight.original",
        "model.model.norm.weight",
        "getattr_l__self___layer1___0___conv1_weight",
    ]);
    let keys = ["model.layers.1.mlp.up_proj.weight", "model.layers.0.mlp.up_proj.weight", "model.norm.weight"];
    save_numbered(&folder, "a.safetensors", &keys);
    save_numbered(&folder, "b.npz", &["spare", "_orig_mod.layer1.0.conv1.weight"]);
    assert_eq!(results(&folder, "--inputs a.safetensors --inputs b.npz"), [2.0, 1.0, 3.0, 2.0]);
    let finished = folder.run("--inputs a.safetensors --inputs b.npz");
    finished.assert_fails(0, "warning: no argument uses the inputs `spare`");
}

#[test]
fn a_missing_or_ambiguous_name_is_an_error() {
    let folder = returning(&["norm.weight", "attn.q_norm.weight", "layers.1.fc.weight"]);
    save_numbered(&folder, "a.npz", &["norm.weight", "attn.k_norm.weight", "fc.weight"]);
    let finished = folder.run("--inputs a.npz");
    finished.assert_fails(1, "needs `arg1` (attn.q_norm.weight), but no input has that name");
    finished.assert_fails(1, "not used: `attn.k_norm.weight`");
    finished.assert_fails(1, "also missing: `arg2`");
    folder.run("--inputs a.npz --seed-rest").assert_fails(0, "seeded values stand for `arg1`");
    assert_eq!(results(&folder, "--inputs a.npz --seed-rest")[1..], results(&folder, "")[1..]);

    save_numbered(&folder, "b.npz", &["encoder.norm.weight", "decoder.norm.weight"]);
    folder
        .run("--inputs b.npz --seed-rest")
        .assert_fails(1, "could be any of `decoder.norm.weight` in b.npz, `encoder");
    folder.run("--inputs a.npz --inputs a.npz --seed-rest").assert_fails(1, "could be any of");
}

#[test]
fn a_checkpoint_may_be_sharded_and_a_file_may_be_named() {
    let folder = returning(&["a", "b", "c"]);
    save_numbered(&folder, "model/one.safetensors", &["a"]);
    save_numbered(&folder, "model/two.safetensors", &["unused", "b"]);
    save_numbered(&folder, "model/stale.safetensors", &["a"]);
    save_numbered(&folder, "lone.npz", &["x"]);
    let index = r#"{"metadata": {}, "weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}"#;
    folder.write("model/model.safetensors.index.json", index);
    for checkpoint in ["model", "model/model.safetensors.index.json"] {
        assert_eq!(results(&folder, &format!("--inputs {checkpoint} --inputs c=lone.npz")), [1.0, 2.0, 1.0]);
    }
    folder.run("--inputs c=model/two.safetensors").assert_fails(1, "it has 2 tensors, not one");
    folder.run("--inputs model --seed-rest --outputs model/one.safetensors").assert_fails(1, "would overwrite");
    folder.write("model/model.safetensors.index.json", index.replace("one.safetensors", "../lone.npz"));
    folder.run("--inputs model").assert_fails(1, "outside its folder");
}

#[test]
fn a_whole_tensor_is_split_if_there_is_one_way_to() {
    let split = |mesh: &str, shape: &[usize]| {
        let folder = Folder::with_program(mesh, "func main(%x: 1x1xf32)\nreturn %x");
        let values: Vec<f32> = (0..shape.iter().product::<usize>()).map(|index| index as f32).collect();
        folder.save("in.npz", &[("arg0", tensor(shape, &values))]);
        folder
    };
    assert_eq!(results(&split("2x3", &[3, 2]), "--inputs in.npz"), [0.0, 2.0, 4.0, 1.0, 3.0, 5.0]);
    assert_eq!(results(&split("2x3", &[1, 2]), "--inputs in.npz"), [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(results(&split("2x2", &[4, 1]), "--inputs in.npz"), [0.0, 1.0, 2.0, 3.0]);
    split("2x2", &[2, 1]).run("--inputs in.npz").assert_fails(1, "either axis of a 2x2 mesh could split the whole");
}

#[test]
fn integers_arrive_unchanged_or_are_refused() {
    let give = |ty: &str, value| {
        let folder = Folder::with_program("1x1", &format!("func main(%x: 1x{ty})\nreturn %x"));
        folder.save("in.npz", &[("arg0", value)]);
        folder
    };
    for (ty, value, cause) in [
        ("si32", tensor(&[1], &[3_000_000_000_i64]), "the value 3000000000 at [0] does not fit si32"),
        ("si32", tensor(&[1], &[3_000_000_000_u32]), "3000000000"),
        ("ui32", tensor(&[1], &[-100]), "-100"),
        ("si32", tensor(&[1], &[1.9_f32]), "1.9"),
        ("si32", tensor(&[1], &[f32::NAN]), "NaN"),
        ("bf16", tensor(&[1], &[257]), "257"),
    ] {
        give(ty, value).run("--inputs in.npz").assert_fails(1, cause);
    }
    assert_eq!(results(&give("si32", tensor(&[1], &[16_777_217_f64])), "--inputs in.npz"), [16_777_217.0]);
    // Through f32 this would become a tie, and round down.
    let above_tie = 1.0 + 2_f64.powi(-8) + 2_f64.powi(-40);
    assert_eq!(results(&give("bf16", tensor(&[1], &[above_tie])), "--inputs in.npz"), [1.0 + 2_f64.powi(-7)]);
}

/// The distinct seeded values of `%i`, in a program that uses it so.
fn seeded(body: &str) -> Vec<i64> {
    let program = format!(
        "func pass(%v: 1x2000xsi32)
           return %v
         func main(%i: 1x2000xsi32, %one: 1x2xf32, %table: 7x2xf32, %x: 1x2000xsi32)
           {body}
           return %i"
    );
    let values = results(&Folder::with_program("1x1", &program), "--entry main");
    values.into_iter().map(|value| value as i64).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn seeded_integers_span_what_their_uses_allow() {
    let full = |value: i32| format!("%c = full() {{fill_value = {value} : i32, shape = #ttnn.shape<1x1>}} : 1x1xsi32");
    let lookup = |index: &str| format!("embedding({index}, %table) : 1x2000x2xf32");
    for (body, range) in [
        (String::new(), 0..=99),
        (lookup("%i"), 0..=6),
        (format!("{}\nembedding(%i, %one) : 1x2000x2xf32", lookup("%i")), 0..=0),
        (format!("%u = typecast(%i) : 1x2000xui32\n{}", lookup("%u")), 0..=6),
        (format!("%p = func.call(%i) {{callee = @pass}} : 1x2000xsi32\n{}", lookup("%p")), 0..=6),
        (format!("{}\n%s = add(%i, %c) : 1x2000xsi32\n{}", full(2), lookup("%s")), 0..=4),
        (format!("%s = multiply(%i, %x) : 1x2000xsi32\n{}", lookup("%s")), 0..=1),
        (format!("{}\nsubtract(%c, %i) : 1x2000xsi32", full(1)), 0..=1),
        ("where(%i, %x, %x) : 1x2000xsi32".to_owned(), 0..=1),
        ("remainder(%x, %i) : 1x2000xsi32".to_owned(), 1..=99),
    ] {
        assert_eq!(seeded(&body), Vec::from_iter(range), "{body}");
    }
}

#[test]
fn seeded_bounds_fit_a_dynamic_slice() {
    let program = "func main(%x: 4x9xf32, %begins: 2xsi32, %ends: 2xsi32)
                     slice_dynamic(%x, %begins, %ends) {step = [1 : i32, 2 : i32]} : 2x3xf32
                     return %begins, %ends";
    assert_eq!(results(&Folder::with_program("1x1", program), ""), [0.0, 0.0, 2.0, 5.0]);
}

#[test]
fn text_and_bytecode_draw_the_same_values() {
    let folder = Folder::with_program(
        "1x1",
        "func main(%x: 4xf32, %i: 4xsi32)
           %device = get_device() : device
           %noise = rand(%device) {size = #ttnn.shape<4>} : 4xf32
           return %x, %i, %noise",
    );
    folder.ttnn("opt p.mlir --emit-bytecode -o p.mlirbc").output();
    let values =
        |file: &str| folder.ttnn(&format!("run {file} --seed 5")).output().split_once("peak").unwrap().0.to_owned();
    assert_eq!(values("p.mlir"), values("p.mlirbc"));
}

#[test]
fn each_repeat_starts_from_the_same_inputs() {
    let folder = Folder::with_program(
        "1x1",
        "func main(%position: 1x1xsi32, %table: 2x2xf32)
           %row = embedding(%position, %table) : 1x1x2xf32
           %next = add(%position, %position) : 1x1xsi32
           copy(%next, %position)
           return %row",
    );
    folder.save("in.npz", &[("arg0", tensor(&[1, 1], &[1]))]);
    folder.run("--inputs in.npz --seed-rest --repeat 5").output();
}

#[test]
fn a_program_without_a_mesh_takes_one_from_the_flag() {
    let folder = Folder::new();
    let program = r#"func.func @main(%x: tensor<1xf32>) -> tensor<1xf32> {
        %0 = "ttnn.all_reduce"(%x) <{cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>}> : (tensor<1xf32>) -> tensor<1xf32>
        return %0 : tensor<1xf32>
    }"#;
    folder.write("p.mlir", program);
    save_numbered(&folder, "in.npz", &["arg0"]);
    folder.run("").assert_fails(1, "--mesh RxC");
    assert_eq!(results(&folder, "--inputs in.npz --mesh 1x3"), [3.0; 3]);
    folder.run("--mesh 0x3").assert_fails(2, "rows and columns");
}
