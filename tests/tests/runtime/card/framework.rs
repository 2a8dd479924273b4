//! What the executor makes of a rule, shown with rules of our own for `ttnn.neg`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ttnn_ops::ttnn::{MathFidelity, NegOp};
use ttnn_runtime::{Card, Error, ErrorKind, Kernels, MemoryKind, Profile, Purpose, Result};
use ttnn_tests::running::{Program, assert_fails, run};

/// What circular buffers can have of a Wormhole's core, and what tensors can.
const ALL_L1: u64 = 1_499_136 - 101_664;
const L1_BANK: u64 = ALL_L1 - 65_536;

/// In these programs `T` is one tile in DRAM, which takes 2048 B of each bank.
const ONCE: &str = "func main(%x: T)\n%y = neg(%x) : T\nreturn %y";
const TWICE: &str = "func main(%x: T)\n%y = neg(%x) : T\n%z = neg(%y) : T\nreturn %z";

fn program(text: &str) -> Program {
    Program::new("1x1", &text.replace('T', "32x32xbf16/tiled"))
}

/// Kernels in which `neg` copies its input, and has this rule.
fn with_rule(rule: impl Fn(&mut Card<'_>) -> Result<()> + Send + Sync + 'static) -> Kernels {
    let mut kernels = Kernels::builtin();
    kernels.op::<NegOp>().per_shard(|(), op, _| Ok(op.input().clone())).card(move |(), _, card| rule(card));
    kernels
}

fn dry_run(text: &str, kernels: &Kernels) -> Result<Profile> {
    let program = program(text);
    let mut plan = program.planner().kernels(kernels).dry_run(true).record(true).plan()?;
    plan.run(&mut [])?;
    Ok(plan.profile().clone())
}

/// The warnings of a run with data, which has to give its argument back.
fn warnings(text: &str, kernels: &Kernels) -> Vec<Error> {
    let program = program(text);
    let mut plan = program.planner().kernels(kernels).plan().unwrap();
    assert_eq!(run(&mut plan, &[&[&[3.]]]).unwrap(), [[[3.; 1024]]]);
    plan.profile().warnings().to_vec()
}

fn with_circular_buffers(bytes: u64) -> Kernels {
    with_rule(move |card| {
        card.run(bytes);
        Ok(())
    })
}

#[test]
fn a_refusal_ends_a_dry_run_and_is_one_warning_in_a_run_with_data() {
    let kernels = with_rule(|_| Err(Error::new("it is Sunday")));
    let text = "func inner(%x: T)\n%y = neg(%x) : T\nreturn %y
                func main(%x: T)
                  %y = func.call(%x) {callee = @inner} : T
                  %z = func.call(%y) {callee = @inner} : T
                  return %z";
    let error = dry_run(text, &kernels).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert_fails::<()>(Err(error), &["test.mlir:2:", "error: 'ttnn.neg' op is refused on a card: it is Sunday"]);

    let [warning] = warnings(text, &kernels).try_into().unwrap();
    assert_fails::<()>(Err(warning), &["test.mlir:2:", "warning: 'ttnn.neg' op is refused on a card: it is Sunday"]);
}

#[test]
fn circular_buffers_may_fill_an_empty_l1_and_no_more() {
    assert_eq!(dry_run(ONCE, &with_circular_buffers(ALL_L1)).unwrap().circular_buffer_bytes(), ALL_L1);
    let too_large = with_circular_buffers(ALL_L1 + 1);
    assert_fails(dry_run(ONCE, &too_large), &["test.mlir:2:", "on a card", "circular buffers", "beyond L1"]);
    assert_eq!(warnings(ONCE, &too_large)[0].kind(), ErrorKind::OutOfMemory);
}

#[test]
fn circular_buffers_end_below_the_lowest_tensor_even_if_there_is_a_hole_above_it() {
    let text = "func main(%high: T/l1, %low: T/l1, %x: T)\ndeallocate(%high)\n%y = neg(%x) : T\nreturn %y";
    let room = L1_BANK - 2 * 2048;
    dry_run(text, &with_circular_buffers(room)).unwrap();
    assert_fails(
        dry_run(text, &with_circular_buffers(room + 1)),
        &["circular buffers", "clash", "argument #1 is live"],
    );
}

#[test]
fn a_result_is_in_the_way_of_the_last_program_only() {
    let text = "func main(%x: T)\n%y = neg(%x) : T/l1\nreturn %y";
    let programs = |sizes: [u64; 2]| {
        with_rule(move |card| {
            card.run(sizes[0]);
            card.run(sizes[1]);
            Ok(())
        })
    };
    dry_run(text, &programs([ALL_L1, 0])).unwrap();
    assert_fails(dry_run(text, &programs([0, ALL_L1])), &["clash", "a result of 'ttnn.neg' is live"]);
}

#[test]
fn a_rule_sees_the_l1_that_is_free_and_is_called_once_for_each_state_of_it() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let kernels = with_rule(move |card| {
        counter.fetch_add(1, Ordering::Relaxed);
        let copy = card.result().interleaved_in(MemoryKind::L1);
        card.allocate(&copy);
        card.run(card.free_l1());
        Ok(())
    });
    let text = "func inner(%x: T)\n%y = neg(%x) : T\nreturn %y
                func main(%x: T, %high: T/l1, %low: T/l1)
                  %a = func.call(%x) {callee = @inner} : T
                  %b = func.call(%x) {callee = @inner} : T
                  deallocate(%high)
                  %c = func.call(%x) {callee = @inner} : T
                  deallocate(%low)
                  %d = func.call(%x) {callee = @inner} : T
                  return";
    let profile = dry_run(text, &kernels).unwrap();
    let sizes = profile.steps().iter().map(|step| step.cost.circular_buffer_bytes);
    let tensors_in_the_way: Vec<_> = sizes.filter(|&size| size > 0).map(|size| (L1_BANK - size) / 2048).collect();
    // In the third call the temporary takes the hole that `%high` has left.
    assert_eq!(tensors_in_the_way, [3, 3, 2, 1]);
    assert_eq!(calls.load(Ordering::Relaxed), 3);
}

