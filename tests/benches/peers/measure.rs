//! What a process costs.

use std::process::{Command, Stdio};

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time, children included.
    pub cpu_seconds: f64,
    /// The kernel starts this at the size of the parent, so the benchmarks keep their own data out of memory.
    pub peak_mib: f64,
}

/// Runs `command`, and throws its output away.
pub fn once(command: &mut Command) -> Cost {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let used = child.wait4().unwrap();
    assert!(used.status.success(), "{command:?} failed");
    Cost {
        cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_mib: used.rusage.maxrss as f64 / f64::from(1 << 20),
    }
}

/// The quickest run of each command. They take turns, so that a busy spell slows them alike.
pub fn best_of<const N: usize>(runs: usize, mut commands: [Command; N]) -> [Cost; N] {
    let mut best = commands.each_mut().map(once);
    for _ in 1..runs {
        for (best, command) in best.iter_mut().zip(&mut commands) {
            let cost = once(command);
            if cost.cpu_seconds < best.cpu_seconds {
                *best = cost;
            }
        }
    }
    best
}
