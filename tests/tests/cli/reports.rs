//! `ttnn run --report F.json` and `--trace`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use ttnn_runtime::Report;
use ttnn_tests::running::Program;
use ttnn_tests::shorthand::mlir;

use crate::{Finished, ttnn_in};

/// Each tensor is one tile of 4096 bytes, which holds 24 bytes of data.
pub(crate) const CALL_AND_SUM: &str = r#"
    func twice(%x: 2x3xf32/tiled)
      %y = add(%x, %x) : 2x3xf32/tiled
      return %y
    func main(%x: 2x3xf32/tiled {ttir.name = "pixels"})
      %y = func.call(%x) {callee = @twice} : 2x3xf32/tiled
      %sum = all_reduce(%y) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 2x3xf32/tiled
      deallocate(%y)
      return %sum"#;

/// Each tile of a 32-row tensor takes 4096 bytes of one of 64 banks, which have 1,331,936 bytes each. `%a` and `%b` take
/// 409,600 of them, and `%c` would take 614,400: less than is free, but more than either hole.
pub(crate) const FRAGMENTED: &str = "
    func main(%x: 32x204800xf32/tiled, %y: 32x307200xf32/tiled)
      %a = neg(%x) : 32x204800xf32/tiled/l1
      %b = abs(%x) : 32x204800xf32/tiled/l1
      deallocate(%a)
      %c = exp(%y) : 32x307200xf32/tiled/l1
      return %b, %c";

/// On a line of four chips. A gather sends 1, 2 and 3 tiles over the links from left to right, and the reverse the other
/// way. A scatter of the same size does the opposite.
pub(crate) const GATHERS_AND_SCATTER: &str = "
    func gather(%x: 32x32xf32/tiled)
      %all = all_gather(%x) {all_gather_dim = 0 : si32, cluster_axis = 1 : ui32} : 128x32xf32/tiled
      return %all
    func main(%x: 32x32xf32/tiled)
      %a = func.call(%x) {callee = @gather} : 128x32xf32/tiled
      %b = func.call(%x) {callee = @gather} : 128x32xf32/tiled
      %c = reduce_scatter(%b) {scatter_dim = 0 : si32, cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 32x32xf32/tiled
      return %a, %c";

/// It is read and verified, but a size that is not known cannot be planned.
pub(crate) const UNPLANNABLE: &str =
    "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {\nreturn %x : tensor<?xf32>\n}";

const CARD_KEYS: [&str; 8] = [
    "circular_buffer_bytes",
    "circular_buffer_step",
    "circular_buffer_limit",
    "flops",
    "bytes_moved",
    "floor_seconds",
    "refusals",
    "unchecked",
];

/// A folder with a program as `test.mlir`.
pub(crate) struct Folder(pub TempDir);

impl Folder {
    pub(crate) fn new(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("test.mlir"), text).unwrap();
        Self(folder)
    }

    pub(crate) fn run(&self, flags: &str) -> Finished {
        ttnn_in(self.0.path(), &format!("run test.mlir {flags}"), "")
    }

    pub(crate) fn json(&self, file: &str) -> Value {
        serde_json::from_slice(&fs::read(self.0.path().join(file)).unwrap()).unwrap()
    }
}

/// One field of each element of a list.
pub(crate) fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|element| element[field].clone()).collect()
}

