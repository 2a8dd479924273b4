//! What the processor and the memory can do at best, as `machine.cpp` measures it.

use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;
use ttnn_tests::cpp::run;
use ttnn_tests::running::Program;

use crate::{table, workspace};

const SIDE: usize = 2048;

/// The measuring program, built for this very processor.
pub struct Probe(TempDir);

impl Probe {
    pub fn build() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut compiler = Command::new("g++");
        compiler.args(["-std=c++20", "-O2", "-march=native", "-ffp-contract=fast", "-pthread"]);
        run(compiler
            .arg(workspace().join("tests/benches/peers/machine.cpp"))
            .arg("-o")
            .arg(folder.path().join("probe")));
        Self(folder)
    }

    fn measure(&self, arguments: &[&str]) -> f64 {
        run(Command::new(self.0.path().join("probe")).args(arguments)).trim().parse().unwrap()
    }

    /// Operations a second on one core. A multiply-add counts as two.
    fn peak(&self) -> f64 {
        self.measure(&["peak"])
    }

    /// Bytes a second, when all cores read `bytes` over and over.
    pub fn bandwidth(&self, bytes: u64) -> f64 {
        self.measure(&["bandwidth", &bytes.to_string()])
    }
}

pub fn matmul_against_peak() {
    let probe = Probe::build();
    let ty = format!("{SIDE}x{SIDE}xbf16/tiled");
    let program = Program::new("1x1", &format!("func main(%a: {ty}, %b: {ty})\n%c = matmul(%a, %b) : {ty}\nreturn %c"));
    let mut plan = program.planner().plan().unwrap();
    let mut arguments = plan.seeded_arguments().unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut ours = 0f64;
    let mut peak = 0f64;
    for _ in 0..15 {
        let started = Instant::now();
        one_thread.install(|| plan.run(&mut arguments)).unwrap();
        ours = ours.max(2.0 * SIDE.pow(3) as f64 / started.elapsed().as_secs_f64());
        peak = peak.max(probe.peak());
    }
    let work = format!("A {SIDE}x{SIDE}x{SIDE} `matmul` in bf16, 1 thread");
    table::multiple(&work, "the core's peak", "GFLOP/s", ours / 1e9, peak / 1e9);
}
