//! Hoisted CPU code on the interpreter, beside the same code compiled without optimisation.

use std::fmt::Write;
use std::time::Instant;

use ttnn_ir::builtin::{ModuleOp, RankedTensorType};
use ttnn_ir::func::CallOp;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{Context, SymbolTables, Value};
use ttnn_ops::ttcore::CPUModuleOp;
use ttnn_runtime::CpuProgram;
use ttnn_tests::standard;

use crate::{corpus, table};

const TURNS: usize = 3;

/// The functions of a program's CPU module, and a `@calls` that makes each call of the program on filled buffers.
/// With `only_fills`, it fills the buffers and makes no call.
fn with_calls(path: &str, only_fills: bool) -> String {
    let source = std::fs::read_to_string(corpus().join(path)).unwrap();
    let mut ctx = Context::new();
    ctx.register::<ttnn_ops::ttnn::Ttnn>();
    ttnn_dialects::register_all(&mut ctx);
    let module = parse(&mut ctx, &source, &ParseOptions::new(path)).unwrap().module;
    let wrapper = module.walk_ops::<CPUModuleOp>(&ctx).next().unwrap().operation();
    let cpu_module = wrapper.walk_ops::<ModuleOp>(&ctx).next().unwrap().operation();

    let mut main = Main { only_fills, ..Main::default() };
    for call in module.walk_ops::<CallOp>(&ctx) {
        let name = call.callee(&ctx);
        if SymbolTables::new().lookup_in(&ctx, cpu_module, name).is_some() {
            let shape = |value: &Value| value.ty(&ctx).cast::<RankedTensorType>(&ctx).unwrap().shape(&ctx);
            main.call(name, call.operands(&ctx).iter().map(shape).collect());
        }
    }
    let functions = standard::print(&ctx, cpu_module, false);
    let functions =
        functions.trim().trim_start_matches("builtin.").trim_start_matches("module {").trim_end_matches('}');
    let free = if functions.contains("llvm.func @free") { "" } else { "llvm.func @free(!llvm.ptr)" };
    format!("{functions}\n{free}\nllvm.func @calls() {{\n{}llvm.return\n}}\n", main.text)
}

#[derive(Default)]
struct Main {
    text: String,
    names: usize,
    only_fills: bool,
}

impl Main {
    fn value(&mut self, op: String) -> String {
        self.names += 1;
        writeln!(self.text, "%v{} = {op}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn number(&mut self, number: i64) -> String {
        self.value(format!("llvm.mlir.constant({number} : i64) : i64"))
    }

    fn malloc(&mut self, bytes: i64) -> String {
        let bytes = self.number(bytes);
        self.value(format!("llvm.call @malloc({bytes}) : (i64) -> !llvm.ptr"))
    }

    /// New memory that holds `words`, each a value and its type.
    fn array(&mut self, words: &[(String, &str)]) -> String {
        let array = self.malloc(8 * words.len() as i64);
        for (index, (word, ty)) in words.iter().enumerate() {
            let place = self.value(format!("llvm.getelementptr {array}[{index}] : (!llvm.ptr) -> !llvm.ptr, i64"));
            writeln!(self.text, "llvm.store {word}, {place} : {ty}, !llvm.ptr").unwrap();
        }
        array
    }

    fn call(&mut self, name: &str, shapes: Vec<&[i64]>) {
        let mut descriptors = Vec::new();
        for shape in shapes {
            let bytes = 4 * shape.iter().product::<i64>();
            let data = self.malloc(bytes);
            let bytes = self.number(bytes);
            // Each f32 becomes 0.0115.
            let byte = self.value("llvm.mlir.constant(60 : i8) : i8".to_owned());
            let fill = format!("({data}, {byte}, {bytes}) <{{isVolatile = false}}> : (!llvm.ptr, i8, i64) -> ()");
            writeln!(self.text, "\"llvm.intr.memset\"{fill}").unwrap();
            let strides = (0..shape.len()).map(|axis| shape[axis + 1..].iter().product());
            let extents: Vec<_> = shape.iter().copied().chain(strides).map(|it| (self.number(it), "i64")).collect();
            let extents = self.array(&extents);
            let offset = self.number(0);
            descriptors.extend([
                (data.clone(), "!llvm.ptr"),
                (data, "!llvm.ptr"),
                (offset, "i64"),
                (extents, "!llvm.ptr"),
            ]);
        }
        let inputs = self.array(&descriptors);
        let mut buffers: Vec<String> = descriptors.into_iter().step_by(4).map(|word| word.0).collect();
        if !self.only_fills {
            let results = self.value(format!("llvm.call @{name}_helper({inputs}) : (!llvm.ptr) -> !llvm.ptr"));
            buffers.push(self.value(format!("llvm.load {results} : !llvm.ptr -> !llvm.ptr")));
        }
        for buffer in buffers {
            writeln!(self.text, "llvm.call @free({buffer}) : (!llvm.ptr) -> ()").unwrap();
        }
    }
}

/// Prints the seconds that `@calls` takes, so that the time to compile does not count.
const TIMED: &str = "
    llvm.func @rtclock() -> f64
    llvm.func @printF64(f64)
    llvm.func @main() {
      %start = llvm.call @rtclock() : () -> f64
      llvm.call @calls() : () -> ()
      %end = llvm.call @rtclock() : () -> f64
      %seconds = llvm.fsub %end, %start : f64
      llvm.call @printF64(%seconds) : (f64) -> ()
      llvm.return
    }";

pub fn against_native_code() {
    let programs = [
        ("The hoisted calls of a Llama 3.2 1B layer", "cpu_hoisted/llama_3_2_1b_decode_layer.mlir"),
        ("A hoisted 512x512 matmul", "hoisted/matmul_512.mlir"),
    ];
    for (work, path) in programs {
        let whole = seconds(&with_calls(path, false));
        let filling = seconds(&with_calls(path, true));
        table::cost(work, "`mlir-runner -O0`", "s", whole[0] - filling[0], whole[1] - filling[1]);
    }
}

/// The quickest turn of `@calls` on the interpreter, and the quickest as native code.
fn seconds(source: &str) -> [f64; 2] {
    let (ctx, module) = standard::parse(source).unwrap();
    let program = CpuProgram::compile(&ctx, module, "calls").unwrap();
    let mut ours = f64::INFINITY;
    let mut theirs = f64::INFINITY;
    for _ in 0..TURNS {
        let started = Instant::now();
        program.run(&ctx, &mut std::io::sink()).unwrap();
        ours = ours.min(started.elapsed().as_secs_f64());
        theirs = theirs.min(standard::mlir_runner(&format!("{source}{TIMED}")).parse().unwrap());
    }
    [ours, theirs]
}
