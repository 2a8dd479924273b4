//! Kernels and hooks from outside the crate, and what the executor promises them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ttnn_ops::ttnn::{AddOp, CopyOp, NegOp, Ttnn};
use ttnn_runtime::{DType, Error, Event, Hook, Kernels, MeshTensor, Result, Tensor};
use ttnn_tests::running::{Program, arguments, assert_fails, context, run, shards};

const NEGATE: &str = "func main(%x: 2xbf16)\n%y = neg(%x) : 2xbf16\nreturn %y";

fn negate_with(kernel: fn(&Tensor) -> Result<Vec<Tensor>>) -> Result<Vec<Vec<Vec<f32>>>> {
    let mut kernels = Kernels::builtin();
    kernels.add_per_shard::<NegOp>(move |op, _| kernel(op.input()));
    run(&mut Program::new("1x1", NEGATE).planner().kernels(&kernels).plan()?, &[&[&[1.]]])
}

#[test]
fn a_later_kernel_wins_and_is_held_to_the_result_type() {
    let rounded = negate_with(|_| Ok(vec![Tensor::from_slice(&[2], &[1.001f32, 7.0])?]));
    assert_eq!(rounded.unwrap(), [[[1., 7.]]]);
    assert_fails(negate_with(|x| Ok(vec![x.reshape(&[1, 2])?])), &["test.mlir:2:", "as 1x2, but its type says 2"]);
    assert_fails(negate_with(|_| Ok(Vec::new())), &["test.mlir:2:", "its kernel gave 0"]);
    assert_fails(
        negate_with(|_| Err(Error::new("is on strike"))),
        &["test.mlir:2:", "error: 'ttnn.neg' op is on strike"],
    );
}

#[test]
fn replicas_are_computed_once() {
    let calls = Arc::new(AtomicUsize::new(0));
    let mut kernels = Kernels::builtin();
    let counter = calls.clone();
    kernels.add_per_shard::<AddOp>(move |op, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(op.lhs().clone())
    });
    let program = Program::new("4x8", "func main(%a: 1xf32, %b: 1xf32)\n%y = add(%a, %b) : 1xf32\nreturn %y");
    let mut plan = program.planner().kernels(&kernels).plan().unwrap();
    let tensors: Vec<_> = (0..32).map(|_| Tensor::zeros(DType::F32, &[1]).unwrap()).collect();
    let by =
        |class: fn(usize) -> usize| MeshTensor::from_shards((0..32).map(|chip| tensors[class(chip)].clone())).unwrap();
    let replicated = MeshTensor::from(tensors[0].clone());
    let by_row = by(|chip| chip / 8);
    let by_column = by(|chip| chip % 8);
    for (a, b, expected) in [(&replicated, &replicated, 1), (&by_row, &replicated, 4), (&by_row, &by_column, 32)] {
        plan.run(&mut [a.clone(), b.clone()]).unwrap();
        assert_eq!(calls.swap(0, Ordering::Relaxed), expected);
    }
}

#[test]
fn an_update_needs_no_copy_and_spares_other_owners() {
    let mut kernels = Kernels::builtin();
    kernels.add_per_shard::<CopyOp>(|op, run| {
        assert!(run.update(op.src()).is_err(), "the source has no write effect");
        run.update(op.dst())?.as_mut_slice::<f32>()?[0] += op.src().as_slice::<f32>()?[0];
        Ok(())
    });
    let program = Program::new("1x2", "func main(%a: 2xf32, %b: 2xf32)\ncopy(%a, %b)\nreturn");
    let mut plan = program.planner().kernels(&kernels).plan().unwrap();
    let mut arguments = arguments(&plan, &[&[&[1.], &[2.]], &[&[10.]]]);
    let original = arguments[1].clone();
    plan.run(&mut arguments).unwrap();
    let address = |tensor: &MeshTensor| tensor.shard(1).unwrap().as_slice::<f32>().unwrap().as_ptr();
    let before = address(&arguments[1]);
    plan.run(&mut arguments).unwrap();
    assert_eq!(address(&arguments[1]), before);
    assert_eq!(shards(&arguments[1], 2), [[12., 10.], [14., 10.]]);
    assert_eq!(shards(&original, 2), [[10., 10.]; 2]);
}

