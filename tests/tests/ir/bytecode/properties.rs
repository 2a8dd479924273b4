//! Properties, which bytecode stores without their names.

use ttnn_ir::builtin::{I32Attr, StringAttr};
use ttnn_ir::bytecode::{self, Fragment, WriteOptions};
use ttnn_ir::{Context, Dialect, Op, OpDef, OpResult, Operand, Properties, Type, dialect};

use super::{check_refused, check_round_trip, encode, lenient, parse, print, read};

/// Has attributes that sort before, between and after its segment sizes.
#[derive(OpDef)]
#[ttnn_op(name = "p.groups")]
pub struct Groups {
    a: Vec<Operand<Type>>,
    b: Vec<Operand<Type>>,
    c: Option<Operand<Type>>,
    zulu: I32Attr,
    #[ttnn_op(default = 1)]
    papa: I32Attr,
    alpha: Option<I32Attr>,
    first: Vec<OpResult<Type>>,
    second: Vec<OpResult<Type>>,
}

/// What `p.groups` might become.
#[derive(OpDef)]
#[ttnn_op(name = "p.groups")]
pub struct Revised {
    label: StringAttr,
}

dialect! { Old { name: "p", ops: [GroupsOp] } }
dialect! { New { name: "p", ops: [RevisedOp] } }

fn with<D: Dialect>() -> Context {
    let mut ctx = lenient();
    ctx.register::<D>();
    ctx
}

const SOURCE: &str = r#"
    %0 = "x.def"() : () -> i1
    %1:2 = "p.groups"(%0, %0) <{zulu = 26 : i32, operandSegmentSizes = array<i32: 0, 2, 0>,
        resultSegmentSizes = array<i32: 1, 1>}> {x.note} : (i1, i1) -> (i1, i1)"#;

#[test]
fn segment_sizes_round_trip_among_other_attributes() {
    for version in 0..=bytecode::VERSION {
        check_round_trip(with::<Old>, SOURCE, version);
    }
}

#[test]
fn properties_are_the_bytes_that_tablegen_writes() {
    let mut ctx = with::<Old>();
    let module = parse(&mut ctx, SOURCE);
    let op = module.walk(&ctx).last().unwrap();
    let properties = <GroupsOp as Op>::Properties::from_attr(&ctx, op.properties_attr(&ctx).unwrap()).unwrap();
    // Each number n is the byte 2n + 1. An optional attribute is 0, or twice its number plus one.
    let cases: [(u32, &[u8], &[&str]); 2] = [
        (5, &[0, 0, 3, 2, 3], &["operandSegmentSizes", "papa", "resultSegmentSizes", "zulu"]),
        (6, &[0, 1, 1, /* sparse */ 3, 1, 5, /* dense */ 4, 1, 1], &["papa", "zulu"]),
    ];
    for (version, numbers, names) in cases {
        let fragment = Fragment::write(&ctx, version, |writer| properties.write(writer)).unwrap();
        assert_eq!(fragment.bytes(), numbers.iter().map(|n| 2 * n + 1).collect::<Vec<_>>(), "version {version}");
        assert_eq!(fragment.attributes(), names.iter().map(|name| properties.get(name).unwrap()).collect::<Vec<_>>());
        assert_eq!(fragment.read(&ctx, <GroupsOp as Op>::Properties::read).unwrap(), properties);
    }
    let empty = <GroupsOp as Op>::Properties::default();
    let error = Fragment::write(&ctx, 6, |writer| empty.write(writer)).unwrap_err();
    assert_eq!(error.message(), "requires attribute 'zulu'");
}

#[test]
fn nameless_properties_of_an_unknown_op_are_refused() {
    for version in [5, 6] {
        check_refused(lenient(), &encode(with::<Old>(), SOURCE, version), &["'p.groups' is not registered", "as text"]);
    }
    let mut ctx = lenient();
    let module = read(&mut ctx, &encode(with::<Old>(), SOURCE, 4)).unwrap();
    assert!(print(&ctx, module).contains("zulu = 26 : i32"));
}

#[test]
fn properties_of_another_revision_are_refused() {
    let expected = ["'p.groups' op has properties that do not fit", "another revision", "as text"];
    check_refused(with::<New>(), &encode(with::<Old>(), SOURCE, 6), &expected);
}

#[test]
fn properties_written_without_the_definition_are_read_with_it() {
    let mut first = with::<Old>();
    let mut second = with::<Old>();
    let original = parse(&mut first, SOURCE);
    let copy = read(&mut second, &encode(lenient(), SOURCE, 6)).unwrap();
    assert_eq!(print(&second, copy), print(&first, original));
}

#[test]
fn properties_of_an_unknown_op_are_never_dropped_in_silence() {
    let mut ctx = lenient();
    let module = parse(&mut ctx, SOURCE);
    let error = bytecode::write(&ctx, module, &WriteOptions::new().version(4)).unwrap_err();
    assert!(error.message().contains("'p.groups' op is not registered"), "{error}");
}