#[test]
fn version_1_of_the_schema() {
    let folder = Folder::new(&mlir("1x2", CALL_AND_SUM));
    folder.run("--dry-run --system n300 --report out.json").output();

    let tiles = |n: u64| json!({"data_bytes": 24 * n, "padded_bytes": 4096 * n, "bytes_per_bank": 4096 * n});
    let at = |line: u32, column: u32| json!({"file": "test.mlir", "line": line, "column": column});
    let step = |op: &str,
                position: Value,
                depth: u32,
                [operands, results]: [&[u32]; 2],
                link_bytes: u64,
                [most, alive]: [u64; 2]| {
        json!({
            "op": op, "name": null, "position": position, "source": null, "depth": depth, "operands": operands,
            "results": results, "start_ns": null, "duration_ns": null, "link_bytes": link_bytes,
            "own_duration_ns": null,
            "peak_usage": {"dram": tiles(most), "l1": tiles(0), "l1_small": tiles(0)},
            "usage": {"dram": tiles(alive), "l1": tiles(0), "l1_small": tiles(0)},
        })
    };
    let buffer = |op: Value, name: Value, position: Value, address: u64, allocated_by: Value, freed_by: Value| {
        json!({
            "op": op, "index": 0, "name": name, "position": position, "source": null, "type": 0, "address": address,
            "purpose": "value", "allocated_by": allocated_by, "freed_by": freed_by,
        })
    };
    let unused = |size: u64| json!({"banks": 64, "bank_size": size, "peak": tiles(0), "peak_step": null, "steady_peak": null, "alive_at_peak": []});
    let link = |from: u32, to: u32| {
        json!({
            "from": from, "to": to, "bytes": 4096, "lower_bound_seconds": 1.6384e-7, "is_busiest": true,
            "ops": [{"op": "ttnn.all_reduce", "first_step": 2, "count": 1, "bytes": 4096}],
        })
    };
    let mut partial_sums = buffer(json!("ttnn.all_reduce"), Value::Null, at(6, 8), 12288, json!(2), json!(2));
    partial_sums["purpose"] = json!("temporary");
    let tile = json!({
        "text": "2x3 f32, tiled, DRAM", "shape": [2, 3], "dtype": "f32", "tiled": true, "memory": "dram", "size": tiles(1),
    });
    let expected = json!({
        "format": "ttnn-report", "version": 1, "function": "main", "file": "test.mlir", "duration_ns": null,
        "error": null, "failed_step": null, "out_of_memory": null, "expect": null,
        "mesh": {
            "rows": 1, "columns": 2, "arch": "wormhole_b0", "system": "n300", "links_per_neighbour": 2,
            "link_bytes_per_second": 12.5e9,
        },
        "memories": {
            "dram": {"banks": 12, "bank_size": 1_071_821_792, "peak": tiles(4), "peak_step": 2, "steady_peak": null, "alive_at_peak": [0, 1, 2, 3]},
            "l1": unused(1_331_936),
            "l1_small": unused(65_536),
        },
        "links": [link(0, 1), link(1, 0)],
        "types": [tile],
        "steps": [
            step("func.call", at(5, 6), 0, [&[0], &[0]], 0, [2, 2]),
            step("ttnn.add", at(2, 6), 1, [&[0, 0], &[0]], 0, [2, 2]),
            step("ttnn.all_reduce", at(6, 8), 0, [&[0], &[0]], 8192, [4, 3]),
            step("ttnn.deallocate", at(7, 1), 0, [&[0], &[]], 0, [2, 2]),
        ],
        "buffers": [
            buffer(Value::Null, json!("pixels"), at(4, 1), 0, Value::Null, Value::Null),
            buffer(json!("ttnn.add"), Value::Null, at(2, 6), 4096, json!(1), json!(3)),
            buffer(json!("ttnn.all_reduce"), Value::Null, at(6, 8), 8192, json!(2), Value::Null),
            partial_sums,
        ],
    });
    let mut report = folder.json("out.json");
    // These follow the rules of the built-in ops, so `card_reports.rs` checks them with rules of its own.
    for key in CARD_KEYS {
        report.as_object_mut().unwrap().remove(key).unwrap();
    }
    for step in report["steps"].as_array_mut().unwrap() {
        for key in ["cost", "is_unchecked"] {
            step.as_object_mut().unwrap().remove(key).unwrap();
        }
    }
    assert_eq!(report, expected);
}

#[test]
fn every_field_is_documented() {
    fn keys(value: &Value, found: &mut BTreeSet<String>) {
        match value {
            Value::Array(list) => {
                for element in list {
                    keys(element, found);
                }
            }
            Value::Object(fields) => {
                found.extend(fields.keys().cloned());
                for field in fields.values() {
                    keys(field, found);
                }
            }
            _ => {}
        }
    }
    let mut found = BTreeSet::new();
    for program in [CALL_AND_SUM, FRAGMENTED] {
        let folder = Folder::new(&mlir("1x2", program));
        folder.run("--report out.json");
        keys(&folder.json("out.json"), &mut found);
    }
    found.retain(|key| !include_str!("../../../docs/reports.md").contains(&format!("`{key}`")));
    assert_eq!(found, BTreeSet::new());
}

