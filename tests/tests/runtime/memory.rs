//! Device memory over a run: what is allocated, shared and freed, and what the profile says of it.

use ttnn_runtime::{MemoryKind, Purpose, System};
use ttnn_tests::running::{Program, assert_fails, run};

/// A tensor of this type is one tile, and takes 2048 bytes of each bank.
const TILE: &str = "32x32xbf16/tiled";

/// The tiles in DRAM after each step of a function whose argument `%x` is one.
fn tiles_after_each_step(body: &str) -> Vec<u64> {
    let program = Program::new("1x1", &format!("func main(%x: T)\n{body}").replace('T', TILE));
    let plan = program.dry_run().unwrap();
    plan.profile().steps().iter().map(|step| step.usage(MemoryKind::Dram).bytes_per_bank / 2048).collect()
}

#[test]
fn a_buffer_goes_with_its_last_name() {
    let body = "%a = assign(%x) : T
                %view = reshape(%a) {shape = [1 : i32, 32 : i32, 32 : i32]} : 1xT
                deallocate(%a)
                deallocate(%view)
                deallocate(%x)
                return";
    assert_eq!(tiles_after_each_step(body), [2, 2, 2, 1, 0]);
}

#[test]
fn only_a_reshape_that_keeps_rows_and_padding_is_a_view() {
    let takes_memory = |from: &str, to: &str, layout: &str| {
        let shape: Vec<_> = to.split('x').map(|extent| format!("{extent} : i32")).collect();
        let op = format!("%y = reshape(%x) {{shape = [{}]}} : {to}xbf16{layout}", shape.join(", "));
        let program = Program::new("1x1", &format!("func main(%x: {from}xbf16{layout})\n{op}\nreturn %y"));
        let plan = program.dry_run().unwrap();
        plan.profile().buffers().iter().filter(|buffer| buffer.purpose == Purpose::Value).count() == 2
    };
    assert!(!takes_memory("2x32x8", "64x8", "/tiled"));
    assert!(!takes_memory("2x3x5x8", "6x5x8", "/tiled"));
    assert!(!takes_memory("2x5x8", "10x8", ""));
    assert!(takes_memory("2x5x8", "10x8", "/tiled"));
    assert!(takes_memory("4x8", "8x4", ""));
}

#[test]
fn a_name_is_dead_after_its_deallocate() {
    for (use_again, op) in [
        ("%y = assign(%x) : 2xf32\nreturn", "assign"),
        ("deallocate(%x)\nreturn", "deallocate"),
        ("return %x", "return"),
    ] {
        let program = Program::new("1x1", &format!("func main(%x: 2xf32)\ndeallocate(%x)\n{use_again}"));
        assert_fails(program.run(&[&[&[0.]]]), &["test.mlir:3:", op, "after it was deallocated", "test.mlir:2:"]);
    }
}

#[test]
fn a_write_shows_through_every_view() {
    let text = "func main(%x: 2x2xf32, %y: 1x2x2xf32)
                  %view = reshape(%x) {shape = [1 : i32, 2 : i32, 2 : i32]} : 1x2x2xf32
                  %before = assign(%x) : 2x2xf32
                  copy(%y, %view)
                  return %before, %x";
    assert_eq!(Program::new("1x1", text).run(&[&[&[1.]], &[&[2.]]]).unwrap(), [[[1.; 4]], [[2.; 4]]]);
}

#[test]
fn the_profile_names_each_peak_and_what_was_alive() {
    let text = "func main(%x: 3x5xbf16/tiled)
                  %a = to_memory_config(%x) : 3x5xbf16/tiled/l1
                  %b = assign(%x) : 3x5xbf16/tiled
                  deallocate(%x)
                  %c = to_layout(%b) : 3x5xbf16
                  return %c";
    let program = Program::new("1x1", text);
    let plan = program.dry_run().unwrap();
    let profile = plan.profile();
    let ctx = &program.ctx;
    let dram = profile.peak(MemoryKind::Dram);
    assert_eq!(dram.step.map(|(number, op)| (number, op.name(ctx))), Some((1, "ttnn.assign")));
    assert_eq!((dram.usage.data_bytes, dram.usage.padded_bytes, dram.usage.bytes_per_bank), (60, 4096, 4096));
    let alive: Vec<_> =
        profile.alive_at_peak(MemoryKind::Dram).map(|it| (it.address, it.allocated_by, it.freed_by)).collect();
    assert_eq!(alive, [(0, None, Some(2)), (2048, Some(1), None)]);

    let top = MemoryKind::L1.bank_size(plan.mesh().chip());
    assert_eq!(top, 1_331_936);
    assert_eq!(profile.alive_at_peak(MemoryKind::L1).map(|it| it.address).collect::<Vec<_>>(), [top - 2048]);
}

#[test]
fn a_run_that_is_out_of_memory_still_has_a_profile() {
    let text = "func main(%x: 8192x4096xbf16/tiled)
                  %a = to_memory_config(%x) : 8192x4096xbf16/tiled/l1
                  %b = to_memory_config(%x) : 8192x4096xbf16/tiled/l1
                  return %a, %b";
    let program = Program::new("1x1", text);
    for dry_run in [true, false] {
        let mut plan = program.planner().dry_run(dry_run).record(true).plan().unwrap();
        assert_fails(plan.run(&mut []), &["test.mlir:3:", "out of memory in L1", "test.mlir:2:", "64.0 MiB"]);
        let failure = plan.profile().failure().unwrap();
        assert_eq!(failure.step.map(|(number, _)| number), Some(1));
        assert_eq!(failure.request.as_ref().map(|spec| spec.footprint().bytes_per_bank), Some(1 << 20));
        assert_eq!(plan.profile().alive_at_peak(MemoryKind::L1).count(), 1);
    }
    let mut on_blackhole = program.planner().system("p150".parse::<System>().unwrap()).dry_run(true).plan().unwrap();
    on_blackhole.run(&mut []).unwrap();
}

#[test]
fn a_system_needs_enough_chips() {
    let program = Program::new("2x4", "func main()\nreturn");
    assert_fails(program.planner().system("n300".parse::<System>().unwrap()).plan(), &["2x4", "n300 has 2"]);
    run(&mut program.planner().system("t3000".parse::<System>().unwrap()).plan().unwrap(), &[]).unwrap();
}

#[test]
fn tensors_must_be_where_the_op_needs_them() {
    let check = |input: &str, op: &str, cause: &str| {
        let program = Program::new("1x1", &format!("func main(%x: {input})\n%y = {op}\nreturn %y"));
        assert_fails(program.dry_run(), &["test.mlir:2:", cause]);
    };
    check("2xf32/host", "neg(%x) : 2xf32", "needs operand #0 on the device");
    check("2xf32", "neg(%x) : 2xf32/host", "gives result #0 on the device");
    check("2xf32", "from_device(%x) : 2xf32", "gives result #0 on the host");
}
