//! What the runtime spends besides computing: on each op, and on each chip that holds a replica.

use std::fmt::Write;
use std::time::Instant;

use ttnn_tests::running::Program;

use crate::table;

const OPS: usize = 1000;

/// A chain of additions that frees each result after its use, as compiled programs do.
fn chain(mesh: &str, ty: &str) -> Program {
    let mut text = format!("func main(%x: {ty})\n%v0 = add(%x, %x) : {ty}\n");
    for op in 1..OPS {
        writeln!(text, "%v{op} = add(%v{0}, %x) : {ty}\ndeallocate(%v{0})", op - 1).unwrap();
    }
    Program::new(mesh, &format!("{text}return %v{}", OPS - 1))
}

/// Microseconds for an addition and its `deallocate`, in the quickest run of each program. They take turns.
fn per_op<const N: usize>(programs: [Program; N]) -> [f64; N] {
    let mut plans = programs.each_ref().map(|program| program.planner().plan().unwrap());
    let mut best = [f64::INFINITY; N];
    for _ in 0..50 {
        for (plan, best) in plans.iter_mut().zip(&mut best) {
            let mut arguments = plan.seeded_arguments().unwrap();
            let started = Instant::now();
            plan.run(&mut arguments).unwrap();
            *best = best.min(started.elapsed().as_secs_f64() * 1e6 / OPS as f64);
        }
    }
    best
}

pub fn of_ops_and_replicas() {
    const BUDGET: f64 = 2.0;
    for shape in ["1x1", "256x256"] {
        let [one, all] = per_op(["1x1", "4x8"].map(|mesh| chain(mesh, &format!("{shape}xbf16/tiled"))));
        if shape == "1x1" {
            table::cost("One `add` of 1x1 tensors, with its `deallocate`", "a budget", "µs", one, BUDGET);
        }
        table::multiple(&format!("One `add` of {shape} tensors, replicated on 32 chips"), "1 chip", "µs", all, one);
    }
}
