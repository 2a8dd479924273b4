//! Traces from before they had a function that allocates slots.

use ttnn_ir::Operation;
use ttnn_tests::running::{Program, run};
use ttnn_tests::shorthand::mlir;

use super::{check_refused, upgrade};

pub(super) const TRACED: &str = "
    func step(%x: 2xf32, %bias: 2xf32)
      %y = add(%x, %bias) : 2xf32
      return %y
    func capture(%host: 2xf32/host, %bias: 2xf32)
      %device = get_device() : device
      %x = empty(%device) {shape = #ttnn.shape<2>} : 2xf32
      write_tensor(%host, %x)
      %first = func.call(%x, %bias) {callee = @step} : 2xf32
      deallocate(%first)
      %id = begin_trace_capture(%device) : trace
      %y = func.call(%x, %bias) {callee = @step} : 2xf32
      end_trace_capture(%device, %id)
      execute_trace(%device, %id)
      return %id, %x, %bias, %y
    func execute(%id: trace)
      %device = get_device() : device
      execute_trace(%device, %id)
      return
    func main(%x: 2xf32/host, %bias: 2xf32)
      %device = get_device() : device
      %y = capture_or_execute_trace(%device, %x, %bias) <{capture_callee = @capture, execute_callee = @execute}> : 2xf32
      return %y";

#[test]
fn each_run_sees_its_own_input() {
    let fetches_inputs = TRACED
        .replace("2xf32/host", "2xf32")
        .replace("write_tensor(%host, %x)", "%fetched = from_device(%host) : 2xf32/host\nwrite_tensor(%fetched, %x)");
    for old in [TRACED, &fetches_inputs] {
        let outcome = upgrade(&mlir("1x1", old)).unwrap();
        assert!(outcome.summary.contains("allocates their slots"), "{}", outcome.summary);
        let mut plan = outcome.program.planner().plan().unwrap();
        for x in [1., 2., 3.] {
            assert_eq!(run(&mut plan, &[&[&[x]], &[&[10.]]]).unwrap(), [[[x + 10.; 2]]]);
        }
    }
}

#[test]
fn a_capture_function_that_does_more_is_refused() {
    check_refused(&mlir("1x1", &TRACED.replace("deallocate(%first)", "neg(%first) : 2xf32")), "capture function");
}

#[test]
fn new_ops_have_a_line_even_if_their_locations_name_no_file() {
    // The location of a function follows its closing brace.
    let named = |line: &str| {
        if line.contains("func.return") { line.replacen('}', "loc(\"r\") } loc(\"f\")", 1) } else { line.to_owned() }
    };
    let old: Vec<_> = mlir("1x1", TRACED).lines().map(named).collect();
    let Program { ctx, module } = upgrade(&old.join("\n")).unwrap().program;
    let line = |op: Operation| op.origin(&ctx).file_position(&ctx).map(|(_, line, _)| line);
    let lines_of = |name: &str| module.walk(&ctx).filter(|op| op.name(&ctx) == name).map(line).collect::<Vec<_>>();
    assert!(module.walk(&ctx).all(|op| line(op).is_some()));
    assert_eq!(lines_of("ttnn.copy"), [Some(3)]);
    assert_eq!(lines_of("ttnn.empty"), [Some(4); 2]);
}