#[test]
fn each_link_lists_the_ops_that_fill_it() {
    let folder = Folder::new(&mlir("1x4", GATHERS_AND_SCATTER));
    let summary = folder.run("--dry-run --report out.json");
    assert!(summary.output().contains("28.0 KiB from one chip to another (1 to 0, one of 2 that tie)"), "{summary:?}");
    let links = &folder.json("out.json")["links"];
    assert_eq!(each(links, "from"), json!([0, 1, 1, 2, 2, 3]));
    assert_eq!(each(links, "to"), json!([1, 2, 0, 3, 1, 2]));
    assert_eq!(each(links, "bytes"), json!([5, 6, 7, 7, 6, 5].map(|tiles| tiles * 4096)));
    assert_eq!(each(links, "is_busiest"), json!([false, false, true, true, false, false]));
    let gather = |tiles: u64| json!({"op": "ttnn.all_gather", "first_step": 1, "count": 2, "bytes": tiles * 4096});
    let scatter = |tiles: u64| json!({"op": "ttnn.reduce_scatter", "first_step": 4, "count": 1, "bytes": tiles * 4096});
    assert_eq!(links[0]["ops"], json!([scatter(3), gather(2)]));
    assert_eq!(links[3]["ops"], json!([gather(6), scatter(1)]));
}

#[test]
fn a_call_has_a_time_of_its_own_and_the_peak_of_its_ops() {
    let program = "
        func spike(%x: 32x32xf32/tiled)
          %a = neg(%x) : 32x32xf32/tiled/l1
          %b = abs(%a) : 32x32xf32/tiled
          deallocate(%a)
          return %b
        func main(%x: 32x32xf32/tiled)
          %y = func.call(%x) {callee = @spike} : 32x32xf32/tiled
          return %y";
    let folder = Folder::new(&mlir("1x1", program));
    folder.run("--report out.json").output();
    let steps = &folder.json("out.json")["steps"];
    let own_times = each(steps, "own_duration_ns");
    let all_time: u64 = own_times.as_array().unwrap().iter().map(|time| time.as_u64().unwrap()).sum();
    assert_eq!(steps[0]["duration_ns"], all_time);
    let in_l1 = |usage: &str| each(&each(&each(steps, usage), "l1"), "bytes_per_bank");
    assert_eq!(in_l1("usage"), json!([0, 4096, 4096, 0]));
    assert_eq!(in_l1("peak_usage"), json!([4096, 4096, 4096, 0]));
}

#[test]
fn a_program_that_cannot_be_planned_has_its_error_under_the_same_keys() {
    let folder = Folder::new(UNPLANNABLE);
    let finished = folder.run("--report out.json --json");
    finished.assert_fails(1, "dynamic");
    let report = folder.json("out.json");
    assert_eq!(serde_json::from_str::<Value>(&finished.stdout).unwrap(), report);
    assert!(report["error"].as_str().unwrap().contains("dynamic") && report["memories"].is_null(), "{report}");

    let planned = Folder::new(&mlir("1x2", CALL_AND_SUM));
    planned.run("--dry-run --report out.json").output();
    let keys = |report: &Value| report.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
    assert_eq!(keys(&report), keys(&planned.json("out.json")));
}

#[test]
fn running_out_of_memory_lists_what_was_alive() {
    let folder = Folder::new(&mlir("1x1", FRAGMENTED));
    for flags in ["", "--dry-run"] {
        folder.run(&format!("{flags} --report out.json --trace trace.json")).assert_fails(1, "out of memory in L1");
        let report = folder.json("out.json");
        let shortage = &report["out_of_memory"];
        assert_eq!((&report["failed_step"], &report["duration_ns"]), (&json!(3), &Value::Null));
        assert!(report["error"].as_str().unwrap().contains("the largest free block is 512736 B"), "{report}");
        assert_eq!((&shortage["memory"], &shortage["largest_free_block"]), (&json!("l1"), &json!(512_736)));
        assert_eq!(report["types"][shortage["request"].as_u64().unwrap() as usize]["shape"], json!([32, 307_200]));
        assert_eq!(shortage["alive"], json!([3]));
        assert_eq!(report["buffers"][3]["op"], "ttnn.abs");
        assert!(folder.json("trace.json").to_string().contains("out of memory in L1"));
        fs::remove_file(folder.0.path().join("out.json")).unwrap();
    }
}

