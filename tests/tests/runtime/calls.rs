//! Calls, cached calls, tuples, globals and traces, over one run and over several.

use ttnn_runtime::{Event, Hook, MemoryKind, MeshTensor, Plan, Result};
use ttnn_tests::running::{Program, arguments, assert_fails, shards};
use ttnn_tests::shorthand::mlir_type;

#[derive(Default)]
struct Additions(usize);

impl Hook for Additions {
    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        self.0 += usize::from(event.operation().name(event.ctx()) == "ttnn.add");
        Ok(())
    }
}

/// The first value of the first result, and how many additions ran.
fn run_counting(plan: &mut Plan<'_>, arguments: &mut [MeshTensor]) -> (f32, usize) {
    let mut additions = Additions::default();
    let results = plan.run_with(arguments, &mut additions).unwrap();
    (shards(&results[0], 1)[0][0], additions.0)
}

#[test]
fn a_cached_call_runs_again_only_when_its_inputs_change() {
    let text = "func double(%w: 2xf32)
                  %y = add(%w, %w) : 2xf32
                  deallocate(%w)
                  return %y
                func main(%w: 2xf32)
                  %cached = ttcore.load_cached(%w) {callee = @double} : 2xf32
                  deallocate(%w)
                  %y = assign(%cached) : 2xf32
                  deallocate(%cached) {force = true}
                  return %y";
    let program = Program::new("1x1", text);
    let mut plan = program.planner().plan().unwrap();
    let mut first = arguments(&plan, &[&[&[1.]]]);
    let mut second = arguments(&plan, &[&[&[5.]]]);
    assert_eq!(run_counting(&mut plan, &mut first), (2., 1));
    assert_eq!(run_counting(&mut plan, &mut first), (2., 0));
    assert_eq!(run_counting(&mut plan, &mut second), (10., 1));
    assert_eq!(plan.profile().peak(MemoryKind::Dram).usage.bytes_per_bank, 2 * 32, "the stale result is freed");
}

