//! Reading and writing bytecode.

mod damage;
mod properties;

use ttnn_ir::builtin::DenseResourceElementsAttr;
use ttnn_ir::bytecode::{self, Encoding, ReadOptions, Reader, WriteOptions, Writer};
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{AttrDef, AttrHandle, Attribute, Context, Diagnostic, Operation, dialect};

use crate::differential::module;

fn lenient() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ctx
}

fn parse(ctx: &mut Context, source: &str) -> Operation {
    ttnn_tests::fuzzing::keep_seed(source);
    text::parse(ctx, source, &ParseOptions::new("test.mlir")).unwrap().module
}

fn encode(mut ctx: Context, source: &str, version: u32) -> Vec<u8> {
    let module = parse(&mut ctx, source);
    bytecode::write(&ctx, module, &WriteOptions::new().version(version)).unwrap()
}

fn read(ctx: &mut Context, bytes: &[u8]) -> Result<Operation, Diagnostic> {
    bytecode::read(ctx, bytes, &ReadOptions::new("test.mlirbc"))
}

fn print(ctx: &Context, module: Operation) -> String {
    let mut out = Vec::new();
    text::print(ctx, module, &PrintOptions::new().generic(true), &mut out).unwrap();
    String::from_utf8_lossy(&out).into_owned()
}

/// Checks that `source` survives `version` in a new context, and returns its bytes.
#[track_caller]
fn check_round_trip(context: fn() -> Context, source: &str, version: u32) -> Vec<u8> {
    let mut first = context();
    let mut second = context();
    let original = parse(&mut first, source);
    let bytes = bytecode::write(&first, original, &WriteOptions::new().version(version)).unwrap();
    let copy = read(&mut second, &bytes).unwrap();
    assert_eq!(print(&second, copy), print(&first, original), "version {version}");
    bytes
}

#[track_caller]
fn check_refused(mut ctx: Context, bytes: &[u8], expected: &[&str]) {
    let error = read(&mut ctx, bytes).unwrap_err().to_string();
    assert!(error.starts_with("test.mlirbc: error: "), "{error}");
    assert!(expected.iter().all(|part| error.contains(part)), "{error}");
}

/// Each context seeds its hash tables anew, and the second also numbers its attributes differently.
#[test]
fn the_bytes_depend_on_the_ir_alone() {
    let source = module(7, true);
    let mut used = lenient();
    parse(&mut used, r#""z.e"() {z = [true, 1, "a", index], a = loc(unknown)} : () -> tensor<f32>"#);
    assert_eq!(encode(used, &source, 6), encode(lenient(), &source, 6));
}

#[test]
fn an_order_of_uses_survives() {
    // Rotating three is not its own inverse. Among three uses the whole order is stored; among nine, only the moves.
    for (count, version) in [(3, 3), (3, 6), (9, 3), (9, 6)] {
        let uses: String = (0..count).map(|n| format!("\"x.use{n}\"(%0) : (i1) -> ()\n")).collect();
        let mut ctx = lenient();
        let module = parse(&mut ctx, &format!("%0 = \"x.def\"() : () -> i1\n{uses}"));
        let value = |ctx: &Context, module: Operation| module.walk(ctx).nth(1).unwrap().results(ctx)[0];
        let users = |ctx: &Context, module| -> Vec<String> {
            value(ctx, module).uses(ctx).map(|operand| operand.owner().name(ctx).to_owned()).collect()
        };
        let used = value(&ctx, module);
        let third = used.uses(&ctx).nth(2).unwrap();
        third.set(&mut ctx, used);
        assert_eq!(users(&ctx, module)[..3], [3, 1, 2].map(|back| format!("x.use{}", count - back)));

        let bytes = bytecode::write(&ctx, module, &WriteOptions::new().version(version)).unwrap();
        let copy = read(&mut ctx, &bytes).unwrap();
        assert_eq!(users(&ctx, copy), users(&ctx, module), "{count} uses, version {version}");
    }
}

#[test]
fn a_resource_keeps_its_data_and_its_alignment() {
    let source = r#""x.a"() {w = dense_resource<w> : tensor<4xi8>} : () -> ()
        {-# dialect_resources: { builtin: { w: "0x00010000F1F2F3F4" } } #-}"#;
    let data = [0xf1, 0xf2, 0xf3, 0xf4];
    let bytes = check_round_trip(lenient, source, 6);
    assert_eq!(bytes.windows(4).position(|window| window == data).unwrap() % 256, 0);

    let mut ctx = lenient();
    let module = read(&mut ctx, &bytes).unwrap();
    let attr = module.walk(&ctx).find_map(|op| op.attr(&ctx, "w")).unwrap();
    assert_eq!(attr.cast::<DenseResourceElementsAttr>(&ctx).unwrap().resource(&ctx).bytes(&ctx), Some(&data[..]));
}

#[test]
fn unknown_dialects_need_permission() {
    let op = encode(lenient(), r#""x.a"() : () -> ()"#, 6);
    check_refused(Context::new(), &op, &["'x.a'", "--allow-unregistered-dialect"]);
    let ty = encode(lenient(), "func.func private @f(!x.t)", 6);
    check_refused(Context::new(), &ty, &["!x.t", "--allow-unregistered-dialect"]);
}

#[test]
fn only_what_stands_alone_is_written() {
    let mut ctx = lenient();
    let module = parse(&mut ctx, r#"%0 = "x.def"() : () -> i1  "x.use"(%0) : (i1) -> ()"#);
    for (index, expected) in [(1, "'x.def' op has results"), (2, "'x.use' op uses a value")] {
        let op = module.walk(&ctx).nth(index).unwrap();
        let error = bytecode::write(&ctx, op, &WriteOptions::new()).unwrap_err();
        assert!(error.message().starts_with(expected), "{error}");
    }
    assert!(bytecode::write(&ctx, module, &WriteOptions::new().version(7)).is_err());
}

/// A point.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "geo.point", format = "`<` $x `,` $label `>`")]
pub struct Point {
    x: i64,
    label: Attribute,
}

struct Compact;

impl Encoding for Compact {
    fn write_attribute(&self, attr: Attribute, writer: &mut Writer<'_>) -> bool {
        let Some(point) = attr.cast::<PointAttr>(writer.ctx()) else { return false };
        let &Point { x, label } = point.value(writer.ctx());
        writer.signed_varint(x);
        writer.attribute(label);
        true
    }

    fn read_attribute(&self, reader: &mut Reader<'_>) -> Result<Attribute, Diagnostic> {
        Ok(PointAttr::get(reader.ctx(), &Point { x: reader.signed_varint()?, label: reader.attribute()? }).into())
    }
}

dialect! { Geo { name: "geo", attrs: [PointAttr], bytecode: Compact } }

#[test]
fn a_dialect_can_have_its_own_encoding() {
    let context = || {
        let mut ctx = lenient();
        ctx.register::<Geo>();
        ctx
    };
    let bytes = check_round_trip(context, r#""x.a"() {p = #geo.point<-3, "here">} : () -> ()"#, 6);
    assert!(!bytes.windows(5).any(|window| window == b"point"));
    check_refused(lenient(), &bytes, &["'geo'", "encoding of its own", "as text"]);
}