#[test]
fn temporaries_go_with_their_op_and_the_program_cache_keeps_one_table_for_a_key() {
    let kernels = with_rule(|card| {
        let first = card.allocate(card.result());
        card.allocate(card.result());
        card.free(first);
        card.keep("table", &card.buffer(MemoryKind::Dram, 12, 64));
        Ok(())
    });
    let profile = dry_run(TWICE, &kernels).unwrap();
    let after: Vec<_> = profile.steps().iter().map(|step| step.usage(MemoryKind::Dram).bytes_per_bank).collect();
    assert_eq!(after, [2 * 2048 + 64, 3 * 2048 + 64]);
    assert_eq!(profile.peak(MemoryKind::Dram).usage.bytes_per_bank, 4 * 2048 + 64);
    let tables = profile.buffers().iter().filter(|buffer| buffer.purpose == Purpose::ProgramCache);
    // It lies where the first temporary was.
    assert_eq!(tables.map(|table| (table.address, table.freed_by)).collect::<Vec<_>>(), [(2048, None)]);
}

#[test]
fn a_run_with_data_goes_on_when_only_the_memory_of_ops_does_not_fit() {
    let bank = MemoryKind::Dram.bank_size(&ttnn_runtime::Chip::WORMHOLE);
    let keeping = |bytes: u64| {
        with_rule(move |card| {
            card.keep((), &card.buffer(MemoryKind::Dram, 1, bytes));
            Ok(())
        })
    };
    // The table does not fit, or it leaves no room for the second result.
    for (bytes, line, what) in [(bank, "test.mlir:2:", "a table"), (bank - 2 * 2048, "test.mlir:3:", "a tensor")] {
        assert_fails(dry_run(TWICE, &keeping(bytes)), &[line, "out of memory in DRAM", what, "on a card"]);
        let [warning] = warnings(TWICE, &keeping(bytes)).try_into().unwrap();
        assert_fails::<()>(Err(warning), &[line, "warning:", "out of memory in DRAM", what]);
    }
}

#[test]
fn the_floor_is_the_longer_of_moving_and_computing() {
    let cost = |flops: u64, read: u64| {
        let kernels = with_rule(move |card| {
            card.matrix_flops(flops, MathFidelity::Hifi4);
            card.touches(&card.operands()[0], read);
            Ok(())
        });
        let profile = dry_run(TWICE, &kernels).unwrap();
        assert_eq!((profile.flops(), profile.bytes_moved()), (2 * flops, 2 * (read + 2048)));
        profile.floor_seconds() / 2.0
    };
    let is_near = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-9;
    assert!(is_near(cost(1, 832), 2880.0 / 288e9));
    // A core of a Wormhole does 1.024 TFLOP/s at HiFi4.
    assert!(is_near(cost(64 * 1024 * 1000, 2048), 1e-6));
}

#[test]
fn an_op_without_a_rule_or_a_layout_runs_and_is_counted() {
    let mut kernels = Kernels::builtin();
    kernels.add_per_shard::<NegOp>(|op, _| Ok(op.input().clone()));
    assert_eq!(dry_run(TWICE, &kernels).unwrap().unchecked_ops().len(), 2);
    assert!(dry_run(TWICE, &with_circular_buffers(0)).unwrap().unchecked_ops().is_empty());

    let bare = TWICE.replace('T', "tensor<32x32xbf16>");
    assert_eq!(dry_run(&bare, &with_circular_buffers(u64::MAX)).unwrap().unchecked_ops().len(), 2);
}

#[test]
fn a_sum_over_chips_needs_room_for_the_partial_sums() {
    let text = "func main(%x: 32x32xbf16/tiled)
                  %y = all_reduce(%x) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 32x32xbf16/tiled
                  return %y";
    let program = Program::new("1x2", text);
    assert_eq!(program.dry_run().unwrap().profile().peak(MemoryKind::Dram).usage.bytes_per_bank, 3 * 2048);
}
