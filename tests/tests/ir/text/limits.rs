//! Input past the limits is refused, and input at them works, on the stack of an ordinary thread.

use ttnn_ir::text::MAX_NESTING;

use super::reprint;

fn on_small_stack(source: String) -> Result<String, ttnn_ir::Diagnostic> {
    std::thread::Builder::new().stack_size(2 << 20).spawn(move || reprint(&source)).unwrap().join().unwrap()
}

fn with_attribute(aliases: &str, attribute: &str) -> String {
    format!("{aliases}\n\"a.b\"() {{a = {attribute}}} : () -> ()")
}

#[track_caller]
fn check_nesting(program: impl Fn(usize) -> String) {
    on_small_stack(program(MAX_NESTING - 5)).unwrap();
    let error = on_small_stack(program(20_000)).unwrap_err();
    assert!(error.message().contains("nested too deeply"), "{error}");
}

fn nest(depth: usize, open: &str, innermost: &str, close: &str) -> String {
    [&open.repeat(depth), innermost, &close.repeat(depth)].concat()
}

#[test]
fn regions() {
    check_nesting(|depth| nest(depth, "\"a.b\"() ({", "", "}) : () -> ()"));
    check_nesting(|depth| nest(depth, "module {", "", "}"));
    check_nesting(|depth| nest(depth / 2, "func.func @f() { builtin.module {", "", "} return }"));
}

#[test]
fn attributes_and_types() {
    for (open, innermost, close) in
        [("[", "", "]"), ("{a = ", "1", "}"), ("tuple<", "", ">"), ("tensor<i1, ", "1", ">"), ("() -> (", "", ")")]
    {
        check_nesting(|depth| with_attribute("", &nest(depth, open, innermost, close)));
    }
    check_nesting(|depth| with_attribute("", &format!("loc({})", nest(depth, "fused<1>[", "unknown", "]"))));
    check_nesting(|depth| {
        with_attribute("", &format!("dense<{}> : tensor<{}i8>", nest(depth, "[", "1", "]"), "1x".repeat(depth)))
    });
}

#[test]
fn affine_expressions() {
    for (open, close) in [("(", ")"), ("-", ""), ("", " floordiv n"), ("", " + n * n mod 3 - i")] {
        let levels = |depth| if close.contains('+') { depth / 3 } else { depth };
        check_nesting(|depth| {
            with_attribute("", &format!("affine_map<(i)[n] -> ({})>", nest(levels(depth), open, "i", close)))
        });
    }
}

/// `#a0 = first`, and then `count` aliases that each follow `step`, where `#` stands for the one before.
fn chain(count: usize, first: &str, step: &str) -> String {
    let steps = (0..count).map(|index| format!("#a{} = {}\n", index + 1, step.replace('#', &format!("#a{index}"))));
    with_attribute(&format!("#a0 = {first}\n{}", steps.collect::<String>()), &format!("#a{count}"))
}

#[test]
fn aliases_count_as_what_they_stand_for() {
    check_nesting(|depth| chain(depth, "1", "[#]"));
    check_nesting(|depth| chain(depth, "loc(unknown)", "loc(fused[#, \"f\"])"));
    for (first, step) in [("1", "[#, #]"), ("loc(\"f\")", "loc(callsite(# at #))")] {
        reprint(&chain(10, first, step)).unwrap();
        let error = reprint(&chain(60, first, step)).unwrap_err();
        assert!(error.message().contains("expands to more than 16 MiB"), "{error}");
    }
}

#[test]
fn a_repeated_spelling_counts_each_time() {
    let source = chain(18, "1", "[#, #]") + &"\n\"a.b\"() : () -> tensor<i1, #a18>".repeat(100);
    assert!(reprint(&source).unwrap_err().message().contains("expands to more than"));
}

#[test]
fn huge_constants_stay_small_or_are_refused() {
    let splat = "dense<1> : tensor<1000000000x1000000000xi64>";
    assert!(reprint(&with_attribute("", splat)).unwrap().contains(splat));
    for (attribute, cause) in [
        ("dense<1> : tensor<4294967296x4294967296xi8>".to_owned(), "fewer than 2^63 elements"),
        ("tensor<9223372036854775808xi8>".to_owned(), "below 2^63"),
        (format!("{} : i1000000", "9".repeat(100_000)), "write it in hexadecimal"),
        (format!("[{}]", ["1 : i16777215"; 100].join(", ")), "expands to more than"),
    ] {
        let error = reprint(&with_attribute("", &attribute)).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}