#[test]
fn other_failures_have_a_report_too() {
    let program = "func main(%x: 2xf32)\n%zero = subtract(%x, %x) : 2xf32\n%y = divide(%zero, %zero) : 2xf32\n%z = neg(%y) : 2xf32\nreturn %z";
    let folder = Folder::new(&mlir("1x1", program));
    folder.run("--stop-at-nan --report out.json").assert_fails(1, "gives NaN");
    let report = folder.json("out.json");
    assert_eq!(
        (each(&report["steps"], "op"), &report["failed_step"]),
        (json!(["ttnn.subtract", "ttnn.divide"]), &json!(1))
    );
    assert!(report["duration_ns"].is_u64() && report["out_of_memory"].is_null());

    folder.run("--inputs absent.npz --report out.json").assert_fails(1, "absent.npz");
    let report = folder.json("out.json");
    assert!(report["error"].as_str().unwrap().contains("absent.npz") && report["failed_step"].is_null());
    assert_eq!(each(&report["steps"], "duration_ns"), json!([null, null, null]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_written_hides_neither_the_others_nor_the_failure() {
    let folder = Folder::new(&mlir("1x1", FRAGMENTED));
    let finished = folder.run("--trace /dev/full --report out.json");
    finished.assert_fails(1, "cannot write /dev/full");
    finished.assert_fails(1, "out of memory");
    assert_eq!(folder.json("out.json")["failed_step"], 3);

    let folder = Folder::new(&mlir("1x2", CALL_AND_SUM));
    folder.run("--trace absent/trace.json").assert_fails(1, "cannot write absent/trace.json");
    folder.run("--report out.txt").assert_fails(2, "must end in .html or .json");
}

#[test]
fn the_trace_has_a_track_for_each_chip_and_calls_enclose_their_ops() {
    let folder = Folder::new(&mlir("2x2", CALL_AND_SUM));
    for flags in ["", "--dry-run"] {
        folder.run(&format!("{flags} --trace trace.json")).output();
        let trace = folder.json("trace.json");
        let events = |is_wanted: &dyn Fn(&Value) -> bool| -> Value {
            trace["traceEvents"].as_array().unwrap().iter().filter(|event| is_wanted(event)).cloned().collect()
        };
        let tracks = events(&|event| event["name"] == "thread_name");
        assert_eq!(
            each(&each(&tracks, "args"), "name"),
            json!(["chip 0 (0, 0)", "chip 1 (0, 1)", "chip 2 (1, 0)", "chip 3 (1, 1)"])
        );
        for track in tracks.as_array().unwrap() {
            let slices = events(&|event| event["ph"] == "X" && event["tid"] == track["tid"]);
            assert_eq!(each(&slices, "name"), json!(["func.call", "ttnn.add", "ttnn.all_reduce", "ttnn.deallocate"]));
            let [call, add, sum] = [0, 1, 2].map(|index| {
                let [start, length] = ["ts", "dur"].map(|key| (slices[index][key].as_f64().unwrap() * 1000.0).round());
                start..start + length
            });
            assert!(call.start <= add.start && add.start < add.end && add.end <= call.end && call.end <= sum.start);
        }
        let dram = events(&|event| event["name"] == "DRAM per chip");
        assert_eq!(each(&each(&dram, "args"), "bytes"), json!([2, 4, 3, 2].map(|tiles| tiles * 12 * 4096)));
    }
}

#[test]
fn the_library_writes_what_the_command_does() {
    let folder = Folder::new(&mlir("1x2", CALL_AND_SUM));
    folder.run("--dry-run --report command.json").output();
    let program = Program::new("1x2", CALL_AND_SUM);
    Report::of(&program.dry_run().unwrap()).unwrap().write_json(folder.0.path().join("library.json")).unwrap();
    assert_eq!(folder.json("library.json"), folder.json("command.json"));

    let error = Report::of(&program.planner().plan().unwrap()).unwrap_err();
    assert!(error.to_string().contains("Planner::record(true)"), "{error}");
}
