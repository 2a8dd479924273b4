//! Registered passes, their options, and pipelines as text.

use std::sync::{Arc, Mutex};

use ttnn_ir::pass::{Pass, PassInfo, Pipeline};
use ttnn_ir::prelude::*;

use crate::dialect::{context, read};

type Log = Arc<Mutex<Vec<String>>>;

struct Record {
    entry: String,
    log: Log,
}

impl Pass for Record {
    fn name(&self) -> &str {
        "record"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let name = root.symbol_name(ctx).map_or("top", |name| name.value(ctx));
        self.log.lock().unwrap().push(format!("{name} {}", self.entry));
        Ok(())
    }
}

/// What the pass `record` saw, or the error.
fn run(pipeline: &str) -> Result<Vec<String>, String> {
    let log = Log::default();
    let shared = log.clone();
    let record = PassInfo::new("record", "Says where it ran", move |options| {
        let limit: Option<u32> = options.get("limit")?;
        let names: Vec<String> = options.list("names")?;
        Ok(Record { entry: format!("{limit:?} {} {names:?}", options.flag("loud")?), log: shared.clone() })
    });
    let mut ctx = context();
    ctx.register_pass(record.option("limit", "A number").option("loud", "A flag").option("names", "A list"));
    let module = read(&mut ctx, "func.func private @a()  module @inner { func.func private @b() }");
    let pipeline = Pipeline::parse(&ctx, pipeline).map_err(|error| error.message().to_owned())?;
    pipeline.run(&mut ctx, module).unwrap();
    Ok(log.lock().unwrap().clone())
}

#[test]
fn passes_run_in_order_on_their_anchors() {
    let places = |pipeline| -> Vec<String> {
        run(pipeline).unwrap().iter().map(|entry| entry.split(' ').next().unwrap().to_owned()).collect()
    };
    assert_eq!(
        places("builtin.module(func.func(record), record, builtin.module(func.func(record)))"),
        ["a", "top", "b"]
    );
    assert_eq!(places(" record ,\n\tany( record )\r\n"), ["top", "a", "inner"]);
    assert!(places("builtin.module()").is_empty());
}

#[test]
fn options_are_read_as_in_mlir() {
    assert_eq!(run("record{limit=3 loud names=x,y}").unwrap(), [r#"top Some(3) true ["x", "y"]"#]);
    assert_eq!(run(r#"record{ loud=0 names={"a, b)",c} }"#).unwrap(), [r#"top None false ["a, b)", "c"]"#]);
}

#[test]
fn mistakes_are_named() {
    let nested = format!("{}cse{}", "any(".repeat(100), ")".repeat(100));
    for (pipeline, expected) in [
        ("canonicalise", "there is no pass 'canonicalise'; did you mean 'canonicalize'?"),
        ("record{limt=1}", "in the options of the pass 'record': there is no 'limt'; did you mean 'limit'?"),
        ("record{limit=x}", "'limit' cannot be 'x': invalid digit"),
        ("record{loud=very}", "'loud' is 'very', expected true or false"),
        ("cse{x}", "there is no 'x', since it takes none"),
        ("builtin.module(cse", "expected ')' after 'builtin.module(cse'"),
        ("cse)", "unexpected ')' after 'cse'"),
        ("func.func(cse) cse", "expected a ','"),
        ("func.fun(cse)", "there is no op 'func.fun' to run passes on; did you mean 'func.func'?"),
        ("n.loop(cse)", "it is not isolated from above"),
        (&nested, "nested more than 64 deep"),
    ] {
        let error = run(pipeline).unwrap_err();
        assert!(error.contains(expected), "{pipeline}: {error}");
    }
}
