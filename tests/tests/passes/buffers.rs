//! What the passes may do to TTNN tensors, which are buffers.

use ttnn_ir::pass::Pipeline;
use ttnn_tests::running::Program;
use ttnn_tests::shorthand::mlir_type;

/// How often the op `name` is left in `text`, where `T` is a tensor, after `pipeline`.
#[track_caller]
fn count(pipeline: &str, text: &str, name: &str) -> usize {
    let text = text.replace("!T", &mlir_type("1x2xf32")).replace(": T", ": 1x2xf32");
    let Program { mut ctx, module } = Program::new("1x1", &text);
    Pipeline::parse(&ctx, pipeline).unwrap().run(&mut ctx, module).unwrap();
    module.walk(&ctx).filter(|op| op.name(&ctx) == name).count()
}

#[track_caller]
fn negations(text: &str) -> usize {
    let whole = count("cse", text, "ttnn.neg");
    assert_eq!(count("func.func(cse)", text, "ttnn.neg"), whole);
    whole
}

#[test]
fn an_unknown_function_may_write_its_argument() {
    let text = "func.func private @mutate(!T)
        func main(%a: T)
          %first = neg(%a) : T
          func.call(%first) {callee = @mutate}
          %second = neg(%a) : T
          return %second";
    assert_eq!(negations(text), 2);
}

#[test]
fn a_known_function_is_looked_into() {
    let program = |body: &str| {
        format!(
            "func callee(%p: T, %x: T)
              {body}
              return
            func main(%a: T)
              %x = abs(%a) : T
              %first = neg(%a) : T
              func.call(%first, %x) {{callee = @callee}}
              %second = neg(%a) : T
              return %second"
        )
    };
    assert_eq!(negations(&program("copy(%x, %p)")), 2);
    assert_eq!(negations(&program("deallocate(%p)")), 2);
    assert_eq!(negations(&program("%unused = add(%p, %x) : T")), 1);
}

#[test]
fn two_names_of_a_global_are_one_buffer() {
    let text = r#"ttcore.global @g = !T
        func main(%x: T)
          %one = ttcore.get_global() {sym_name = "g"} : T
          %other = ttcore.get_global() {sym_name = "g"} : T
          %before = neg(%one) : T
          copy(%x, %other)
          %after = neg(%one) : T
          return %before, %after"#;
    assert_eq!(negations(text), 2);
}

#[test]
fn two_arguments_may_be_one_buffer() {
    let program = |between: &str, after: &str| {
        format!(
            "func main(%a: T, %b: T, %x: T)
              %before = neg(%a) : T
              {between}
              %after = neg(%a) : T
              {after}
              %difference = subtract(%after, %before) : T
              return %difference"
        )
    };
    assert_eq!(negations(&program("copy(%x, %b)", "")), 2);
    assert_eq!(negations(&program("", "copy(%x, %b)")), 1, "no write comes between the two");
}

#[test]
fn results_stay_apart_only_if_a_caller_writes_one() {
    let program = |written: &str| {
        format!(
            "func pair(%p: T)
              %first = neg(%p) : T
              %second = neg(%p) : T
              return %first, %second
            func main(%a: T)
              %own = abs(%a) : T
              %x = exp(%a) : T
              %first, %second = func.call(%a) {{callee = @pair}} : T, 1x2xf32
              copy(%x, {written})
              return %second"
        )
    };
    assert_eq!(negations(&program("%first")), 2);
    assert_eq!(negations(&program("%own")), 1);
}

#[test]
fn a_write_in_an_unrelated_function_changes_nothing() {
    let text = "func unrelated(%cache: T, %x: T)
          copy(%x, %cache)
          return
        func main(%a: T)
          %first = neg(%a) : T
          %second = neg(%a) : T
          return %first, %second";
    assert_eq!(negations(text), 1);
}

#[test]
fn a_deallocation_dies_only_with_an_op_that_allocates() {
    let deallocations = |producer: &str| {
        let text = format!("ttcore.global @g = !T\nfunc main(%a: T)\n%dead = {producer}\ndeallocate(%dead)\nreturn");
        count("canonicalize, cse, remove-dead-code", &text, "ttnn.deallocate")
    };
    assert_eq!(deallocations("neg(%a) : T"), 0);
    assert_eq!(deallocations("builtin.unrealized_conversion_cast(%a) : 1x2xsi32"), 1);
    assert_eq!(deallocations("builtin.unrealized_conversion_cast(%a) : T"), 1);
    assert_eq!(deallocations(r#"ttcore.get_global() {sym_name = "g"} : T"#), 1);
}

#[test]
fn a_cached_call_is_not_inlined_and_a_plain_one_is() {
    let text = "func double(%w: T)
          %y = add(%w, %w) : T
          return %y
        func main(%w: T)
          %cached = ttcore.load_cached(%w) {callee = @double} : T
          %y = func.call(%cached) {callee = @double} : T
          return %y";
    assert_eq!(count("inline", text, "ttcore.load_cached"), 1);
    assert_eq!(count("inline", text, "func.call"), 0);
}
