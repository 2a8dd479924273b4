//! What `--arithmetic card` costs beside the default.

use std::time::Instant;

use ttnn_runtime::Arithmetic;
use ttnn_tests::running::Program;

use crate::table;

/// A name for each setting, and its fields in a compute config.
const SETTINGS: [(&str, &str); 5] = [
    ("LoFi", "math_fidelity = lofi, fp32_dest_acc_en = true"),
    ("HiFi2", "math_fidelity = hifi2, fp32_dest_acc_en = true"),
    ("HiFi3", "math_fidelity = hifi3, fp32_dest_acc_en = true"),
    ("HiFi4", "math_fidelity = hifi4, fp32_dest_acc_en = true"),
    ("HiFi4 with bf16 sums", "math_fidelity = hifi4, packer_l1_acc = true"),
];

fn matmul(rows: usize, side: usize, config: &str) -> String {
    format!(
        "func main(%a: {rows}x{side}xbf16/tiled, %b: {side}x{side}xbf16/tiled)
         %c = matmul(%a, %b) {{{config}}} : {rows}x{side}xbf16/tiled
         return %c"
    )
}

fn convolution(groups: usize, config: &str) -> String {
    let inputs = 128 / groups;
    format!(
        "func main(%x: 1x1x3136x128xbf16/tiled, %w: 128x{inputs}x3x3xbf16/host)
         %device = get_device() : device
         %y = conv2d(%x, %w, %device) {{{config}, batch_size = 1 : i32, input_height = 56 : i32, \
           input_width = 56 : i32, in_channels = 128 : i32, out_channels = 128 : i32, groups = {groups} : i32, \
           kernel_size = array<i32: 3, 3>, stride = array<i32: 1, 1>, padding = array<i32: 1, 1>, \
           dilation = array<i32: 1, 1>}} : 1x1x3136x128xbf16/tiled
         return %y"
    )
}

/// Milliseconds for the quickest run with a card's arithmetic and with the default. They take turns.
fn milliseconds(program: &Program) -> [f64; 2] {
    let plan = |arithmetic| program.planner().arithmetic(arithmetic).plan().unwrap();
    let mut plans = [Arithmetic::Card, Arithmetic::Ideal].map(plan);
    // Weights are packed at their first use, and stay so.
    let arguments = plans[0].seeded_arguments().unwrap();
    let mut best = [f64::INFINITY; 2];
    for _ in 0..10 {
        for (plan, best) in plans.iter_mut().zip(&mut best) {
            let mut arguments = arguments.clone();
            let started = Instant::now();
            plan.run(&mut arguments).unwrap();
            *best = best.min(started.elapsed().as_secs_f64() * 1e3);
        }
    }
    best
}

pub fn card_against_ideal() {
    for (setting, fields) in SETTINGS {
        let config = format!("compute_config = #ttnn.device_compute_kernel_config<{fields}>");
        for (work, text) in [
            ("A 512x2048x2048 `matmul`", matmul(512, 2048, &config)),
            ("A 1x4096x4096 `matmul`", matmul(1, 4096, &config)),
            ("A 3x3 `conv2d` of 56x56x128", convolution(1, &config)),
            ("The same with a group for each channel", convolution(128, &config)),
        ] {
            let [card, ideal] = milliseconds(&Program::new("1x1", &text));
            table::multiple(&format!("{work} at {setting}"), "`--arithmetic ideal`", "ms", card, ideal);
        }
    }
}