#[test]
fn all_that_cannot_run_is_listed_before_anything_does() {
    let mut ctx = context::<Ttnn>();
    ctx.allow_unregistered_dialects(true);
    let text = "func.func private @outside()
                func main(%x: 2xf32)
                  %a = mine.first(%x) : 2xf32
                  %b = mine.second(%a) : 2xf32
                  func.call() {callee = @outside}
                  return %b";
    let program = Program::read(ctx, "1x1", text).unwrap();
    assert_fails(
        program.planner().plan(),
        &["test.mlir:3:", "'mine.first', 'mine.second'", "'outside' has no body", "test.mlir:4:"],
    );
    assert_eq!(program.dry_run().unwrap().profile().buffers().len(), 3);
}

#[test]
fn arguments_are_checked_and_converted() {
    let program = Program::new("1x2", NEGATE);
    let mut plan = program.planner().plan().unwrap();
    let tensor = |values: &[i32]| Tensor::from_slice(&[values.len()], values).unwrap();
    assert_eq!(shards(&plan.run(&mut [tensor(&[1, 2]).into()]).unwrap()[0], 1), [[-1., -2.]]);
    assert_fails(plan.run(&mut []), &["test.mlir:1:", "was given 0"]);
    assert_fails(plan.run(&mut [tensor(&[1]).into()]), &["`arg0` as 2, but was given 1"]);
    assert_fails(plan.run(&mut [MeshTensor::from_shards(vec![tensor(&[1, 2]); 3]).unwrap()]), &["shards for 3 chips"]);
}

#[derive(Default)]
struct Log {
    lines: Vec<String>,
    refuse: bool,
}

impl Log {
    fn note(&mut self, when: &str, event: &Event<'_>) {
        let first = |(_, tensor): (usize, MeshTensor)| shards(&tensor, 1)[0][0];
        let (operands, results): (Vec<_>, Vec<_>) =
            (event.operands().map(first).collect(), event.results().map(first).collect());
        self.lines.push(format!(
            "{when} {} {} {operands:?} {results:?}",
            event.step(),
            event.operation().name(event.ctx())
        ));
    }
}

impl Hook for Log {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        self.note("before", event);
        if self.refuse { Err(Error::new("is not wanted")) } else { Ok(()) }
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        self.note("after", event);
        Ok(())
    }
}

#[test]
fn a_hook_sees_each_op_and_can_stop_the_run() {
    let text = "func f(%x: 2xf32)\n%y = neg(%x) : 2xf32\nreturn %y\nfunc main(%x: 2xf32)\n%y = func.call(%x) {callee = @f} : 2xf32\nreturn %y";
    let program = Program::new("1x1", text);
    let mut plan = program.planner().plan().unwrap();
    let mut arguments = arguments(&plan, &[&[&[3.]]]);
    assert_fails(
        plan.run_with(&mut arguments, &mut Log { refuse: true, ..Log::default() }),
        &["test.mlir:5:", "is not wanted"],
    );

    let mut log = Log::default();
    plan.run_with(&mut arguments, &mut log).unwrap();
    let expected = [
        "before 0 func.call [3.0] []",
        "before 1 ttnn.neg [3.0] []",
        "after 1 ttnn.neg [3.0] [-3.0]",
        "after 0 func.call [3.0] [-3.0]",
    ];
    assert_eq!(log.lines, expected);
}

#[test]
fn seeded_arguments_are_tame_and_repeatable() {
    let weight = "{ttcore.argument_type = #ttcore.argument_type<parameter>}";
    let text = format!(
        "func main(%ids: 500xsi32, %w: 50x400xf32 {weight}, %v: 500xf32 {{ttir.name = \"bn.running_var\"}})\nreturn"
    );
    let program = Program::new("1x1", &text);
    let draw = |seed| -> Vec<_> {
        let arguments = program.planner().seed(seed).plan().unwrap().seeded_arguments().unwrap();
        arguments.iter().map(|argument| shards(argument, 1).remove(0)).collect()
    };
    let values = draw(1);
    assert!(values[0].contains(&0.) && values[0].contains(&99.) && values[0].iter().all(|id| (0. ..=99.).contains(id)));
    let row_energy = values[1].iter().map(|weight| weight * weight).sum::<f32>() / 50.;
    assert!((row_energy - 1.).abs() < 0.05, "{row_energy}");
    assert!(values[2].iter().all(|&variance| variance > 0.));
    assert_eq!(values, draw(1));
    assert_ne!(values, draw(2));
}
