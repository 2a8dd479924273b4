//! What a card would do, in the JSON and on the page. The rules are our own, so that every figure is known.

use serde_json::{Value, json};
use ttnn_ops::ttnn::{AbsOp, MathFidelity, NegOp};
use ttnn_runtime::{Error, Kernels, MemoryKind, Report};
use ttnn_tests::running::Program;

use crate::folder::Folder;
use crate::reports::each;

const PROGRAM: &str = "
    func main(%x: 32x32xbf16/tiled)
      %a = neg(%x) : 32x32xbf16/tiled
      %b = abs(%a) : 32x32xbf16/tiled
      return %b";

/// A Wormhole's 64 cores do this in a millisecond, at two passes for each product.
const FLOPS: u64 = 64 * 4096 * 1_000_000 / 2;

/// Writes `out.json` and `out.html`, for a `neg` with so many bytes of circular buffers and an `abs` that is refused.
fn reports(circular_buffer_bytes: u64, is_dry_run: bool) -> Folder {
    let mut kernels = Kernels::builtin();
    kernels.op::<NegOp>().per_shard(|(), op, _| Ok(op.input().clone())).card(move |(), op, card| {
        card.matrix_flops(FLOPS, MathFidelity::Hifi2);
        card.allocate(&op.input().interleaved_in(MemoryKind::L1));
        card.keep("table", op.input());
        card.run(circular_buffer_bytes);
        Ok(())
    });
    kernels.op::<AbsOp>().per_shard(|(), op, _| Ok(op.input().clone())).card(|(), _, card| {
        card.unchecked();
        Err(Error::new("it is <b>Sunday</b>"))
    });
    let program = Program::new("1x1", PROGRAM);
    let mut plan = program.planner().kernels(&kernels).dry_run(is_dry_run).record(true).plan().unwrap();
    let mut arguments = if is_dry_run { Vec::new() } else { plan.seeded_arguments().unwrap() };
    assert_eq!(plan.run(&mut arguments).is_err(), is_dry_run);

    let folder = Folder::new();
    let report = Report::of(&plan).unwrap();
    report.write_json(folder.path("out.json")).unwrap();
    report.write_html(folder.path("out.html")).unwrap();
    folder
}

fn json_report(circular_buffer_bytes: u64, is_dry_run: bool) -> Value {
    serde_json::from_str(&reports(circular_buffer_bytes, is_dry_run).text("out.json")).unwrap()
}

#[test]
fn the_json_has_the_cost_and_the_memory_of_each_op() {
    let report = json_report(300 << 10, false);
    let cost = json!({
        "circular_buffer_bytes": 300 << 10, "temporary_bytes": 64 * 2048, "flops": FLOPS, "fidelity": "hifi2",
        "dram_bytes": 2 * 2048, "l1_bytes": 0, "floor_seconds": 0.001,
    });
    assert_eq!(report["steps"][0]["cost"], cost);
    assert_eq!(report["steps"][0]["peak_usage"]["l1"]["bytes_per_bank"], 2048);
    assert_eq!(report["steps"][0]["usage"]["l1"]["bytes_per_bank"], 0);
    assert_eq!(each(&report["buffers"], "purpose"), json!(["value", "temporary", "program_cache", "value", "value"]));
    assert_eq!(each(&report["buffers"], "op"), json!([null, "ttnn.neg", "ttnn.neg", "ttnn.neg", "ttnn.abs"]));

    let totals = ["circular_buffer_bytes", "circular_buffer_step", "circular_buffer_limit", "flops", "bytes_moved"];
    assert_eq!(totals.map(|key| report[key].as_u64().unwrap()), [300 << 10, 0, 1_397_472, FLOPS, 4 * 2048]);
    assert!((0.001..0.00101).contains(&report["floor_seconds"].as_f64().unwrap()), "{report}");
    assert_eq!(report["unchecked"], json!([1]));
    assert_eq!(each(&report["steps"], "is_unchecked"), json!([false, true]));
}

#[test]
fn the_json_lists_refusals_whether_or_not_they_end_the_run() {
    let refusals = &json_report(2 << 20, false)["refusals"];
    assert_eq!(each(refusals, "step"), json!([0, 1]));
    assert_eq!(each(refusals, "is_out_of_memory"), json!([true, false]));
    assert_eq!(each(refusals, "ended_the_run"), json!([false, false]));

    let message = "'ttnn.abs' op is refused on a card: it is <b>Sunday</b>";
    let refusal = json!({"step": 1, "message": message, "is_out_of_memory": false, "ended_the_run": true});
    assert_eq!(json_report(0, true)["refusals"], json!([refusal]));
}

#[test]
#[cfg(unix)]
#[ignore = "needs Chromium"]
fn the_page_has_them_too() {
    let mut browser = crate::browser::Browser::start();
    let folder = reports(300 << 10, false);
    browser.open(&folder.path("out.html"));
    let body = r##"
        return {
            figures: ["Circular buffers", "Time floor"].map(figure), cost: texts("#costs tr:first-child td").slice(0, 8),
            refused: texts("#refusals td"), unchecked: texts("#unchecked td"), in_l1: column("peak-L1", "Made by"),
        };"##;
    let expected = json!({
        "figures": ["300.0 KiB", "1.0 ms"],
        "cost": ["0", "ttnn.neg", "1.0 ms", "131.1 GFLOP", "hifi2", "4.0 KiB", "300.0 KiB", "128.0 KiB"],
        "refused": ["1", "3", "'ttnn.abs' op is refused on a card: it is <b>Sunday</b>"],
        "unchecked": ["ttnn.abs", "1", "1"],
        "in_l1": ["ttnn.neg (temporary)"],
    });
    assert_eq!(browser.run(body), expected);
    browser.click("#chart-circular circle", 0.0);
    assert_eq!(browser.run(r#"return marked("Op");"#), "ttnn.neg");

    for (bytes, heading) in [
        (0, "Refused on a card at step 1 (ttnn.abs)"),
        (2 << 20, "No room for circular buffers in L1 at step 0 (ttnn.neg)"),
    ] {
        let folder = reports(bytes, true);
        browser.open(&folder.path("out.html"));
        assert_eq!(browser.run(r#"return one("h2").textContent;"#), heading);
    }
}