const TRACED: &str = "
    func step(%x: 2xf32, %total: 2xf32, %out: 2xf32)
      %sum = add(%total, %x) : 2xf32
      copy(%sum, %total)
      copy(%sum, %out)
      return
    func slots(%total: 2xf32)
      %device = get_device() : device
      %x = empty(%device) {shape = #ttnn.shape<2>} : 2xf32
      %out = empty(%device) {shape = #ttnn.shape<2>} : 2xf32
      return %x, %total, %out
    func capture(%host: 2xf32/host, %x: 2xf32, %total: 2xf32, %out: 2xf32)
      %device = get_device() : device
      write_tensor(%host, %x)
      func.call(%x, %total, %out) {callee = @step}
      %id = begin_trace_capture(%device) : trace
      func.call(%x, %total, %out) {callee = @step}
      end_trace_capture(%device, %id)
      execute_trace(%device, %id)
      return %id
    func execute(%id: trace)
      %device = get_device() : device
      execute_trace(%device, %id)
      return
    func main(%x: 2xf32/host, %total: 2xf32)
      %device = get_device() : device
      %y = capture_or_execute_trace(%device, %x, %total) {allocate_slots_callee = @slots, capture_callee = @capture, execute_callee = @execute, operandSegmentSizes = array<i32: 1, 2, 0>} : 2xf32
      deallocate(%total)
      return %y";

#[test]
fn a_trace_updates_its_arguments_once_in_each_run() {
    let program = Program::new("1x1", TRACED);
    let mut plan = program.planner().plan().unwrap();
    let mut arguments = arguments(&plan, &[&[&[1.]], &[&[10.]]]);
    assert_eq!(plan.arguments().iter().map(|port| port.is_updated()).collect::<Vec<_>>(), [false, true]);
    for total in [11., 12., 13.] {
        assert_eq!(run_counting(&mut plan, &mut arguments), (total, 1));
        assert_eq!(shards(&arguments[1], 1), [[total; 2]]);
        assert_eq!(plan.profile().peak(MemoryKind::Dram).usage.bytes_per_bank, 4 * 32, "slots are allocated once");
    }
    let results = plan.run(&mut arguments).unwrap();
    let names: Vec<_> = plan.outputs(&arguments, &results).unwrap().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["result0", "arg1"]);
}

#[test]
fn captured_ops_run_when_the_trace_does() {
    let text = "func main(%x: 2xf32, %later: 2xf32)
                  %device = get_device() : device
                  %id = begin_trace_capture(%device) : trace
                  %y = add(%x, %x) : 2xf32
                  end_trace_capture(%device, %id)
                  execute_trace(%device, %id)
                  %first = assign(%y) : 2xf32
                  copy(%later, %x)
                  execute_trace(%device, %id)
                  return %first, %y";
    assert_eq!(Program::new("1x1", text).run(&[&[&[1.]], &[&[4.]]]).unwrap(), [[[2.; 2]], [[8.; 2]]]);
}

#[test]
fn tuples_are_flattened() {
    let pair = format!("tuple<{}, {}>", mlir_type("2xf32"), mlir_type("1xf32"));
    let swapped = format!("tuple<{}, {}>", mlir_type("1xf32"), mlir_type("2xf32"));
    let text = format!(
        "func main(%pair: {pair})
           %a = ttcore.get_tuple_element(%pair) {{index = 0 : i32}} : 2xf32
           %b = ttcore.get_tuple_element(%pair) {{index = 1 : i32}} : 1xf32
           %swapped = ttcore.tuple(%b, %a) : {swapped}
           return %swapped"
    );
    assert_eq!(Program::new("1x1", &text).run(&[&[&[1., 2.]], &[&[3.]]]).unwrap(), [[vec![3.]], [vec![1., 2.]]]);
}

#[test]
fn a_global_lasts_from_run_to_run() {
    let text = format!(
        "ttcore.global @total = {}
         func main(%x: 2xf32)
           %total = ttcore.get_global() {{sym_name = \"total\"}} : 2xf32
           %sum = add(%total, %x) : 2xf32
           copy(%sum, %total)
           return %sum",
        mlir_type("2xf32")
    );
    let program = Program::new("1x1", &text);
    let mut plan = program.planner().plan().unwrap();
    let mut arguments = arguments(&plan, &[&[&[2.]]]);
    assert_eq!([(); 2].map(|()| run_counting(&mut plan, &mut arguments).0), [2., 4.]);
}

#[test]
fn a_dictionary_gives_back_what_was_set() {
    let program = |key: &str| {
        let text = format!(
            "func main(%dict: !ttcore.dict, %x: 2xf32)
               ttcore.set_key_value(%dict, %x) {{key = \"a\"}}
               deallocate(%x)
               %y = ttcore.get_key_value(%dict) {{key = \"{key}\"}} : 2xf32
               return %y"
        );
        Program::new("1x1", &text)
    };
    assert_eq!(program("a").run(&[&[&[7.]]]).unwrap(), [[[7.; 2]]]);
    assert_fails(program("b").run(&[&[&[7.]]]), &["test.mlir:4:", "\"b\""]);
}

#[test]
fn the_default_entry_is_the_public_function_that_nothing_calls() {
    let functions = "func.func @helper() { return }\nfunc main()\nfunc.call() {callee = @helper}\nreturn";
    assert_eq!(Program::new("1x1", functions).planner().plan().unwrap().name(), "main");
    let two = Program::new("1x1", &format!("func.func @other() {{ return }}\n{functions}"));
    assert_fails(two.planner().plan(), &["2 functions", "other, main"]);
    assert_eq!(two.planner().entry("helper").plan().unwrap().name(), "helper");
    assert_fails(two.planner().entry("mian").plan(), &["'mian'", "other, main"]);
}
