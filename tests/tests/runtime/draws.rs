//! Which executions of a random op draw the same numbers.

use ttnn_ir::bytecode;
use ttnn_ops::ttnn::Ttnn;
use ttnn_tests::running::{Program, context, run};

/// Calls a function twice, which draws with `rand` and with `dropout`.
fn drawing_twice(seed: u32) -> Program {
    let text = format!(
        "func draw()
           %device = get_device() : device
           %x = rand(%device) {{size = #ttnn.shape<1x64>, seed = {seed} : ui32}} : 1x64xf32
           %ones = ones(%device) {{shape = #ttnn.shape<1x64>}} : 1x64xf32
           %kept = dropout(%ones) {{prob = 0.5 : f32, scale = 1.0 : f32, seed = {seed} : ui32}} : 1x64xf32
           return %x, %kept
         func main()
           %a, %b = func.call() {{callee = @draw}} : 1x64xf32, 1x64xf32
           %c, %d = func.call() {{callee = @draw}} : 1x64xf32, 1x64xf32
           return %a, %b, %c, %d"
    );
    Program::new("1x1", &text)
}

#[test]
fn each_execution_of_an_unseeded_op_draws_anew() {
    let program = drawing_twice(0);
    let mut plan = program.planner().plan().unwrap();
    let draws = [run(&mut plan, &[]).unwrap(), run(&mut plan, &[]).unwrap()].concat();
    for (index, draw) in draws.iter().enumerate() {
        assert!(!draws[..index].contains(draw), "draw {index} repeats an earlier one");
    }
    assert_eq!(program.run(&[]).unwrap(), draws[..4], "a new plan starts again");
    assert_ne!(run(&mut program.planner().seed(1).plan().unwrap(), &[]).unwrap(), draws[..4]);
}

#[test]
fn an_op_with_a_seed_always_draws_the_same() {
    let draws = drawing_twice(7).run(&[]).unwrap();
    assert_eq!(draws[..2], draws[2..]);
}

#[test]
fn text_and_bytecode_draw_the_same() {
    let text = drawing_twice(0);
    let bytes = bytecode::write(&text.ctx, text.module, &Default::default()).unwrap();
    let mut ctx = context::<Ttnn>();
    let module = bytecode::read(&mut ctx, &bytes, &bytecode::ReadOptions::new("test.mlirbc")).unwrap();
    assert_eq!(Program { ctx, module }.run(&[]).unwrap(), text.run(&[]).unwrap());
}
